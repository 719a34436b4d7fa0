"""Which label each cluster stands for, and how often that is right (Boichenko et al., Eq. 3)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

NOISE = UNMATCHED = -1
Codes = NDArray[np.int64]


def match(counts: NDArray[Any], *, one_to_one: bool) -> Codes:
    """For each row of `counts` (clusters by labels) the column that makes most items right, or UNMATCHED."""
    label_of = np.full(len(counts), UNMATCHED)
    if one_to_one:
        clusters, labels = linear_sum_assignment(counts, maximize=True)
    else:
        clusters, labels = np.arange(len(counts)), counts.argmax(axis=1)
    shares_items = counts[clusters, labels] > 0
    label_of[clusters[shares_items]] = labels[shares_items]
    return label_of


def count_hits(counts: NDArray[Any], label_of: Codes) -> NDArray[np.float64]:
    """Per label, its items that lie in a cluster mapped to it."""
    clusters = np.flatnonzero(label_of != UNMATCHED)
    labels = label_of[clusters]
    return np.bincount(labels, counts[clusters, labels], minlength=counts.shape[1]).astype(np.float64)


def count_pairs(clusters: Codes, labels: Codes, shape: tuple[int, int], items: Codes | None = None) -> NDArray[Any]:
    """The table of clusters by labels, without noise. `items` says how many items each pair stands for."""
    cells = np.bincount((clusters - NOISE) * shape[1] + labels, items, minlength=(shape[0] + 1) * shape[1])
    return cells.reshape(shape[0] + 1, shape[1])[1:]


def vessel_blocks(labels: Codes, groups: ArrayLike) -> tuple[Codes, Codes]:
    """Each item's block, and each block's label. A block, a vessel's items of one label, is shuffled as a whole."""
    vessels = np.unique(groups, return_inverse=True)[1]
    _, first, block = np.unique(vessels * (labels.max() + 1) + labels, return_index=True, return_inverse=True)
    return block, labels[first]
