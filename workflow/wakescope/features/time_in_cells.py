"""Adding up the time that ships spend in each cell of the world, in bounded memory."""

from collections.abc import Callable

import numpy as np
import polars as pl

from wakescope.features.world_cells import LEVEL_FACTOR, WorldCells
from wakescope.geo.relative_motion import Array

MAX_ENTRIES = 6_000_000
TILE_CELLS = 64
QUIET_S = 60
# An entry's key has, from the highest bits down: level, cell, layer, fold.
FOLD_BITS, LAYER_BITS, CELL_BITS = 5, 3, 52
CELL_SHIFT = FOLD_BITS + LAYER_BITS
LEVEL_SHIFT = CELL_SHIFT + CELL_BITS


class TimeInCells:
    """Beyond `MAX_ENTRIES`, the quietest waters move up a level, to larger cells. Busy ones keep theirs."""

    def __init__(self, cell_m: float) -> None:
        self._cell_m = cell_m
        self._keys, self._seconds = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]

    def add(self, lon: Array, lat: Array, seconds: Array, fold: Array, layer: Array) -> None:
        cell = WorldCells.at_level(self._cell_m, 0).cell_of(lon, lat)
        self._keys.append(cell << CELL_SHIFT | layer << FOLD_BITS | fold)
        self._seconds.append(seconds)
        if sum(map(len, self._keys[1:])) > MAX_ENTRIES // 3:
            self._settle()

    def table(self) -> tuple[pl.DataFrame, Callable[[int], Array]]:
        """The sorted level, cell and layer, and a function that gives their seconds without one fold."""
        self._settle()
        [keys], [seconds] = self._keys, self._seconds
        starts = np.flatnonzero(np.diff(keys >> FOLD_BITS, prepend=-1))
        fold, keys = _bits(keys, 0, FOLD_BITS), keys[starts]
        cells = pl.DataFrame(
            {
                "level": (keys >> LEVEL_SHIFT).astype(np.uint8),
                "cell": _bits(keys, CELL_SHIFT, CELL_BITS),
                "layer": _bits(keys, FOLD_BITS, LAYER_BITS).astype(np.uint8),
            }
        )
        return cells, lambda without_fold: np.add.reduceat(seconds * (fold != without_fold), starts)

    def _settle(self) -> None:
        keys, seconds = _summed(np.concatenate(self._keys), np.concatenate(self._seconds))
        while len(keys) > MAX_ENTRIES:
            keys, seconds = _summed(self._with_quietest_coarser(keys, seconds), seconds)
        self._keys, self._seconds = [keys], [seconds]

    def _with_quietest_coarser(self, keys: Array, seconds: Array) -> Array:
        """For the tiles with least time, which hold a third of the entries. A tile is as many cells at each level."""
        levels = {int(level): keys >> LEVEL_SHIFT == level for level in np.unique(keys >> LEVEL_SHIFT)}
        tile_seconds = np.empty(len(keys))
        for level, rows in levels.items():
            tile = WorldCells.at_level(self._cell_m, level).tile_of(
                _bits(keys[rows], CELL_SHIFT, CELL_BITS), TILE_CELLS
            )
            tile = np.unique(tile, return_inverse=True)[1]
            # Without a floor, a lone track would be the quietest at every level, and be blurred over an ocean.
            tile_seconds[rows] = np.maximum(
                np.bincount(tile, seconds[rows])[tile], QUIET_S * LEVEL_FACTOR ** (2 * level)
            )
        is_quiet = tile_seconds <= np.quantile(tile_seconds, 1 / 3)
        for level, rows in levels.items():
            quiet = keys[rows & is_quiet]
            centres = WorldCells.at_level(self._cell_m, level).centre_of(_bits(quiet, CELL_SHIFT, CELL_BITS))
            cell = WorldCells.at_level(self._cell_m, level + 1).cell_of(*centres)
            keys[rows & is_quiet] = (level + 1) << LEVEL_SHIFT | cell << CELL_SHIFT | _bits(quiet, 0, CELL_SHIFT)
        return keys


def _bits(keys: Array, shift: int, count: int) -> Array:
    return keys >> shift & (1 << count) - 1


def _summed(keys: Array, seconds: Array) -> tuple[Array, Array]:
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(seconds[order], starts)
