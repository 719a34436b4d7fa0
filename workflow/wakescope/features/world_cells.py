"""Cells that cover the whole Earth, of which only the visited ones are kept, and a Gaussian over those."""

from dataclasses import dataclass

import numpy as np

from wakescope.geo.boxes import METRES_PER_DEGREE
from wakescope.geo.relative_motion import Array
from wakescope.kernels import kernel

BAND_COLUMNS = 16
LEVEL_FACTOR = 4
REACH_SIGMAS = 4
SMALLEST_CELL_M = 0.5  # smaller ones are too many to number
NARROWEST_CELL = 0.02  # of its height, which it reaches 1 degree from a pole


@dataclass(frozen=True)
class WorldCells:
    """Square in degrees. They are numbered row by row within bands of columns, so that a window is a few runs."""

    rows: int

    @classmethod
    def at_level(cls, cell_m: float, level: int) -> "WorldCells":
        rows = 180 * METRES_PER_DEGREE / (max(cell_m, SMALLEST_CELL_M) * LEVEL_FACTOR**level)
        return cls(max(round(rows / BAND_COLUMNS), 1) * BAND_COLUMNS)

    @property
    def cell_deg(self) -> float:
        return 180 / self.rows

    def cell_of(self, lon: Array, lat: Array) -> Array:
        row, column = self._row_and_column(lon, lat)
        return (column // BAND_COLUMNS * self.rows + row) * BAND_COLUMNS + column % BAND_COLUMNS

    def centre_of(self, cell: Array) -> tuple[Array, Array]:
        band, row = np.divmod(cell // BAND_COLUMNS, self.rows)
        column = band * BAND_COLUMNS + cell % BAND_COLUMNS
        return (column + 0.5) * self.cell_deg - 180, (row + 0.5) * self.cell_deg - 90

    def tile_of(self, cell: Array, side: int) -> Array:
        """One number for each square of `side` cells, which is a multiple of `BAND_COLUMNS`."""
        band, row = np.divmod(cell // BAND_COLUMNS, self.rows)
        return band * BAND_COLUMNS // side * self.rows + row // side

    def smoothed(
        self, cells: Array, layers: Array, values: Array, lon: Array, lat: Array, sigma_cells: float, layer_count: int
    ) -> Array:
        """[layer, place]: the `values` of the sorted `cells` under a Gaussian that is round on the ground."""
        row, column = self._row_and_column(lon, lat)
        width = np.maximum(np.cos(np.radians(np.round((row + 0.5) * self.cell_deg - 90, 1))), NARROWEST_CELL)
        return _smoothed(cells, layers, values, row, column, width, self.rows, float(sigma_cells), layer_count)

    def _row_and_column(self, lon: Array, lat: Array) -> tuple[Array, Array]:
        row = np.minimum(((lat + 90) / self.cell_deg).astype(np.int64), self.rows - 1)
        return row, ((lon + 180) / self.cell_deg).astype(np.int64) % (2 * self.rows)


@kernel()
def _half_gaussian(sigma_cells: float) -> Array:
    """The weights from the centre outwards."""
    weights = np.exp(-0.5 * (np.arange(int(REACH_SIGMAS * sigma_cells + 0.5) + 1) / max(sigma_cells, 1e-6)) ** 2)
    return weights / (2 * weights.sum() - 1)


@kernel()
def _smoothed(
    cells: Array,
    layers: Array,
    values: Array,
    row: Array,
    column: Array,
    width: Array,
    rows: int,
    sigma_cells: float,
    layer_count: int,
) -> Array:
    sums = np.zeros((len(row), layer_count), np.float32)
    down = across = _half_gaussian(sigma_cells)
    for place in range(len(row)):
        if place == 0 or width[place] != width[place - 1]:
            across = _half_gaussian(sigma_cells / width[place])
        west, east = column[place] - len(across) + 1, column[place] + len(across) - 1
        south, north = max(row[place] - len(down) + 1, 0), min(row[place] + len(down) - 1, rows - 1)
        for band in range(west // BAND_COLUMNS, east // BAND_COLUMNS + 1):
            first_row = band % (2 * rows // BAND_COLUMNS) * rows  # wraps at the 180th meridian
            entry = np.searchsorted(cells, (first_row + south) * BAND_COLUMNS)
            while entry < len(cells) and cells[entry] < (first_row + north + 1) * BAND_COLUMNS:
                columns_off = abs(band * BAND_COLUMNS + cells[entry] % BAND_COLUMNS - column[place])
                if columns_off < len(across):
                    rows_off = abs(cells[entry] // BAND_COLUMNS - first_row - row[place])
                    sums[place, layers[entry]] += values[entry] * across[columns_off] * down[rows_off]
                entry += 1
    return sums.T
