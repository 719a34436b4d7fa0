"""Made-up ships that can be put in any sea. Even ones run fast and straight, and odd ones weave slowly."""

from datetime import date

import numpy as np
import polars as pl
from pyproj import Geod

from wakescope.segments.timelines import Timelines
from wakescope.storage.tables import TIMESTAMP

DAY = date(2024, 5, 1)
FIRST = (DAY - date(1970, 1, 1)).days * 1440 + 600


def fleet(lon=10.0, lat=55.0, turn_deg=0.0, first=FIRST, ships=12):
    """Tracks and stops: each ship sails for four hours, is silent for ten minutes and stops for an hour."""
    random, geod, mmsi = np.random.default_rng(0), Geod(ellps="WGS84"), np.arange(ships)
    at, course, points = (np.full(ships, lon), np.full(ships, lat)), np.full(ships, turn_deg), []
    for minute in range(240):
        speed = np.where(mmsi % 2, 1.5, 6) + random.normal(0, 0.05, ships)
        heading = (course + random.normal(0, 2, ships)) % 360
        columns = {"lon": at[0], "lat": at[1], "speed": speed, "course": course % 360, "heading": heading}
        points.append(pl.DataFrame({"mmsi": mmsi, "timestamp": (first + minute) * 60_000_000} | columns))
        *at, back = geod.fwd(*at, course, 60 * speed)
        course = back + 180 + random.normal(0, np.where(mmsi % 2, 12, 0.5))
    tracks = pl.concat(points).sort("mmsi", "timestamp")
    tracks = tracks.with_columns(pl.col("timestamp").cast(TIMESTAMP), traj_id="mmsi", step_s=60, report_gap_s=60.0)
    end = pl.col("timestamp")
    stops = tracks.group_by("mmsi", maintain_order=True).last()
    return tracks, stops.select("mmsi", "lon", "lat", start=end.dt.offset_by("10m"), end=end.dt.offset_by("70m"))


def timelines_of(tracks, stops, split=None):
    days = tracks["timestamp"].dt.date().unique()
    tracks, stops = (
        {day: table.lazy().filter(pl.col(time).dt.date() == day) for day in days}
        for table, time in ((tracks, "timestamp"), (stops, "start"))
    )
    return Timelines(tracks, stops, split)
