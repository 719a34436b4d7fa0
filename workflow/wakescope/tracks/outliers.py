"""Jumps and shared MMSIs: follow each MMSI as one or more chains of fixes that a ship could have sailed.

A fix that no chain can reach starts its own, and the next good fix rejoins the chain that it left. A short chain
beside a longer one is a jump; two long chains are two ships.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wakescope.geo.earth import reach_m
from wakescope.geo.vectors import distance_m
from wakescope.kernels import kernel
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.points import Points

MAX_OPEN_CHAINS = 32
VELOCITY_MEMORY_S = 10.0


class Reach(NamedTuple):
    """For each report, its ship's speed limit, and the seconds that its stamp may hide."""

    speed_m_s: np.ndarray
    slack_s: np.ndarray

    def of(self, fixes: Points) -> "Reach":
        return Reach(self.speed_m_s[fixes.row], self.slack_s[fixes.row])


def follow_chains(fixes: Points, reach: Reach, memory_s: float, min_reports: int) -> tuple[Points, np.ndarray]:
    """Regroup runs of one MMSI each into runs of one chain each, and flag the points that are jumps."""
    reach = reach.of(fixes)
    chain = _chains(fixes.time_s, fixes.xyz, fixes.edges, reach, memory_s)
    is_jump = _jumps(fixes.time_s, fixes.xyz, fixes.starts_run, chain, reach, min_reports)
    order = np.argsort(chain, kind="stable")
    return fixes.regrouped(order, chain[order]), is_jump[order]


def is_spike(fixes: Points, slack_s: np.ndarray, settings: TrackSettings) -> np.ndarray:
    """Single fixes far off the track. Where reports are a minute apart, the speed limit lets a kilometre through."""
    spike = np.zeros(len(fixes), bool)
    at = np.flatnonzero(np.minimum(fixes.step_m[:-1], fixes.step_m[1:]) > settings.spike_m)

    def speed_m_s(*way: np.ndarray) -> np.ndarray:
        distance = sum(np.linalg.norm(fixes.xyz[end] - fixes.xyz[start], axis=1) for start, end in pairwise(way))
        return distance / (fixes.time_s[way[-1]] - fixes.time_s[way[0]] + slack_s[way[0]])

    at = at[~fixes.starts_run[at - 1] & ~np.roll(fixes.starts_run, -2)[at]]  # two fixes on each side
    around = np.max([speed_m_s(at - 2, at - 1), speed_m_s(at - 1, at + 1), speed_m_s(at + 1, at + 2)], axis=0)
    spike[at] = speed_m_s(at - 1, at, at + 1) > settings.spike_speed_ratio * around
    return spike


_reach_m = kernel(inline="always")(reach_m)


@kernel(inline="always")
def reachable(time_s: np.ndarray, xyz: np.ndarray, earlier: int, later: int, reach: Reach) -> bool:
    speed_m_s, slack_s = reach.speed_m_s[later], reach.slack_s[later]
    return distance_m(xyz, earlier, later) <= _reach_m(speed_m_s, time_s[later] - time_s[earlier], slack_s)


@kernel(inline="always")
def _miss_m(time_s: np.ndarray, xyz: np.ndarray, velocity: np.ndarray, earlier: int, later: int) -> float:
    """How far `later` lies from the dead reckoning of `earlier`."""
    squared = 0.0
    for axis in range(3):
        expected = xyz[earlier, axis] + velocity[earlier, axis] * (time_s[later] - time_s[earlier])
        squared += (xyz[later, axis] - expected) ** 2
    return np.sqrt(squared)


@kernel()
def _chains(time_s: np.ndarray, xyz: np.ndarray, edges: np.ndarray, reach: Reach, memory_s: float) -> np.ndarray:
    """For each fix, the index of its chain's first fix."""
    chain, previous = np.arange(len(time_s)), np.full(len(time_s), -1)
    velocity, miss_m = np.zeros_like(xyz), np.zeros(len(time_s))
    heads = np.empty(MAX_OPEN_CHAINS + 1, np.int64)  # each open chain's last fix, oldest first
    for run in range(len(edges) - 1):
        open_chains = 0
        for fix in range(edges[run], edges[run + 1]):
            best_head, best_link, best_miss_m = -1, -1, np.inf
            for slot in range(open_chains):
                head = link = heads[slot]
                if not reachable(time_s, xyz, head, fix, reach):
                    # The head may be the outlier: after a silence, even a wild fix is within reach.
                    link = previous[head]
                    if link < 0 or not reachable(time_s, xyz, link, fix, reach):
                        continue
                miss = _miss_m(time_s, xyz, velocity, link, fix)
                is_open = time_s[fix] - time_s[link] <= memory_s
                if is_open and miss < best_miss_m and (link == head or miss < miss_m[head]):
                    best_head, best_link, best_miss_m = head, link, miss

            if best_link != best_head:
                chain[best_head], previous[best_head], velocity[best_head] = best_head, -1, 0.0
            if best_link >= 0:
                chain[fix], previous[fix], miss_m[fix] = chain[best_link], best_link, best_miss_m
                span_s = time_s[fix] - time_s[best_link] + VELOCITY_MEMORY_S
                for axis in range(3):
                    moved_m = xyz[fix, axis] - xyz[best_link, axis]
                    velocity[fix, axis] = (moved_m + velocity[best_link, axis] * VELOCITY_MEMORY_S) / span_s

            still_open = 0
            for slot in range(open_chains == MAX_OPEN_CHAINS, open_chains):
                if heads[slot] != best_link and time_s[fix] - time_s[heads[slot]] <= memory_s:
                    heads[still_open] = heads[slot]
                    still_open += 1
            heads[still_open] = fix
            open_chains = still_open + 1
    return chain


@kernel()
def _jumps(
    time_s: np.ndarray,
    xyz: np.ndarray,
    starts_run: np.ndarray,
    chain: np.ndarray,
    reach: Reach,
    min_reports: int,
) -> np.ndarray:
    reports = np.bincount(chain)
    is_jump = np.zeros(len(chain), np.bool_)
    for fix in range(1, len(chain)):
        if chain[fix] != chain[fix - 1] and not starts_run[fix] and not reachable(time_s, xyz, fix - 1, fix, reach):
            shorter = chain[fix] if reports[chain[fix]] <= reports[chain[fix - 1]] else chain[fix - 1]
            is_jump[shorter] = reports[shorter] < min_reports
    return is_jump[chain]
