"""Traffic density on a grid of longitude and latitude: log(1 + ships per km2 and hour), looked up by position."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from wakescope.errors import InputError
from wakescope.geo.boxes import Box, centre_of, width_deg, wrap_lon
from wakescope.geo.earth import east_north_m
from wakescope.geo.relative_motion import Array
from wakescope.ship_types import SHIP_GROUPS
from wakescope.storage.arrays import save_array
from wakescope.storage.records import read_record, write_record

LAYERS = ("all", *SHIP_GROUPS)
NO_FOLD = -1


@dataclass(frozen=True)
class DensityGrid:
    """Row 0 is the northernmost. West lies above east where the grid crosses the 180th meridian."""

    bounds: Box
    rows: int
    columns: int
    cell_m: float

    @classmethod
    def over(cls, bounds: Box, cell_m: float, max_cells: int) -> "DensityGrid":
        """Cells are square at the middle latitude."""
        _, south, _, north = bounds
        east_m, north_m = _metres_per_degree(np.array([(south + north) / 2]))
        width_m, height_m = float(east_m[0]) * width_deg(bounds), float(north_m[0]) * (north - south)
        cell_m = max(cell_m, float(np.ceil(np.sqrt(width_m * height_m / max_cells))))
        return cls(bounds, max(1, round(height_m / cell_m)), max(1, round(width_m / cell_m)), cell_m)

    @property
    def span_deg(self) -> tuple[float, float]:
        return width_deg(self.bounds), self.bounds[3] - self.bounds[1]

    def cell_of(self, lon: Array, lat: Array) -> Array:
        """The index into the flattened raster; -1 outside."""
        width, height = self.span_deg
        across = wrap_lon(lon - centre_of(self.bounds)[0]) / width + 0.5
        down = (self.bounds[3] - lat) / height
        column = np.minimum((across * self.columns).astype(np.int64), self.columns - 1)
        row = np.minimum((down * self.rows).astype(np.int64), self.rows - 1)
        return np.where((across >= 0) & (across <= 1) & (down >= 0) & (down <= 1), row * self.columns + column, -1)

    def cell_area_km2(self) -> Array:
        """For each row."""
        width, height = self.span_deg
        east_m, north_m = _metres_per_degree(self.bounds[3] - (np.arange(self.rows) + 0.5) * height / self.rows)
        return east_m * width / self.columns * north_m * height / self.rows / 1e6


def _metres_per_degree(lat: Array) -> tuple[Array, Array]:
    step = np.full_like(lat, 1e-4)
    east_m, north_m = east_north_m(lat, step, step)
    return east_m / step, north_m / step


class Density:
    """`maps[NO_FOLD]` is of all training traffic and `maps[k]` of all but fold k; each is [layer, row, column]."""

    def __init__(self, grid: DensityGrid, maps: dict[int, Array]) -> None:
        self.grid = grid
        self.maps = maps
        self.bounds = grid.bounds
        self.cell_m = grid.cell_m

    def raster(self, layer: str = "all") -> Array:
        """One of `LAYERS`, north up, with `bounds` as its outer edges."""
        return np.array(self.maps[NO_FOLD][LAYERS.index(layer)], np.float32)

    def features(self, lon: Array, lat: Array, fold: Array | None = None) -> dict[str, Array]:
        """Zero outside the grid, where training saw no ship. A point in a `fold` does not see that fold's traffic."""
        cell = self.grid.cell_of(lon, lat)
        fold = np.full(len(cell), NO_FOLD) if fold is None else fold
        values = np.zeros((len(LAYERS), len(cell)), np.float32)
        for number in np.unique(fold):
            chosen = np.flatnonzero((fold == number) & (cell >= 0))
            for layer, raster in zip(values, self.maps[int(number)], strict=True):
                layer[chosen] = np.asarray(raster).ravel()[cell[chosen]]
        return {f"density_{layer}": column for layer, column in zip(LAYERS, values, strict=True)}

    def save(self, folder: Path) -> None:
        for fold, rasters in self.maps.items():
            save_array(folder / _file_name(fold), rasters)
        write_record({"grid": asdict(self.grid), "folds": list(self.maps)}, folder / "density.json")

    def without_folds(self) -> "Density":
        """All that new traffic needs."""
        return Density(self.grid, {NO_FOLD: self.maps[NO_FOLD]})

    @classmethod
    def load(cls, folder: str | Path) -> "Density":
        record = read_record(Path(folder, "density.json"))
        grid = DensityGrid(**record["grid"] | {"bounds": tuple(record["grid"]["bounds"])})
        try:
            return cls(grid, {fold: np.load(Path(folder, _file_name(fold)), mmap_mode="r") for fold in record["folds"]})
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"The density maps in {folder} are missing or damaged: {error}") from error


def _file_name(fold: int) -> str:
    return "training.npy" if fold == NO_FOLD else f"without_fold_{fold}.npy"
