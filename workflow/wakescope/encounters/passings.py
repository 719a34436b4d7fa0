"""The moment at which two ships pass: when it is, how close, how sure, of what kind and how serious."""

import numpy as np
import polars as pl

from wakescope.encounters.colreg import classify
from wakescope.encounters.halts import Halts
from wakescope.encounters.legs import Legs, Pairs
from wakescope.encounters.severity import rate
from wakescope.encounters.uncertainty import uncertainty_m
from wakescope.geo.boxes import wrap_lon
from wakescope.geo.relative_motion import Array
from wakescope.settings.features import EncounterSettings
from wakescope.storage.tables import TIMESTAMP

GOLDEN = (np.sqrt(5) - 1) / 2
SEARCH_ROUNDS = 14  # they leave a thousandth of two steps
AT_EDGE_STEPS = 0.01
ANTENNA_WEIGHT = 1e-3  # hulls that slide along each other are closest when their antennas are


def describe_passings(legs: Legs, halts: Halts, guesses: Pairs, settings: EncounterSettings) -> pl.DataFrame:
    """A row for the closest point within a step of each guess."""
    step_s = np.nan_to_num(legs.pair_step_s(guesses.own, guesses.other), posinf=0)
    first_s, last_s = legs.overlap_s(guesses)
    early_s, late_s = np.maximum(guesses.time_s - step_s, first_s), np.minimum(guesses.time_s + step_s, last_s)
    pairs = guesses._replace(time_s=_closest_time_s(legs, guesses, early_s, late_s))
    own, other, time_s = pairs
    seen, ship, other_ship = legs.relative(pairs), legs.motion(own, time_s), legs.motion(other, time_s)
    leg, edge_s = np.stack([own, other]), AT_EDGE_STEPS * step_s
    begins = legs.begins_unheard[leg] & (time_s - legs.start_s[leg] <= edge_s)
    ends = legs.ends_unheard[leg] & (legs.end_s[leg] - time_s <= edge_s)
    # Where a track begins or ends, the ships may have been closer just before its first report or after its last.
    blind_s = np.where(begins | ends, legs.report_gap_s(leg, time_s) + step_s, 0).max(axis=0)
    closest_m = legs.by_heading(seen, pairs).hull_distance_m(0)
    unseen_m = np.minimum(closest_m, (ship.speed + other_ship.speed) * blind_s).astype(np.float32)
    error_m = uncertainty_m(legs, pairs)
    columns = {
        "mmsi": legs.mmsi[own],
        "mmsi_other": legs.mmsi[other],
        "timestamp": timestamps(time_s),
        "lon": wrap_lon(ship.lon + wrap_lon(other_ship.lon - ship.lon) / 2),
        "lat": (ship.lat + other_ship.lat) / 2,
        "closest_m": closest_m,
        "uncertainty_m": np.hypot(error_m, unseen_m),
        "speed": ship.speed,
        "speed_other": other_ship.speed,
        "rel_speed": seen.speed_m_s,
        "time_diff": np.maximum(legs.time_diff_s(own, time_s), legs.time_diff_s(other, time_s)),
        "sizes_known": (legs.length_m[own] > 0) & (legs.length_m[other] > 0),
        "passed": ~(begins | ends).any(axis=0),
    }
    return pl.DataFrame(columns | rate(legs, halts, pairs, error_m, settings)).hstack(classify(legs, pairs, settings))


def timestamps(time_s: Array) -> pl.Series:
    return pl.Series(np.rint(time_s).astype(np.int64) * 10**6).cast(TIMESTAMP)


def _closest_time_s(legs: Legs, pairs: Pairs, early_s: Array, late_s: Array) -> Array:
    """Golden-section search. On straight courses the distance between two hulls is convex in time."""

    def apart_m(time_s: Array) -> Array:
        then = pairs._replace(time_s=time_s)
        seen = legs.relative(then)
        return legs.by_heading(seen, then).hull_distance_m(0) + ANTENNA_WEIGHT * seen.dist_m

    best_s = early_s + GOLDEN * (late_s - early_s)
    best_m = apart_m(best_s)
    for _ in range(SEARCH_ROUNDS):
        probe_s = early_s + (late_s - best_s)
        probe_m = apart_m(probe_s)
        better = probe_m < best_m
        best_s, worse_s = np.where(better, probe_s, best_s), np.where(better, best_s, probe_s)
        best_m = np.minimum(best_m, probe_m)
        early_s, late_s = np.where(worse_s < best_s, worse_s, early_s), np.where(worse_s > best_s, worse_s, late_s)
    return best_s
