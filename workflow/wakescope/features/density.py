"""Traffic density, log(1 + ships per km2 and hour), looked up by position."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from wakescope.errors import InputError
from wakescope.features.world_cells import LEVEL_FACTOR, WorldCells
from wakescope.geo.boxes import Box, centre_of, width_deg, wrap_lon
from wakescope.geo.earth import east_north_m
from wakescope.geo.relative_motion import Array
from wakescope.ship_types import SHIP_GROUPS
from wakescope.storage.arrays import save_array
from wakescope.storage.records import read_record, write_record
from wakescope.storage.tables import read_table, write_table

LAYERS = ("all", *SHIP_GROUPS)
NO_FOLD = -1
PIXELS_AT_ONCE = 500_000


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

    def centre_of(self, cell: Array) -> tuple[Array, Array]:
        (row, column), (width, height) = np.divmod(cell, self.columns), self.span_deg
        lon = wrap_lon(self.bounds[0] + (column + 0.5) * width / self.columns)
        return lon, self.bounds[3] - (row + 0.5) * height / self.rows

    def cell_area_km2(self) -> Array:
        """For each row."""
        width, height = self.span_deg
        east_m, north_m = _metres_per_degree(self.bounds[3] - (np.arange(self.rows) + 0.5) * height / self.rows)
        return east_m * width / self.columns * north_m * height / self.rows / 1e6


def _metres_per_degree(lat: Array) -> tuple[Array, Array]:
    step = np.full_like(lat, 1e-4)
    east_m, north_m = east_north_m(lat, step, step)
    return east_m / step, north_m / step


class Density(ABC):
    """Of all training traffic (`NO_FOLD`), and of all but each fold. `grid` is that of its rasters."""

    def __init__(self, grid: DensityGrid, cell_m: float) -> None:
        self.grid, self.bounds, self.cell_m = grid, grid.bounds, cell_m

    def features(self, lon: Array, lat: Array, fold: Array | None = None) -> dict[str, Array]:
        """Zero where training saw no ship. A point in a `fold` does not see that fold's traffic."""
        fold = np.full(len(lon), NO_FOLD) if fold is None else fold
        values = np.zeros((len(LAYERS), len(lon)), np.float32)
        for number in np.unique(fold):
            chosen = np.flatnonzero(fold == number)
            values[:, chosen] = self._at(lon[chosen], lat[chosen], int(number))
        return {f"density_{layer}": column for layer, column in zip(LAYERS, values, strict=True)}

    @abstractmethod
    def _at(self, lon: Array, lat: Array, without_fold: int) -> Array:
        """[layer, place]."""

    @abstractmethod
    def raster(self, layer: str = "all") -> Array:
        """One of `LAYERS`, north up, with `bounds` as its outer edges."""

    @abstractmethod
    def without_folds(self) -> "Density":
        """All that new traffic needs."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @staticmethod
    def load(folder: str | Path) -> "Density":
        record = read_record(Path(folder, "density.json"))
        grid = DensityGrid(**record["grid"] | {"bounds": tuple(record["grid"]["bounds"])})
        if "sparse" in record:
            return SparseDensity(grid, read_table(Path(folder, "cells.parquet")), **record["sparse"])
        try:
            maps = {fold: np.load(Path(folder, f"{map_name(fold)}.npy"), mmap_mode="r") for fold in record["folds"]}
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"The density maps in {folder} are missing or damaged: {error}") from error
        return GridDensity(grid, maps)


class GridDensity(Density):
    """One grid over the area, as in the paper and in format 1. Each of `maps` is [layer, row, column]."""

    def __init__(self, grid: DensityGrid, maps: dict[int, Array]) -> None:
        super().__init__(grid, grid.cell_m)
        self.maps = maps

    def _at(self, lon: Array, lat: Array, without_fold: int) -> Array:
        cell = self.grid.cell_of(lon, lat)
        return np.where(cell >= 0, np.asarray(self.maps[without_fold]).reshape(len(LAYERS), -1)[:, cell], 0)

    def raster(self, layer: str = "all") -> Array:
        return np.array(self.maps[NO_FOLD][LAYERS.index(layer)], np.float32)

    def without_folds(self) -> Density:
        return GridDensity(self.grid, {NO_FOLD: self.maps[NO_FOLD]})

    def save(self, folder: Path) -> None:
        for fold, rasters in self.maps.items():
            save_array(folder / f"{map_name(fold)}.npy", rasters)
        write_record({"grid": asdict(self.grid), "folds": list(self.maps)}, folder / "density.json")


class SparseDensity(Density):
    """Only the cells that ships visited, wherever they are. They are smoothed when looked up, which keeps them few.

    `cells` is sorted by level, cell and layer; layer 0 holds ships of no group. Each map is a column, with the mean
    number of ships in the cell. The levels add up.
    """

    def __init__(self, grid: DensityGrid, cells: pl.DataFrame, cell_m: float, sigma_cells: float) -> None:
        super().__init__(grid, cell_m)
        self.cells, self.sigma_cells = cells.rechunk(), sigma_cells

    def _levels(self) -> Iterator[tuple[int, WorldCells, pl.DataFrame]]:
        start = 0
        for rows, level in self.cells["level"].rle().struct.unnest().rows():
            yield level, WorldCells.at_level(self.cell_m, level), self.cells.slice(start, rows)
            start += rows

    def _at(self, lon: Array, lat: Array, without_fold: int) -> Array:
        ships_per_km2 = np.zeros((len(LAYERS), len(lon)), np.float32)
        for _, world, cells in self._levels():
            ships_per_km2 += self._smoothed(world, cells, lon, lat, without_fold)
        return _logged(ships_per_km2)

    def _smoothed(self, world: WorldCells, cells: pl.DataFrame, lon: Array, lat: Array, without_fold: int) -> Array:
        cell, layer, ships = (cells[name].to_numpy() for name in ("cell", "layer", map_name(without_fold)))
        east_m, north_m = _metres_per_degree(world.centre_of(world.cell_of(lon, lat))[1])
        area_km2 = east_m * north_m * world.cell_deg**2 / 1e6
        return world.smoothed(cell, layer, ships, lon, lat, self.sigma_cells, len(LAYERS)) / area_km2

    def raster(self, layer: str = "all") -> Array:
        return self._rasters[LAYERS.index(layer)].reshape(self.grid.rows, self.grid.columns)

    @cached_property
    def _rasters(self) -> Array:
        """Fine pixels show the value at their centre. Coarse ones show their mean, or they would miss thin lanes."""
        grid = self.grid
        pixels = grid.rows * grid.columns
        ships_per_km2 = np.zeros((len(LAYERS), pixels), np.float32)
        for level, world, cells in self._levels():
            if grid.cell_m <= self.cell_m * LEVEL_FACTOR**level * max(self.sigma_cells, 1):
                for start in range(0, pixels, PIXELS_AT_ONCE):
                    centres = grid.centre_of(np.arange(start, min(start + PIXELS_AT_ONCE, pixels)))
                    ships_per_km2[:, start : start + PIXELS_AT_ONCE] += self._smoothed(world, cells, *centres, NO_FOLD)
            else:
                pixel = grid.cell_of(*world.centre_of(cells["cell"].to_numpy()))
                layer, ships = (cells[name].to_numpy()[pixel >= 0] for name in ("layer", map_name(NO_FOLD)))
                pixel = pixel[pixel >= 0]
                np.add.at(ships_per_km2, (layer, pixel), ships / grid.cell_area_km2()[pixel // grid.columns])
        return _logged(ships_per_km2)

    def without_folds(self) -> Density:
        cells = self.cells.select("level", "cell", "layer", map_name(NO_FOLD))
        return SparseDensity(self.grid, cells, self.cell_m, self.sigma_cells)

    def save(self, folder: Path) -> None:
        write_table(self.cells, folder / "cells.parquet")
        sparse = {"cell_m": self.cell_m, "sigma_cells": self.sigma_cells}
        write_record({"grid": asdict(self.grid), "sparse": sparse}, folder / "density.json")


def _logged(ships_per_km2: Array) -> Array:
    """In place, with the sum of all groups as the first layer."""
    ships_per_km2[0] = ships_per_km2.sum(axis=0)
    return np.log1p(ships_per_km2, out=ships_per_km2)


def map_name(without_fold: int) -> str:
    return "training" if without_fold == NO_FOLD else f"without_fold_{without_fold}"
