import numpy as np
import pytest

from tests.maps.map_files import GEOD
from wakescope.geo.boxes import bounds_of, centre_of, in_area, padded
from wakescope.geo.frame import LocalFrame

BOXES = [(10, 54, 11, 55), (179, -18, -178, -16), (10, 78, 30, 81), (-71, -56, -60, -50), (-1, -1, 1, 1)]


@pytest.mark.parametrize("bounds", [*BOXES, (-180, 85, 180, 90)])
def test_local_frame_keeps_distance_and_bearing_from_its_centre_and_inverts(bounds):
    frame, (centre_lon, centre_lat) = LocalFrame(bounds), centre_of(bounds)
    x, y = np.random.default_rng(0).uniform(-90_000, 90_000, (2, 500))
    lon, lat = frame.to_degrees(x, y)
    bearing_deg, _, distance_m = GEOD.inv(np.full(500, centre_lon), np.full(500, centre_lat), lon, lat)
    along = np.radians(bearing_deg)
    np.testing.assert_allclose([distance_m * np.sin(along), distance_m * np.cos(along)], [x, y], atol=10)
    np.testing.assert_allclose(frame.to_metres(lon, lat), [x, y], atol=0.01)


def test_a_missing_place_stays_missing():
    assert np.isnan(LocalFrame(BOXES[0]).to_metres([np.nan], [np.nan])).all()


def test_an_area_across_the_180th_meridian_holds_both_sides():
    inside = in_area([179.5, -179.5, 0, 179.5, 178], [0, 0, 0, 2, 0], (179, -1, -179, 1))
    assert inside.tolist() == [True, True, False, False, False]


def test_bounds_go_the_short_way_round():
    assert bounds_of([179.5, -179.75, 179.9, np.nan], [1, 2, 3, 9]) == (179.5, 1, -179.75, 3)
    assert bounds_of([-100, 0, 100], [0, 0, 1]) == (-100, 0, 100, 1)


@pytest.mark.parametrize("bounds", BOXES)
def test_padding_holds_everything_within_that_distance(bounds):
    west, south, east, north = bounds
    corners = np.repeat([[west, south], [west, north], [east, south], [east, north]], 360, axis=0)
    lon, lat, _ = GEOD.fwd(*corners.T, np.tile(np.arange(360), 4), np.full(1440, 99_999))
    assert in_area(lon, lat, padded(bounds, 100_000)).all()
    assert not in_area(lon, lat, padded(bounds, 95_000)).all()
