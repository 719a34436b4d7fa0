"""What each of two ships did just before they passed, and what became of it."""

from typing import NamedTuple

import numpy as np

from wakescope.encounters.halts import Halts
from wakescope.encounters.legs import Legs, Pairs
from wakescope.geo.relative_motion import Array, short_way_deg

MOMENT_S = 30
STEERAGE_M_S = 1.5
SILENT_S = 900
STILL_HEARD_S = 180


class Conduct(NamedTuple):
    """Each array is [2, pairs]: the own ship, then the other."""

    moment_s: Array  # the shortest time in which the ship's reports can show a change
    speed_before: Array  # a moment before the closest point
    turn_deg: Array  # in the two moments before it, with steerage way
    braked: Array  # m/s lost in those
    speed_lost: Array  # m/s lost from a moment before to two after, beyond braking that had begun earlier
    silent_after_s: Array  # from the closest point to where its track ends in a long silence; else infinite
    alone_silent: Array  # the other ship is heard for longer, so the receiver was working
    halts: Array  # how often ships halt where this one is then


def conduct(legs: Legs, halts: Halts, pairs: Pairs) -> Conduct:
    sides = _of_ship(legs, halts, pairs, pairs.own, pairs.other), _of_ship(legs, halts, pairs, pairs.other, pairs.own)
    return Conduct(*map(np.stack, zip(*sides, strict=True)))


def _of_ship(legs: Legs, halts: Halts, pairs: Pairs, leg: Array, other: Array) -> Conduct:
    time_s, end_s = pairs.time_s, legs.end_s[leg]
    resolution_s = np.where(legs.stopped[leg], 0, np.maximum(legs.report_gap_s(leg, time_s), legs.step_s[leg]))
    moment_s = np.maximum(resolution_s, MOMENT_S)
    earliest, early, before, now = (legs.motion(leg, time_s - moments * moment_s) for moments in (3, 2, 1, 0))
    later_s = time_s + np.array([[0.5], [1], [1.5], [2]]) * moment_s
    speeds_after = legs.motion(leg, later_s).speed * ~(legs.ends_in_stop[leg] & (later_s > end_s))
    slowing = np.maximum(earliest.speed - before.speed, 0)
    silent = ~legs.stopped[leg] & legs.ends_unheard[leg] & (legs.silence_after_s[leg] >= SILENT_S)
    slowest_s = np.take_along_axis(later_s, speeds_after.argmin(axis=0)[None], axis=0)[0]
    return Conduct(
        moment_s=moment_s,
        speed_before=before.speed,
        turn_deg=np.abs(short_way_deg(now.course - early.course)) * (np.minimum(now.speed, early.speed) > STEERAGE_M_S),
        braked=np.maximum(early.speed - now.speed, 0),
        speed_lost=np.maximum(before.speed - speeds_after.min(axis=0) - slowing, 0),
        silent_after_s=np.where(silent, end_s - time_s, np.inf),
        alone_silent=legs.heard_until_s[other] >= end_s + STILL_HEARD_S,
        halts=halts.count_near(leg, slowest_s, pairs),
    )
