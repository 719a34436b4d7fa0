import json
from pathlib import Path

import numpy as np
import pytest
import shapely

from tests.maps.map_files import AREA, GEOD, shapes_of, write_geojson, write_vectors
from wakescope.errors import InputError
from wakescope.maps.layers import read_shapes
from wakescope.settings.maps import MapSettings

ISLAND = shapely.Point(10.2, 54.2).buffer(0.1).difference(shapely.Point(10.2, 54.2).buffer(0.03))
LON, LAT = np.random.default_rng(0).uniform(AREA[:2], AREA[2:], (1000, 2)).T
ON_ISLAND = shapely.contains_xy(ISLAND, LON, LAT)


@pytest.mark.parametrize(
    ("name", "crs"),
    [("a.geojson", "EPSG:4326"), ("a.geojson", "EPSG:25832"), ("a.gpkg", "EPSG:3034"), ("a.shp", "EPSG:3857")],
)
@pytest.mark.parametrize("area", [AREA, None])
def test_every_format_and_system_gives_the_same_land(tmp_path, name, crs, area):
    shapes = shapes_of(area, land=write_vectors(tmp_path / name, [ISLAND], crs))
    np.testing.assert_array_equal(shapes.on_land(LON, LAT), ON_ISLAND)


def test_a_byte_order_mark_heights_and_empty_features_change_nothing(tmp_path):
    path = Path(write_geojson(tmp_path / "a.json", None, shapely.force_3d(ISLAND, 4), shapely.Point(10.01, 54.01)))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert shapes_of(land=str(path)).geometry("land").geoms[0].equals(ISLAND)


def test_a_shapefile_without_its_system_needs_crs(tmp_path):
    path = write_vectors(tmp_path / "a.shp", [ISLAND], "EPSG:25832")
    (tmp_path / "a.prj").unlink()
    with pytest.raises(InputError, match=r"`maps.land`.*a\.shp.*not longitude and latitude.*crs"):
        shapes_of(land=path)
    np.testing.assert_array_equal(shapes_of(land={"file": path, "crs": "epsg:25832"}).on_land(LON, LAT), ON_ISLAND)


def test_crossed_and_overlapping_polygons_keep_all_their_ground(tmp_path):
    bow_tie = shapely.Polygon([(10, 54), (10.2, 54.2), (10.2, 54), (10, 54.2)])
    overlapping = shapely.MultiPolygon([shapely.box(10.3, 54, 10.36, 54.1), shapely.box(10.34, 54, 10.4, 54.1)])
    shapes = shapes_of(land=write_geojson(tmp_path / "a.geojson", bow_tie, overlapping))
    on_land = shapes.on_land([10.02, 10.18, 10.1, 10.35], [54.1, 54.1, 54.02, 54.05])
    assert on_land.tolist() == [True, True, False, True]


def test_among_several_layers_one_is_chosen_by_name(tmp_path):
    path = write_vectors(tmp_path / "a.gpkg", [shapely.box(10, 54, 10.01, 54.01)], layer="marinas")
    write_vectors(path, [ISLAND], layer="Land")
    shapes = shapes_of(land=path, berths={"file": path, "layer": "marinas"})
    np.testing.assert_array_equal(shapes.on_land(LON, LAT), ON_ISLAND)
    assert shapes.in_berth([10.005, 10.2], [54.005, 54.25]).tolist() == [True, False]
    with pytest.raises(InputError, match=r"`maps.berths`.*several layers.*marinas, Land"):
        shapes_of(berths=path)


def test_closed_coastlines_are_filled_and_open_ones_refused(tmp_path):
    shore = np.array(ISLAND.exterior.coords)
    pieces = [shapely.LineString(shore[:20]), shapely.LineString(shore[19:]), shapely.LineString(ISLAND.interiors[0])]
    shapes = shapes_of(land=write_geojson(tmp_path / "a.geojson", *pieces))
    np.testing.assert_array_equal(shapes.on_land(LON, LAT), ON_ISLAND)
    with pytest.raises(InputError, match="open ends"):
        shapes_of(land=write_geojson(tmp_path / "b.geojson", *pieces[1:]))


def test_a_berth_given_as_a_point_reaches_its_radius(tmp_path):
    shapes = shapes_of(berths=write_geojson(tmp_path / "a.geojson", shapely.Point(10.2, 54.2)))
    lon, lat, _ = GEOD.fwd([10.2] * 4, [54.2] * 4, [0, 90, 0, 90], [49, 49, 51, 51])
    assert shapes.in_berth(lon, lat).tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("land", "crs"),
    [
        (shapely.box(179.9, -17, 180.1, -16.9), None),
        (shapely.Polygon([(179.9, -17), (-179.9, -17), (-179.9, -16.9), (179.9, -16.9)]), None),
        (shapely.MultiPolygon([shapely.box(179.9, -17, 180, -16.9), shapely.box(-180, -17, -179.9, -16.9)]), None),
        (shapely.box(179.9, -17, 180.1, -16.9), "EPSG:3460"),
    ],
)
@pytest.mark.parametrize("area", [(179.5, -17.5, -179.5, -16.5), None])
def test_an_island_on_the_180th_meridian_however_it_is_written(tmp_path, land, crs, area):
    path = write_vectors(tmp_path / "a.gpkg", [land], crs) if crs else write_geojson(tmp_path / "a.geojson", land)
    on_land = shapes_of(area, land=path).on_land([179.95, -179.95, 180, 179.8, -179.8, 0], [-16.95] * 6)
    assert on_land.tolist() == [True, True, True, False, False, False]


def test_a_wide_polygon_is_not_taken_for_one_across_180(tmp_path):
    path = write_geojson(tmp_path / "a.geojson", shapely.box(-180, -90, 180, -70))
    assert shapes_of(None, land=path).on_land([0, 179, 0], [-80, -80, -60]).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "cannot be read"),
        ("lon,lat\n1,2\n", "cannot be read"),
        ('{"type": "FeatureCollection", "features": []}', "no shapes"),
        ('{"version": 0.6, "elements": [{"type": "wa', "not whole Overpass JSON"),
        (shapely.to_geojson(shapely.box(54.1, 10.1, 54.2, 10.2)), "longitude comes before latitude"),
    ],
)
def test_a_useless_file_is_named_with_its_setting(tmp_path, content, cause):
    (tmp_path / "a.geojson").write_text(content)
    with pytest.raises(InputError, match=rf"`maps.restricted_areas`, file .*a\.geojson.*{cause}"):
        shapes_of(restricted_areas=str(tmp_path / "a.geojson"))


def test_a_download_that_finds_nothing_leaves_its_layer_out(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"elements": []}))
    layers = ("land", "ferry_routes", "berths")
    maps = MapSettings.model_validate({layer: {"download": "osm"} for layer in layers})
    assert read_shapes(maps, AREA, dict.fromkeys(layers, tmp_path / "a.json"), margin_km=50).layers == {}
