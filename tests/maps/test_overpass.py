import json
from itertools import count

import pytest
import shapely

from tests.maps.map_files import AREA, shapes_of
from wakescope.errors import InputError
from wakescope.maps.grids import Grids

IDS = count(1)
COAST = {"natural": "coastline"}


def way(points, tags=None, **more):
    geometry = [{"lon": lon, "lat": lat} for lon, lat in points]
    return {"type": "way", "id": next(IDS), "geometry": geometry, "tags": tags or {}, **more}


def relation(members, tags):
    return {"type": "relation", "id": next(IDS), "members": members, "tags": tags}


def anticlockwise(*bounds):
    return list(shapely.box(*bounds, ccw=True).exterior.coords)


@pytest.fixture
def saved(tmp_path):
    def save(*elements, **more):
        (tmp_path / "osm.json").write_text(json.dumps({"version": 0.6, "elements": elements, **more}))
        return str(tmp_path / "osm.json")

    return save


@pytest.mark.parametrize("northward", [True, False])
def test_land_lies_left_of_the_coastline(saved, northward):
    points = [(10.2, 53.9), (10.21, 54.2), (10.2, 54.5)][:: 1 if northward else -1]
    shapes = shapes_of(land=saved(way(points[:2], COAST), way(points[1:], COAST)))
    assert shapes.on_land([10.1, 10.3], [54.2, 54.2]).tolist() == [northward, not northward]


def test_islands_are_land_and_canals_are_not(saved):
    path = saved(
        way([(10.2, 53.9), (10.2, 54.5)], COAST),
        way(anticlockwise(10.3, 54.1, 10.32, 54.12), COAST),
        way(anticlockwise(9.9, 54.3, 10.2, 54.31), {"natural": "water", "water": "canal"}),
    )
    on_land = shapes_of(land=path).on_land([10.31, 10.35, 10.1, 10.1], [54.11, 54.11, 54.305, 54.32])
    assert on_land.tolist() == [True, False, False, True]


def test_an_inland_river_has_land_around_it_and_on_its_island(saved):
    bank = anticlockwise(9.9, 54.1, 10.5, 54.2)
    members = [way(bank[:3], role="outer"), way(bank[2:], role="outer")]
    members.append(way(anticlockwise(10.2, 54.14, 10.3, 54.16), role="inner"))
    shapes = shapes_of(land=saved(relation(members, {"water": "river", "type": "multipolygon"})))
    assert shapes.on_land([10.1, 10.1, 10.25], [54.15, 54.3, 54.15]).tolist() == [False, True, True]


def test_a_coastline_across_the_180th_meridian(saved):
    path = saved(way([(179, -17), (180, -17)], COAST), way([(-180, -17), (-179, -17)], COAST))
    shapes = shapes_of((179.8, -17.2, -179.8, -16.8), land=path)
    assert shapes.on_land([179.9, -179.9] * 2, [-16.9, -16.9, -17.1, -17.1]).tolist() == [True, True, False, False]


def test_coast_beyond_the_area_still_counts_for_distance(saved):
    path = saved(way([(10.41, 54.3), (10.41, 54.1)], COAST))
    distance_m = Grids.build(shapes_of(land=path)).features([10.39], [54.2])["dist_to_land"]
    assert distance_m == pytest.approx([1305], abs=2)


def test_a_coastline_that_breaks_off_in_the_area_is_refused(saved):
    with pytest.raises(InputError, match=r"breaks off at longitude 10\.20000, latitude 54\.20000"):
        shapes_of(AREA, land=saved(way([(10.2, 53), (10.2, 54.2)], COAST)))


def test_one_file_serves_each_layer_its_own_tags_without_platforms(saved):
    route, platform = [(10.1, 54.1), (10.3, 54.1)], [(10.1, 54.3), (10.11, 54.3)]
    path = saved(
        relation([way(route, role=""), way(platform, role="platform_entry_only")], {"route": "ferry"}),
        way(anticlockwise(10, 54, 10.01, 54.01), {"leisure": "marina"}),
        {"type": "node", "id": 1, "lon": 10.3, "lat": 54.1, "tags": {"amenity": "ferry_terminal"}},
        way(anticlockwise(10.2, 54.2, 10.21, 54.21), {"seamark:type": "restricted_area"}),
    )
    shapes = shapes_of(ferry_routes=path, berths=path, restricted_areas=path)
    assert shapes.geometry("ferry_routes").equals(shapely.LineString(route))
    assert shapes.geometry("restricted_areas").equals(shapely.box(10.2, 54.2, 10.21, 54.21))
    assert shapes.in_berth([10.005, 10.3, 10.205], [54.005, 54.1, 54.205]).tolist() == [True, True, False]


def test_a_query_of_ones_own_is_read_whole_but_a_canal_is_no_berth(saved):
    outline = anticlockwise(10, 54, 10.1, 54.1)
    assert shapes_of(berths=saved(way(outline, {"man_made": "quay"}))).in_berth([10.05], [54.05]).all()
    with pytest.raises(InputError, match="nothing for this layer"):
        shapes_of(berths=saved(way([(10.2, 53.9), (10.2, 54.5)], COAST), way(outline, {"water": "canal"})))


def test_ways_may_refer_to_separate_nodes(saved):
    nodes = [{"type": "node", "id": 1, "lon": 10.1, "lat": 54.1}, {"type": "node", "id": 2, "lon": 10.2, "lat": 54.3}]
    member = {"type": "way", "id": 1, "nodes": [1, 2]}
    ferry = relation([{"type": "way", "ref": 1, "role": ""}], {"route": "ferry"})
    routes = shapes_of(ferry_routes=saved(ferry, member, *nodes)).geometry("ferry_routes")
    assert routes.equals(shapely.LineString([(10.1, 54.1), (10.2, 54.3)]))
    with pytest.raises(InputError, match="out geom"):
        shapes_of(ferry_routes=saved(ferry, member))


def test_an_answer_that_timed_out_is_refused(saved):
    path = saved(way([(10, 54), (10.1, 54)], {"route": "ferry"}), remark="runtime error: Query timed out")
    with pytest.raises(InputError, match=r"incomplete.*timed out"):
        shapes_of(ferry_routes=path)
