"""Points in runs: what each step of cleaning takes and gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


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
        steps = np.diff(self.xyz, axis=0, prepend=self.xyz[:1])
        return np.where(self.starts_run, 0, np.sqrt(np.einsum("ij,ij->i", steps, steps)))

    def per_point(self, per_run: np.ndarray) -> np.ndarray:
        return np.repeat(per_run, np.diff(self.edges))

    def split_before(self, points: np.ndarray) -> "Points":
        return Points(self.row, self.time_s, self.xyz, self.starts_run | points)

    def without(self, dropped: np.ndarray, *, split: bool = True) -> "Points":
        """Runs split where points are dropped, unless told not to; then no run's first point may be dropped."""
        if not dropped.any():
            return self
        kept = np.flatnonzero(~dropped)
        starts_run = self.starts_run | np.roll(dropped, 1) if split else self.starts_run
        return Points(self.row[kept], self.time_s[kept], self.xyz.take(kept, axis=0), starts_run[kept])

    def latest(self, known: np.ndarray) -> np.ndarray:
        """For each point, the index of its run's latest `known` point so far, or else of the run's first."""
        return np.maximum.accumulate(np.where(known | self.starts_run, np.arange(len(self)), 0))
