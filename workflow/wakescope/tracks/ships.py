"""From the chains of one MMSI to the ships behind it: how fast each can sail, and where it cannot have been."""

import numpy as np

from wakescope.geo.earth import KNOT_M_S, reach_m
from wakescope.geo.vectors import distance_m
from wakescope.kernels import kernel
from wakescope.tracks.outliers import Reach, follow_chains, reachable
from wakescope.tracks.points import Points

USUAL_LIMIT_M_S = 40 * KNOT_M_S
FASTEST_SHIP_M_S = 70 * KNOT_M_S
HEADROOM = 1.3
STEADY_LEGS, STEADY_LEG_S, STEADY_CHANGE = 3, 20.0, 0.3
LEAPS_OF_TWO_SHIPS = 6  # two chains that take turns this often are heard side by side
LONGEST_EXCURSION_S = 3 * 3600.0


def speed_limit_m_s(reports: Points) -> np.ndarray:
    """For each run, 40 kn, or more for a ship that has held a high speed on a steady course."""
    return np.maximum(USUAL_LIMIT_M_S, HEADROOM * _held_speed_m_s(reports.time_s, reports.xyz, reports.edges))


def tell_ships_apart(reports: Points, reach: Reach, min_reports: int) -> tuple[Points, np.ndarray]:
    """One run for each MMSI, and one more for each chain that is heard beside a longer one; and which fixes are jumps.

    The rows of `reports` must be their own indices.
    """
    ship = np.cumsum(reports.starts_run)
    doubtful = reports.without(~np.isin(ship, ship[leaps_to(reports, reach)]))  # most never leap
    chains, jumps = follow_chains(doubtful, reach, LONGEST_EXCURSION_S, min_reports)
    is_jump, other_ship = np.zeros(len(reports), bool), np.zeros(len(reports), np.int64)
    is_jump[chains.row[jumps]] = True
    chains = chains.without(jumps)
    other_ship[chains.row] = chains.per_point(
        _is_another_ship(chains, ship, reach) * (1 + np.arange(len(chains.first)))
    )
    if not other_ship.any():
        return reports, is_jump
    key = ship * (len(chains.first) + 1) + other_ship
    order = np.argsort(key, kind="stable")
    return reports.regrouped(order, key[order]), is_jump[order]


def leaps_to(fixes: Points, reach: Reach) -> np.ndarray:
    """The fixes that the ship cannot have reached from the one before."""
    return fixes.step_m > reach_m(reach.speed_m_s[fixes.row], fixes.interval_s, reach.slack_s[fixes.row])


def is_excursion(fixes: Points, reach: Reach) -> np.ndarray:
    """The fixes between a leap away and a leap back to where the ship could have sailed meanwhile, as in spoofing."""
    leaps = np.flatnonzero(leaps_to(fixes, reach))
    return _excursions(fixes.time_s, fixes.xyz, leaps, np.cumsum(fixes.starts_run)[leaps], reach.of(fixes))


def _is_another_ship(chains: Points, ship: np.ndarray, reach: Reach) -> np.ndarray:
    order = np.argsort(chains.row, kind="stable")
    chain, size = (np.cumsum(chains.starts_run) - 1)[order], np.diff(chains.edges)
    leaps = np.flatnonzero(leaps_to(chains.regrouped(order, ship[chains.row[order]]), reach))
    pairs, counts = np.unique(np.sort([chain[leaps - 1], chain[leaps]], axis=0), axis=1, return_counts=True)
    earlier, later = pairs[:, (counts >= LEAPS_OF_TWO_SHIPS) & (pairs[0] != pairs[1])]
    return np.isin(np.arange(len(size)), np.where(size[earlier] < size[later], earlier, later))


@kernel()
def _held_speed_m_s(time_s: np.ndarray, xyz: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Wild fixes, and two ships that take turns, give high speeds too, but never in one direction."""
    held_m_s, velocity = np.zeros(len(edges) - 1), np.zeros((2, 3))
    for run in range(len(edges) - 1):
        start, steady = edges[run], 0
        for fix in range(edges[run] + 1, edges[run + 1]):
            span_s = time_s[fix] - time_s[start]
            if span_s >= STEADY_LEG_S:
                for axis in range(3):
                    velocity[0, axis] = velocity[1, axis]
                    velocity[1, axis] = (xyz[fix, axis] - xyz[start, axis]) / span_s
                speed_m_s = distance_m(xyz, start, fix) / span_s
                steady = steady + 1 if distance_m(velocity, 0, 1) < STEADY_CHANGE * speed_m_s else 1
                if steady >= STEADY_LEGS and speed_m_s <= FASTEST_SHIP_M_S:
                    held_m_s[run] = max(held_m_s[run], speed_m_s)
                start = fix
    return held_m_s


@kernel()
def _excursions(time_s: np.ndarray, xyz: np.ndarray, leaps: np.ndarray, run: np.ndarray, reach: Reach) -> np.ndarray:
    away = np.zeros(len(time_s), np.bool_)
    out = 0
    while out < len(leaps):
        left = leaps[out] - 1
        for back in range(out + 1, len(leaps)):
            if run[back] != run[out] or time_s[leaps[back] - 1] - time_s[leaps[out]] > LONGEST_EXCURSION_S:
                break
            if reachable(time_s, xyz, left, leaps[back], reach):
                away[leaps[out] : leaps[back]] = True
                out = back
                break
        out += 1
    return away
