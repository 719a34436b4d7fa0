"""From reports at their own times to points on a clock that all ships share."""

import numpy as np

from wakescope.kernels import kernel
from wakescope.tracks.points import Points


def interpolate(fixes: Points, step_s: int, midnight_s: int) -> Points:
    """PCHIP at each multiple of `step_s` in Unix time. A point's `row` is the fix that begins its interval."""
    phase_s = midnight_s % step_s
    first_tick = np.ceil((fixes.time_s[fixes.first] + phase_s) / step_s).astype(np.int64)
    ticks = np.floor((fixes.time_s[fixes.last] + phase_s) / step_s).astype(np.int64) - first_tick + 1
    edges = np.append(0, np.cumsum(ticks))
    time_s = (np.arange(edges[-1]) + np.repeat(first_tick - edges[:-1], ticks)) * float(step_s) - phase_s
    starts_run = np.zeros(len(time_s), bool)
    starts_run[edges[:-1][ticks > 0]] = True
    row, xyz = _pchip(fixes.time_s, fixes.xyz, fixes.edges, time_s, edges)
    return Points(row, time_s, xyz, starts_run)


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
def _pchip(
    knot_s: np.ndarray, knot_xyz: np.ndarray, knot_edges: np.ndarray, time_s: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    row, xyz, slopes = np.empty(len(time_s), np.int64), np.empty((len(time_s), 3)), np.empty_like(knot_xyz)
    for run in range(len(edges) - 1):
        first, last = knot_edges[run], knot_edges[run + 1] - 1
        for knot in range(first, last + 1):
            for axis in range(3):
                slopes[knot, axis] = _slope(knot_s, knot_xyz, axis, knot, first, last)
        knot = first
        for i in range(edges[run], edges[run + 1]):
            while knot + 1 < last and knot_s[knot + 1] <= time_s[i]:
                knot += 1
            span_s = knot_s[knot + 1] - knot_s[knot]
            share = (time_s[i] - knot_s[knot]) / span_s
            for axis in range(3):
                rise = knot_xyz[knot + 1, axis] - knot_xyz[knot, axis]
                leave, arrive = slopes[knot, axis] * span_s - rise, slopes[knot + 1, axis] * span_s - rise
                bend = (1 - share) * ((1 - share) * leave - share * arrive)
                xyz[i, axis] = knot_xyz[knot, axis] + share * (rise + bend)
            row[i] = knot
    return row, xyz
