import numpy as np
import polars as pl
import pytest
import shapely

from tests.tracks.sailing import at_metres, by_the_paper, clean, dropped, metres_of, seconds_of, spans, voyage
from wakescope.maps.shapes import Shapes

TIME_S = np.arange(0, 1201, 10.0)


@pytest.mark.parametrize("wild", [[60], [0], [1], [119], [120], [0, 1], [40, 41, 42], [40, 42, 44], [10, 70, 71]])
@pytest.mark.parametrize("jump_m", [400, 50_000])
def test_only_the_jump_goes(wild, jump_m):
    north_m = np.zeros_like(TIME_S)
    north_m[wild] = jump_m
    day = clean(voyage(TIME_S, 5 * TIME_S, north_m))
    good_s = np.delete(TIME_S, wild)
    assert dropped(day) == {"jump": len(wild)}
    assert spans(day) == [(good_s[0], good_s[-1])]
    assert np.abs(metres_of(day.tracks)[1]).max() < 0.1


def test_a_jump_onto_the_way_ahead_does_not_take_over_the_track():
    east_m = 5 * TIME_S
    east_m[30] += 1010
    day = clean(voyage(TIME_S, east_m))
    assert (dropped(day), spans(day)) == ({"jump": 1}, [(0, 1200)])


def test_a_jump_that_ends_a_silence_goes_although_it_was_within_reach():
    time_s = np.r_[0:600:10, 690:1200:10].astype(float)
    day = clean(voyage(time_s, 5 * time_s, np.where(time_s == 690, 900, 0)))
    assert (dropped(day), spans(day)) == ({"jump": 1}, [(0, 1190)])


@pytest.mark.parametrize(("ahead_m", "abeam_m"), [(0, 1000), (-620, 0), (620, 0)])
def test_a_spike_between_sparse_reports_goes_although_it_is_under_the_speed_limit(ahead_m, abeam_m):
    time_s = np.arange(0, 1801, 60.0)
    day = clean(voyage(time_s, 3 * time_s + ahead_m * (time_s == 600), abeam_m * (time_s == 600)))
    assert (dropped(day), spans(day)) == ({"jump": 1}, [(0, 1800)])


def test_a_fast_ship_that_turns_straight_back_is_no_spike():
    time_s = np.arange(0, 1801, 60.0)
    day = clean(voyage(time_s, 12 * np.abs(time_s - 600)))
    assert (dropped(day), spans(day)) == ({}, [(0, 1800)])


def test_interpolation_brings_in_no_speed_above_the_limit():
    time_s = np.arange(0, 1801, 60.0)
    day = by_the_paper(voyage(time_s, 3 * time_s + 1000 * (time_s > 900)))
    assert set(dropped(day, "validation")) == {"too_fast"}
    assert day.tracks["speed"].max() < 40 * 1852 / 3600


@pytest.mark.parametrize("settings", [{}, {"max_speed_kn": 39}])
def test_the_timeline_bends_no_leg_above_the_limit(settings):
    time_s = np.arange(0, 1801, 61.0)
    tracks = clean(voyage(time_s, 3 * time_s + 900 * (time_s > 900)), step_s=5, **settings).tracks
    assert 34 < tracks["speed"].max() * 3600 / 1852 <= settings.get("max_speed_kn", 40)


def test_a_lasting_jump_splits_and_keeps_both_sides():
    day = clean(voyage(TIME_S, 5 * TIME_S, np.where(TIME_S > 600, 2000, 0)))
    assert (dropped(day), spans(day)) == ({}, [(0, 600), (610, 1200)])


@pytest.mark.parametrize(("knots", "max_speed_kn", "kept"), [(38, 40, True), (48, 40, False), (48, 50, True)])
def test_the_speed_limit_decides(knots, max_speed_kn, kept):
    day = clean(voyage(TIME_S, knots * 1852 / 3600 * TIME_S), max_speed_kn=max_speed_kn)
    assert spans(day) == ([(0, 1200)] if kept else [])


def test_stamps_rounded_to_the_second_are_not_jumps():
    true_s = np.cumsum(np.tile([1.9, 2.1], 100)) + 0.05
    fast = voyage(np.floor(true_s), 15 * true_s)
    assert dropped(clean(fast)) == {}
    assert len(spans(clean(fast))) == 1
    assert dropped(clean(fast, stamp_resolution_s=0))["jump"] > 50


@pytest.mark.parametrize("lag_s", [0, 3])
@pytest.mark.parametrize("apart_m", [150, 800, 30_000])
def test_two_ships_that_share_an_mmsi_and_pass_each_other_give_two_tracks(apart_m, lag_s):
    day = clean(voyage(TIME_S, 5 * TIME_S), voyage(TIME_S + lag_s, 6000 - 4 * TIME_S, apart_m))
    assert dropped(day) == {}
    tracks = sorted(day.tracks.partition_by("traj_id"), key=lambda track: track["lat"][0])
    for track, north_m, speed_m_s in zip(tracks, (0, apart_m), (5, 4), strict=True):
        assert np.ptp(seconds_of(track)) >= 1195
        assert metres_of(track)[1] == pytest.approx(north_m, abs=0.1)
        assert track["speed"].to_numpy() == pytest.approx(speed_m_s, abs=0.01)


def test_a_moored_ship_with_the_same_mmsi_does_not_bend_the_moving_one():
    moored_s = np.arange(4, 1200, 180.0)
    day = clean(voyage(TIME_S, 5 * TIME_S), voyage(moored_s, 0 * moored_s + 3000, 1500))
    assert spans(day) == [(0, 1200)]
    assert np.abs(metres_of(day.tracks)[1]).max() < 0.1


def test_a_second_fix_at_the_same_time_is_counted():
    ship = voyage(TIME_S, 5 * TIME_S)
    day = clean(ship, ship[50].with_columns(pl.col("lat") + 1e-5))
    assert (dropped(day), spans(day)) == ({"same_time": 1}, [(0, 1200)])


def test_a_fix_on_land_goes_and_the_track_rejoins():
    shore = shapely.Polygon(zip(*at_metres([0, 6000, 6000, 0], [60, 60, 900, 900]), strict=True))
    day = clean(voyage(TIME_S, 5 * TIME_S, np.where(TIME_S == 500, 100, 0)), shapes=Shapes({"land": shore}))
    assert (dropped(day), spans(day)) == ({"on_land": 1}, [(0, 1200)])
