import subprocess
import sys

import numpy as np
import pyproj
import pytest
import shapely

from tests.maps.map_files import GEOD, shapes_of, write_geojson
from wakescope.errors import InputError
from wakescope.geo.boxes import bounds_of
from wakescope.maps.grids import Grids
from wakescope.maps.raster import Raster
from wakescope.maps.shapes import Shapes


@pytest.mark.parametrize("centre", [(10.2, 54.4), (0, 0), (180, -17), (15, 80), (-68, -55), (40, 89.99)])
def test_distances_match_shapely_at_any_latitude_and_across_180(tmp_path, centre):
    random = np.random.default_rng(0)
    plane = pyproj.Proj(proj="aeqd", lon_0=centre[0], lat_0=centre[1], ellps="WGS84")
    angle = np.linspace(0, 2 * np.pi, 700, endpoint=False)
    radius = 5000 + 1500 * np.sin(7 * angle) + random.uniform(-60, 60, 700)
    in_metres = {
        "land": shapely.Polygon(np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])),
        "ferry_routes": shapely.LineString([(-9000, 8000), (9000, 7000), (9500, -3000)]),
        "restricted_areas": shapely.GeometryCollection([shapely.box(7000, 0, 8000, 900), shapely.Point(-8000, 100)]),
    }
    files = {
        name: write_geojson(
            tmp_path / f"{name}.geojson",
            shapely.transform(shape.segmentize(50), lambda x, y: plane(x, y, inverse=True), interleaved=False),
        )
        for name, shape in in_metres.items()
    }
    scattered = random.uniform(-12_000, 12_000, (2, 500))
    x, y = np.hstack([scattered, np.linspace([-11_000, -500], [11_000, 700], 1000).T])  # a track through all of it
    lon, lat = plane(x, y, inverse=True)

    Grids.build(shapes_of(bounds_of(lon, lat), **files)).save(tmp_path / "grids")
    found = Grids.load(tmp_path / "grids").features(lon, lat)

    assert list(found) == ["dist_to_land", "dist_to_ferry_route", "dist_to_restricted_area"]
    for distance_m, shape in zip(found.values(), in_metres.values(), strict=True):
        np.testing.assert_allclose(distance_m, shapely.distance(shape, shapely.points(x, y)), atol=0.2)


def test_far_distances_are_geodesic_up_to_the_reach():
    grids = Grids.build(Shapes({"restricted_areas": shapely.Point(5, 70)}, {"restricted_areas": 200_000}))
    lon, lat, _ = GEOD.fwd([5] * 3, [70] * 3, [10, 100, 200], [50_000, 190_000, 900_000])
    np.testing.assert_allclose(grids.features(lon, lat)["dist_to_restricted_area"], [50e3, 190e3, 200e3], rtol=1e-4)


def test_no_points_and_unknown_points_pass_through():
    depth = Raster(np.full((2, 2), 7, np.float32), (0, 0, 4, 4))
    grids = Grids.build(Shapes({"land": shapely.box(0, 0, 1, 1)}), depth)
    assert {name: len(values) for name, values in grids.features([], []).items()} == dict.fromkeys(grids.columns, 0)
    found = grids.features([0.5, np.nan, 0.5], [0.5, np.nan, 0.5])
    np.testing.assert_array_equal(found["dist_to_land"], [0, np.nan, 0])
    np.testing.assert_array_equal(found["water_depth"], [7, np.nan, 7])


def test_without_layers_there_are_no_features_and_nothing_is_on_land(tmp_path):
    Grids.empty().save(tmp_path / "grids")
    assert Grids.load(tmp_path / "grids").features([1], [1]) == {}
    assert Shapes.empty().on_land([1], [1]).tolist() == [False]


def test_a_damaged_array_is_named(tmp_path):
    Grids.build(Shapes({"land": shapely.box(0, 0, 1, 1)})).save(tmp_path / "grids")
    (tmp_path / "grids/land_edges.npy").write_bytes(b"")
    with pytest.raises(InputError, match=r"land_edges\.npy"):
        Grids.load(tmp_path / "grids")


def test_look_ups_load_no_file_readers():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, wakescope.maps.grids; print(*sys.modules)"])
    assert not {"xarray", "rasterio", "pyogrio", "pyproj"} & set(loaded.decode().split())
