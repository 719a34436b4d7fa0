from itertools import permutations

import numpy as np
import polars as pl
import pytest
import shapely
from shapely import affinity

from tests.features.made_up import GEOD, HOME, made_up_traffic, track, tracks_of, vessels_of
from wakescope.features.compute import compute_features
from wakescope.features.density import NO_FOLD, DensityGrid, GridDensity
from wakescope.features.neighbours import pair_table
from wakescope.features.table import SECTORS
from wakescope.geo.relative_motion import bearing_sector, collision_risk
from wakescope.maps.grids import Grids
from wakescope.settings.features import FeatureSettings, RiskSettings
from wakescope.tracks import pair_search, scene

PLACES = [HOME, (0, 0), (179.995, -17), (-70, 82), (30, 89.97)]
NO_TRAFFIC = GridDensity(DensityGrid((10, 54, 11, 55), 1, 1, 1e5), {NO_FOLD: np.zeros((5, 1, 1))})


def pairs_of(tracks, vessels=None):
    return pl.concat(pair_table(tracks.lazy(), vessels_of() if vessels is None else vessels, FeatureSettings()))


def features_of(tracks, vessels=None):
    vessels = vessels_of() if vessels is None else vessels
    return compute_features(tracks, vessels, Grids.empty(), NO_TRAFFIC, FeatureSettings())


def off_by_deg(first, second):
    return np.abs((np.asarray(first) - second + 180) % 360 - 180).max()


@pytest.mark.parametrize(
    ("tcpa", "dcpa", "course_diff", "risk"),
    [(300, 125, 0, 0.4), (300, 125, 180, 0.26667), (0, 0, 90, 1), (601, 0, 0, 0), (0, 700, 0, 0), (900, 900, 0, 0)],
)
def test_risk_matches_worked_values(tcpa, dcpa, course_diff, risk):
    found = collision_risk(*np.array([[tcpa], [dcpa], [course_diff]], float), RiskSettings())
    assert found == pytest.approx(risk, abs=1e-4)


def test_sectors_change_at_the_quarters():
    sectors = bearing_sector(np.array([0, 44.9, 45, 134.9, 135, 224.9, 225, 314.9, 315]), 90)
    assert [SECTORS[s] for s in sectors] == ["bow", "bow", *["starboard"] * 2, *["stern"] * 2, "port", "port", "bow"]


def test_a_worked_crossing():
    # North at 4 m/s, and from the north-east a ship going west at 3 m/s: relative motion (-3, -4).
    ships = track(1, 0, 0, 0, 4, home=(0, 0)), track(2, 1000, 500, 270, 3, home=(0, 0))
    first = pairs_of(tracks_of(*ships)).row(0, named=True)
    expected = {
        "dist": 1118.03,
        "rel_speed": 5,
        "course_of_rel_motion": 216.87,
        "course_diff": 270,
        "true_bearing": 63.435,
        "rel_bearing": 63.435,
        "tcpa": 200,
        "dcpa": 500,
        "collision_risk": (1 - 200 / 525) * (1 - 500 / 625),
    }
    assert {name: first[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    assert (first["mmsi_other"], first["rel_bearing_cat"]) == (2, "starboard")


@pytest.mark.parametrize("speed", [5, 8])
def test_ships_that_recede_or_keep_station_are_closest_now(speed):
    first = pairs_of(tracks_of(track(1), track(2, 0, 300, speed=speed))).row(0, named=True)
    assert (first["tcpa"], first["dcpa"]) == pytest.approx((0, 300), abs=0.05)


@pytest.mark.parametrize("home", PLACES)
def test_pairs_are_those_of_a_brute_force_search_on_geodesics(home, monkeypatch):
    monkeypatch.setattr(pair_search, "SLICE_BUDGET", 3000)
    tracks, _ = made_up_traffic(days=1, ships=20, points=333, home=home)
    every = tracks.join(tracks, "timestamp", suffix="_other").filter(pl.col("mmsi") != pl.col("mmsi_other"))
    bearing, _, metres = GEOD.inv(*(every[name].to_numpy() for name in ("lon", "lat", "lon_other", "lat_other")))
    every = every.with_columns(bearing=bearing, metres=metres)
    found = pairs_of(tracks)
    both = every.join(found, ["timestamp", "mmsi", "mmsi_other"], "left")
    listed = both.filter(pl.col("dist").is_not_null())
    assert listed.height == found.height > 3000
    assert both.filter(pl.col("dist").is_null())["metres"].min() > 1999.9
    assert listed["metres"].max() < 2000.1
    assert listed["dist"].to_numpy() == pytest.approx(listed["metres"].to_numpy(), abs=0.1)
    clear = listed.filter(pl.col("metres") > 50)
    assert off_by_deg(clear["true_bearing"], clear["bearing"].to_numpy()) < 0.03


@pytest.mark.parametrize("home", PLACES[:4])
def test_the_predicted_approach_comes_true(home):
    ships = track(1, -900, 0, 80, 6, home=home), track(2, 900, -300, 300, 4, home=home)
    metres = GEOD.inv(*(ship[name].to_numpy() for ship in ships for name in ("lon", "lat")))[2]
    curve = np.polynomial.Polynomial.fit(np.arange(120) * 5, metres**2, 2)
    first = pairs_of(tracks_of(*ships)).row(0, named=True)
    assert first["tcpa"] == pytest.approx(curve.deriv().roots()[0], abs=0.1)
    assert first["dcpa"] == pytest.approx(curve(first["tcpa"]) ** 0.5, abs=0.2)


def test_dcpa_is_shapelys_distance_between_hulls():
    random, count = np.random.default_rng(1), 40
    place, course, speed = (
        random.uniform(-250, 250, (count, 2)),
        random.uniform(0, 360, count),
        random.uniform(0, 3, count),
    )
    size = random.integers(1, [150, 150, 20, 20], (count, 4))
    sides = ("to_bow", "to_stern", "to_port", "to_starboard")
    vessels = vessels_of(*({"mmsi": n, **dict(zip(sides, size[n].tolist(), strict=True))} for n in range(count)))
    tracks = tracks_of(*(track(n, *place[n], course[n], speed[n], points=2, home=(0, 0)) for n in range(count)))
    found = pairs_of(tracks, vessels).filter(pl.col("timestamp") == pl.col("timestamp").min())

    def hull(n, after_s):
        bow, stern, port, starboard = size[n]
        way = speed[n] * after_s * np.array([np.sin(np.radians(course[n])), np.cos(np.radians(course[n]))])
        return affinity.translate(
            affinity.rotate(shapely.box(-port, -stern, starboard, bow), -course[n], (0, 0)), *place[n] + way
        )

    expected = [hull(a, t).distance(hull(b, t)) for a, b, t in found.select("mmsi", "mmsi_other", "tcpa").rows()]
    assert found.select("mmsi", "mmsi_other").rows() == list(permutations(range(count), 2))
    assert 100 < expected.count(0) < 1200
    assert found["dcpa"].to_numpy() == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(
    ("size", "dcpa"),
    [
        ({}, 300),
        ({"length": 100, "width": 20}, 250),
        ({"length": 100, "to_bow": 10, "to_stern": 90, "to_port": 5, "to_starboard": 5}, 210),
        ({"to_bow": 0, "to_stern": 100, "to_port": 0, "to_starboard": 20}, 250),
    ],
)
def test_a_hull_uses_as_much_as_is_known(size, dcpa):
    first = pairs_of(tracks_of(track(1), track(2, 0, 300)), vessels_of({"mmsi": 2, **size})).row(0, named=True)
    assert first["dcpa"] == pytest.approx(dcpa, abs=0.05)


def test_the_two_riskiest_are_the_first_two_of_the_sorted_pair_table():
    tracks, vessels = made_up_traffic(days=1, ships=24)
    ranked = pairs_of(tracks, vessels).sort("collision_risk", "dist", "mmsi_other", descending=[True, False, False])
    features = features_of(tracks, vessels)
    for slot in range(2):
        expected = ranked.filter(pl.int_range(pl.len()).over("traj_id", "timestamp") == slot)
        expected = tracks.select("traj_id", "timestamp").join(
            expected, ["traj_id", "timestamp"], "left", maintain_order="left"
        )
        assert 0 < expected["dist"].null_count() < tracks.height
        for column in expected.drop("traj_id", "timestamp", "mmsi"):
            assert features[f"{column.name}_{slot}"].to_list() == column.to_list()


def test_equal_neighbours_are_ordered_by_mmsi():
    first = features_of(tracks_of(track(5), track(9, 900), track(7, 900), track(8, 900))).row(0, named=True)
    assert (first["mmsi_other_0"], first["mmsi_other_1"]) == (7, 8)


def test_a_twin_of_the_own_mmsi_does_not_show_the_own_group():
    vessels = vessels_of({"mmsi": 1, "ship_type": 70, "ship_group": "cargo"})
    first = features_of(tracks_of(track(1), track(1, 900)), vessels).row(0, named=True)
    assert (first["mmsi_other_0"], first["ship_type_other_0"], first["ship_group_other_0"]) == (1, None, None)


def test_slices_change_nothing(monkeypatch):
    tracks, vessels = made_up_traffic(days=1)
    whole = features_of(tracks, vessels)
    monkeypatch.setattr(pair_search, "SLICE_BUDGET", 500)
    monkeypatch.setattr(scene, "READ_ROWS", 700)
    assert features_of(tracks, vessels).equals(whole)
    assert whole.select(tracks.columns).equals(tracks)


def test_an_empty_day_and_a_lone_ship_have_the_usual_columns():
    tracks, vessels = made_up_traffic(days=1)
    empty, alone = features_of(tracks.clear(), vessels), features_of(tracks.filter(mmsi=tracks["mmsi"][0]), vessels)
    assert empty.schema == alone.schema == features_of(tracks, vessels).schema
    assert (empty.height, alone["dist_0"].count()) == (0, 0)


def test_the_calendar_is_in_utc():
    calendar = features_of(tracks_of(track(1, points=361))).select("^.*_of_(year|week|day)$").row(-1, named=True)
    assert calendar == {"day_of_year": 127, "day_of_week": 1, "hour_of_day": 12.5, "month_of_year": 5}
