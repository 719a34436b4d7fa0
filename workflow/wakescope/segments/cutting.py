"""Cutting tracks with features into segments of equal length."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from wakescope.features.layout import ABSENT, UNKNOWN
from wakescope.features.store import SegmentArrays, column_order
from wakescope.features.table import Feature, stored_columns
from wakescope.geo.boxes import wrap_lon
from wakescope.geo.earth import east_north_m
from wakescope.geo.relative_motion import Array
from wakescope.settings.features import FeatureSettings
from wakescope.ship_types import SHIP_GROUPS
from wakescope.tracks.ranges import batches, expand, starts

READ_ROWS = 250_000
IDS_PER_DAY = 10**7  # 15 digits, which a spreadsheet and a browser hold exactly


@dataclass(frozen=True)
class Segments:
    table: pl.DataFrame  # segment_id, traj_id, mmsi, day, start, end, steps, ship_group
    arrays: SegmentArrays
    points_read: int
    points_in_short_tails: int


def cut_segments(features: pl.LazyFrame, origin: list[float], settings: FeatureSettings) -> Iterator[Segments]:
    """One day's segments, some whole tracks at a time."""
    points = features.group_by("traj_id").len().sort("traj_id").collect(engine="streaming")["len"].to_numpy()
    first_row = segments_so_far = 0
    for tracks in batches(points, READ_ROWS):
        rows = int(points[tracks].sum())
        segments = _cut(features.slice(first_row, rows).collect(), segments_so_far, origin, settings)
        yield segments
        first_row += rows
        segments_so_far += segments.table.height


def _cut(features: pl.DataFrame, first_number: int, origin: list[float], settings: FeatureSettings) -> Segments:
    steps, min_steps = settings.segments.steps, settings.segments.min_steps
    points = features["traj_id"].rle().struct.field("len").to_numpy().astype(np.int64)
    track, number = expand((points + steps - min_steps) // steps)
    first_row = starts(points)[track] + number * steps
    lengths = np.minimum(points[track] - number * steps, steps).astype(np.int32)
    padded = np.arange(steps) >= lengths[:, None]
    rows = np.where(padded, first_row[:, None], first_row[:, None] + np.arange(steps))

    declared = stored_columns(settings.neighbours.count)
    value_columns, code_columns = column_order(settings.neighbours.count)
    derived = _derived(features, rows, origin)
    values = np.full((len(rows), len(value_columns), steps), np.nan, np.float32)
    for place, column in enumerate(value_columns):
        if column in derived:
            values[:, place] = derived[column]
        elif column in features.columns:
            limit = settings.segments.max_tcpa_s if declared[column].name == "tcpa" else np.inf
            values[:, place] = np.minimum(features[column].cast(pl.Float32).to_numpy()[rows], limit)
    codes = np.empty((len(rows), len(code_columns), steps), np.uint8)
    for place, column in enumerate(code_columns):
        codes[:, place] = features.select(_code(column, declared[column])).to_series().to_numpy()[rows]
    values.swapaxes(1, 2)[padded] = np.nan
    codes.swapaxes(1, 2)[padded] = ABSENT

    time = pl.col("timestamp").dt
    date_number = time.year().cast(pl.Int64) * 10_000 + time.month().cast(pl.Int64) * 100 + time.day()
    table = features.select("traj_id", "mmsi", "timestamp", "ship_group")[first_row].select(
        (date_number * IDS_PER_DAY + first_number + pl.int_range(pl.len())).alias("segment_id"),
        "traj_id",
        "mmsi",
        day=time.date(),
        start="timestamp",
        end=features["timestamp"].gather(first_row + lengths - 1),
        steps=pl.Series(lengths),
        ship_group="ship_group",
    )
    tails = points % steps
    return Segments(table, SegmentArrays(values, codes, lengths), features.height, int(tails[tails < min_steps].sum()))


def _derived(features: pl.DataFrame, rows: Array, origin: list[float]) -> dict[str, Array]:
    lon, lat = features["lon"].to_numpy()[rows], features["lat"].to_numpy()[rows]
    rel_x, rel_y = east_north_m(lat[:, :1], wrap_lon(lon - lon[:, :1]), lat - lat[:, :1])
    own_group = pl.coalesce(pl.when(ship_group=group).then(f"density_{group}") for group in SHIP_GROUPS)
    return {
        "lon": wrap_lon(lon - origin[0]),
        "lat": lat - origin[1],
        "rel_x": rel_x,
        "rel_y": rel_y,
        "density_own_group": features.select(own_group).to_series().to_numpy()[rows],
    }


def _code(column: str, feature: Feature) -> pl.Expr:
    value = pl.col(column).cast(pl.Enum(feature.labels)).to_physical() if feature.labels else pl.col(column)
    code = value.cast(pl.UInt8, strict=False).fill_null(UNKNOWN).clip(0, UNKNOWN)
    if feature.per_neighbour:
        slot = column.rpartition("_")[2]
        return pl.when(pl.col(f"dist_{slot}").is_null()).then(pl.lit(ABSENT, pl.UInt8)).otherwise(code)
    return code
