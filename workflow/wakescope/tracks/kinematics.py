"""Speed, course and their changes, from the interpolated positions."""

import numpy as np

from wakescope.geo.earth import KNOT_M_S
from wakescope.geo.vectors import east_and_north
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.interpolation import compass
from wakescope.tracks.points import Points


def kinematics(grid: Points, step_s: np.ndarray, cog_deg: np.ndarray, settings: TrackSettings) -> dict[str, np.ndarray]:
    east_m_s, north_m_s = east_and_north(grid.xyz, _rate(grid, grid.xyz, step_s))
    speed_m_s = np.sqrt(east_m_s**2 + north_m_s**2)
    sailed_deg = compass(np.degrees(np.arctan2(east_m_s, north_m_s)))
    course_deg = np.where(speed_m_s < settings.course_min_speed_kn * KNOT_M_S, cog_deg, sailed_deg)
    course_deg = _hold_course(grid, course_deg, sailed_deg)
    turn_deg = np.abs(course_deg - np.roll(course_deg, 1))
    turn_deg[grid.first] = 0
    return {
        "speed": speed_m_s.astype(np.float32),
        "course": course_deg,
        "acc": _rate(grid, speed_m_s, step_s).astype(np.float32),
        "angular_difference": np.minimum(turn_deg, 360 - turn_deg),
    }


def _rate(grid: Points, values: np.ndarray, step_s: np.ndarray) -> np.ndarray:
    """Central differences, one-sided at the ends of a run."""
    rate = np.empty_like(values)
    np.subtract(values[2:], values[:-2], out=rate[1:-1])
    rate[grid.first] = 2 * (values[grid.first + 1] - values[grid.first])
    rate[grid.last] = 2 * (values[grid.last] - values[grid.last - 1])
    return (rate.T / (2.0 * step_s)).T


def _hold_course(grid: Points, course_deg: np.ndarray, sailed_deg: np.ndarray) -> np.ndarray:
    """Fill NaN with the last course. A run that starts slowly takes its first; one that has none, what it sailed."""
    known = ~np.isnan(course_deg)
    known_at = np.append(np.flatnonzero(known), len(grid))
    first_known = known_at[np.searchsorted(known_at, grid.first)]
    has_course = first_known <= grid.last
    course_deg[grid.first[has_course]] = course_deg[first_known[has_course]]
    held_deg = course_deg[grid.latest(known)]
    return np.where(np.isnan(held_deg), sailed_deg, held_deg)
