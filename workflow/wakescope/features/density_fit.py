"""Fitting traffic density on the training tracks: once on all of them, and once without each fold."""

from collections.abc import Callable
from datetime import date

import numpy as np
import polars as pl
from scipy.ndimage import gaussian_filter

from wakescope.features.day_split import TRAIN
from wakescope.features.density import LAYERS, NO_FOLD, Density, DensityGrid
from wakescope.geo.relative_motion import Array
from wakescope.jobs import progress
from wakescope.settings.base import Bounds
from wakescope.settings.features import DensitySettings

READ_ROWS = 2_000_000


def fit_density(
    tracks_of: Callable[[date], pl.LazyFrame],
    split: pl.DataFrame,
    bounds: Bounds,
    step_s: float,
    settings: DensitySettings,
) -> Density:
    """Nothing that is held out is counted."""
    training = split.filter(split=TRAIN)
    grid = DensityGrid.over(bounds, settings.cell_m, settings.max_cells)
    folds = int(training["fold"].to_numpy().max()) + 1
    counts = np.zeros((folds, len(LAYERS), grid.rows, grid.columns), np.uint32)
    for (day,), ships in progress(training.partition_by("day", as_dict=True).items(), "density"):
        _count_points(counts, grid, tracks_of(day), ships)
    total = counts.sum(axis=0, dtype=np.uint32)
    ship_hours_per_km2 = (step_s / 3600 / grid.cell_area_km2())[:, None].astype(np.float32)
    maps = {}
    for fold in (NO_FOLD, *range(folds)):
        hours = _hours_observed(training, fold)
        maps[fold] = np.zeros(total.shape, np.float16)
        for layer in range(len(LAYERS) if hours else 0):
            points = total[layer] if fold == NO_FOLD else total[layer] - counts[fold, layer]
            _smooth_into(maps[fold][layer], points, ship_hours_per_km2 / hours, settings.sigma_cells)
    return Density(grid, maps)


def _count_points(counts: Array, grid: DensityGrid, tracks: pl.LazyFrame, ships: pl.DataFrame) -> None:
    layers = {group: layer for layer, group in enumerate(LAYERS)}
    roles = ships.select("mmsi", "fold", layer=pl.col("ship_group").replace_strict(layers, default=0))
    flat, cells = counts.reshape(-1), grid.rows * grid.columns
    for first in range(0, tracks.select(pl.len()).collect().item(), READ_ROWS):
        points = tracks.select("mmsi", "lon", "lat").slice(first, READ_ROWS).collect().join(roles, "mmsi")
        lon, lat, fold, layer = (points[name].to_numpy() for name in ("lon", "lat", "fold", "layer"))
        cell = grid.cell_of(lon, lat)
        in_all = fold.astype(np.int64) * len(LAYERS) * cells + cell
        np.add.at(flat, in_all[cell >= 0], np.uint32(1))
        np.add.at(flat, (in_all + layer * cells)[(cell >= 0) & (layer > 0)], np.uint32(1))


def _hours_observed(training: pl.DataFrame, without_fold: int) -> float:
    """The clock hours that each day's tracks span, times the share of its ships that are counted."""
    first, last = pl.col("start").min().dt.hour(), pl.col("end").max().dt.hour()
    days = training.group_by("day").agg(hours=(last - first + 1) * (pl.col("fold") != without_fold).mean())
    return float(days.sort("day")["hours"].sum())


def _smooth_into(log_density: Array, points: Array, scale_by_row: Array, sigma_cells: float) -> None:
    if points.any():
        log_density[:] = np.log1p(
            gaussian_filter(points, sigma_cells, output=np.float32, mode="constant") * scale_by_row
        )
