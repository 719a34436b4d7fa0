import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.features.made_up import HOME, track, tracks_of
from wakescope.tracks.resampling import on_step


def every(tracks, step_s):
    return tracks.filter(pl.col("timestamp").dt.epoch("s") % step_s == 0)


@pytest.mark.parametrize("home", [HOME, (179.995, -40)])
@pytest.mark.parametrize("step_s", [5, 10, 30, 60])
def test_mixed_steps_come_back_on_one(home, step_s):
    ships = [track(mmsi, course=80, points=121, home=home) for mmsi in (1, 2, 3)]
    mixed = tracks_of(*map(every, ships, (5, 30, 60)))
    found, expected = on_step(mixed, step_s), every(tracks_of(*ships), step_s)
    assert_frame_equal(found.select("lon", "lat"), expected.select("lon", "lat"), rel_tol=0, abs_tol=1e-7)
    rest = pl.exclude("time_diff", "report_gap_s", "step_s")
    assert_frame_equal(found.select(rest), expected.select(rest), abs_tol=0.05)


def test_angles_turn_the_short_way_and_new_points_are_further_from_a_report():
    ship = every(track(1, points=13), 60).with_columns(
        course=pl.Series([350, 20], dtype=pl.Float32),
        heading=pl.Series([10, None], dtype=pl.Float32),
        report_gap_s=pl.lit(58, pl.Float32),
        step_s=pl.lit(60, pl.UInt8),
    )
    found = on_step(tracks_of(ship), 10)
    assert found["course"].to_list() == pytest.approx([350, 355, 0, 5, 10, 15, 20], abs=1e-4)
    assert found["angular_difference"].to_list() == pytest.approx([0] + [5] * 6, abs=1e-4)
    assert found["heading"].to_list() == [10] * 6 + [None]
    assert found["time_diff"].to_list() == [1, 11, 21, 29, 21, 11, 1]
    assert found["step_s"].to_list() == [10] * 7


def test_nothing_is_extrapolated():
    tracks = tracks_of(track(1, points=10)[1:], track(2, points=1))
    assert on_step(tracks, 60)["mmsi"].to_list() == [2]
    assert_frame_equal(on_step(tracks.clear(), 60), tracks.clear())
