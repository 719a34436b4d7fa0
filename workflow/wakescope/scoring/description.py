"""Segments as the anomaly detectors and the type classifier see them. Nothing here comes from the calendar."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import polars as pl

from wakescope.features.store import SegmentStore
from wakescope.ship_types import SHIP_GROUPS

FEATURE_SET = "behaviour"
PATH_POINTS = 13
BATCH = 512
UNKNOWN_GROUP = -1


@dataclass(frozen=True)
class Description:
    embedding: np.ndarray  # [segments, width]
    statistics: np.ndarray  # [segments, 4, columns]: mean, deviation, least and most of each standardised column
    states: np.ndarray  # [segments, PATH_POINTS, 4]: metres east and north, and metres a second east and north
    declared: np.ndarray  # an index into SHIP_GROUPS; the type classifier never reads it
    voyage: np.ndarray  # traj_id

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def expert(self) -> np.ndarray:
        return self.statistics[:, 0]


def describe(store: SegmentStore, rows: np.ndarray, segments: pl.DataFrame) -> Description:
    """`segments` gives embedding, ship_group and traj_id for each of the store's `rows`."""
    statistics = np.empty((len(rows), 4, store.layout(FEATURE_SET).width), np.float32)
    for start in range(0, len(rows), BATCH):
        x, valid = store.batch(rows[start : start + BATCH], FEATURE_SET)
        real = valid[:, :, None]
        extremes = x.min(1, where=real, initial=np.inf), x.max(1, where=real, initial=-np.inf)
        statistics[start : start + BATCH] = np.stack([x.mean(1, where=real), x.std(1, where=real), *extremes], axis=1)
    east_m, north_m, speed, course = (_along(store, rows, column) for column in ("x", "y", "speed", "course"))
    velocity = speed * np.sin(np.radians(course)), speed * np.cos(np.radians(course))
    states, declared = np.stack([east_m, north_m, *velocity], axis=-1), _group_codes(segments["ship_group"])
    return Description(segments["embedding"].to_numpy(), statistics, states, declared, segments["traj_id"].to_numpy())


def paths(store: SegmentStore, rows: np.ndarray) -> pl.DataFrame:
    """What a chart needs of each segment."""
    outline = {f"path_{column}": _along(store, rows, column).astype(np.float32) for column in ("lon", "lat")}
    return pl.DataFrame({"speed": np.nanmean(store.raw(rows, "speed"), axis=1), **outline})


def _group_codes(ship_group: pl.Series) -> np.ndarray:
    return ship_group.cast(pl.Enum(SHIP_GROUPS)).to_physical().cast(pl.Int8).fill_null(UNKNOWN_GROUP).to_numpy()


def _along(store: SegmentStore, rows: np.ndarray, column: str) -> np.ndarray:
    """Evenly spaced steps, from each segment's first to its last."""
    steps = np.outer(store.arrays.lengths[rows] - 1, np.linspace(0, 1, PATH_POINTS)).round().astype(np.intp)
    return np.take_along_axis(store.raw(rows, column), steps, axis=1)
