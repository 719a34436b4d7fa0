from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from scipy.ndimage import gaussian_filter

from tests.features.made_up import GEOD, HOME, NOON, made_up_store, made_up_traffic, run_features, track, tracks_of
from wakescope.features import density_fit, time_in_cells
from wakescope.features.density import LAYERS, Density, DensityGrid
from wakescope.features.density_fit import fit_density
from wakescope.features.split import ship_days
from wakescope.settings.features import FeatureSettings

ON_ONE_GRID = FeatureSettings(density={"cell_m": 100, "max_cells": 2_500_000})
FINE = FeatureSettings()


def fitted(tracks, bounds=(10, 54, 11, 55), settings=FINE):
    """With every ship in training."""
    split = ship_days(tracks.lazy(), FINE.segments.shape(5)).with_columns(
        split=pl.lit("train"), by=pl.lit("vessel"), fold=0, ship_group=pl.lit("cargo")
    )
    return fit_density(lambda _: tracks.lazy(), split, bounds, settings.density)


def at_points(density, tracks):
    return density.features(tracks["lon"].to_numpy(), tracks["lat"].to_numpy())["density_all"]


@pytest.mark.parametrize("home", [HOME, (179.999, -17), (-70, 80), (-0.001, -0.001)])
def test_density_is_a_sum_of_gaussians_on_the_ground(home):
    tracks = tracks_of(*(track(ship, 20 * ship, course=45 * ship, speed=2, home=home) for ship in range(5)))
    lon, lat = tracks["lon"].to_numpy(), tracks["lat"].to_numpy()
    apart_m = GEOD.inv(*np.broadcast_arrays(lon[:, None], lat[:, None], lon, lat))[2]
    ships_per_km2 = (5 / 3600 * np.exp(-0.5 * (apart_m / 30) ** 2) / (2 * np.pi * 0.03**2)).sum(axis=1)
    found = np.expm1(at_points(fitted(tracks), tracks))
    np.testing.assert_allclose(found, ships_per_km2, rtol=0.15)  # each place is rounded to its cell
    assert found.mean() == pytest.approx(ships_per_km2.mean(), rel=0.02)


@pytest.mark.parametrize("settings", [FINE, ON_ONE_GRID])
@pytest.mark.parametrize("bounds", [(10.18, 54.39, 10.22, 54.44), (9, 53, 12, 56)])
def test_each_point_weighs_its_own_step_and_rasters_hold_all_the_time(settings, bounds):
    dense = track(1, points=360, speed=2)
    sparse = track(2, 500, points=360, speed=2).gather_every(12).with_columns(step_s=pl.lit(60, pl.UInt8))
    density = fitted(tracks_of(dense, sparse), bounds, settings)
    ships = (np.expm1(density.raster("cargo")) * np.c_[density.grid.cell_area_km2()]).sum()
    assert ships == pytest.approx(2 * 0.5, rel=0.02)  # each for half of the hour


def test_a_port_has_the_same_density_alone_and_on_a_whole_coast():
    port = track(1), track(2, 30)
    coast = [track(3 + ship, home=(-100 + 3 * ship, 25 + 2 * ship)) for ship in range(10)]
    whole = fitted(tracks_of(*port, *coast), (-101, 24, 11, 55))
    assert whole.cell_m == 10
    assert at_points(whole, port[0]).tolist() == at_points(fitted(tracks_of(*port)), port[0]).tolist()
    assert whole.cells.height <= 12 * 120


def test_beyond_the_budget_quiet_waters_get_larger_cells_and_busy_ones_keep_theirs(monkeypatch):
    lane = [track(ship, 3 * ship, points=60) for ship in range(30)]
    sea = [track(100 + ship, 50_000 + 700 * ship, points=600) for ship in range(10)]
    tracks, bounds = tracks_of(*lane, *sea), (9, 53, 12, 56)
    exact = fitted(tracks, bounds)
    monkeypatch.setattr(time_in_cells, "MAX_ENTRIES", 2500)
    monkeypatch.setattr(density_fit, "READ_ROWS", 2000)
    bounded = fitted(tracks, bounds)
    assert bounded.cells.height <= 2500 < exact.cells.height / 2
    assert at_points(bounded, lane[15])[5:-5].tolist() == at_points(exact, lane[15])[5:-5].tolist()
    assert bounded.cells["training"].sum() == pytest.approx(exact.cells["training"].sum())
    assert at_points(bounded, sea[5]).min() > 0


def test_a_lone_point_is_not_blurred_further_each_time_that_the_budget_is_reached(monkeypatch):
    monkeypatch.setattr(time_in_cells, "MAX_ENTRIES", 3000)
    monkeypatch.setattr(density_fit, "READ_ROWS", 1000)
    sea = [track(ship, 700 * ship, points=600) for ship in range(1, 40)]
    assert fitted(tracks_of(track(0, home=(-30, 10), points=1), *sea)).cells["level"].max() <= 3


@pytest.mark.parametrize("by", ["day", "time"])
def test_no_ship_sees_its_own_track_from_the_other_side_of_midnight(tmp_path, by):
    evening = NOON + timedelta(hours=11, minutes=30)
    ships = [
        track(ship, 2000 * (4 * day + ship), speed=0.3, points=720, start=evening + timedelta(days=day))
        for day in range(5)
        for ship in range(4)
    ]
    run = run_features(tmp_path, tracks_of(*ships), made_up_traffic(days=1)[1], by=by, settings=FINE)
    assert run.density.cells.height > 100
    assert run.features["density_all"].max() == 0


@pytest.mark.parametrize("home", [HOME, (179.99, -17), (-70, 80)])
def test_on_one_grid_density_is_smoothed_ship_hours_per_area_and_hour(tmp_path, home):
    run = made_up_store(tmp_path, home=home, settings=ON_ONE_GRID)
    training = run.features.join(run.split.filter(split="train"), "mmsi", "semi").filter(
        pl.col("timestamp").dt.date().is_in(run.split.filter(split="train")["day"].to_list())
    )
    west, south, east, north = run.density.bounds
    width, shape = (east - west) % 360, run.density.raster().shape
    assert width < 3
    middles = np.linspace(north, south, 2 * shape[0] + 1)[1::2]
    step_lon, step_lat = width / shape[1], (north - south) / shape[0]
    area_km2 = [GEOD.inv(0, lat, step_lon, lat)[2] * GEOD.inv(0, lat, 0, lat + step_lat)[2] / 1e6 for lat in middles]
    hours = training["timestamp"].dt.truncate("1h").n_unique()
    for layer in LAYERS:
        points = training if layer == "all" else training.filter(ship_group=layer)
        counts, *_ = np.histogram2d(
            north - points["lat"], (points["lon"] - west) % 360, shape, [(0, north - south), (0, width)]
        )
        expected = np.log1p(gaussian_filter(counts, 3, mode="constant") * 5 / 3600 / np.c_[area_km2] / hours)
        np.testing.assert_allclose(run.density.raster(layer), expected, rtol=2e-3, atol=1e-6)


def test_the_cells_of_one_grid_grow_on_a_large_area():
    assert DensityGrid.over((10.12, 54.31, 10.33, 54.46), 10, 2_500_000).cell_m == 10
    world = DensityGrid.over((-180, -80, 180, 80), 10, 2_500_000)
    assert 2_400_000 < world.rows * world.columns < 2_510_000


@pytest.mark.parametrize(("by", "days"), [("day", 6), ("day", 3), ("time", 4), ("vessel", 2)])
def test_no_ship_sees_its_own_track(tmp_path, by, days):
    # Each voyage has a lane to itself, so any density on it would be its own.
    ships = [
        track(ship, 2000 * (4 * day + ship), start=NOON + timedelta(days=day))
        for day in range(days)
        for ship in range(4)
    ]
    run = run_features(tmp_path, tracks_of(*ships), made_up_traffic(days=1)[1], by=by)
    assert run.density.raster().max() > 0.01
    assert run.features["density_all"].max() == 0


@pytest.mark.parametrize(("by", "days"), [("day", 7), ("day", 3), ("vessel", 1)])
def test_the_same_traffic_has_the_same_density_in_training_and_test(tmp_path, by, days):
    ships = [track(ship, start=NOON + timedelta(days=day)) for day in range(days) for ship in range(7)]
    run = run_features(tmp_path, tracks_of(*ships), made_up_traffic(days=1)[1], by=by)
    means = run.statistics["density_all_mean"]
    assert means.min() == pytest.approx(means.max(), rel=2e-3)
    assert means.min() > 0.05


@pytest.mark.parametrize("settings", [FINE, ON_ONE_GRID])
def test_a_saved_density_gives_the_same_values_and_zero_outside(tmp_path, settings):
    run = made_up_store(tmp_path, settings=settings)
    run.density.without_folds().save(tmp_path)
    test_day = run.features.filter(pl.col("timestamp").dt.date() == run.split.filter(split="test")["day"][0])
    found = Density.load(tmp_path).features(np.append(test_day["lon"], -169.8), np.append(test_day["lat"], 54.4))
    assert found["density_cargo"].tolist() == [*test_day["density_cargo"], 0]
    assert found["density_cargo"].max() > 0
