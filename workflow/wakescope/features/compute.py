"""One day's tracks with all their features."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wakescope.features.day_split import TRAIN
from wakescope.features.density import NO_FOLD, Density
from wakescope.features.neighbours import riskiest_neighbours
from wakescope.geo.frame import LocalFrame
from wakescope.maps.grids import Grids
from wakescope.settings.features import FeatureSettings
from wakescope.tracks.pair_search import close_pairs
from wakescope.tracks.scene import Scene

_TIME = pl.col("timestamp").dt
CALENDAR = {
    "day_of_year": _TIME.ordinal_day(),
    "day_of_week": _TIME.weekday(),
    "hour_of_day": (_TIME.epoch("s") % 86_400 / 3600).cast(pl.Float32),
    "month_of_year": _TIME.month(),
}


def compute_features(
    tracks: pl.DataFrame,
    vessels: pl.DataFrame,
    grids: Grids,
    density: Density,
    settings: FeatureSettings,
    split: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """`split` is this day's rows of the split table; new traffic has none."""
    return pl.concat(feature_slices(tracks.lazy(), vessels, grids, density, settings, split))


def feature_slices(
    tracks: pl.LazyFrame,
    vessels: pl.DataFrame,
    grids: Grids,
    density: Density,
    settings: FeatureSettings,
    split: pl.DataFrame | None = None,
) -> Iterator[pl.DataFrame]:
    """The rows of `compute_features`, a bounded number at a time."""
    scene = Scene(tracks, vessels)
    fold, hidden = _roles(scene.ships, split)
    frame = LocalFrame(density.bounds)
    for pairs in close_pairs(scene, settings.neighbours.radius_m):
        points = tracks.slice(pairs.rows.start, pairs.rows.stop - pairs.rows.start).with_columns(**CALENDAR).collect()
        track = scene.track_of(np.arange(pairs.rows.start, pairs.rows.stop))
        lon, lat = points["lon"].to_numpy(), points["lat"].to_numpy()
        x, y = frame.to_metres(lon, lat)
        place: dict[str, np.ndarray] = {
            "x": x,
            "y": y,
            **grids.features(lon, lat),
            **density.features(lon, lat, fold[track]),
        }
        yield (
            points.hstack([pl.Series(name, values, pl.Float32, nan_to_null=True) for name, values in place.items()])
            .hstack(scene.ships.select("ship_type", "ship_group", "length", "width")[track])
            .hstack(riskiest_neighbours(scene, pairs, hidden, settings))
        )


def _roles(ships: pl.DataFrame, split: pl.DataFrame | None) -> tuple[np.ndarray, np.ndarray]:
    """For each track: its density fold, and whether its labels are hidden from its neighbours."""
    if split is None:
        return np.full(ships.height, NO_FOLD), np.zeros(ships.height, bool)
    roles = ships.select("mmsi").join(split, "mmsi", "left", validate="m:1", maintain_order="left")
    hidden = (roles["by"] == "vessel") & (roles["split"] != TRAIN)
    return roles["fold"].fill_null(NO_FOLD).to_numpy(), hidden.fill_null(False).to_numpy()
