"""One day's positions to tracks."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from wakescope.geo.earth import to_degrees
from wakescope.maps.shapes import Shapes
from wakescope.settings.tracks import TrackSettings
from wakescope.storage.audit import AUDIT_SCHEMA, audit_rows
from wakescope.storage.parts import read_groups
from wakescope.storage.tables import TIMESTAMP
from wakescope.tracks.cleaning import DAY_US, Tally, clean_reports, validate_grid
from wakescope.tracks.interpolation import between_angles, interpolate
from wakescope.tracks.kinematics import kinematics
from wakescope.tracks.points import Points
from wakescope.tracks.smoothing import broadcast_velocity, smooth
from wakescope.tracks.stops import describe_stops

TRACK_SCHEMA = pl.Schema(
    {"traj_id": pl.Int64(), "mmsi": pl.Int64(), "timestamp": TIMESTAMP, "lon": pl.Float64(), "lat": pl.Float64()}
    | dict.fromkeys(("speed", "course", "acc", "angular_difference", "time_diff", "heading"), pl.Float32())
    | {"status": pl.UInt8(), "draught": pl.Float32(), "step_s": pl.UInt8(), "report_gap_s": pl.Float32()}
)
STOP_SCHEMA = pl.Schema(
    {"mmsi": pl.Int64(), "start": TIMESTAMP, "end": TIMESTAMP, "lon": pl.Float64(), "lat": pl.Float64()}
)
TRACKS_PER_DAY = 10**6
BATCH_POINTS = 1_500_000  # reports and interpolated points in memory at once


@dataclass(frozen=True)
class DayTracks:
    tracks: pl.DataFrame
    stops: pl.DataFrame
    audit: pl.DataFrame


def build_tracks(positions: pl.DataFrame, shapes: Shapes, settings: TrackSettings) -> DayTracks:
    """`positions` are one UTC day's, sorted by mmsi and timestamp."""
    builder = TrackBuilder(shapes, settings)
    tracks = pl.concat(builder.batches(positions.lazy()))
    return DayTracks(tracks, builder.stops(), builder.audit())


class TrackBuilder:
    """Builds a day a few ships at a time, so that a busy day needs no more memory than a quiet one."""

    def __init__(self, shapes: Shapes, settings: TrackSettings) -> None:
        self._shapes, self._settings = shapes, settings.model_copy(update={"step_s": settings.step_s or 5})
        self._reports, self._grid = Tally(), Tally()
        self._stops = [STOP_SCHEMA.to_frame()]
        self._sources: set[str] = set()
        self._day: date | None = None
        self._tracks_built = 0

    def batches(self, positions: pl.LazyFrame) -> Iterator[pl.DataFrame]:
        """Parts of the tracks table, in order; at least one. After the last, `stops` and `audit` are complete."""
        span_s = (pl.col("timestamp").max() - pl.col("timestamp").min()).dt.total_seconds()
        for ships in read_groups(positions, "mmsi", pl.len() + span_s // self._settings.step_s, BATCH_POINTS):
            yield self._build(ships) if ships.height else TRACK_SCHEMA.to_frame()

    def stops(self) -> pl.DataFrame:
        return pl.concat(self._stops).sort("mmsi", "start", "lon")

    def audit(self) -> pl.DataFrame:
        """Stage `tracks` counts reports; stage `validation` counts interpolated points."""
        if self._day is None:
            return AUDIT_SCHEMA.to_frame()
        source = ", ".join(sorted(self._sources))
        return pl.concat(
            audit_rows(stage, source, self._day, read=tally.read, kept=tally.kept, dropped=tally.dropped)
            for stage, tally in (("tracks", self._reports), ("validation", self._grid))
        )

    def _build(self, positions: pl.DataFrame) -> pl.DataFrame:
        settings = self._settings
        days = positions["timestamp"].dt.epoch("us").to_numpy() // DAY_US
        self._day = self._day or date(1970, 1, 1) + timedelta(days=int(days[0]))
        if (days != (self._day - date(1970, 1, 1)).days).any():
            raise ValueError("Tracks are built for one UTC day at a time.")
        midnight_us = int(days[0]) * DAY_US
        self._sources.update(positions["source"].unique())

        fixes, stopped_fixes = clean_reports(positions, self._shapes, settings, self._reports)
        mmsi, sog_kn, cog_deg = (positions[name].to_numpy()[fixes.row] for name in ("mmsi", "sog", "cog"))
        fixes = smooth(fixes, broadcast_velocity(fixes, sog_kn, cog_deg, settings), settings)
        grid = interpolate(fixes, settings.step_s, midnight_us // 10**6)
        lon, lat = to_degrees(grid.xyz)
        grid, stopped_points, kept = validate_grid(grid, lon, lat, self._shapes, settings, self._grid)

        for stopped, their_mmsi in (stopped_fixes, positions["mmsi"].to_numpy()), (stopped_points, mmsi):
            stops = describe_stops(stopped, their_mmsi, settings)
            times = {name: _timestamps(stops[name].to_numpy(), midnight_us) for name in ("start", "end")}
            self._stops.append(stops.with_columns(**times))
        first_id = int(f"{self._day:%Y%m%d}") * TRACKS_PER_DAY + self._tracks_built
        self._tracks_built += len(grid.first)
        columns = {
            "traj_id": grid.per_point(first_id + np.arange(len(grid.first))),
            "mmsi": mmsi[grid.row],
            "timestamp": _timestamps(grid.time_s, midnight_us),
            "lon": lon[kept],
            "lat": lat[kept],
        }
        return pl.DataFrame(columns | _motion_and_broadcasts(positions, fixes, grid, settings), nan_to_null=True)


def _motion_and_broadcasts(
    positions: pl.DataFrame, fixes: Points, grid: Points, settings: TrackSettings
) -> dict[str, np.ndarray | pl.Series]:
    before, after = grid.row, grid.row + 1
    since_s, until_s = grid.time_s - fixes.time_s[before], fixes.time_s[after] - grid.time_s
    share = (since_s / (since_s + until_s)).astype(np.float32)

    def angle(name: str) -> np.ndarray:
        sent_deg = positions[name].to_numpy()[fixes.row]
        return between_angles(sent_deg[before], sent_deg[after], share)

    def carried_forward(name: str) -> pl.Series:
        sent = positions[name].is_not_null().to_numpy()[fixes.row]
        return positions[name].gather(fixes.row[fixes.latest(sent)][np.where(until_s == 0, after, before)])

    return {
        **kinematics(grid, angle("cog"), settings),
        "time_diff": np.minimum(since_s, until_s).astype(np.float32),
        "heading": angle("heading"),
        "status": carried_forward("status"),
        "draught": carried_forward("draught"),
        "step_s": np.full(len(grid), settings.step_s, np.uint8),
        "report_gap_s": (since_s + until_s).astype(np.float32),
    }


def _timestamps(time_s: np.ndarray, midnight_us: int) -> pl.Series:
    return pl.Series(np.rint(time_s * 1e6).astype(np.int64) + midnight_us).cast(TIMESTAMP)
