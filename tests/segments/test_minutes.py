from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from wakescope.segments.minutes import SERIES_SCHEMA, Windows, minute_series
from wakescope.tracks.build import STOP_SCHEMA, TRACK_SCHEMA

START = datetime(2024, 5, 1, 23, 58, tzinfo=UTC)
FIRST = int(START.timestamp()) // 60


def sail_then_stop():
    """Ship 7 turns through north for three minutes, is silent for two, and stops for three."""
    seconds = np.arange(0, 180, 30)
    tracks = pl.DataFrame(
        {"timestamp": [START + timedelta(seconds=int(s)) for s in seconds], "speed": 4 + seconds / 60}
        | {"course": (350 + seconds / 3) % 360, "heading": 5.0, "mmsi": 7, "lon": 10.0, "lat": 55.0}
    )
    stop = {"mmsi": 7, "start": START + timedelta(minutes=5), "end": START + timedelta(minutes=7), "lon": 10, "lat": 55}
    return minute_series(tracks, pl.DataFrame([stop], STOP_SCHEMA))


def test_a_series_holds_the_minutes_under_way_and_stopped_and_no_silent_one():
    series = sail_then_stop()
    assert series.schema == SERIES_SCHEMA
    assert (series["minute"] - FIRST).to_list() == [0, 1, 2, 5, 6, 7]
    assert series["speed"].to_list() == [4, 5, 6, 0, 0, 0]
    assert series["stopped"].to_list() == [False] * 3 + [True] * 3


def test_a_window_holds_the_minutes_around_it_and_nothing_in_a_silence():
    windows = Windows(sail_then_stop())
    rows = windows.rows(np.array([7, 3, 9]), np.full(3, FIRST + 2), np.array([-1, 1, 3]))
    assert rows.tolist() == [[1, -1, 3], [-1] * 3, [-1] * 3]
    nan = np.nan
    np.testing.assert_allclose(
        windows.gather(rows, ("speed", "course", "stopped"))[0], [[5, 10, 0], [nan] * 3, [0, nan, 1]]
    )


def test_no_traffic_gives_silent_windows():
    windows = Windows(minute_series(TRACK_SCHEMA.to_frame(), STOP_SCHEMA.to_frame()))
    assert np.isnan(windows.gather(windows.rows(np.array([1]), np.array([5]), np.arange(2)), ("speed",))).all()
