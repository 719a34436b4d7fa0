from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from scipy.ndimage import gaussian_filter

from tests.features.made_up import GEOD, HOME, NOON, made_up_store, made_up_traffic, run_features, track, tracks_of
from wakescope.features.density import LAYERS, Density, DensityGrid


@pytest.mark.parametrize("home", [HOME, (179.99, -17), (-70, 80)])
def test_density_is_ship_hours_per_area_and_hour_smoothed_as_by_scipy(tmp_path, home):
    run = made_up_store(tmp_path, home=home)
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


def test_cells_grow_on_a_large_area():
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


def test_a_saved_density_gives_the_same_values_and_zero_outside(tmp_path):
    run = made_up_store(tmp_path)
    run.density.without_folds().save(tmp_path)
    test_day = run.features.filter(pl.col("timestamp").dt.date() == run.split.filter(split="test")["day"][0])
    found = Density.load(tmp_path).features(np.append(test_day["lon"], -169.8), np.append(test_day["lat"], 54.4))
    assert found["density_cargo"].tolist() == [*test_day["density_cargo"], 0]
    assert found["density_cargo"].max() > 0
