"""The exact minimum spanning tree of mutual reachability, in memory that grows linearly. HDBSCAN and DBCV share it."""

import numpy as np

from wakescope.kernels import kernel


@kernel(fastmath={"reassoc", "contract"})
def _squared_distance(points: np.ndarray, first: int, second: int) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        difference = np.float64(points[first, column] - points[second, column])
        total += difference * difference
    return total


@kernel()
def spanning_tree(points: np.ndarray, core: np.ndarray) -> np.ndarray:
    """Rows of (from, to, weight) by Prim's algorithm, the weight being max(distance, both core distances).

    Equal weights are common. They go to the lowest row number, as in the hdbscan package, whose DBCV depends on it.
    """
    count = len(points)
    edges = np.empty((count - 1, 3))
    squared_core = core * core
    outside = np.arange(1, count)
    best = np.full(count, np.inf)
    parent = np.zeros(count, np.int64)
    newest = 0
    for edge in range(count - 1):
        kept, closest = 0, -1
        for place in range(min(count - edge, count - 1)):
            point = outside[place]
            if point == newest:
                continue
            outside[kept] = point
            kept += 1
            weight = max(squared_core[newest], squared_core[point])
            if weight < best[point] or (weight == best[point] and newest < parent[point]):
                weight = max(weight, _squared_distance(points, newest, point))
                if weight < best[point] or (weight == best[point] and newest < parent[point]):
                    best[point], parent[point] = weight, newest
            if closest < 0 or best[point] < best[closest]:
                closest = point
        edges[edge, 0], edges[edge, 1], edges[edge, 2] = parent[closest], closest, np.sqrt(best[closest])
        newest = closest
    return edges


@kernel()
def all_points_core_distances(points: np.ndarray) -> np.ndarray:
    """Moulavi's mean(distance ** -d) ** (-1 / d) in d dimensions, skipping copies of a point.

    Each sum is kept relative to its largest term, since the powers themselves leave float64's range.
    """
    count, dimensions = points.shape
    nearest = np.full(count, np.inf)
    total = np.zeros(count)
    for first in range(count):
        for second in range(first + 1, count):
            distance = np.sqrt(_squared_distance(points, first, second))
            if distance == 0:
                continue
            for point in (first, second):
                if distance < nearest[point]:
                    total[point] = total[point] * (distance / nearest[point]) ** dimensions + 1
                    nearest[point] = distance
                else:
                    total[point] += (nearest[point] / distance) ** dimensions
    core = np.zeros(count)
    for point in range(count):
        if total[point] > 0:
            core[point] = nearest[point] * (total[point] / (count - 1)) ** (-1 / dimensions)
    return core
