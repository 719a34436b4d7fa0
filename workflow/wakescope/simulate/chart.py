"""The invented fjord. Positions are metres east of its axis (x) and north of its head (y)."""

import json
from pathlib import Path

import numpy as np
import rasterio
import shapely
from numpy.typing import ArrayLike
from pyproj import Transformer

from wakescope.settings.harbour import AREA, METRES_PER_DEGREE, ORIGIN

SEA_Y_M = 15_500.0  # just outside the area: ships come and go there
BERTH_RADIUS_M = 130.0
COAST_VERTICES = 3000  # on each shore
DEPTH_CRS, DEPTH_CELL_M, NO_DEPTH = "EPSG:32634", 25.0, -9999.0

# Places are (across, y): across is -1 on the west shore and 1 on the east shore.
Place = tuple[float, float]
QUAYS: list[Place] = [(-0.88, 900), (0.88, 1500), (-0.88, 2100)]
MARINAS: list[Place] = [(0.9, 2900), (-0.92, 4700), (0.94, 7600)]
PILOT_STATION: Place = (-0.94, 8200)
FERRY_LINES: list[list[Place]] = [
    [(0.88, 600), (-0.9, 3500), (0.93, 6000), (-0.95, 9200)],
    [(0.88, 600), (0.92, 4100), (-0.94, 6800), (0.96, 10_000)],
]
BERTHS = list(dict.fromkeys([*QUAYS, *MARINAS, PILOT_STATION, *FERRY_LINES[0], *FERRY_LINES[1]]))
RESTRICTED: list[list[Place]] = [
    [(-1, 5300), (-0.8, 5300), (-0.8, 6200), (-1, 6200)],
    [(0.8, 11_000), (1, 11_000), (1, 12_500), (0.8, 12_500)],
]


def axis_x_m(y_m: ArrayLike) -> np.ndarray:
    return 450 * np.sin(np.asarray(y_m) / 1900)


def half_width_m(y_m: ArrayLike) -> np.ndarray:
    return 750 + 2700 * (np.asarray(y_m) / SEA_Y_M) ** 1.5


def to_metres(places: ArrayLike) -> np.ndarray:
    across, y_m = np.asarray(places, dtype=float).T
    return np.column_stack([axis_x_m(y_m) + across * half_width_m(y_m), y_m])


def to_degrees(xy_m: np.ndarray) -> np.ndarray:
    return xy_m / METRES_PER_DEGREE + ORIGIN


def write_maps(folder: Path) -> None:
    folder.mkdir(parents=True)
    layers = {
        "land": [_land()],
        "ferry_routes": [shapely.LineString(to_metres(line)) for line in FERRY_LINES],
        "restricted_areas": [shapely.Polygon(to_metres(corners)) for corners in RESTRICTED],
        "berths": shapely.buffer(shapely.points(to_metres(BERTHS)), BERTH_RADIUS_M, quad_segs=3),
    }
    for name, shapes in layers.items():
        geometries = shapely.to_geojson(shapely.transform(shapes, lambda xy_m: to_degrees(xy_m).round(7)))
        features = [
            {"type": "Feature", "properties": {"source": "simulated"}, "geometry": json.loads(geometry)}
            for geometry in geometries
        ]
        (folder / f"{name}.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    _write_depth(folder / "depth.tif")


def _land() -> shapely.Polygon:
    y_m = np.linspace(0, SEA_Y_M + 1500, COAST_VERTICES)
    # Coves only ever cut into the land, so that everything between the two shores is water.
    cove_m = 110 * np.sin(y_m / 410) ** 2 + 35 * np.sin(y_m / 97) ** 2 + 8 * np.sin(y_m / 13) ** 2
    west = np.column_stack([axis_x_m(y_m) - half_width_m(y_m) - cove_m, y_m])
    east = np.column_stack([axis_x_m(y_m) + half_width_m(y_m) + cove_m[::-1], y_m])
    inland = [(6000, y_m[-1]), (6000, -2000), (-6000, -2000), (-6000, y_m[-1])]
    return shapely.Polygon(np.vstack([west[::-1], east, inland]))


def _write_depth(path: Path) -> None:
    """Positive down, in UTM, with no value on land."""
    to_utm = Transformer.from_crs("EPSG:4326", DEPTH_CRS, always_xy=True)
    west, south, east, north = np.round(to_utm.transform_bounds(*AREA), -2) + np.array([-200, -200, 200, 200])
    centres = np.meshgrid(
        np.arange(west, east, DEPTH_CELL_M) + DEPTH_CELL_M / 2,
        np.arange(north, south, -DEPTH_CELL_M) - DEPTH_CELL_M / 2,
    )
    lon_lat = np.stack(to_utm.transform(*centres, direction="INVERSE"), axis=-1)
    x_m, y_m = np.moveaxis((lon_lat - ORIGIN) * METRES_PER_DEGREE, -1, 0)
    across = (x_m - axis_x_m(y_m)) / half_width_m(y_m.clip(0))
    depth_m = 3 + (10 + y_m / 1200) * (1 - across**2) + np.sin(x_m / 300) * np.sin(y_m / 450)
    depth_m = np.where((np.abs(across) <= 1) & (y_m >= 0), depth_m.round(1), NO_DEPTH).astype(np.float32)
    grid = {"height": depth_m.shape[0], "width": depth_m.shape[1], "crs": DEPTH_CRS, "nodata": NO_DEPTH}
    transform = rasterio.Affine(DEPTH_CELL_M, 0, west, 0, -DEPTH_CELL_M, north)
    with rasterio.open(path, "w", count=1, dtype="float32", transform=transform, compress="deflate", **grid) as file:
        file.write(depth_m, 1)
