from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tests.segments.fleets import DAY, FIRST, fleet, timelines_of
from wakescope.segments.minutes import minute_series
from wakescope.segments.views import MINUTE_VALUES, MIRROR, Viewer

SERIES = minute_series(*fleet(lon=0.0, ships=2))


def views(series, mmsi, minute):
    return Viewer(series)(mmsi, minute)


def test_a_view_tells_sailing_from_silence_and_from_rest():
    view = views(SERIES, np.array([0]), np.array([FIRST + 245]))[0]
    under_way, stopped = view[:MINUTE_VALUES].reshape(16, -1).T[:2]
    assert under_way.tolist() == [1] * 3 + [0] * 13
    assert stopped.tolist() == [0] * 12 + [1] * 4
    legs = view[MINUTE_VALUES:].reshape(3, 16, -1)
    np.testing.assert_allclose(legs[0, 5:10, :2], [[1, 0], [0.75, 0], [0, 0], [0, 0], [0, 1]])
    assert np.expm1(1.5 * legs[1, 3, 3]) / 2 == pytest.approx(6, abs=0.05)  # the speed made good


def test_the_mirrored_track_gives_the_mirrored_view():
    mirrored = SERIES.with_columns(-pl.col("lon"), -pl.col("course", "heading") % 360)
    moments = np.array([0, 1]), np.full(2, FIRST + 100)
    np.testing.assert_allclose(views(mirrored, *moments), views(SERIES, *moments) * MIRROR, atol=1e-3)


@pytest.mark.parametrize(
    ("by", "next_part", "crosses"), [("day", "train", 1), ("time", "test", 0), ("vessel", "test", 1)]
)
def test_context_crosses_midnight_but_not_into_another_part_of_the_split(by, next_part, crosses):
    midnight = FIRST + 840
    tracks, stops = fleet(first=midnight - 100, ships=2)
    split = pl.DataFrame({"day": [DAY, DAY + timedelta(1)], "split": ["train", next_part], "by": by})
    moments = pl.DataFrame({"mmsi": [1, 0], "minute": [midnight + 3, midnight - 3]})
    found = timelines_of(tracks, stops, split).apply(views, moments)
    whole = views(minute_series(tracks, stops), *moments.to_numpy().T)
    own_day = tracks.filter((pl.col("timestamp").dt.date() == DAY) == (pl.col("mmsi") == 0))
    alone = views(minute_series(own_day, stops.filter(mmsi=1)), *moments.to_numpy().T)
    assert (np.abs(whole - alone).max(1) > 0.5).all()
    np.testing.assert_allclose(found, whole if crosses else alone, atol=1e-5)
