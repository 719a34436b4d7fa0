"""From reports at their own times to points on a clock that all ships share."""

import numpy as np

from wakescope.geo.earth import KNOT_M_S
from wakescope.kernels import kernel
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.points import Points
from wakescope.tracks.ships import USUAL_LIMIT_M_S

COURSE_MEMORY_S = 1200.0  # over a longer leg, the velocities at its ends say little of the way between them
NOISE_BEND_M = 10.0
FAST_LEG_HEADROOM = 1.1


def interpolate(fixes: Points, bends: np.ndarray, step_s: np.ndarray, midnight_s: int) -> Points:
    """A cubic at each multiple of its run's step in Unix time. A point's `row` is the fix that begins its leg.

    `bends[i]` holds how far the velocities at the two ends of the leg from fix i would take the ship beyond the chord.
    """
    phase_s = midnight_s % step_s
    first_tick = np.ceil((fixes.time_s[fixes.first] + phase_s) / step_s).astype(np.int64)
    ticks = np.floor((fixes.time_s[fixes.last] + phase_s) / step_s).astype(np.int64) - first_tick + 1
    ticks[fixes.first == fixes.last] = 0
    edges = np.append(0, np.cumsum(ticks))
    starts_run = np.zeros(edges[-1], bool)
    starts_run[edges[:-1][ticks > 0]] = True
    first_s = first_tick * step_s - phase_s
    row, time_s, xyz = _cubics(fixes.time_s, fixes.xyz, bends, fixes.edges, first_s, step_s, edges)
    return Points(row, time_s, xyz, starts_run)


def pchip(fixes: Points) -> np.ndarray:
    """The paper's bends, which keep each axis from overshooting."""
    return _pchip_bends(fixes.time_s, fixes.xyz, fixes.edges)


def hermite(fixes: Points, velocity: np.ndarray, settings: TrackSettings) -> np.ndarray:
    """Bends that follow the smoothed velocities, but never into a loop or above the speed limit."""
    chord_m, span_s = fixes.step_m, fixes.interval_s
    if settings.max_speed_kn:
        longest_m = settings.max_speed_kn * KNOT_M_S * span_s
    else:
        longest_m = np.maximum(USUAL_LIMIT_M_S * span_s, FAST_LEG_HEADROOM * chord_m)
    allowed_m = np.clip(longest_m - chord_m, 0, chord_m + NOISE_BEND_M)
    return _hermite_bends(fixes.time_s, fixes.xyz, velocity, allowed_m)


def between_angles(before_deg: np.ndarray, after_deg: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Interpolate the short way round. Where one end is missing, the other holds."""
    turn_deg = after_deg - before_deg
    turn_deg -= 360 * np.rint(turn_deg / 360)
    return compass(np.where(np.isnan(turn_deg), np.fmax(before_deg, after_deg), before_deg + share * turn_deg))


def compass(angle_deg: np.ndarray) -> np.ndarray:
    """As float32 in [0, 360)."""
    wrapped = (angle_deg - 360 * np.floor(angle_deg / 360)).astype(np.float32)
    wrapped[wrapped == 360] = 0  # just below 0 rounds up to it
    return wrapped


@kernel(error_model="numpy")
def _slope(time_s: np.ndarray, xyz: np.ndarray, axis: int, at: int, first: int, last: int) -> float:
    """Fritsch and Butland's slope at a knot, which keeps the curve from overshooting its neighbours."""
    if last - first == 1:
        return (xyz[last, axis] - xyz[first, axis]) / (time_s[last] - time_s[first])
    middle = min(max(at, first + 1), last - 1)
    near_s, far_s = time_s[middle] - time_s[middle - 1], time_s[middle + 1] - time_s[middle]
    near, far = (
        (xyz[middle, axis] - xyz[middle - 1, axis]) / near_s,
        (xyz[middle + 1, axis] - xyz[middle, axis]) / far_s,
    )
    if at == middle:
        if near * far <= 0:
            return 0.0
        return 3 * (near_s + far_s) * near * far / ((2 * far_s + near_s) * far + (far_s + 2 * near_s) * near)
    if at == last:
        near, far, near_s, far_s = far, near, far_s, near_s
    slope = ((2 * near_s + far_s) * near - near_s * far) / (near_s + far_s)
    if slope * near <= 0:
        return 0.0
    return 3 * near if near * far <= 0 and abs(slope) > 3 * abs(near) else slope


@kernel(error_model="numpy")
def _pchip_bends(time_s: np.ndarray, xyz: np.ndarray, edges: np.ndarray) -> np.ndarray:
    bends = np.zeros((len(time_s), 2, 3))
    for run in range(len(edges) - 1):
        first, last = edges[run], edges[run + 1] - 1
        for axis in range(3):
            slope = _slope(time_s, xyz, axis, first, first, last)
            for knot in range(first, last):
                span_s, rise = time_s[knot + 1] - time_s[knot], xyz[knot + 1, axis] - xyz[knot, axis]
                bends[knot, 0, axis] = slope * span_s - rise
                slope = _slope(time_s, xyz, axis, knot + 1, first, last)
                bends[knot, 1, axis] = slope * span_s - rise
    return bends


@kernel(error_model="numpy")
def _hermite_bends(time_s: np.ndarray, xyz: np.ndarray, velocity: np.ndarray, allowed_m: np.ndarray) -> np.ndarray:
    bends = np.zeros((len(time_s), 2, 3))
    for knot in range(len(time_s) - 1):
        span_s, most_m = time_s[knot + 1] - time_s[knot], allowed_m[knot + 1]
        memory = 1 / (1 + (span_s / COURSE_MEMORY_S) ** 2)
        for end in range(2):
            squared = 0.0
            for axis in range(3):
                bends[knot, end, axis] = velocity[knot + end, axis] * span_s - (xyz[knot + 1, axis] - xyz[knot, axis])
                squared += bends[knot, end, axis] ** 2
            scale = memory if squared <= most_m**2 else memory * most_m / np.sqrt(squared)
            for axis in range(3):
                bends[knot, end, axis] *= scale
    return bends


@kernel(error_model="numpy")
def _cubics(
    knot_s: np.ndarray,
    knot_xyz: np.ndarray,
    bends: np.ndarray,
    knot_edges: np.ndarray,
    first_s: np.ndarray,
    step_s: np.ndarray,
    edges: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    row, time_s, xyz = np.empty(edges[-1], np.int64), np.empty(edges[-1]), np.empty((edges[-1], 3))
    for run in range(len(edges) - 1):
        knot, last = knot_edges[run], knot_edges[run + 1] - 1
        for i in range(edges[run], edges[run + 1]):
            time_s[i] = first_s[run] + (i - edges[run]) * step_s[run]
            while knot + 1 < last and knot_s[knot + 1] <= time_s[i]:
                knot += 1
            share = (time_s[i] - knot_s[knot]) / (knot_s[knot + 1] - knot_s[knot])
            for axis in range(3):
                rise = knot_xyz[knot + 1, axis] - knot_xyz[knot, axis]
                bend = (1 - share) * ((1 - share) * bends[knot, 0, axis] - share * bends[knot, 1, axis])
                xyz[i, axis] = knot_xyz[knot, axis] + share * (rise + bend)
            row[i] = knot
    return row, time_s, xyz
