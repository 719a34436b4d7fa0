"""Index arithmetic that stands in for loops over rows."""

from itertools import pairwise

import numpy as np


def expand(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For counts [2, 3]: the owners [0, 0, 1, 1, 1] and their running numbers [0, 1, 0, 1, 2]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - starts(counts)[owner]


def starts(counts: np.ndarray) -> np.ndarray:
    """Where each run begins when runs of these lengths lie end to end."""
    return np.cumsum(counts, dtype=np.int64) - counts


def batches(weights: np.ndarray, budget: float) -> list[slice]:
    """Consecutive slices, each over `budget` by less than its last item's weight. No items give one empty slice."""
    cuts = np.flatnonzero(np.diff(starts(weights) // budget)) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(weights)])]
