"""Cutting tracks with features into segments of equal length."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from wakescope.features.layout import ABSENT, UNKNOWN
from wakescope.features.store import SegmentArrays, column_order
from wakescope.features.table import Feature, stored_columns
from wakescope.geo.boxes import wrap_lon
from wakescope.geo.earth import east_north_m
from wakescope.geo.relative_motion import Array
from wakescope.settings.features import FeatureSettings, SegmentShape
from wakescope.ship_types import SHIP_GROUPS
from wakescope.storage.audit import audit_rows
from wakescope.tracks.ranges import batches, expand, starts

READ_ROWS = 250_000
IDS_PER_DAY = 10**7  # 15 digits, which a spreadsheet and a browser hold exactly


@dataclass(frozen=True)
class Segments:
    table: pl.DataFrame  # segment_id, traj_id, mmsi, day, start, end, steps, step_s, ship_group
    arrays: SegmentArrays


class SegmentCutter:
    """Cuts days in their order. A segment may run past midnight; it belongs to the day on which it starts."""

    def __init__(self, origin: list[float], shape: SegmentShape, settings: FeatureSettings) -> None:
        self._origin, self._shape, self._settings = origin, shape, settings
        self._cut_already = pl.DataFrame(schema={"traj_id": pl.Int64, "skipped": pl.Int64})
        self._audits: list[pl.DataFrame] = []

    def cut_day(self, day: date, features: pl.LazyFrame, next_day: pl.LazyFrame | None) -> Iterator[Segments]:
        """Some tracks at a time. `next_day` holds the features with which this day's last segments may be filled."""
        tracks, morning = self._plan(features, next_day)
        first_row = first_number = in_segments = 0
        for part in batches(tracks["points"].to_numpy(), READ_ROWS):
            some = tracks[part]
            own = features.slice(first_row, int(some["points"].sum())).collect()
            points = pl.concat([own, morning.join(some, "traj_id", "semi", maintain_order="left")])
            segments = self._segments(points, *self._rows(some), first_number)
            yield segments
            first_row += own.height
            first_number += segments.table.height
            in_segments += int(segments.arrays.lengths.sum())
        self._cut_already = tracks.select("traj_id", skipped="borrowed")
        # The audit counts each point on its own day.
        kept = in_segments + int(tracks["skipped"].sum()) - morning.height
        dropped = {"too_short_for_a_segment": int(tracks["short"].sum())}
        self._audits.append(audit_rows("segments", "all", day, read=first_row, kept=kept, dropped=dropped))

    def audit(self) -> pl.DataFrame:
        return pl.concat(self._audits)

    def _plan(self, features: pl.LazyFrame, next_day: pl.LazyFrame | None) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Each track's `points`: how many the day before took (`skipped`), how many are too `short` a tail, and how
        many it takes from the next day (`borrowed`). And those borrowed points."""
        tail = (pl.col("points") - pl.col("skipped")) % self._shape.steps
        tracks = (
            features.group_by("traj_id")
            .agg(points=pl.len().cast(pl.Int64), end=pl.max("timestamp"))
            .collect(engine="streaming")
            .join(self._cut_already, "traj_id", "left")
            .with_columns(pl.col("skipped").fill_null(0))
            .with_columns(tail=tail)
        )
        morning = features.head(0).collect() if next_day is None else self._morning(tracks, next_day)
        tracks = tracks.join(morning.group_by("traj_id").agg(borrowed=pl.len().cast(pl.Int64)), "traj_id", "left")
        borrowed = pl.col("borrowed").fill_null(0)
        short = pl.when(pl.col("tail") + borrowed < self._shape.min_steps).then("tail").otherwise(0)
        return tracks.with_columns(borrowed, short=short).sort("traj_id"), morning

    def _morning(self, tracks: pl.DataFrame, next_day: pl.LazyFrame) -> pl.DataFrame:
        """The points after midnight that make a segment of a track's tail."""
        step, end, tail = timedelta(seconds=self._shape.step_s), pl.col("end"), pl.col("tail")
        unfinished = tracks.filter(tail > 0, (end + step).dt.date() > end.dt.date()).select("traj_id", "end", "tail")
        if unfinished.is_empty():
            return next_day.head(0).collect()
        # Tracks from the day before come first in a file, so the bound on their ids spares reading the rest.
        early = (pl.col("traj_id") <= unfinished["traj_id"].max()) & (
            pl.col("timestamp") <= unfinished.select(end.max()).item() + self._shape.steps * step
        )
        return (
            next_day.filter(early)
            .collect(engine="streaming")
            .join(unfinished, "traj_id", maintain_order="left")
            .filter(pl.col("timestamp") <= end + (self._shape.steps - tail) * pl.lit(step))
            .filter(tail + pl.len().over("traj_id") >= self._shape.min_steps)
            .drop("end", "tail")
        )

    def _rows(self, tracks: pl.DataFrame) -> tuple[Array, Array]:
        """The row of each step of each segment, among the tracks' own points followed by the borrowed ones, and each
        segment's length. Padding repeats the last point."""
        steps, min_steps = self._shape.steps, self._shape.min_steps
        points, skipped, borrowed = (tracks[name].to_numpy() for name in ("points", "skipped", "borrowed"))
        track, number = expand((points - skipped + borrowed + steps - min_steps) // steps)
        first = skipped[track] + number * steps
        lengths = np.minimum((points + borrowed)[track] - first, steps).astype(np.int32)
        place = first[:, None] + np.minimum(np.arange(steps), lengths[:, None] - 1)
        own_start, borrowed_start = starts(points), points.sum() + starts(borrowed) - points
        is_own = place < points[track, None]
        return place + np.where(is_own, own_start[track, None], borrowed_start[track, None]), lengths

    def _segments(self, features: pl.DataFrame, rows: Array, lengths: Array, first_number: int) -> Segments:
        time = pl.col("timestamp").dt
        date_number = time.year().cast(pl.Int64) * 10_000 + time.month().cast(pl.Int64) * 100 + time.day()
        table = features.select("traj_id", "mmsi", "timestamp", "ship_group")[rows[:, 0]].select(
            (date_number * IDS_PER_DAY + first_number + pl.int_range(pl.len())).alias("segment_id"),
            "traj_id",
            "mmsi",
            day=time.date(),
            start="timestamp",
            end=features["timestamp"].gather(rows[:, -1]),
            steps=pl.Series(lengths),
            step_s=pl.lit(self._shape.step_s, pl.UInt8),
            ship_group="ship_group",
        )
        return Segments(table, _arrays(features, rows, lengths, self._origin, self._settings))


def _arrays(
    features: pl.DataFrame, rows: Array, lengths: Array, origin: list[float], settings: FeatureSettings
) -> SegmentArrays:
    steps = rows.shape[1]
    padded = np.arange(steps) >= lengths[:, None]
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
    return SegmentArrays(values, codes, lengths)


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
