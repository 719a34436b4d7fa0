"""Which silences a track runs through, by how often the ship is heard around them."""

import numpy as np

from wakescope.geo.earth import KNOT_M_S
from wakescope.kernels import kernel
from wakescope.settings.tracks import PAPER, TrackSettings
from wakescope.tracks.motion import UNDER_WAY_M_S, speed_beside_m_s
from wakescope.tracks.points import Points
from wakescope.tracks.splitting import ends_gap, has_turned

LONGEST_BRIDGE_S = 3 * 3600.0
PATCHY_BRIDGE_S = 900.0
# How far from the middle of a silence the ship's intervals are looked at. Both days see all of it around midnight.
WINDOW_SILENCES, LONGEST_WINDOW_S = 8.0, 6.5 * 3600.0
USUAL_RATIO = 2.5  # one report missed, with room to spare
PATCHY_FROM_S = 65.0  # a ship under way that is unheard for longer has missed two reports or more
LEAST_LONG_INTERVALS = 2
LEAST_MADE_GOOD = 0.6


def ends_silence(fixes: Points, sog_kn: np.ndarray, cog_deg: np.ndarray, settings: TrackSettings) -> np.ndarray:
    """The fixes before which the track breaks. The paper's limits hold for every ship, and longer ones for some."""
    given_turning_s, given_straight_s = settings.turning_gap_s, settings.straight_gap_s
    turning_s = given_turning_s or min(PAPER["turning_gap_s"], given_straight_s or np.inf)
    straight_s = given_straight_s or max(PAPER["straight_gap_s"], turning_s)
    ends = ends_gap(fixes, cog_deg, turning_s, straight_s, settings) & ~fixes.starts_run
    at = np.flatnonzero(ends & (fixes.interval_s <= (given_straight_s or LONGEST_BRIDGE_S)))
    silence_s = fixes.interval_s[at]
    is_usual, long_intervals, longest_s = _intervals_around(fixes.time_s, fixes.step_m, fixes.starts_run, at)
    is_patchy = (longest_s > PATCHY_FROM_S) & _held_its_way(fixes, sog_kn, at)
    bridged = np.where(
        silence_s <= PATCHY_BRIDGE_S, is_usual | is_patchy, is_usual & (long_intervals >= LEAST_LONG_INTERVALS)
    )
    if given_turning_s:
        bridged &= ~has_turned(fixes, cog_deg, at, settings)
    ends[at[bridged]] = False
    return ends


def _held_its_way(fixes: Points, sog_kn: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Whether the ship got about as far as its speed on either side would take it: no time is left for a detour."""
    before, after = (
        np.where(np.isnan(sog_kn[fix]), speed_beside_m_s(fixes, fix, direction), sog_kn[fix] * KNOT_M_S)
        for fix, direction in ((at - 1, -1), (at, 1))
    )
    return fixes.step_m[at] >= LEAST_MADE_GOOD * np.fmin(before, after) * fixes.interval_s[at]


@kernel()
def _intervals_around(
    time_s: np.ndarray, step_m: np.ndarray, starts_run: np.ndarray, at: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether intervals like each silence hold half of the distance around it, how many there are, and the longest."""
    is_usual, count, longest_s = np.empty(len(at), np.bool_), np.zeros(len(at), np.int64), np.zeros(len(at))
    for number, fix in enumerate(at):
        silence_s = time_s[fix] - time_s[fix - 1]
        middle_s = time_s[fix] - silence_s / 2
        window_s, balance_m = min(WINDOW_SILENCES * silence_s, LONGEST_WINDOW_S), 0.0
        for direction in (-1, 1):
            leg = fix + direction
            while leg < len(time_s) and not starts_run[leg]:
                if max(middle_s - time_s[leg - 1], time_s[leg] - middle_s) > window_s:
                    break
                interval_s = time_s[leg] - time_s[leg - 1]
                is_alike = interval_s * USUAL_RATIO >= silence_s
                balance_m += step_m[leg] if is_alike else -step_m[leg]
                count[number] += is_alike
                if step_m[leg] >= UNDER_WAY_M_S * interval_s:
                    longest_s[number] = max(longest_s[number], interval_s)
                leg += direction
        is_usual[number] = balance_m >= 0
    return is_usual, count, longest_s
