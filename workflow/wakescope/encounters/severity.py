"""How serious a passing credibly was. docs/encounters.md gives the reasons; the weights are judgement, not fitted."""

import numpy as np
import polars as pl

from wakescope.encounters.conduct import Conduct
from wakescope.encounters.legs import Legs, Pairs
from wakescope.geo.earth import RADIAN
from wakescope.geo.relative_motion import Array
from wakescope.settings.features import EncounterSettings

USUAL_LENGTHS_M = {range(30, 31): 20, range(36, 38): 12, range(50, 52): 15, range(70, 90): 150}
OTHER_LENGTH_M = 35
ROOM_ABEAM_LENGTHS, ROOM_ACROSS_LENGTHS = 0.1, 0.5
HIDDEN_ABEAM_LENGTHS, HIDDEN_ACROSS_LENGTHS = 0.2, 0.8
RECKONING_ERROR = 0.15  # of the distance closed
HARMFUL_M_S, HARMFUL_LENGTH_M = 5.0, 50.0
STOPPING_LENGTHS = 10
SILENCE_FADES_S = 60
BOTH_SILENT = 0.1
USUAL_HALTS = 2
SIGN_WEIGHT = 20
EVASION_REACH = 4
IN_COMPANY, BERTHING = 0.05, 0.2
CLOSE_CALL = 0.1

# A meeting may hold several passings. Its row tells of the closest, unless another was a worse close call.
TELLING_FIRST = (-pl.col("severity") * (pl.col("severity") >= CLOSE_CALL), pl.col("closest_m"), pl.col("timestamp"))
# Ships that lie together after a collision are not in company.
FINAL_SEVERITY = pl.col("severity") * pl.when(pl.col("together") & ~pl.col("possible_contact")).then(
    IN_COMPANY
).otherwise(1)


def rate(legs: Legs, pairs: Pairs, error_m: Array, did: Conduct, settings: EncounterSettings) -> dict[str, Array]:
    """`severity`, and the columns that explain it."""
    leg = np.stack([pairs.own, pairs.other])
    length_m = _length_m(legs)[leg]
    seen = legs.by_heading(legs.relative(pairs), pairs)
    across = np.abs(np.sin(legs.relative(pairs).course_diff_deg * RADIAN)) * ~legs.stopped[leg].any(axis=0)
    room_m = length_m.mean(axis=0) * (ROOM_ABEAM_LENGTHS + ROOM_ACROSS_LENGTHS * across)
    room_m += (length_m * (legs.length_m[leg] == 0)).mean(axis=0) * (
        HIDDEN_ABEAM_LENGTHS + HIDDEN_ACROSS_LENGTHS * across
    )

    # A ship that sinks is last seen a report and a step before it was hit.
    last_seen = (did.silent_after_s < 1) * (legs.report_gap_s(leg, pairs.time_s) + np.minimum(legs.step_s[leg], 60))
    unseen_s = np.minimum(seen.tcpa_s, last_seen.max(axis=0))
    apart_m = seen.hull_distance_m(unseen_s)
    error_m = np.hypot(error_m, RECKONING_ERROR * seen.speed_m_s * unseen_s)
    closeness = _closeness(apart_m, error_m, room_m)

    unusual = 1 / (1 + (did.halts / USUAL_HALTS) ** 2)
    sudden_loss, silence = _sudden_loss(did, length_m) * unusual, _silence(did) * unusual
    lost, silent = sudden_loss.max(axis=0), silence.max(axis=0)
    signs = (1 + SIGN_WEIGHT * lost) * (1 + SIGN_WEIGHT * silent)

    moment_s = did.moment_s.min(axis=0)
    early = legs.relative(pairs.later(-2 * moment_s))
    on_collision_course = _closeness(early.hull_distance_m(early.tcpa_s), error_m, room_m) * (early.tcpa_s > 0)
    action = np.maximum(_ramp(did.turn_deg, 15, 45), _ramp(did.braked / np.maximum(did.speed_before, 2), 0.25, 0.75))
    evasion = (
        (action * unusual).max(axis=0) * on_collision_course * _closeness(apart_m / EVASION_REACH, error_m, room_m)
    )

    speed_before = legs.relative(pairs.later(-moment_s)).speed_m_s
    closing_m_s = seen.speed_m_s + lost * np.maximum(speed_before - seen.speed_m_s, 0)
    longer_m = length_m.max(axis=0)
    harm = closing_m_s**2 / (closing_m_s**2 + HARMFUL_M_S**2) * longer_m / (longer_m + HARMFUL_LENGTH_M)
    berthing = (did.halts >= USUAL_HALTS).all(axis=0)
    severity = harm * (closeness * signs + evasion) * np.where(berthing, BERTHING, 1)
    return {
        "severity": severity.astype(np.float32),
        "evaded": evasion > 0.25,
        "lost_speed": lost > 0.5,
        "fell_silent": silent > 0.5,
        "berthing": berthing,
        "possible_contact": (np.maximum(lost, silent) > 0.5) & (closeness > 0.2) & (closing_m_s > 2),
    }


def _length_m(legs: Legs) -> Array:
    usual_m = np.select(
        [np.isin(legs.ship_type, types) for types in USUAL_LENGTHS_M], list(USUAL_LENGTHS_M.values()), OTHER_LENGTH_M
    )
    return np.where(legs.length_m > 0, legs.length_m, usual_m)


def _closeness(apart_m: Array, error_m: Array, room_m: Array) -> Array:
    """1 for hulls that surely touched. Doubt both lowers and widens it, so a vague 0 m counts for less than a sure one."""
    width_m = np.hypot(room_m, error_m)
    return room_m / width_m / (1 + (apart_m / width_m) ** 2 / 3) ** 3


def _sudden_loss(did: Conduct, length_m: Array) -> Array:
    """0 to 1. A ship needs some ten lengths to stop, so a launch may do in seconds what a coaster cannot."""
    speed = np.maximum(did.speed_before, 0.1)
    abruptness = did.speed_lost / did.moment_s * STOPPING_LENGTHS * length_m / speed**2
    return _ramp(did.speed_lost / speed, 0.2, 0.6) * _ramp(did.speed_lost, 0.75, 2.5) * np.minimum(abruptness, 1)


def _silence(did: Conduct) -> Array:
    """0 to 1: a ship that was making way falls silent, and the sooner the more it says."""
    sharpness = np.minimum(30 / did.moment_s, 1)
    soon = np.exp(-did.silent_after_s / SILENCE_FADES_S)
    return soon * sharpness * _ramp(did.speed_before, 0.5, 1.5) * np.where(did.alone_silent, 1, BOTH_SILENT)


def _ramp(value: Array, low: float, high: float) -> Array:
    return np.clip((value - low) / (high - low), 0, 1)
