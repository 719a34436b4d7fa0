import numpy as np
import pytest
import shapely

from tests.tracks.sailing import at_metres, by_the_paper, clean, dropped, spans, voyage
from wakescope.maps.shapes import Shapes

TIME_S = np.arange(0, 1201, 10.0)


def with_gap(gap_s, turn_deg, send_cog):
    """Due north, a turn in the middle of the silence, and on."""
    time_s = np.r_[0:601:10, 600 + gap_s + np.arange(0, 600, 10)].astype(float)
    beyond_m = 5 * (time_s - 600 - gap_s / 2)
    course_deg = np.where(beyond_m > 0, turn_deg, 0)
    east_m, north_m = beyond_m * np.sin(np.radians(course_deg)), beyond_m * np.cos(np.radians(course_deg))
    return voyage(time_s, east_m, north_m, cog=course_deg % 360 if send_cog else None)


def across(west_m, east_m):
    return shapely.Polygon(zip(*at_metres([west_m, east_m, east_m, west_m], [-99, -99, 99, 99]), strict=True))


@pytest.mark.parametrize("send_cog", [True, False])
@pytest.mark.parametrize(
    ("gap_s", "turn_deg", "tracks"),
    [(120, 90, 1), (121, 90, 2), (200, -15, 1), (200, -25, 2), (300, 0, 1), (301, 0, 2)],
)
def test_a_gap_splits_after_two_minutes_in_a_turn_and_five_on_a_straight(gap_s, turn_deg, tracks, send_cog):
    assert len(spans(clean(with_gap(gap_s, turn_deg, send_cog)))) == tracks


def test_a_middling_gap_splits_when_the_course_beyond_it_is_unknown():
    time_s = np.r_[0:601:10, 800].astype(float)
    day = clean(voyage(time_s, 5 * time_s))
    assert (dropped(day), spans(day)) == ({"too_short": 1}, [(0, 600)])


def test_leaving_the_area_splits_however_briefly():
    assert spans(clean(voyage(TIME_S, 5 * TIME_S, after_exit=TIME_S == 500))) == [(0, 490), (500, 1200)]


def test_an_exit_counts_even_if_the_fix_after_it_is_dropped():
    ship = voyage(TIME_S, 5 * TIME_S, np.where(TIME_S == 500, -5000, 0), after_exit=TIME_S == 500)
    assert spans(clean(ship)) == [(0, 490), (510, 1200)]


def test_a_berth_takes_its_fixes_and_splits():
    day = by_the_paper(voyage(TIME_S, 5 * TIME_S), shapes=Shapes({"berths": across(2490, 2560)}))
    assert (dropped(day), spans(day)) == ({"in_berth": 2}, [(0, 490), (520, 1200)])


@pytest.mark.parametrize(("layer", "reason"), [("land", "on_land"), ("berths", "in_berth")])
def test_interpolated_points_are_validated_again(layer, reason):
    day = by_the_paper(voyage(TIME_S, 5 * TIME_S), shapes=Shapes({layer: across(2520, 2530)}))
    assert (dropped(day), dropped(day, "validation")) == ({}, {reason: 1})
    assert spans(day) == [(0, 500), (510, 1200)]


def test_a_scrap_that_validation_cuts_off_is_dropped():
    day = by_the_paper(voyage(TIME_S, 5 * TIME_S), shapes=Shapes({"land": across(370, 380)}))
    assert (dropped(day, "validation"), spans(day)) == ({"on_land": 1, "too_short": 15}, [(80, 1200)])


@pytest.mark.parametrize(("count", "interval_s", "tracks"), [(10, 10, 1), (9, 10, 0), (31, 2, 1), (30, 2, 0)])
def test_a_track_needs_ten_reports_and_a_minute(count, interval_s, tracks):
    time_s = np.arange(count) * float(interval_s)
    assert len(spans(clean(voyage(time_s, 5 * time_s)))) == tracks
