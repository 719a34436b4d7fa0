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


def map_clusters(clusters: ArrayLike, labels: ArrayLike, *, one_to_one: bool = True) -> dict[int, str]:
    """Noise (-1), and a cluster left without a label, are not in the result. A label of None is unknown."""
    names, clusters, codes, _ = _labelled(clusters, labels)
    if not names:
        return {}
    label_of = match(count_pairs(clusters, codes, (clusters.max() + 1, len(names))), one_to_one=one_to_one)
    return {cluster: names[label] for cluster, label in enumerate(label_of) if label != UNMATCHED}


def accuracy_per_label(clusters: ArrayLike, labels: ArrayLike, mapping: dict[int, str]) -> dict[str, float]:
    """Recall: noise counts as wrong, and a label without a cluster scores 0."""
    names, clusters, codes, _ = _labelled(clusters, labels)
    return {
        name: float(np.isin(clusters[codes == code], [key for key in mapping if mapping[key] == name]).mean())
        for code, name in enumerate(names)
    }


def chance_accuracy(
    clusters: ArrayLike,
    labels: ArrayLike,
    groups: ArrayLike,
    *,
    one_to_one: bool = True,
    seed: int,
    shuffles: int = 200,
) -> float:
    """The mean accuracy that mapping reaches when labels are shuffled among the vessels in `groups`."""
    names, clusters, codes, known = _labelled(clusters, labels)
    if not names:
        return float("nan")
    block, block_labels = vessel_blocks(codes, np.asarray(groups)[known])
    random = np.random.default_rng(seed)
    means = []
    for _ in range(shuffles):
        shuffled = random.permutation(block_labels)[block]
        counts = count_pairs(clusters, shuffled, (clusters.max() + 1, len(names)))
        means.append(np.mean(count_hits(counts, match(counts, one_to_one=one_to_one)) / np.bincount(shuffled)))
    return float(np.mean(means))


def _labelled(clusters: ArrayLike, labels: ArrayLike) -> tuple[list[str], Codes, Codes, NDArray[np.bool_]]:
    known = ~np.equal(np.asarray(labels, dtype=object), np.array(None))
    names, codes = np.unique(np.asarray(labels)[known].astype(str), return_inverse=True)
    return names.tolist(), np.asarray(clusters, dtype=np.int64)[known], codes, known
