"""How a ship moves around each of its fixes, over long enough for the noise not to matter."""

import numpy as np

from wakescope.geo.earth import KNOT_M_S
from wakescope.geo.vectors import distance_m
from wakescope.kernels import kernel
from wakescope.tracks.points import Points

UNDER_WAY_M_S = 1 * KNOT_M_S
BASELINE_S = 60.0
SILENCE_LEGS = 5


def makes_way(fixes: Points) -> np.ndarray:
    """The legs that are fast enough, both alone and with a minute on either side. A stray fix leads nowhere."""
    return _makes_way(fixes.time_s, fixes.xyz, fixes.edges, fixes.step_m >= UNDER_WAY_M_S * fixes.interval_s)


def speed_beside_m_s(fixes: Points, at: np.ndarray, direction: int, span_s: float = BASELINE_S) -> np.ndarray:
    """Over `span_s` after (`direction` 1) or before (-1) each fix; NaN at the end of a run."""
    return _speed_beside_m_s(fixes.time_s, fixes.xyz, fixes.starts_run, at, direction, span_s)


@kernel()
def _makes_way(time_s: np.ndarray, xyz: np.ndarray, edges: np.ndarray, is_fast: np.ndarray) -> np.ndarray:
    under_way = np.zeros(len(time_s), np.bool_)
    for run in range(len(edges) - 1):
        before = after = edges[run]
        for fix in range(edges[run] + 1, edges[run + 1]):
            if is_fast[fix]:
                while time_s[fix - 1] - time_s[before + 1] >= BASELINE_S:
                    before += 1
                while after + 1 < edges[run + 1] and time_s[after] - time_s[fix] < BASELINE_S:
                    after += 1
                # A long silence beside the leg says nothing of it.
                longest_s = BASELINE_S + SILENCE_LEGS * (time_s[fix] - time_s[fix - 1])
                start = before + 1 if time_s[fix - 1] - time_s[before] > longest_s else before
                end = after - 1 if time_s[after] - time_s[fix] > longest_s else after
                under_way[fix] = distance_m(xyz, start, end) >= UNDER_WAY_M_S * (time_s[end] - time_s[start])
    return under_way


@kernel(error_model="numpy")
def _speed_beside_m_s(
    time_s: np.ndarray, xyz: np.ndarray, starts_run: np.ndarray, at: np.ndarray, direction: int, span_s: float
) -> np.ndarray:
    speed_m_s = np.empty(len(at))
    for number, fix in enumerate(at):
        other = fix
        while abs(time_s[other] - time_s[fix]) < span_s:
            if not 0 <= other + direction < len(xyz) or starts_run[max(other, other + direction)]:
                break
            other += direction
        speed_m_s[number] = distance_m(xyz, fix, other) / abs(time_s[other] - time_s[fix])
    return speed_m_s
