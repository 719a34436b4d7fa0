"""Values on a regular grid of longitude and latitude."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wakescope.geo.boxes import METRES_PER_DEGREE, continuous_lon, width_deg
from wakescope.geo.earth import Array

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Raster:
    values: Floats  # row 0 is the southernmost; NaN where unknown
    bounds: Sequence[float]  # the outer edges of the cells

    @property
    def cell_m(self) -> float:
        return (self.bounds[3] - self.bounds[1]) / len(self.values) * METRES_PER_DEGREE

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """For `imshow(values, origin="lower", extent=extent)` on a chart."""
        west, south, _, north = self.bounds
        return west, west + width_deg(self.bounds), south, north

    def cell_centres(self) -> tuple[Array, Array]:
        """The longitude of each column, past 180 if need be, and the latitude of each row."""
        west, east, south, north = self.extent
        rows, columns = self.values.shape
        return np.linspace(west, east, 2 * columns + 1)[1::2], np.linspace(south, north, 2 * rows + 1)[1::2]

    def at(self, lon: Array, lat: Array) -> Floats:
        west, east, south, north = self.extent
        rows, columns = self.values.shape
        column = (continuous_lon(lon, self.bounds) - west) * (columns / (east - west)) - 0.5
        return interpolate(self.values, (lat - south) * (rows / (north - south)) - 0.5, column)


def on_grid(shape: tuple[int, ...], row: Array, column: Array) -> NDArray[np.bool_]:
    """Cell centres lie at whole numbers, so a grid reaches half a cell beyond them."""
    half_cell = 0.5 + 1e-6
    return (
        (row >= -half_cell)
        & (row <= shape[0] - 1 + half_cell)
        & (column >= -half_cell)
        & (column <= shape[1] - 1 + half_cell)
    )


def interpolate(values: Floats, row: Array, column: Array) -> Floats:
    """Bilinear between the cells that have a value; NaN in a cell that has none, and off the grid."""
    rows, columns = values.shape
    inside = on_grid(values.shape, row, column)
    row, column = np.where(inside, row, 0).clip(0, rows - 1), np.where(inside, column, 0).clip(0, columns - 1)
    low, left = row.astype(np.intp), column.astype(np.intp)
    up, across = (row - low).astype(np.float32), (column - left).astype(np.float32)
    flat = values.ravel()
    total, weights = np.zeros(row.shape, np.float32), np.zeros(row.shape, np.float32)
    for start, row_weight in ((low * columns, 1 - up), (np.minimum(low + 1, rows - 1) * columns, up)):
        for offset, column_weight in ((left, 1 - across), (np.minimum(left + 1, columns - 1), across)):
            corner = flat[start + offset]
            known = ~np.isnan(corner)
            weight = row_weight * column_weight * known
            total += np.where(known, corner, 0) * weight
            weights += weight
    inside &= ~np.isnan(flat[(low + (up > 0.5)) * columns + left + (across > 0.5)])
    return np.divide(total, weights, out=np.full(row.shape, np.nan, np.float32), where=inside)
