"""The views that `context` trains on, held on the device, and the ways to draw them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
import torch
from torch import Tensor

from wakescope.encoders.batches import best_device
from wakescope.encoders.context.waters import visits
from wakescope.encoders.resume import fingerprint
from wakescope.errors import InputError
from wakescope.segments.minutes import SHIP_STRIDE
from wakescope.segments.timelines import DAY_MIN, Timelines
from wakescope.segments.views import MIRROR, STRIDE_MIN, Viewer, anchors

MOST_WINDOWS = 200_000  # of ten minutes, whose views take half a gigabyte


@dataclass(frozen=True)
class Bank:
    views: Tensor
    rows: np.ndarray  # of `views`, in order of ship and time
    keys: np.ndarray  # of those rows: the ship's number times SHIP_STRIDE, plus the minute
    ships: np.ndarray  # each number's MMSI
    visits: pl.DataFrame  # mmsi, kind, waters

    @classmethod
    def of(cls, timelines: Timelines, windows: pl.DataFrame, seed: int) -> Self:
        """The days of the ships in `windows` (mmsi, minute). Of more than memory holds, days are drawn at random."""
        days = windows.group_by("mmsi", minute=pl.col("minute") // DAY_MIN * DAY_MIN).len().sort("mmsi", "minute")
        days = days.sample(fraction=1, shuffle=True, seed=seed).filter(pl.col("len").cum_sum() <= MOST_WINDOWS)
        views, found, visited = [], [], []
        for some, series in timelines.around(days.select("mmsi", "minute")):
            today = series.filter(pl.col("minute") // DAY_MIN == some["minute"][0] // DAY_MIN)
            found.append(anchors(today).select("mmsi", "minute"))
            views.append(torch.from_numpy(Viewer(series)(*found[-1].to_numpy().T)).bfloat16())
            visited.append(visits(today))
        table = pl.concat(found).with_row_index("row").sort("mmsi", "minute")
        if table.is_empty():
            raise InputError(f"`context` has nothing to learn from: no training ship sails for {STRIDE_MIN} minutes.")
        ships, ship = np.unique(table["mmsi"].to_numpy(), return_inverse=True)
        rows, keys = table["row"].to_numpy().astype(np.int64), ship * SHIP_STRIDE + table["minute"].to_numpy()
        visited_once = pl.concat(visited).unique().filter(pl.col("mmsi").is_in(ships))
        return cls(torch.cat(views).to(best_device()), rows, keys, ships, visited_once)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def stamp(self) -> str:
        """Changes with the data."""
        sums = self.views.sum(1).float().cpu().numpy()
        return fingerprint(self.keys, self.ships, sums, self.visits.hash_rows().sort().to_numpy())

    def of_ships(self) -> tuple[np.ndarray, np.ndarray]:
        """Each ship's first place, and how many it has."""
        edges = np.searchsorted(self.keys, np.arange(len(self.ships) + 1) * SHIP_STRIDE)
        return edges[:-1], np.diff(edges)

    def around(self, mmsi: np.ndarray, minute: np.ndarray, span_min: int) -> tuple[np.ndarray, np.ndarray]:
        """The first place in the span around each moment, and how many there are."""
        keys = np.where(np.isin(mmsi, self.ships), np.searchsorted(self.ships, mmsi), -1) * SHIP_STRIDE + minute
        first, end = np.searchsorted(self.keys, [keys - span_min // 2, keys + span_min // 2 + 1])
        return first, end - first

    def take(self, places: np.ndarray, random: np.random.Generator) -> Tensor:
        """[sets, views, VIEW_VALUES] for [sets, views]. Half of the sets are mirrored."""
        device = self.views.device
        views = self.views.index_select(0, torch.from_numpy(self.rows[places].ravel()).to(device))
        signs = torch.from_numpy(np.stack([np.abs(MIRROR), MIRROR])).to(views)[random.integers(2, size=len(places))]
        return views.unflatten(0, places.shape).mul_(signs[:, None])


def spread(lengths: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """[lengths, count]: a random number from each of `count` equal parts of each length."""
    return (np.arange(count) + random.random((len(lengths), count))) / count * lengths[:, None]
