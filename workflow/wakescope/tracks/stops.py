"""Ships at anchor or alongside."""

import numpy as np
import polars as pl

from wakescope.geo.earth import KNOT_M_S, to_degrees
from wakescope.geo.vectors import distance_m
from wakescope.kernels import kernel
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.points import Points


def is_stopped(points: Points, settings: TrackSettings) -> np.ndarray:
    """The points that either stop rule cuts."""
    near = _stays_near(points.time_s, points.xyz, points.edges, settings.stop_radius_m, settings.stop_duration_s)
    slow_m_s = settings.slow_speed_kn * KNOT_M_S
    return near | _stays_slow(points.time_s, points.xyz, points.edges, slow_m_s, settings.slow_duration_s)


def describe_stops(stopped: Points, mmsi: np.ndarray, settings: TrackSettings) -> pl.DataFrame:
    """A row for each stop, at its mean position. `mmsi` is the column that `stopped.row` points into."""
    drift_m = settings.slow_speed_kn * KNOT_M_S * np.diff(stopped.time_s, prepend=0.0)
    stops = stopped.split_before(stopped.step_m > np.maximum(2 * settings.stop_radius_m, drift_m))  # it moved unheard
    lon, lat = to_degrees(np.add.reduceat(stops.xyz, stops.first))
    times_s = {"start": stops.time_s[stops.first], "end": stops.time_s[stops.last]}
    return pl.DataFrame({"mmsi": mmsi[stops.row[stops.first]], **times_s, "lon": lon, "lat": lat})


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
                stopped[first:last] = True
    return stopped


@kernel()
def _stays_slow(time_s: np.ndarray, xyz: np.ndarray, edges: np.ndarray, slow_m_s: float, span_s: float) -> np.ndarray:
    stopped = np.zeros(len(time_s), np.bool_)
    for run in range(len(edges) - 1):
        first, end = edges[run], edges[run + 1]
        for fix in range(first + 1, end + 1):
            if fix == end or distance_m(xyz, fix - 1, fix) >= slow_m_s * (time_s[fix] - time_s[fix - 1]):
                if time_s[fix - 1] - time_s[first] >= span_s:
                    stopped[first:fix] = True
                first = fix
    return stopped
