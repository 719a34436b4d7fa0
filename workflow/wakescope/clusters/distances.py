"""Euclidean and cosine distances in blocks of bounded size. Imports numpy alone."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

Metric = Literal["cosine", "euclidean"]
BLOCK_CELLS = 2_000_000


def as_points(vectors: np.ndarray, metric: Metric) -> np.ndarray:
    """Points whose Euclidean distances rank as `metric` does: for cosine, the unit vectors."""
    points = np.ascontiguousarray(vectors, dtype=np.float32)
    if metric == "euclidean":
        return points
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), np.finfo(np.float32).tiny)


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
