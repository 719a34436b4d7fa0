from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from wakescope.segments.lookup import segments_at

START = datetime(2024, 6, 1, 23, 55, tzinfo=UTC)


def found(step_s, seconds, mmsi=1, **options):
    """Among two segments of ship 1 that follow each other over midnight."""
    segments = pl.DataFrame({"mmsi": 1, "start": [START, START + timedelta(minutes=10)], "steps": 600 // step_s})
    segments = segments.with_columns(end=pl.col("start") + timedelta(seconds=600 - step_s))
    moments = pl.DataFrame({"mmsi": [mmsi], "at": START + timedelta(seconds=seconds)}, schema_overrides={"mmsi": int})
    return segments_at(segments, moments, **options)["segment"].to_list()


@pytest.mark.parametrize("step_s", [5, 60])
def test_each_moment_of_a_track_lies_in_one_segment_whatever_the_step(step_s):
    expected = {-1: [], 0: [0], 599: [0], 600: [1], 1200: [1], 1201: []}
    assert {seconds: found(step_s, seconds) for seconds in expected} == expected


def test_another_ship_or_none_is_in_no_segment():
    assert found(5, 100, mmsi=2) == found(5, 100, mmsi=None) == []


def test_with_slack_the_nearest_comes_first():
    expected = {-61: [], -59: [0], 590: [0, 1], 599: [1, 0], 1250: [1], 1260: []}
    assert {seconds: found(5, seconds, slack=timedelta(minutes=1)) for seconds in expected} == expected
