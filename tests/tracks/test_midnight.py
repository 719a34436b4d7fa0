"""Midnight is no place on a ship's timeline."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.tracks.sailing import by_the_paper, clean, metres_of, seconds_of, spans, voyage
from wakescope.exports.geopackage import whole_tracks

DAY_S = 86_400


def wandering(start_s, hours, interval_s, mmsi=1):
    random = np.random.default_rng(mmsi)
    time_s = np.cumsum(random.uniform(0.5, 1.5, int(hours * 3600 / interval_s)) * interval_s).round()
    noise_m = random.normal(0, 3, (2, len(time_s)))
    return voyage(start_s + time_s, 4 * time_s + noise_m[0], 900 * np.sin(time_s / 700) + noise_m[1], mmsi=mmsi)


@pytest.mark.parametrize(("interval_s", "hours"), [(10, 2), (70, 2), (600, 4), (5400, 16)])
def test_a_track_across_midnight_is_the_track_that_it_would_be_at_noon(interval_s, hours):
    at_noon, at_night = (clean(wandering(middle_s - 1800 * hours, hours, interval_s)) for middle_s in (43_200, DAY_S))
    assert at_night.tracks["timestamp"].dt.date().n_unique() == 2
    assert_frame_equal(
        at_night.tracks.with_columns(pl.col("timestamp") - pl.duration(hours=12)),
        at_noon.tracks,
        rel_tol=0,
        abs_tol=1e-4,
    )
    assert at_night.tracks["lon"].to_numpy() == pytest.approx(at_noon.tracks["lon"].to_numpy(), abs=1e-8)
    totals = (
        day.audit.group_by("stage", "reason").agg(pl.sum("rows", "distance_m", "duration_s"))
        for day in (at_night, at_noon)
    )
    assert_frame_equal(*totals, check_row_order=False)


def test_a_track_of_many_days_keeps_its_first_days_id_and_step_and_is_exported_whole():
    sparse_s = np.arange(1000, 3.5 * DAY_S, 600.0)
    time_s = np.r_[sparse_s, sparse_s[-1] + np.arange(10, DAY_S, 10.0)]
    day = clean(voyage(time_s, 2 * time_s, mmsi=2), wandering(2 * DAY_S - 3000, 2, 10), wandering(5000, 1, 10, mmsi=3))
    tracks = day.tracks.group_by("traj_id", maintain_order=True).agg(pl.first("mmsi"), pl.col("step_s").unique())
    assert tracks.rows() == [(20240517_000000, 2, [60]), (20240517_000001, 3, [5]), (20240518_000000, 1, [5])]
    assert set(np.diff(seconds_of(day.tracks.filter(mmsi=2)))) == {60}

    days = day.tracks.sort(pl.col("timestamp").dt.date(), "traj_id", "timestamp").group_by(
        pl.col("timestamp").dt.date(), maintain_order=True
    )
    parts = list(whole_tracks([rows.lazy() for _, rows in days]))
    assert sum(part["traj_id"].n_unique() for part in parts) == 3
    assert_frame_equal(pl.concat(parts), day.tracks.select(parts[0].columns))


def test_two_ships_that_share_an_mmsi_each_keep_their_own_id():
    time_s = np.arange(-600, 601, 10.0)
    day = clean(voyage(DAY_S + time_s, 5 * time_s), voyage(DAY_S + time_s, -5 * time_s, 9000))
    assert spans(day) == [(DAY_S - 600, DAY_S + 600)] * 2
    assert day.tracks.group_by("traj_id").agg(pl.max("lat") - pl.min("lat"))["lat"].max() < 0.001


def test_two_ships_that_share_an_mmsi_each_keep_their_own_stop():
    time_s = np.arange(-3600, 3601, 10.0)
    stops = clean(voyage(DAY_S + time_s, 0 * time_s), voyage(DAY_S + time_s + 3, 0 * time_s + 800)).stops
    assert metres_of(stops)[0] == pytest.approx([0, 800], abs=1)


def test_a_long_gap_that_the_user_allows_holds_across_midnight_but_not_across_a_whole_day():
    time_s = np.r_[np.arange(40_020, 50_000, 60.0), np.arange(90_000, 100_000, 60.0)]
    assert spans(clean(voyage(time_s, 3 * time_s), straight_gap_s=43_200)) == [(40_020, 99_960)]
    assert clean(voyage(time_s, 0 * time_s), stop_gap_s=43_200).stops.height == 1

    time_s[time_s > DAY_S] += DAY_S
    between = voyage([1.5 * DAY_S], [0], mmsi=2)
    day = clean(voyage(time_s, 3 * time_s), between, straight_gap_s=3 * DAY_S)
    assert spans(day) == [(40_020, 49_980), (DAY_S + 90_000, DAY_S + 99_960)]


def test_a_stop_of_days_is_one_row_and_the_paper_still_cuts_at_midnight():
    time_s = np.arange(80_000, 2.5 * DAY_S, 1500.0)
    stops = clean(voyage(time_s, 0 * time_s)).stops
    assert (seconds_of(stops, "start").tolist(), seconds_of(stops, "end").tolist()) == ([80_000], [time_s[-1]])
    assert len(spans(by_the_paper(wandering(DAY_S - 1800, 1, 10)))) == 2
