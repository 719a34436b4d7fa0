"""Where a track ends: at the area's edge, and at a silence that is too long to interpolate."""

import numpy as np
from numba import njit

from wakescope.maps.geodesy import EQUATOR_RADIUS_M, wrap_lon
from wakescope.settings.base import Bounds
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.earth import KNOT_M_S, distance_m, east_and_north, to_degrees
from wakescope.tracks.points import Points


def returns_to_area(fixes: Points, after_exit: np.ndarray, area: Bounds | None, settings: TrackSettings) -> np.ndarray:
    """The fixes before which the ship was outside the area. `after_exit` is the column of the positions.

    A report from outside also comes from a jump, or from another ship with the MMSI. So, given the area, it counts
    only if this ship had the time to reach the edge and come back.
    """
    exits = np.cumsum(after_exit)[fixes.row]
    returns = (np.diff(exits, prepend=0) > 0) & ~fixes.starts_run
    if area is not None:
        after = np.flatnonzero(returns)
        detour_m = _to_edge_m(fixes.xyz[after - 1], area) + _to_edge_m(fixes.xyz[after], area)
        away_s = fixes.time_s[after] - fixes.time_s[after - 1] + settings.stamp_resolution_s
        returns[after] = detour_m <= settings.max_speed_kn * KNOT_M_S * away_s
    return returns


def _to_edge_m(xyz: np.ndarray, area: Bounds) -> np.ndarray:
    west, south, east, north = area
    lon, lat = to_degrees(xyz)
    across_deg = np.minimum(np.abs(wrap_lon(lon - west)), np.abs(wrap_lon(east - lon)))
    along_deg = np.minimum(lat - south, north - lat)
    return EQUATOR_RADIUS_M * np.radians(np.minimum(across_deg * np.cos(np.radians(lat)), along_deg))


def ends_gap(fixes: Points, cog_deg: np.ndarray, settings: TrackSettings) -> np.ndarray:
    """The fixes that follow a long silence, or a middling one in which the ship may have turned."""
    silence_s = np.diff(fixes.time_s, prepend=0.0)
    ends = silence_s > settings.straight_gap_s
    after = np.flatnonzero((silence_s > settings.turning_gap_s) & ~ends & ~fixes.starts_run)
    starts_run = fixes.starts_run | ends

    def course_deg(at: np.ndarray, direction: int) -> np.ndarray:
        legs = _legs(fixes.xyz, starts_run, at, direction, settings.course_baseline_m)
        sailed_deg = np.degrees(np.arctan2(*east_and_north(fixes.xyz[at], legs)))
        return np.where(np.isnan(cog_deg[at]), sailed_deg, cog_deg[at])

    turn_deg = np.abs((course_deg(after, 1) - course_deg(after - 1, -1) + 180) % 360 - 180)
    ends[after] = (turn_deg > settings.turn_deg) | np.isnan(turn_deg)
    return ends


@njit(cache=True)
def _legs(xyz: np.ndarray, starts_run: np.ndarray, at: np.ndarray, direction: int, baseline_m: float) -> np.ndarray:
    """The way sailed just after (`direction` 1) or before (-1) each fix; NaN if its run is too short to tell."""
    legs = np.full((len(at), 3), np.nan)
    for leg, fix in enumerate(at):
        other = fix + direction
        while 0 <= other < len(xyz) and not starts_run[max(other, other - direction)]:
            if distance_m(xyz, fix, other) >= baseline_m:
                for axis in range(3):
                    legs[leg, axis] = (xyz[other, axis] - xyz[fix, axis]) * direction
                break
            other += direction
    return legs


def too_short(points: Points, reports: np.ndarray, settings: TrackSettings) -> np.ndarray:
    """The points of runs that are too brief, or that rest on too few `reports` (a count for each run)."""
    duration_s = points.time_s[points.last] - points.time_s[points.first]
    min_duration_s = max(settings.min_duration_s, settings.step_s)
    return points.per_point((reports < settings.min_reports) | (duration_s < min_duration_s))
