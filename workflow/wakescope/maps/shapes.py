"""The vector layers of a run, in longitude and latitude, cut at the 180th meridian."""

from pathlib import Path
from typing import Self

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from wakescope.errors import InputError
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

POINT, LINE, POLYGON = 0, 1, 2


class Shapes:
    """Layers are named as in the config: land, ferry_routes, restricted_areas and berths."""

    def __init__(self, layers: dict[str, shapely.Geometry], reach_m: dict[str, float] | None = None) -> None:
        """Polygons of one layer must not overlap. `reach_m` says how far around the area a layer is complete."""
        self.layers = layers
        self.reach_m = reach_m or {}
        self._polygons: dict[str, shapely.MultiPolygon] = {}

    @classmethod
    def empty(cls) -> Self:
        return cls({})

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        record = read_record(Path(folder, "shapes.json"))
        try:
            layers = {name: shapely.from_wkb(Path(folder, f"{name}.wkb").read_bytes()) for name in record["layers"]}
        except (OSError, shapely.errors.GEOSException) as error:
            raise InputError(f"A map layer in {folder} is missing or damaged: {error}") from error
        return cls(layers, record["reach_m"])

    def save(self, folder: str | Path) -> None:
        with atomic_folder(folder) as partial:
            for name, geometry in self.layers.items():
                (partial / f"{name}.wkb").write_bytes(shapely.to_wkb(geometry))
            write_record({"layers": list(self.layers), "reach_m": self.reach_m}, partial / "shapes.json")

    def geometry(self, layer: str) -> shapely.Geometry | None:
        return self.layers.get(layer)

    def on_land(self, lon: ArrayLike, lat: ArrayLike) -> NDArray[np.bool_]:
        return self.inside("land", lon, lat)

    def in_berth(self, lon: ArrayLike, lat: ArrayLike) -> NDArray[np.bool_]:
        return self.inside("berths", lon, lat)

    def inside(self, layer: str, lon: ArrayLike, lat: ArrayLike) -> NDArray[np.bool_]:
        """Whether each point lies in or on one of the layer's polygons."""
        lon, lat = np.asarray(lon, dtype=np.float64), np.asarray(lat, dtype=np.float64)
        if layer not in self.layers:
            return np.zeros(lon.shape, dtype=bool)
        return shapely.intersects_xy(self._prepared(layer), lon, lat)

    def touches(self, layer: str, geometries: NDArray[np.object_]) -> NDArray[np.bool_]:
        return shapely.intersects(self._prepared(layer), geometries)

    def _prepared(self, layer: str) -> shapely.MultiPolygon:
        if layer not in self._polygons:
            self._polygons[layer] = shapely.MultiPolygon(list(parts_of(self.layers[layer], POLYGON)))
            shapely.prepare(self._polygons[layer])
        return self._polygons[layer]


def parts_of(geometry: shapely.Geometry | ArrayLike, dimension: int | None = None) -> NDArray[np.object_]:
    """The single points, lines and polygons in a geometry or an array of them, however deeply nested."""
    parts = shapely.get_parts(geometry)
    while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts = shapely.get_parts(parts)
    parts = parts[~shapely.is_empty(parts)]
    return parts if dimension is None else parts[shapely.get_dimensions(parts) == dimension]
