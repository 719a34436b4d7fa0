"""Points in runs: what each step of cleaning takes and gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wakescope.geo.vectors import distance_m
from wakescope.kernels import kernel

DAY_S = 86_400


@dataclass(frozen=True)
class Points:
    """A run is one ship's points in time order, with no split between them."""

    row: np.ndarray  # in the table that holds the points' other columns
    time_s: np.ndarray  # since midnight
    xyz: np.ndarray
    starts_run: np.ndarray

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def edges(self) -> np.ndarray:
        """Run k is `edges[k]:edges[k + 1]`."""
        return np.append(np.flatnonzero(self.starts_run), len(self))

    @property
    def first(self) -> np.ndarray:
        return self.edges[:-1]

    @property
    def last(self) -> np.ndarray:
        return self.edges[1:] - 1

    @cached_property
    def step_m(self) -> np.ndarray:
        """The distance from the run's previous point; 0 for its first."""
        return _step_m(self.xyz, self.starts_run)

    @cached_property
    def interval_s(self) -> np.ndarray:
        """The time since the run's previous point; 0 for its first."""
        return np.where(self.starts_run, 0, np.diff(self.time_s, prepend=0.0))

    @property
    def duration_s(self) -> np.ndarray:
        """For each run."""
        return self.time_s[self.last] - self.time_s[self.first]

    @property
    def extent_m(self) -> np.ndarray:
        """For each run, how far it gets from its first point."""
        return _extent_m(self.xyz, self.edges)

    def per_point(self, per_run: np.ndarray) -> np.ndarray:
        return np.repeat(per_run, np.diff(self.edges))

    def split_before(self, points: np.ndarray) -> "Points":
        return Points(self.row, self.time_s, self.xyz, self.starts_run | points) if points.any() else self

    def without(self, dropped: np.ndarray, *, split: bool = True) -> "Points":
        """Runs split where points are dropped, unless told not to."""
        if not dropped.any():
            return self
        kept = np.flatnonzero(~dropped)
        if not split:
            return self.regrouped(kept, np.cumsum(self.starts_run)[kept])
        starts_run = self.starts_run | np.roll(dropped, 1)
        return Points(self.row[kept], self.time_s[kept], self.xyz.take(kept, axis=0), starts_run[kept])

    def along(self, legs: np.ndarray) -> "Points":
        """The runs that these legs make. A leg is flagged at the point that ends it."""
        legs = legs & ~self.starts_run
        return self.split_before(~legs).without(~(legs | np.roll(legs, -1)))

    def regrouped(self, chosen: np.ndarray, run: np.ndarray) -> "Points":
        """The `chosen` points in that order, with a run for each number in `run`."""
        starts_run = np.diff(run, prepend=-1) != 0
        return Points(self.row[chosen], self.time_s[chosen], self.xyz.take(chosen, axis=0), starts_run)

    def numbered(self) -> "Points":
        """With each point's own index as its row."""
        return Points(np.arange(len(self)), self.time_s, self.xyz, self.starts_run)

    def latest(self, known: np.ndarray) -> np.ndarray:
        """For each point, the index of its run's latest `known` point so far, or else of the run's first."""
        return np.maximum.accumulate(np.where(known | self.starts_run, np.arange(len(self)), 0))


@kernel()
def _step_m(xyz: np.ndarray, starts_run: np.ndarray) -> np.ndarray:
    step_m = np.zeros(len(xyz))
    for i in range(1, len(xyz)):
        if not starts_run[i]:
            step_m[i] = distance_m(xyz, i - 1, i)
    return step_m


@kernel()
def _extent_m(xyz: np.ndarray, edges: np.ndarray) -> np.ndarray:
    extent_m = np.zeros(len(edges) - 1)
    for run in range(len(extent_m)):
        for i in range(edges[run], edges[run + 1]):
            extent_m[run] = max(extent_m[run], distance_m(xyz, edges[run], i))
    return extent_m
