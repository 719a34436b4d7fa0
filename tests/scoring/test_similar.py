from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import polars as pl
import pytest

from wakescope.errors import InputError
from wakescope.scoring.similar import SegmentIndex

NOON = datetime(2022, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def segments():
    """400 voyages of five like segments, far from the origin."""
    rng = np.random.default_rng(0)
    embedding = 300 + rng.normal(size=(400, 8)).repeat(5, axis=0) + rng.normal(0, 0.1, (2000, 8))
    voyage, start = np.arange(2000) // 5, NOON + pl.duration(minutes=10 * (pl.int_range(pl.len()) % 5))
    table = pl.DataFrame({"traj_id": voyage, "mmsi": 1000 + voyage, "embedding": embedding.astype(np.float32)})
    return table.with_columns(
        source=pl.lit("archive"), start=start, end=start + pl.duration(seconds=595)
    ).with_row_index("segment_id")


def test_matches_equal_a_brute_force_search_over_other_voyages(segments):
    found = SegmentIndex(segments).similar(1007, NOON + timedelta(minutes=25), count=6)
    points = segments["embedding"].to_numpy().astype(float)
    distance = np.linalg.norm(points - points[37], axis=1).reshape(400, 5)
    voyages = distance.min(axis=1).argsort()[:7]
    assert found["segment_id"].to_list() == list(5 * voyages + distance[voyages].argmin(axis=1))
    np.testing.assert_allclose(found["distance"], distance[voyages].min(axis=1), atol=1e-3)


def test_a_time_is_utc_unless_it_has_a_zone(segments):
    index, summer_time = SegmentIndex(segments), timezone(timedelta(hours=2))
    times = datetime(2022, 5, 1, 12, 15), datetime(2022, 5, 1, 14, 15, tzinfo=summer_time)
    assert [index.find(1000, at) for at in times] == [1, 1]


def test_a_ship_or_time_without_a_segment_is_explained(segments):
    for mmsi in (5, 10**40):
        with pytest.raises(InputError, match=f"no segment of MMSI {mmsi}"):
            SegmentIndex(segments).similar(mmsi, NOON)
    with pytest.raises(InputError, match="nearest runs from 2022-05-01 12:40:00 to 12:49:55"):
        SegmentIndex(segments).similar(1000, NOON + timedelta(hours=3))
