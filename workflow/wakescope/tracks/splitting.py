"""Where a track ends: at the area's edge, and at a silence that is too long to interpolate."""

import numpy as np

from wakescope.geo.vectors import distance_m, east_and_north
from wakescope.kernels import kernel
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.points import Points


def returns_to_area(fixes: Points, after_exit: np.ndarray) -> np.ndarray:
    """The fixes before which the ship was outside the area, also where the row that said so has been dropped."""
    return np.diff(np.cumsum(after_exit)[fixes.row], prepend=0) > 0


def ends_gap(
    fixes: Points, cog_deg: np.ndarray, turning_gap_s: float, straight_gap_s: float, settings: TrackSettings
) -> np.ndarray:
    """The fixes that follow a long silence, or a middling one in which the ship may have turned."""
    ends = fixes.interval_s > straight_gap_s
    after = np.flatnonzero((fixes.interval_s > turning_gap_s) & ~ends)
    ends[after] = has_turned(fixes.split_before(ends), cog_deg, after, settings)
    return ends


def has_turned(fixes: Points, cog_deg: np.ndarray, after: np.ndarray, settings: TrackSettings) -> np.ndarray:
    """Whether the course changed, or is unknown, across the silence before each of the fixes `after`."""

    def course_deg(at: np.ndarray, direction: int) -> np.ndarray:
        legs = _legs(fixes.xyz, fixes.starts_run, at, direction, settings.course_baseline_m)
        sailed_deg = np.degrees(np.arctan2(*east_and_north(fixes.xyz[at], legs)))
        return np.where(np.isnan(cog_deg[at]), sailed_deg, cog_deg[at])

    turn_deg = np.abs((course_deg(after, 1) - course_deg(after - 1, -1) + 180) % 360 - 180)
    return (turn_deg > settings.turn_deg) | np.isnan(turn_deg)


@kernel()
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
