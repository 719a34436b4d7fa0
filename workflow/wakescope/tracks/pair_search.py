"""Every pair of ships within a radius, in time that grows with the close pairs and in bounded memory.

Tracks are cut into pieces at the same instants. Pieces are found near each other on a grid of cubes around the
Earth, which has no edge and no pole; only the points of nearby pieces are compared.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from wakescope.geo.earth import EQUATOR_RADIUS_M, earth_centred
from wakescope.geo.relative_motion import Array
from wakescope.tracks.ranges import batches, expand, starts
from wakescope.tracks.scene import Scene

PIECE_US = 120_000_000
SLICE_BUDGET = 500_000  # points and candidate pairs at a time
SLACK = 1.01  # the search errs on the side of too many
CUBES_ACROSS = 2**14


@dataclass(frozen=True)
class ClosePairs:
    """For the scene's `rows`: the row of each own point and of each neighbour, so every pair from both sides."""

    rows: slice
    own: Array
    other: Array


def close_pairs(scene: Scene, radius_m: float) -> Iterator[ClosePairs]:
    """Slices that cover the scene's rows in order; at least one."""
    pieces = _Pieces(scene, radius_m)
    if not len(pieces.points):
        yield ClosePairs(slice(0, 0), np.empty(0, np.int64), np.empty(0, np.int64))
        return
    for group in batches(pieces.points, SLICE_BUDGET):
        first, counts = pieces.in_cubes_around(group)
        for part in batches(counts.sum(axis=1), SLICE_BUDGET):
            own_pieces = np.arange(group.start, group.stop)[part]
            yield from _compare_points(scene, pieces, own_pieces, *pieces.near(own_pieces, first[part], counts[part]))


class _Pieces:
    def __init__(self, scene: Scene, radius_m: float) -> None:
        self.radius_m = radius_m
        self.steps = max(1, PIECE_US // scene.step_us)
        end_step = scene.first_step + scene.points
        first_period = scene.first_step // self.steps
        track, number = expand((end_step - 1) // self.steps - first_period + 1)
        period = first_period[track] + number
        self.first_step = np.maximum(period * self.steps, scene.first_step[track])
        self.points = np.minimum((period + 1) * self.steps, end_step[track]) - self.first_step
        self.first_row = starts(self.points)
        if not len(track):
            return
        self.centre_m, self.reach_m = np.empty((len(track), 3), np.float32), np.empty(len(track), np.float32)
        for group in batches(self.points, SLICE_BUDGET):
            self._enclose(scene, group)
        smallest_cube_m = 2 * EQUATOR_RADIUS_M / (CUBES_ACROSS - 4)
        cube_m = max(smallest_cube_m, radius_m * SLACK + 2 * self.reach_m.max())
        self.key = period - period.min()
        for coordinate in self.centre_m.T:
            self.key = self.key * CUBES_ACROSS + (coordinate // cube_m).astype(np.int64) + CUBES_ACROSS // 2
        self.order = np.argsort(self.key, kind="stable")
        self.sorted_key = self.key[self.order]

    def _enclose(self, scene: Scene, group: slice) -> None:
        """A ball around each piece."""
        points = self.points[group]
        rows = self.first_row[group.start] + np.arange(points.sum())
        place_m = earth_centred(scene.lon(rows), scene.lat(rows)).T
        centre_m = place_m[:, starts(points) + points // 2]
        squared = ((place_m - np.repeat(centre_m, points, axis=1)) ** 2).sum(axis=0)
        self.centre_m[group] = centre_m.T
        self.reach_m[group] = np.sqrt(np.maximum.reduceat(squared, starts(points))) + 1  # for float32's rounding

    def in_cubes_around(self, group: slice) -> tuple[Array, Array]:
        """For each piece, nine runs in `order`, of three cubes each: where they begin, and their lengths."""
        columns = np.array([(x * CUBES_ACROSS + y) * CUBES_ACROSS for x, y in product((-1, 0, 1), repeat=2)])
        middle = self.key[group, None] + columns
        first = np.searchsorted(self.sorted_key, middle - 1, "left")
        return first, np.searchsorted(self.sorted_key, middle + 1, "right") - first

    def near(self, pieces: Array, first: Array, counts: Array) -> tuple[Array, Array]:
        """Those pairs from `in_cubes_around` whose balls come within the radius."""
        run, number = expand(counts.ravel())
        own, other = pieces[run // counts.shape[1]], self.order[first.ravel()[run] + number]
        apart_m = np.linalg.norm(self.centre_m[own] - self.centre_m[other], axis=1)
        near = (own != other) & (apart_m <= self.radius_m * SLACK + self.reach_m[own] + self.reach_m[other])
        return own[near], other[near]


def _compare_points(scene: Scene, pieces: _Pieces, own_pieces: Array, own: Array, other: Array) -> Iterator[ClosePairs]:
    partners = np.bincount(own - own_pieces[0], minlength=len(own_pieces))
    for part in batches((partners + 1) * pieces.points[own_pieces], SLICE_BUDGET):
        first_piece, last_piece = own_pieces[part][[0, -1]]
        chosen = slice(*np.searchsorted(own, [first_piece, last_piece + 1]))
        sides = own[chosen], other[chosen]
        first_step = np.maximum(*(pieces.first_step[side] for side in sides))
        end_step = np.minimum(*(pieces.first_step[side] + pieces.points[side] for side in sides))
        pair, number = expand(np.maximum(end_step - first_step, 0))
        own_rows, other_rows = (
            (pieces.first_row[side] + first_step - pieces.first_step[side])[pair] + number for side in sides
        )
        close = scene.distance_m(own_rows, other_rows) <= pieces.radius_m
        rows = slice(int(pieces.first_row[first_piece]), int(pieces.first_row[last_piece] + pieces.points[last_piece]))
        yield ClosePairs(rows, own_rows[close], other_rows[close])
