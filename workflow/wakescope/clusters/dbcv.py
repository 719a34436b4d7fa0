"""Density-based clustering validation (Moulavi et al. 2014), right in any number of dimensions."""

import numpy as np

from wakescope.clusters.behaviour_map import NOISE
from wakescope.clusters.spanning_tree import all_points_core_distances, spanning_tree
from wakescope.matching.neighbours import as_points, squared_distance_blocks

STRIPE_ROWS = 512


def dbcv(vectors: np.ndarray, labels: np.ndarray) -> float | None:
    """From -1 to 1; None with under two clusters. Noise and clusters of one point add 0, but count in the weights."""
    points = as_points(vectors, "euclidean")
    clusters, sizes = np.unique(labels[labels != NOISE], return_counts=True)
    clusters, sizes = clusters[sizes > 1], sizes[sizes > 1]
    if len(clusters) < 2:
        return None
    inner_points, inner_cores, sparseness = zip(*(_inside(points[labels == c]) for c in clusters), strict=True)
    separation = _separations(inner_points, inner_cores)
    larger = np.maximum(separation, sparseness)
    validity = np.divide(separation - sparseness, larger, out=np.zeros(len(clusters)), where=larger > 0)
    return float(validity @ sizes / len(labels))


def _inside(members: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """A cluster's inner points (those that are no leaf of its tree), their core distances, and its sparseness."""
    core = all_points_core_distances(members)
    edges = spanning_tree(members, core)
    ends = edges[:, :2].astype(np.int64)
    inner = np.bincount(ends.ravel()) > 1
    inner[0] |= not inner.any()
    inner_edges = inner[ends].all(axis=1)
    weights = edges[inner_edges, 2] if inner_edges.any() else edges[:, 2]
    return members[inner], core[inner], weights.max()


def _separations(inner_points: tuple[np.ndarray, ...], inner_cores: tuple[np.ndarray, ...]) -> np.ndarray:
    """For each cluster, the least mutual reachability from one of its inner points to another cluster's."""
    points, squared_core = np.concatenate(inner_points), np.concatenate(inner_cores) ** 2
    sizes = [len(core) for core in inner_cores]
    starts = np.cumsum([0, *sizes])
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    least = np.full(len(points), np.inf)
    # Each stripe of rows meets only the clusters after its first, which halves the work.
    for start in range(0, starts[-2], STRIPE_ROWS):
        stripe = np.arange(start, min(start + STRIPE_ROWS, starts[-2]))
        later = slice(starts[cluster[start] + 1], None)
        for rows, squared in squared_distance_blocks(points[stripe], points[later]):
            own = stripe[rows]
            np.maximum(squared, squared_core[later], out=squared)
            np.maximum(squared, squared_core[own, None], out=squared)
            squared[cluster[own, None] == cluster[later]] = np.inf
            least[own] = np.minimum(least[own], squared.min(axis=1))
            least[later] = np.minimum(least[later], squared.min(axis=0))
    return np.sqrt(np.minimum.reduceat(least, starts[:-1]))
