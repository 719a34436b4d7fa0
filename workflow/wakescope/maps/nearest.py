"""The exact distance from points to the nearest edge of a layer, through a tree of boxes in three dimensions.

shapely's nearest-neighbour query gives the same in the plane, but is too slow (tests/benchmarks/bench_maps.py).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from wakescope.geo.earth import Array, earth_centred
from wakescope.kernels import kernel
from wakescope.maps.shapes import LINE, POINT, POLYGON, parts_of

EDGES_PER_LEAF = 4
LONGEST_EDGE_DEG = 0.01  # a chord this long stays within centimetres of the edge as drawn


@dataclass(frozen=True)
class EdgeTree:
    edges: Array  # [leaves * EDGES_PER_LEAF, 6]: a start, and the step to the end
    boxes: Array  # [2 * leaves, 6]: lowest and highest corner. Box 1 is the root; box i holds 2i and 2i + 1
    axes: Array  # [3, 3]: turns Earth-centred coordinates so that the layer lies flat, which keeps boxes tight

    @classmethod
    def build(cls, geometry: shapely.Geometry) -> Self:
        start, end = _edges_of(geometry)
        centred = start - start.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors
        start, end = start @ axes, end @ axes

        levels = int(np.ceil(np.log2(max(len(start) / EDGES_PER_LEAF, 1))))
        order = np.linspace(0, len(start), EDGES_PER_LEAF << levels, endpoint=False).astype(int)  # repeats fill it up
        for level in range(levels):
            order = _sorted_along_longest_side(order.reshape(1 << level, -1), start + end)
        start, end = start[order], end[order]

        low, high = np.minimum(start, end), np.maximum(start, end)
        rows = []
        for group in [EDGES_PER_LEAF, *[2] * levels]:
            low, high = low.reshape(-1, group, 3).min(axis=1), high.reshape(-1, group, 3).max(axis=1)
            rows.append(np.hstack([low, high]))
        return cls(np.hstack([start, end - start]), np.vstack([np.zeros((1, 6)), *reversed(rows)]), axes)

    def distance_m(self, points: Array, reach_m: float = np.inf) -> Array:
        """For Earth-centred points, capped at `reach_m`. Fastest where each point lies near the one before."""
        return _distances(points @ self.axes, self.edges, self.boxes, float(reach_m))


def _edges_of(geometry: shapely.Geometry) -> tuple[Array, Array]:
    """Earth-centred starts and ends; a lone point is an edge of no length."""
    lines = np.concatenate([shapely.get_rings(parts_of(geometry, POLYGON)), parts_of(geometry, LINE)])
    lon_lat, line = shapely.get_coordinates(shapely.segmentize(lines, LONGEST_EDGE_DEG), return_index=True)
    joined = line[1:] == line[:-1]
    points = shapely.get_coordinates(parts_of(geometry, POINT))
    start, end = np.vstack([lon_lat[:-1][joined], points]), np.vstack([lon_lat[1:][joined], points])
    return earth_centred(*start.T), earth_centred(*end.T)


def _sorted_along_longest_side(groups: np.ndarray, middles: Array) -> np.ndarray:
    """Order each row of edge numbers so that its two halves lie on either side of its median."""
    side = np.ptp(middles[groups], axis=1).argmax(axis=1)
    halves = np.argpartition(middles[groups, side[:, None]], groups.shape[1] // 2, axis=1)
    return np.take_along_axis(groups, halves, axis=1).ravel()


@kernel(error_model="numpy")
def _distances(points: Array, edges: Array, boxes: Array, reach_m: float) -> Array:
    first_leaf = len(boxes) // 2
    distances_m = np.full(len(points), np.nan)
    waiting = np.empty(64, dtype=np.int64)
    nearest = 0
    for row in range(len(points)):
        x, y, z = points[row, 0], points[row, 1], points[row, 2]
        if not np.isfinite(x + y + z):
            continue
        # The last point's edge is nearly always the nearest again, which rules out most boxes at once.
        best = min(_squared_to_edge(x, y, z, edges, nearest), reach_m**2)
        waiting[0], count = 1, 1
        while count:
            count -= 1
            box = waiting[count]
            if box >= first_leaf:
                first_edge = (box - first_leaf) * EDGES_PER_LEAF
                for edge in range(first_edge, first_edge + EDGES_PER_LEAF):
                    squared = _squared_to_edge(x, y, z, edges, edge)
                    if squared < best:
                        best, nearest = squared, edge
                continue
            left, right = _squared_to_box(x, y, z, boxes, 2 * box), _squared_to_box(x, y, z, boxes, 2 * box + 1)
            nearer = 2 * box + (right < left)
            if max(left, right) < best:
                waiting[count] = nearer ^ 1
                count += 1
            if min(left, right) < best:
                waiting[count] = nearer
                count += 1
        distances_m[row] = np.sqrt(best)
    return distances_m


@kernel(error_model="numpy")
def _squared_to_edge(x: float, y: float, z: float, edges: Array, edge: int) -> float:
    x, y, z = x - edges[edge, 0], y - edges[edge, 1], z - edges[edge, 2]
    dx, dy, dz = edges[edge, 3], edges[edge, 4], edges[edge, 5]
    share = min(max((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz + 1e-12), 0.0), 1.0)
    return (x - share * dx) ** 2 + (y - share * dy) ** 2 + (z - share * dz) ** 2


@kernel(error_model="numpy")
def _squared_to_box(x: float, y: float, z: float, boxes: Array, box: int) -> float:
    return (
        max(boxes[box, 0] - x, x - boxes[box, 3], 0.0) ** 2
        + max(boxes[box, 1] - y, y - boxes[box, 4], 0.0) ** 2
        + max(boxes[box, 2] - z, z - boxes[box, 5], 0.0) ** 2
    )
