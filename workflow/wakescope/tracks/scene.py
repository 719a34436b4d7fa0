"""One day's tracks in 16 bytes a point, so that any ship can look up any other."""

import numpy as np
import polars as pl

from wakescope.geo.relative_motion import Array, Hull, Motion, Relative, offsets_m
from wakescope.tracks.ranges import starts

UNITS_PER_DEGREE = 1e7  # a centimetre
READ_ROWS = 1_000_000
OFFSETS = ("to_bow", "to_stern", "to_port", "to_starboard")


class Scene:
    """Tracks must be sorted by traj_id and timestamp, and lie without gaps on one time grid."""

    def __init__(self, tracks: pl.LazyFrame, vessels: pl.DataFrame) -> None:
        time_us = pl.col("timestamp").dt.epoch("us")
        self.ships = (
            tracks.group_by("traj_id")
            .agg(pl.col("mmsi").first(), points=pl.len(), first_us=time_us.min(), last_us=time_us.max())
            .collect(engine="streaming")
            .join(vessels.select("mmsi", "ship_type", "ship_group", "length", "width", *OFFSETS), "mmsi", "left")
            .sort("traj_id")
        )
        self.mmsi, first_us, last_us = (self.ships[name].to_numpy() for name in ("mmsi", "first_us", "last_us"))
        self.points = self.ships["points"].to_numpy().astype(np.int64)
        self.first_row = starts(self.points)
        self.step_us = int(np.max((last_us - first_us) // np.maximum(self.points - 1, 1), initial=0)) or 1_000_000
        if np.any(last_us - first_us != (self.points - 1) * self.step_us):
            raise ValueError("The tracks do not lie without gaps on one time grid.")
        self.first_step = first_us // self.step_us
        self.hulls = hulls_of(self.ships)
        self._lon, self._lat = self._read(tracks, (pl.col("lon", "lat") * UNITS_PER_DEGREE).round(), np.int32)
        self.speed, self.course = self._read(tracks, pl.col("speed", "course"), np.float32)

    def _read(self, tracks: pl.LazyFrame, columns: pl.Expr, dtype: type) -> Array:
        """[columns, rows], with 0 for what is missing."""
        table, rows = tracks.select(columns.fill_nan(0).fill_null(0)), int(self.points.sum())
        values: Array = np.empty((table.collect_schema().len(), rows), dtype)
        for first in range(0, rows, READ_ROWS):
            values[:, first : first + READ_ROWS] = table.slice(first, READ_ROWS).collect().to_numpy().T
        return values

    def lon(self, rows: Array) -> Array:
        return self._lon[rows] / UNITS_PER_DEGREE

    def lat(self, rows: Array) -> Array:
        return self._lat[rows] / UNITS_PER_DEGREE

    def track_of(self, rows: Array) -> Array:
        return np.searchsorted(self.first_row, rows, "right") - 1

    def time_us(self, rows: Array) -> Array:
        track = self.track_of(rows)
        return (self.first_step[track] + rows - self.first_row[track]) * self.step_us

    def distance_m(self, own: Array, other: Array) -> Array:
        east, north, _ = offsets_m(self.lon(own), self.lat(own), self.lon(other), self.lat(other))
        return np.sqrt(east**2 + north**2)

    def relative(self, own: Array, other: Array) -> Relative:
        """The ships at rows `other`, seen from those at rows `own`."""
        own_hull, other_hull = (self.hulls.take(self.track_of(rows)) for rows in (own, other))
        return Relative.between(self._motion(own), self._motion(other), own_hull, other_hull)

    def _motion(self, rows: Array) -> Motion:
        return Motion(self.lon(rows), self.lat(rows), self.speed[rows], self.course[rows])


def hulls_of(vessels: pl.DataFrame) -> Hull:
    """From the antenna's offsets; else from length and width, with the antenna at the centre; else a point."""
    bow, stern, port, starboard, length, width = (
        vessels[name].cast(pl.Float32).fill_nan(0).fill_null(0).to_numpy() for name in (*OFFSETS, "length", "width")
    )
    placed = (bow > 0) | (port > 0)  # AIS sends both as 0 for a known size with an unknown antenna position
    return Hull(
        half_length_m=np.where(bow + stern > 0, bow + stern, length) / 2,
        half_width_m=np.where(port + starboard > 0, port + starboard, width) / 2,
        ahead_m=(bow - stern) / 2 * placed,
        starboard_m=(starboard - port) / 2 * placed,
    )
