from datetime import timedelta

import polars as pl
import pytest

from tests.features.made_up import NOON, run_features, track, tracks_of, vessels_of
from wakescope.clusters.profiles import cluster_profiles, risk_cells, segment_facts, typical_segments
from wakescope.settings.clusters import WordingSettings

WORDING = WordingSettings()
BOUNDS = [10.1, 54.3, 10.3, 54.5]


@pytest.fixture(scope="module")
def traffic(tmp_path_factory):
    """Each day ship 1 runs east and meets ship 2 head on, while ship 3 circles far from both."""
    ships = [
        track(mmsi, start=NOON + timedelta(days=day), **way)
        for day in range(3)
        for mmsi, way in {
            1: {"course": 90, "speed": 7},
            2: {"east_m": 4000, "course": 270, "speed": 7},
            3: {"north_m": 9000, "speed": 1.5, "turn": 3, "points": 90},
        }.items()
    ]
    made = run_features(
        tmp_path_factory.mktemp("store"), tracks_of(*ships), vessels_of(*({"mmsi": m} for m in (1, 2, 3)))
    )
    members = made.segments.with_row_index("row").with_columns(
        representation=pl.lit("behaviour"), method=pl.lit("leiden"), cluster="mmsi"
    )
    return made, members.hstack(segment_facts(made.store, members))


def test_sentences_give_the_speed_in_knots_the_turning_and_the_heading(traffic):
    east, west, circling = cluster_profiles(traffic[1], WORDING)["description"]
    assert east == "Fast (13.6 to 13.6 kn), holding course, heading east, at close quarters in 100% of segments."
    assert "heading west" in west
    assert circling == "Slow (2.9 to 2.9 kn), turning often (36° a minute)."


@pytest.mark.parametrize(
    ("shore_m", "words"), [([120, 150, 190], "within 200 m of"), ([90, 1234, 3000], "about 1,200 m")]
)
def test_within_is_said_only_when_nearly_all_segments_are(traffic, shore_m, words):
    members = traffic[1].filter(mmsi=3).with_columns(dist_to_land=pl.Series(shore_m, dtype=pl.Float64))
    assert words in cluster_profiles(members, WORDING)["description"].item()


def test_a_behaviour_with_fast_segments_among_the_slow_is_not_called_slow(traffic):
    members = traffic[1].filter(mmsi=3).with_columns(speed_kn=pl.Series([2.0, 2.0, 12.0]))
    assert cluster_profiles(members, WORDING)["description"].item().startswith("Mixed speeds (2.0 to 10.0 kn, typ")


def test_risk_cells_average_every_point_where_it_lies(traffic):
    made, members = traffic
    cells = risk_cells(made.store, members, BOUNDS, cell_m=10)
    first, points = cells.filter(cluster=1), made.features.filter(mmsi=1)
    assert cells["points"].sum() == made.features.height
    assert (first["mean_risk"] * first["points"]).sum() == pytest.approx(points["collision_risk_0"].sum(), rel=1e-4)
    riskiest = points.sort("collision_risk_0", nulls_last=True, descending=True)["lon"][0]
    assert first.sort("mean_risk")["lon"][-1] == pytest.approx(riskiest, abs=1e-4)
    assert cells.filter(cluster=3)["mean_risk"].max() == 0


def test_typical_segments_come_from_different_ships_and_then_different_tracks():
    members = pl.DataFrame({"mmsi": [1, 1, 1, 2, 3], "traj_id": [1, 1, 2, 3, 4], "cluster": [0, 0, 0, 0, -1]})
    members = members.with_columns(segment_id=pl.row_index(), centre_distance=pl.row_index())
    assert typical_segments(members.reverse(), 3)["segment_id"].to_list() == [0, 3, 2]
