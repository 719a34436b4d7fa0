"""Small made-up traffic, and its way through the feature stage."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
from pyproj import Geod

from wakescope.features.compute import compute_features
from wakescope.features.density_fit import fit_density
from wakescope.features.split import choose_split, ship_days, training_bounds
from wakescope.features.step import choose_step_s, day_on_step
from wakescope.features.store import SegmentStore
from wakescope.maps.grids import Grids
from wakescope.segments.building import build_store
from wakescope.settings.features import FeatureSettings, SplitSettings
from wakescope.storage.tables import TIMESTAMP, write_table

GEOD = Geod(ellps="WGS84")
NOON = datetime(2024, 5, 6, 12, tzinfo=UTC)
HOME = (10.2, 54.4)
SETTINGS = FeatureSettings(density={"cell_m": 100})
# Type, length in metres, speed in m/s, status.
FLEET = {"sailing": (36, 12, 2.5, None), "passenger": (60, 40, 5, 0), "cargo": (70, 150, 7, 0), "other": (52, 25, 4, 3)}
SIZES = ("length", "width", "to_bow", "to_stern", "to_port", "to_starboard")


def track(
    mmsi, east_m=0, north_m=0, course=0, speed=5, *, points=120, start=NOON, home=HOME, status=0, turn=0, step_s=5
):
    """A ship that starts this far from `home` and follows a geodesic, or turns `turn` degrees a step."""
    lon, lat, _ = GEOD.fwd(*home, np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m))
    step = np.arange(points)
    way = (np.cumsum(np.exp(1j * np.radians(turn * step))) - 1) * speed * step_s
    lon, lat, back = GEOD.fwd(np.full(points, lon), np.full(points, lat), course + np.angle(way, deg=True), np.abs(way))
    courses = course + turn * step if turn or not speed else np.where(step, back + 180, course)
    return pl.DataFrame({"lon": lon, "lat": lat, "course": (courses % 360).astype(np.float32)}).with_columns(
        mmsi=pl.lit(mmsi, pl.Int64),
        timestamp=pl.Series(int(start.timestamp()) * 10**6 + step * step_s * 10**6).cast(TIMESTAMP),
        speed=pl.lit(speed, pl.Float32),
        acc=pl.lit(0, pl.Float32),
        angular_difference=pl.lit(abs(turn), pl.Float32),
        time_diff=pl.lit(1, pl.Float32),
        step_s=pl.lit(step_s, pl.UInt8),
        report_gap_s=pl.lit(step_s, pl.Float32),
        heading=pl.lit(None, pl.Float32),
        status=pl.lit(status, pl.UInt8),
    )


def tracks_of(*ships):
    """As the tracks stage numbers them: by the day on which they start."""
    day = pl.col("timestamp").first().dt.strftime("%Y%m%d").cast(pl.Int64)
    numbered = (ship.with_columns(traj_id=day * 10**6 + number) for number, ship in enumerate(ships))
    return pl.concat(numbered).sort("traj_id", "timestamp")


def vessels_of(*rows):
    schema = {"mmsi": pl.Int64, "name": pl.String, "ship_type": pl.Int64, "ship_group": pl.String}
    return pl.DataFrame(list(rows), schema=schema | dict.fromkeys(SIZES, pl.Float32))


def by_day(tracks):
    return {day: rows.drop("day") for (day,), rows in _with_day(tracks).partition_by("day", as_dict=True).items()}


def _with_day(tracks):
    return tracks.with_columns(day=pl.col("timestamp").dt.date())


def made_up_traffic(days=5, ships=12, points=310, seed=0, home=HOME, step_s=5):
    """Tracks and vessels. Groups differ in speed and turn; every ship sails once a day."""
    random = np.random.default_rng(seed)
    groups = [list(FLEET)[ship % len(FLEET)] for ship in range(ships)]
    vessels = vessels_of(
        *(
            {"mmsi": 211_000_000 + ship, "name": f"SHIP {ship}", "ship_group": group, "ship_type": FLEET[group][0]}
            | {"length": FLEET[group][1], "width": FLEET[group][1] / 5}
            for ship, group in enumerate(groups)
        )
    )
    voyages = [
        track(
            211_000_000 + ship,
            *random.uniform(-2000, 2000, 2),
            course=random.uniform(0, 360),
            speed=FLEET[group][2] * random.uniform(0.8, 1.2),
            turn=random.normal(0, 2 if group == "sailing" else 0.3),
            points=points,
            start=NOON + timedelta(days=day, minutes=int(random.integers(60))),
            status=FLEET[group][3],
            home=home,
            step_s=step_s,
        )
        for day in range(days)
        for ship, group in enumerate(groups)
    ]
    return tracks_of(*voyages), vessels


def run_features(folder, tracks, vessels, by="day", settings=SETTINGS, grids=None, step_s=None):
    """The feature stage. Writes segments/ and segments.parquet under `folder`."""
    days: dict[date, pl.DataFrame] = dict(sorted(by_day(tracks).items()))
    step_s = choose_step_s([tracks.lazy()], step_s, settings.segments)
    traffic = pl.concat(ship_days(rows.lazy(), settings.segments.shape(step_s)) for rows in days.values())
    split = choose_split(traffic, vessels, list(days), SplitSettings(by=by))
    bounds = training_bounds(split, settings.density.margin_m)
    density = fit_density(lambda day: days[day].lazy(), split, bounds, settings.density)
    features = {}
    for day in days:
        with day_on_step({day: rows.lazy() for day, rows in days.items()}, day, step_s) as resampled:
            given = vessels, grids or Grids.empty(), density, settings, split.filter(day=day)
            features[day] = compute_features(resampled.collect(), *given)
    store_folder = Path(folder, "segments")
    store_folder.mkdir(parents=True)
    scans = {day: rows.lazy() for day, rows in features.items()}
    segments, audit = build_store(store_folder, scans, split, bounds, step_s, settings)
    write_table(segments, Path(folder, "segments.parquet"))
    points = pl.concat(features.values())
    statistics = (
        segments.join(points, "traj_id")
        .filter(pl.col("timestamp").is_between("start", "end"))
        .group_by("segment_id")
        .agg(pl.col("speed", "density_all", "dcpa_0").mean().name.suffix("_mean"))
        .sort("segment_id")
    )
    return SimpleNamespace(
        folder=store_folder,
        store=SegmentStore.open(store_folder),
        segments=segments,
        statistics=statistics,
        features=points,
        vessels=vessels,
        split=split,
        density=density,
        audit=audit,
    )


def made_up_store(folder, by="day", settings=SETTINGS, **traffic):
    """By default 180 segments, a third of them padded: `.store`, `.folder`, `.segments`, `.statistics`, `.vessels`."""
    return run_features(folder, *made_up_traffic(**traffic), by=by, settings=settings)
