"""Depth in small tiles under the tracks, where one grid over the area is too coarse or does not reach."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wakescope.geo.boxes import METRES_PER_DEGREE, Box, in_area
from wakescope.geo.earth import Array
from wakescope.maps.raster import Floats, interpolate

TILES_PER_DEGREE = 20
TILE_M = METRES_PER_DEGREE / TILES_PER_DEGREE
TILE_COLUMNS = 360 * TILES_PER_DEGREE
Tiles = NDArray[np.int64]


@dataclass(frozen=True)
class DepthTiles:
    """Tiles of one resolution. Each has a rim of one cell, so that interpolation needs no other tile."""

    tiles: Tiles  # sorted
    values: Floats  # [tile, row from the south, column]

    @classmethod
    def blank(cls, tiles: Tiles, side: int) -> Self:
        return cls(tiles, np.full((len(tiles), side + 2, side + 2), np.nan, np.float32))

    @property
    def side(self) -> int:
        return self.values.shape[1] - 2

    @property
    def cell_m(self) -> float:
        return TILE_M / self.side

    def at(self, lon: Array, lat: Array) -> tuple[NDArray[np.intp], Floats]:
        """The places that lie in a tile, and their depths."""
        tile, up, across = _located(lon, lat)
        number = np.searchsorted(self.tiles, tile).clip(max=len(self.tiles) - 1)
        found = np.flatnonzero(self.tiles[number] == tile)
        row = number[found] * (self.side + 2) + up[found] * self.side + 0.5
        return found, interpolate(self.values.reshape(-1, self.side + 2), row, across[found] * self.side + 0.5)


def cell_centres(tiles: Tiles, side: int) -> tuple[Array, Array]:
    """Longitudes and latitudes, in the shape of `DepthTiles.values`."""
    row, column = np.divmod(tiles[:, None, None], TILE_COLUMNS)
    within = (np.arange(side + 2) - 0.5) / side
    lon, lat = np.broadcast_arrays(column + within, row + within[:, None])
    return lon / TILES_PER_DEGREE - 180, (lat / TILES_PER_DEGREE - 90).clip(-90, 90)


def visited_tiles(points: pl.DataFrame, bounds: Box) -> pl.DataFrame:
    """Each `tile` under the track points, their `seconds` in it, and whether some lie `outside` the bounds."""
    lon, lat = points["lon"].to_numpy(), points["lat"].to_numpy()
    return (
        points.select(tile=_located(lon, lat)[0], seconds=pl.col("step_s").cast(pl.Int64))
        .with_columns(outside=~in_area(lon, lat, bounds))
        .group_by("tile")
        .agg(pl.sum("seconds"), pl.col("outside").any())
    )


def tile_sides(wanted: Array, seconds: Array, max_cells: int) -> Tiles:
    """Cells a side, as powers of two. If the `wanted` are too many, tiles get cells in proportion to their traffic."""
    sides, allowed = wanted, np.sqrt(seconds) * wanted.max(initial=1)
    while ((sides + 2) ** 2).sum() > max_cells and sides.max() > 1:
        allowed = allowed / 1.2
        sides = np.minimum(wanted, 2 ** np.floor(np.log2(allowed)).clip(0))
    return sides.astype(np.int64)


def _located(lon: Array, lat: Array) -> tuple[Tiles, Array, Array]:
    """The tile, and the shares of its height and width at which each place lies. An unknown place is at a pole."""
    row, up = np.divmod(np.nan_to_num(lat + 90) * TILES_PER_DEGREE, 1)
    column, across = np.divmod(np.nan_to_num(lon + 180) * TILES_PER_DEGREE, 1)
    return (row * TILE_COLUMNS + column % TILE_COLUMNS).astype(np.int64), up, across
