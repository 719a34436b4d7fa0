"""Staying near one point or below one speed, and the table of stops."""

from datetime import date

import numpy as np
import polars as pl

from wakescope.geo.earth import KNOT_M_S, to_degrees
from wakescope.geo.vectors import distance_m
from wakescope.kernels import kernel
from wakescope.maps.shapes import Shapes
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.points import DAY_S, Points
from wakescope.tracks.schemas import timestamps


def rests_by_fixed_rules(points: Points, settings: TrackSettings) -> np.ndarray:
    """For each point, whether the leg that it ends is a stop by either of the paper's rules."""
    near = stays_near(points, settings.fixed("stop_radius_m"), settings.fixed("stop_duration_s"))
    slow_m_s = settings.fixed("slow_speed_kn") * KNOT_M_S
    return near | _stays_slow(points.time_s, points.xyz, points.edges, slow_m_s, settings.fixed("slow_duration_s"))


def stays_near(points: Points, radius_m: float, span_s: float) -> np.ndarray:
    """The legs of each stretch that stays within `radius_m` of its first point for `span_s` or longer."""
    return _stays_near(points.time_s, points.xyz, points.edges, radius_m, span_s)


def describe_stops(stops: Points, mmsi: np.ndarray, shapes: Shapes, day: date) -> pl.DataFrame:
    """A row for the day's part of each stop, at its mean position. `mmsi` is the column that the rows point into."""
    start_s, end_s = (np.clip(stops.time_s[ends], 0, DAY_S) for ends in (stops.first, stops.last))
    fixes = np.diff(stops.edges)
    summed = np.add.reduceat(stops.xyz, stops.first)
    centre = summed / fixes[:, None]
    away_m2 = ((stops.xyz - np.repeat(centre, fixes, axis=0)) ** 2).sum(axis=1)
    spread_m = np.sqrt(np.add.reduceat(away_m2, stops.first) / fixes).astype(np.float32)
    lon, lat = to_degrees(summed)
    table = {"mmsi": mmsi[stops.row[stops.first]], "start": timestamps(start_s, day), "end": timestamps(end_s, day)}
    in_day = (end_s > start_s) | (stops.duration_s == 0)
    place = {"lon": lon, "lat": lat, "in_berth": shapes.in_berth(lon, lat), "spread_m": spread_m}
    return pl.DataFrame(table | place).filter(in_day)


@kernel()
def _stays_near(time_s: np.ndarray, xyz: np.ndarray, edges: np.ndarray, radius_m: float, span_s: float) -> np.ndarray:
    stopped = np.zeros(len(time_s), np.bool_)
    for run in range(len(edges) - 1):
        last, end = edges[run], edges[run + 1]
        for first in range(edges[run], end):
            # `last` only moves on: a window that ends within the stop found so far would add nothing.
            while last < end and time_s[last] - time_s[first] < span_s:
                last += 1
            if last == end:
                break
            inside = last  # backwards, since a ship under way fails at the far end at once
            while inside > first and distance_m(xyz, first, inside) < radius_m:
                inside -= 1
            if inside == first:
                while last < end and distance_m(xyz, first, last) < radius_m:
                    last += 1
                stopped[first + 1 : last] = True
    return stopped


@kernel()
def _stays_slow(time_s: np.ndarray, xyz: np.ndarray, edges: np.ndarray, slow_m_s: float, span_s: float) -> np.ndarray:
    stopped = np.zeros(len(time_s), np.bool_)
    for run in range(len(edges) - 1):
        first, end = edges[run], edges[run + 1]
        for fix in range(first + 1, end + 1):
            if fix == end or distance_m(xyz, fix - 1, fix) >= slow_m_s * (time_s[fix] - time_s[fix - 1]):
                if time_s[fix - 1] - time_s[first] >= span_s:
                    stopped[first + 1 : fix] = True
                first = fix
    return stopped
