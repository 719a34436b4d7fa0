"""Made-up voyages with known geometry."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
from pyproj import Geod

from wakescope.maps.shapes import Shapes
from wakescope.settings.tracks import TrackSettings
from wakescope.storage.tables import TIMESTAMP
from wakescope.tracks.build import build_tracks

WGS84 = Geod(ellps="WGS84")
MIDNIGHT = datetime(2024, 5, 17, tzinfo=UTC)
HOME = (10.2, 54.4)


def reports(time_s, lon, lat, mmsi=211000001, **columns):
    """Rows of a positions table."""
    stamps = pl.Series(np.rint((MIDNIGHT.timestamp() + np.asarray(time_s)) * 1e6).astype(np.int64)).cast(TIMESTAMP)
    table = pl.DataFrame({"timestamp": stamps, "lon": lon, "lat": lat}, schema_overrides={"lon": pl.Float64})
    given = dict.fromkeys(["sog", "cog", "heading", "draught", "status"]) | {"after_exit": False} | columns
    table = table.with_columns(
        mmsi=pl.lit(mmsi, pl.Int64),
        source=pl.lit("made up"),
        **{name: pl.lit(value) if np.ndim(value) == 0 else pl.Series(value) for name, value in given.items()},
    )
    return table.cast(dict.fromkeys(["sog", "cog", "heading", "draught"], pl.Float32) | {"status": pl.UInt8})


def at_metres(east_m, north_m, origin=HOME):
    east_m, north_m = np.broadcast_arrays(np.asarray(east_m, float), np.asarray(north_m, float))
    lon, lat = (np.full(east_m.shape, degrees) for degrees in origin)
    return WGS84.fwd(lon, lat, np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m))[:2]


def metres_of(table, origin=HOME):
    lon, lat = (np.full(len(table), degrees) for degrees in origin)
    bearing, _, distance = WGS84.inv(lon, lat, table["lon"].to_numpy(), table["lat"].to_numpy())
    return distance * np.sin(np.radians(bearing)), distance * np.cos(np.radians(bearing))


def voyage(time_s, east_m, north_m=0.0, origin=HOME, **columns):
    return reports(time_s, *at_metres(east_m, north_m, origin), **columns)


def seconds_of(table, column="timestamp"):
    return table[column].dt.epoch("us").to_numpy() / 1e6 - MIDNIGHT.timestamp()


def clean(*voyages, shapes=None, **settings):
    positions = pl.concat(voyages).sort("mmsi", "timestamp", maintain_order=True)
    return build_tracks(positions, shapes or Shapes.empty(), TrackSettings(**settings))


def by_the_paper(*voyages, **settings):
    return clean(*voyages, method="paper", **settings)


def spans(day):
    """Each track's first and last second."""
    return sorted(tuple(seconds_of(track)[[0, -1]]) for track in day.tracks.partition_by("traj_id"))


def dropped(day, stage="tracks"):
    rows = day.audit.filter(pl.col("stage") == stage, pl.col("rows") > 0, ~pl.col("reason").is_in(["read", "kept"]))
    return dict(rows.select("reason", "rows").iter_rows())
