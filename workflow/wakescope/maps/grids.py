"""Depth and distances at any point, from arrays that are prepared once and memory-mapped."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from wakescope.errors import InputError
from wakescope.geo.boxes import in_area
from wakescope.geo.earth import Array, earth_centred
from wakescope.maps.depth_tiles import DepthTiles
from wakescope.maps.nearest import EdgeTree
from wakescope.maps.raster import Floats, Raster
from wakescope.maps.shapes import Shapes
from wakescope.storage.arrays import save_array
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

DISTANCE_COLUMNS = {
    "land": "dist_to_land",
    "ferry_routes": "dist_to_ferry_route",
    "restricted_areas": "dist_to_restricted_area",
}
TREE_ARRAYS = ("edges", "boxes", "axes")
TILE_ARRAYS = ("tiles", "values")


class Grids:
    def __init__(
        self, shapes: Shapes, trees: dict[str, EdgeTree], depth: Raster | None, depth_tiles: Sequence[DepthTiles]
    ) -> None:
        self.shapes = shapes
        self.trees = trees
        self.depth = depth
        self.depth_tiles = depth_tiles

    @classmethod
    def build(cls, shapes: Shapes, depth: Raster | None = None, depth_tiles: Sequence[DepthTiles] = ()) -> Self:
        layers = {name: shapes.layers[name] for name in DISTANCE_COLUMNS if name in shapes.layers}
        trees = {name: EdgeTree.build(layers[name]) for name in layers}
        return cls(Shapes(layers, shapes.reach_m), trees, depth, depth_tiles)

    @classmethod
    def empty(cls) -> Self:
        return cls.build(Shapes.empty())

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        record = read_record(Path(folder, "grids.json"))
        shapes = Shapes.load(Path(folder, "shapes"))
        trees = {
            name: EdgeTree(*(_mapped(Path(folder, f"{name}_{array}.npy")) for array in TREE_ARRAYS))
            for name in shapes.layers
        }
        depth = Raster(_mapped(Path(folder, "depth.npy")), bounds) if (bounds := record["depth_bounds"]) else None
        depth_tiles = [
            DepthTiles(*(_mapped(Path(folder, f"depth_{side}_{array}.npy")) for array in TILE_ARRAYS))
            for side in record.get("depth_tile_sides", ())  # format 1 has none
        ]
        return cls(shapes, trees, depth, depth_tiles)

    def save(self, folder: str | Path) -> None:
        with atomic_folder(folder) as partial:
            self.shapes.save(partial / "shapes")
            for name, tree in self.trees.items():
                for array in TREE_ARRAYS:
                    save_array(partial / f"{name}_{array}.npy", getattr(tree, array))
            if self.depth:
                save_array(partial / "depth.npy", self.depth.values)
            for tiles in self.depth_tiles:
                for array in TILE_ARRAYS:
                    save_array(partial / f"depth_{tiles.side}_{array}.npy", getattr(tiles, array))
            record = {
                "depth_bounds": list(self.depth.bounds) if self.depth else None,
                "depth_tile_sides": [tiles.side for tiles in self.depth_tiles],
                "cell_m": self.cell_m,
            }
            write_record(record, partial / "grids.json")

    @property
    def cell_m(self) -> float | None:
        """The size of the finest depth cells, if there is depth. Distances are exact and have no cells."""
        return min([self.depth.cell_m, *(tiles.cell_m for tiles in self.depth_tiles)]) if self.depth else None

    @property
    def columns(self) -> list[str]:
        return ["water_depth"] * bool(self.depth) + [DISTANCE_COLUMNS[name] for name in self.trees]

    def features(self, lon: ArrayLike, lat: ArrayLike) -> dict[str, Floats]:
        """A column in metres for each layer that is given, NaN where unknown. Fastest for points in track order."""
        lon, lat = np.asarray(lon, dtype=np.float64), np.asarray(lat, dtype=np.float64)
        features = {"water_depth": self._depth_at(self.depth, lon, lat)} if self.depth else {}
        if self.trees:
            points = earth_centred(lon, lat)
            steps = np.diff(points, axis=0)
            step_m = np.sqrt(np.einsum("ij,ij->i", steps, steps))
            for name, tree in self.trees.items():
                to_edge_m = tree.distance_m(points, self.shapes.reach_m.get(name, np.inf))
                inside = self._inside(name, lon, lat, may_have_crossed=~(step_m + 1 < to_edge_m[:-1]))
                features[DISTANCE_COLUMNS[name]] = np.where(inside, 0, to_edge_m).astype(np.float32)
        return features

    def _depth_at(self, raster: Raster, lon: Array, lat: Array) -> Floats:
        depth_m = raster.at(lon, lat)
        for tiles in self.depth_tiles:
            found, in_tile_m = tiles.at(lon, lat)
            is_better = (tiles.cell_m < raster.cell_m) | ~in_area(lon[found], lat[found], raster.bounds)
            depth_m[found[is_better]] = in_tile_m[is_better]
        return depth_m

    def _inside(self, layer: str, lon: Array, lat: Array, may_have_crossed: np.ndarray) -> np.ndarray:
        """A step shorter than the way to the nearest edge stays on its side, so few points need a test."""
        tested = np.flatnonzero(np.concatenate([[True], may_have_crossed])[: len(lon)])
        return np.repeat(self.shapes.inside(layer, lon[tested], lat[tested]), np.diff(tested, append=len(lon)))


def _mapped(path: Path) -> np.ndarray:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from error
