"""All days' features into the segment store and its tables, a slice at a time."""

from datetime import date
from pathlib import Path

import polars as pl

from wakescope.features.day_split import TRAIN
from wakescope.features.store import finish_store
from wakescope.geo.boxes import centre_of
from wakescope.segments.cutting import Segments, cut_segments
from wakescope.segments.environments import ENVIRONMENT_BINS, environment_codes, environment_edges
from wakescope.segments.scaling import Moments, ScalerFit
from wakescope.settings.base import Bounds
from wakescope.settings.features import FeatureSettings
from wakescope.storage.audit import audit_rows
from wakescope.storage.records import write_record

_MEANS = {"density_all": "density", "hour_of_day": "hour", "x": "x", "y": "y"}


class StoreBuilder:
    """Call `add_day` for each day in order, then `finish`."""

    def __init__(self, folder: Path, split: pl.DataFrame, bounds: Bounds, settings: FeatureSettings) -> None:
        self.origin = list(centre_of(bounds))
        self.folder, self.settings = folder, settings
        self._split = split.select("day", "mmsi", "split")
        self._fit = ScalerFit(self.origin, settings)
        self._tables: list[pl.DataFrame] = []
        self._audits: list[pl.DataFrame] = []

    def add_day(self, day: date, features: pl.LazyFrame) -> None:
        split = self._split.filter(day=day).drop("day")
        read = kept = short = 0
        for segments in cut_segments(features, self.origin, self.settings):
            self._add(segments, split)
            read += segments.points_read
            kept += int(segments.arrays.lengths.sum())
            short += segments.points_in_short_tails
        dropped = {"too_short_for_a_segment": short}
        self._audits.append(audit_rows("segments", "all", day, read=read, kept=kept, dropped=dropped))

    def _add(self, segments: Segments, split: pl.DataFrame) -> None:
        table = segments.table.join(split, "mmsi", "left", maintain_order="left")
        moments = Moments.of(segments.arrays.values)
        segments.arrays.append_to(self.folder)
        self._fit.add(segments.arrays, moments, (table["split"] == TRAIN).to_numpy())
        means = {name: moments.mean[:, self._fit.value_columns.index(column)] for column, name in _MEANS.items()}
        self._tables.append(table.hstack(pl.DataFrame(means)))

    def finish(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The table of segments, in the store's order, and the audit."""
        segments = pl.concat(self._tables, rechunk=True)
        edges = environment_edges(segments)
        write_record(edges, self.folder / "environments.json")
        finish_store(self.folder, self._fit.scaler(), segments.height)
        return segments.drop(*ENVIRONMENT_BINS).hstack(environment_codes(segments, edges)), pl.concat(self._audits)
