"""Exact nearest neighbours, and distances in blocks of bounded size. scipy and scikit-learn load only if needed."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

Metric = Literal["cosine", "euclidean"]
BLOCK_CELLS = 500_000
TREE_DIMENSIONS = 4  # in more, a tree loses to a matrix product


def as_points(vectors: np.ndarray, metric: Metric) -> np.ndarray:
    """Points whose Euclidean distances rank as `metric` does: for cosine, the unit vectors."""
    points = np.ascontiguousarray(vectors, dtype=np.float32)
    if metric == "euclidean":
        return points
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), np.finfo(np.float32).tiny)


def from_centres(points: np.ndarray, cluster: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each cluster (numbered from 0, none empty), and each point's distance to that of its own."""
    sizes = np.bincount(cluster)
    centres = np.zeros((len(sizes), points.shape[1]))
    np.add.at(centres, cluster, points)
    centres /= sizes[:, None]
    return centres, np.linalg.norm(points - centres[cluster], axis=1)


def nearest(queries: np.ndarray, targets: np.ndarray, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Euclidean distances to, and rows of, each query's `count` nearest targets (or all), nearest first."""
    count = min(count, len(targets))
    if targets.shape[1] <= TREE_DIMENSIONS:
        from scipy.spatial import KDTree

        return KDTree(targets).query(queries, range(1, count + 1))
    distances, found = np.empty((len(queries), count)), np.empty((len(queries), count), np.intp)
    for rows, squared in squared_distance_blocks(queries, targets):
        found[rows] = smallest(squared, count)
        distances[rows] = np.sqrt(np.take_along_axis(squared, found[rows], axis=1))
    return distances, found


def nearest_others(vectors: np.ndarray, count: int, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    """As `nearest`, for each vector among all the others."""
    from sklearn.neighbors import NearestNeighbors

    points = as_points(vectors, metric)
    search = NearestNeighbors(n_neighbors=min(count, len(points) - 1), algorithm="brute").fit(points)
    distances, rows = search.kneighbors()
    return (distances**2 / 2 if metric == "cosine" else distances), rows


def smallest(distances: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` smallest distances (or all), in rising order."""
    if count == 1:
        return distances.argmin(axis=1, keepdims=True)
    few = np.sort(np.argpartition(distances, min(count, distances.shape[1]) - 1, axis=1)[:, :count], axis=1)
    return np.take_along_axis(few, np.take_along_axis(distances, few, axis=1).argsort(kind="stable"), axis=1)


def squared_distance_blocks(queries: np.ndarray, targets: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield rows of `queries` with their squared distances to all `targets`, in float64."""
    centre = targets.mean(axis=0, dtype=np.float64)  # far from the origin, the product below would lose digits
    centred = targets - centre
    # |q|^2 - 2 q.t + |t|^2 as one product, since this runs on whole archives.
    factors = np.vstack([-2 * centred.T, np.einsum("ij,ij->i", centred, centred), np.ones(len(targets))])
    block_rows = max(BLOCK_CELLS // len(targets), 128)
    for start in range(0, len(queries), block_rows):
        rows = slice(start, min(start + block_rows, len(queries)))
        block = queries[rows] - centre
        squared = np.column_stack([block, np.ones(len(block)), np.einsum("ij,ij->i", block, block)]) @ factors
        yield rows, np.abs(squared, out=squared)  # rounding can leave a hair below 0
