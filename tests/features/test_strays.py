"""One ship far from the rest, in place or in time, changes nothing for the rest."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tests.features.made_up import NOON, made_up_traffic, run_features, track, tracks_of
from wakescope.geo.strays import is_astray
from wakescope.report.traffic_figures import view_of

STRAY = 999_000_000
STRAYS = {
    "330 km away": {"east_m": 330_000, "start": NOON - timedelta(hours=5)},
    "at 0, 0": {"home": (0, 0)},
    "in 2099": {"start": NOON.replace(year=2099)},
}


def with_ship(tracks, ship):
    return pl.concat([tracks, tracks_of(ship).with_columns(pl.col("traj_id") + 999)]).sort("traj_id", "timestamp")


@pytest.mark.parametrize("by", ["day", "time", "vessel"])
@pytest.mark.parametrize("where", STRAYS)
def test_a_stray_changes_neither_split_nor_extent_nor_what_models_see(tmp_path, by, where):
    tracks, vessels = made_up_traffic(days=4)
    before = run_features(tmp_path / "before", tracks, vessels, by)
    after = run_features(tmp_path / "after", with_ship(tracks, track(STRAY, **STRAYS[where])), vessels, by)
    assert after.split.filter(pl.col("mmsi") != STRAY).equals(before.split)
    assert after.segments.filter(mmsi=STRAY)["split"].to_list() == ["stray"]
    assert after.density.grid == before.density.grid
    rows = after.segments["mmsi"].ne(STRAY).arg_true()
    assert np.array_equal(after.store.batch(rows, "full")[0], before.store.batch(np.arange(len(rows)), "full")[0])


def test_a_ship_that_sails_far_away_is_split_as_usual_but_stretches_no_map(tmp_path):
    tracks, vessels = made_up_traffic(days=4)
    leaving = track(STRAY, course=90, speed=10, points=7000, start=NOON + timedelta(days=1))
    before = run_features(tmp_path / "before", tracks, vessels, "vessel")
    after = run_features(tmp_path / "after", with_ship(tracks, leaving), vessels, "vessel")
    assert after.split.filter(mmsi=STRAY)["split"].to_list() == ["train"]
    assert after.density.bounds == before.density.bounds
    assert view_of(with_ship(tracks, leaving))[2] < 12.2 < 15 < leaving["lon"].max()


def test_the_reports_maps_leave_a_stray_out():
    tracks, _ = made_up_traffic(days=1)
    assert view_of(with_ship(tracks, track(STRAY, 330_000))) == view_of(tracks)


def test_a_second_harbour_is_not_astray_and_neither_are_ships_spread_over_an_ocean():
    assert not is_astray(range(12), [10.2] * 10 + [15, 15.1], [54.4] * 12).any()
    assert not is_astray(range(6), [-150, -150, -150, -120, 170, 140], [0] * 6).any()
    assert is_astray(range(4), [179.99, -179.99, 179.9, 170], [0] * 4).tolist() == [False, False, False, True]
