"""Euclidean and cosine distances in blocks of bounded size. Imports numpy alone."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

Metric = Literal["cosine", "euclidean"]
BLOCK_CELLS = 2_000_000
NEAREST_ROWS = 128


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


def nearest_targets(queries: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each query, the row of its nearest target. One product and one pass: this runs on a whole archive."""
    centre = targets.mean(axis=0, dtype=np.float64)
    centred = targets - centre
    factors = np.vstack([-2 * centred.T, np.einsum("ij,ij->i", centred, centred)])
    nearest = np.empty(len(queries), np.intp)
    for start in range(0, len(queries), NEAREST_ROWS):
        block = queries[start : start + NEAREST_ROWS] - centre
        nearest[start : start + NEAREST_ROWS] = (np.column_stack([block, np.ones(len(block))]) @ factors).argmin(axis=1)
    return nearest


def squared_distance_blocks(queries: np.ndarray, targets: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield rows of `queries` with their squared distances to all `targets`, in float64."""
    centre = targets.mean(axis=0, dtype=np.float64)  # far from the origin, the product below would lose digits
    centred = targets - centre
    target_norms = np.einsum("ij,ij->i", centred, centred)
    block_rows = max(BLOCK_CELLS // len(targets), 64)
    for start in range(0, len(queries), block_rows):
        rows = slice(start, min(start + block_rows, len(queries)))
        block = queries[rows] - centre
        squared = (-2 * block) @ centred.T
        squared += target_norms
        squared += np.einsum("ij,ij->i", block, block)[:, None]
        yield rows, np.maximum(squared, 0, out=squared)
