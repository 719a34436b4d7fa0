"""Features and segments on one step for the run, from tracks of any steps, and across midnight."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.features.made_up import NOON, SETTINGS, by_day, made_up_traffic, run_features, track, tracks_of
from wakescope.features.step import choose_step_s, day_on_step
from wakescope.segments import cutting
from wakescope.settings.features import FeatureSettings, SegmentSettings, SegmentShape

MIDNIGHT = NOON + timedelta(hours=12)
VESSELS = made_up_traffic(days=1, ships=24)[1]
SHIPS = VESSELS["mmsi"].to_list()


def hours_at(**hours):
    """An hour of track at 5 s is `hours_at(s5=1)`."""
    steps = {int(name[1:]): amount for name, amount in hours.items()}
    return [track(1, points=amount * 3600 // step_s, step_s=step_s).lazy() for step_s, amount in steps.items()]


@pytest.mark.parametrize(
    ("hours", "step_s"),
    [({"s5": 1}, 5), ({"s5": 1, "s30": 2}, 5), ({"s5": 1, "s60": 9}, 60), ({"s5": 1, "s30": 2, "s60": 7}, 30)],
)
def test_the_step_is_the_finest_that_a_quarter_of_the_time_has(hours, step_s):
    assert choose_step_s(hours_at(**hours), None, SegmentSettings()) == step_s


@pytest.mark.parametrize(("gap_s", "step_s"), [(30, 30), (70, 60)])
def test_reports_a_minute_apart_give_a_step_of_a_minute(gap_s, step_s):
    (tracks,) = hours_at(s30=1)
    assert choose_step_s([tracks.with_columns(report_gap_s=gap_s)], None, SegmentSettings()) == step_s


@pytest.mark.parametrize(
    ("step_s", "segments", "expected"),
    [
        (None, {}, (60, 10, 5)),
        (10, {}, (10, 60, 30)),
        (None, {"steps": 240}, (5, 240, 60)),
        (None, {"min_steps": 100}, (5, 120, 100)),
        (None, {"steps": 24}, (5, 24, 24)),
        (10, {"steps": 120}, (10, 120, 60)),
    ],
)
def test_a_segment_is_ten_minutes_unless_the_user_counts_its_steps(step_s, segments, expected):
    segments = SegmentSettings(**segments)
    assert segments.shape(choose_step_s(hours_at(s60=1), step_s, segments)) == SegmentShape(*expected)


@pytest.mark.parametrize("step_s", [5, 30, 60])
def test_ships_of_different_steps_are_neighbours_on_the_runs_step(tmp_path, step_s):
    abreast = [
        track(mmsi, east_m=300 * place, points=1200 // own_s + 1, step_s=own_s, start=NOON + timedelta(days=day))
        for day in range(3)
        for place, (mmsi, own_s) in enumerate(zip(SHIPS, (5, 60, 30), strict=False))
    ]
    run = run_features(tmp_path, tracks_of(*abreast), VESSELS, step_s=step_s)
    assert run.features.height == 9 * (1200 // step_s + 1)
    assert run.features["dist_0"].to_numpy() == pytest.approx(300, abs=1)
    assert run.features["dist_1"].null_count() == 0
    assert (run.store.step_s, run.store.steps, len(run.store)) == (step_s, 600 // step_s, 18)
    assert run.segments.select("step_s", pl.col("end") - pl.col("start")).unique().rows() == [
        (step_s, timedelta(seconds=600 - step_s))
    ]


def test_a_dense_track_on_a_coarse_step_has_the_acceleration_of_that_step():
    surging = pl.int_range(pl.len()) % 2 * 0.4 - 0.2
    dense = tracks_of(track(1, points=121)).with_columns(
        speed=(5 + 0.05 * pl.int_range(pl.len())).cast(pl.Float32), acc=(0.01 + surging).cast(pl.Float32)
    )
    with day_on_step({NOON.date(): dense.lazy()}, NOON.date(), 60) as coarse:
        assert coarse.collect()["acc"].to_numpy() == pytest.approx([0.01] * 11, abs=1e-6)


def overnight(step_s=5, days=6, minutes=33):
    """Each ship sails through every midnight, from its own minute before it."""
    ships = [
        track(mmsi, 100 * place, points=minutes * 60 // step_s + 1, step_s=step_s, start=start)
        for day in range(days)
        for place, mmsi in enumerate(SHIPS[:12])
        for start in [MIDNIGHT + timedelta(days=day, minutes=-1 - 2 * place)]
    ]
    return tracks_of(*ships)


@pytest.mark.parametrize(("own_s", "step_s"), [(5, 5), (60, 60), (60, 5), (5, 60)])
def test_midnight_changes_no_segment_of_a_split_by_vessel(tmp_path, monkeypatch, own_s, step_s):
    monkeypatch.setattr(cutting, "READ_ROWS", 900)
    tracks = overnight(own_s, days=2, minutes=37)
    by_night = run_features(tmp_path / "night", tracks, VESSELS, "vessel", step_s=step_s)
    earlier = tracks.with_columns(pl.col("timestamp") - timedelta(hours=6))
    by_light = run_features(tmp_path / "day", earlier, VESSELS, "vessel", step_s=step_s)

    table = by_night.segments.with_row_index().sort("traj_id", "start")
    moved = table.with_columns(pl.col("start", "end") - timedelta(hours=6))
    assert moved["traj_id", "start", "end", "steps"].equals(by_light.segments["traj_id", "start", "end", "steps"])
    assert table.height == 4 * 24 and table["segment_id"].is_unique().all()
    assert (table["day"] == table["start"].dt.date()).all() and (table["day"] < table["end"].dt.date()).any()
    for column in ("rel_y", "speed", "dist_0"):
        expected = by_light.store.raw(range(table.height), column)
        np.testing.assert_allclose(by_night.store.raw(table["index"], column), expected, atol=1e-3)
    assert by_night.audit.filter(reason="kept")["rows"].sum() == table["steps"].sum()


@pytest.mark.parametrize("by", ["day", "time"])
def test_a_segment_runs_past_midnight_only_within_one_part_of_the_split(tmp_path, by):
    run = run_features(tmp_path, overnight(), VESSELS, by)
    part_of = dict(run.split.select("day", "split").unique().rows())
    crossed = set(run.segments.filter(pl.col("day") < pl.col("end").dt.date())["day"])
    within_a_part = {day for day, part in part_of.items() if part_of.get(day + timedelta(days=1)) == part}
    assert crossed == within_a_part and 0 < len(crossed) < 6


@pytest.fixture(scope="module")
def two_days(tmp_path_factory):
    tracks = tracks_of(*(track(mmsi, points=80, step_s=60, start=MIDNIGHT - timedelta(minutes=40)) for mmsi in SHIPS))
    return run_features(tmp_path_factory.mktemp("two_days"), tracks, VESSELS, "vessel").features


@settings(max_examples=30)
@given(
    spans=st.lists(st.tuples(st.integers(-25, 5), st.integers(1, 30)), min_size=1, max_size=4),
    steps=st.integers(2, 12),
    min_steps=st.integers(2, 12),
)
def test_every_point_is_in_one_segment_or_in_a_short_tail(two_days, spans, steps, min_steps):
    minute = (pl.col("timestamp") - MIDNIGHT).dt.total_minutes()
    features = pl.concat(
        two_days.filter(minute.is_between(first, first + points - 1), mmsi=mmsi)
        for mmsi, (first, points) in zip(SHIPS, spans, strict=False)
    )
    min_steps = min(steps, min_steps)
    cutter = cutting.SegmentCutter([10, 54], SegmentShape(60, steps, min_steps), SETTINGS)
    days = {day: rows.lazy() for day, rows in sorted(by_day(features).items())}
    tables = [part.table for day in days for part in cutter.cut_day(day, days[day], days.get(day + timedelta(days=1)))]

    expected = [
        (mmsi, MIDNIGHT + timedelta(minutes=first + done), min(steps, points - done))
        for mmsi, (first, points) in zip(SHIPS, spans, strict=False)
        for done in range(0, points - min_steps + 1, steps)
    ]
    assert sorted(pl.concat(tables).select("mmsi", "start", "steps").rows()) == expected
    assert cutter.audit().filter(reason="kept")["rows"].sum() == sum(length for *_, length in expected)


def test_a_tail_longer_than_a_segment_is_refused():
    with pytest.raises(ValueError, match=r"`min_steps` \(130\) must not be above `steps` \(120\)"):
        FeatureSettings(segments={"min_steps": 130})
