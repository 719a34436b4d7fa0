"""The kinds of ship that use the harbour, and the ships themselves."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from wakescope.settings.harbour import HarbourSettings
from wakescope.simulate.voyages import MOTION_ANOMALIES

FIRST_MMSI = 200_000_001  # no country has the prefix 200, so no real ship has one of these
SILENT_SHARE = 0.04
# (what it declares, how it moves)
FALSE_TYPES = [("cargo", "yacht"), ("yacht", "pilot"), ("tanker", "fishing"), ("tug", "ferry")]


class Kind(NamedTuple):
    ship_type: int
    ship_group: str
    per_day: float  # ships under way at `traffic: 1`
    fleet_share: float  # local boats have none: the same few sail every day
    class_a_share: float
    length_m: tuple[float, float]
    speed_kn: tuple[float, float]
    hours: tuple[float, float]  # when they set out
    duties: dict[str, float]  # functions of `voyages.Plan`, and how often each is chosen


# Each group shares a duty and a range of speeds with another, so motion alone cannot always tell them apart.
KINDS = {
    "cargo": Kind(70, "cargo", 13, 0.26, 1, (55, 200), (7, 14), (0, 23), {"transit": 1}),
    "tanker": Kind(80, "cargo", 5, 0.08, 1, (45, 180), (7, 13), (0, 23), {"transit": 0.8, "harbour_work": 0.2}),
    "ropax": Kind(60, "passenger", 4, 0.02, 1, (110, 220), (11, 16), (5, 21), {"transit": 1}),
    "ferry": Kind(60, "passenger", 8, 0, 1, (22, 45), (7, 11), (5, 20), {"ferry": 0.8, "cruise": 0.2}),
    "yacht": Kind(36, "sailing", 8, 0.46, 0.12, (7, 24), (4, 7), (8, 17), {"sail": 0.75, "cruise": 0.25}),
    "motorboat": Kind(37, "sailing", 2, 0.14, 0.05, (6, 20), (6, 16), (8, 18), {"cruise": 1}),
    "pilot": Kind(50, "other", 4, 0, 1, (13, 21), (12, 19), (0, 23), {"pilot": 1}),
    "tug": Kind(52, "other", 5, 0.02, 1, (18, 40), (6, 11), (3, 22), {"harbour_work": 0.55, "transit": 0.45}),
    "fishing": Kind(30, "other", 3, 0.02, 0.4, (9, 28), (6, 9), (3, 14), {"fish": 0.6, "cruise": 0.4}),
}
# One ship never leaves its berth, so the receiver is heard all day, as a real one is.
HULK = Kind(90, "other", 0, 0, 1, (30, 30), (0, 0), (0, 0), {})


def make_fleet(harbour: HarbourSettings) -> pl.DataFrame:
    """Every ship that may appear. It does not depend on the number of days."""
    counts = {name: _ships_needed(name, kind, harbour) for name, kind in KINDS.items()}
    rng = np.random.default_rng([harbour.seed, 0])
    ships = [_ships(name, kind, counts.get(name, 1), rng) for name, kind in {**KINDS, "hulk": HULK}.items()]
    fleet = pl.concat(ships)
    number = pl.Series(rng.permutation(fleet.height))
    return fleet.select(
        (number + FIRST_MMSI).alias("mmsi"), ("SIMULATED " + number.cast(pl.String)).alias("name"), pl.all()
    ).sort("mmsi")


def _ships_needed(name: str, kind: Kind, harbour: HarbourSettings) -> int:
    """Enough for the busiest day, with some to spare: a ship that never sends its type gets no anomaly."""
    daily = kind.per_day * harbour.traffic
    planted = math.ceil(harbour.anomalies / len(FALSE_TYPES)) * (name in dict(FALSE_TYPES))
    planted += len(MOTION_ANOMALIES) * harbour.anomalies * (name == "cargo")
    with_planted = math.ceil(1.25 * (math.ceil(daily) + planted)) + 2 if planted else 0
    return max(math.ceil(1.5 * daily) + 3, with_planted, round(kind.fleet_share * harbour.vessels))


def _ships(name: str, kind: Kind, count: int, rng: np.random.Generator) -> pl.DataFrame:
    shortest, longest = np.log(kind.length_m)
    length = np.exp(rng.uniform(shortest, longest, count)).round().astype(int)
    width = (0.75 * length**0.7 * rng.lognormal(0, 0.1, count)).round().astype(int)
    draught = (0.33 * length**0.62 * rng.lognormal(0, 0.15, count)).round(1)
    to_bow = (length * rng.uniform(0.3, 0.85, count)).astype(int)
    payload_share = 0.6 if kind.ship_group == "cargo" else 0.15
    return pl.DataFrame(
        {
            "kind": name,
            "ship_type": kind.ship_type,
            "ship_group": kind.ship_group,
            "class_a": rng.random(count) < kind.class_a_share,
            "sends_static": rng.random(count) >= SILENT_SHARE,
            "length": length,
            "width": width,
            "to_bow": to_bow,
            "to_stern": length - to_bow,
            "to_port": width // 2,
            "to_starboard": width - width // 2,
            "draught": draught,
            "dwt": np.ceil(payload_share * length * width * draught * rng.lognormal(0, 0.2, count)).astype(int),
            "pace": rng.random(count),  # where in its kind's range of speeds it likes to sail
            "blades": rng.integers(3, 6, count),
            "cylinders": rng.choice([4, 6, 8], count),
            "pitch_m": 0.085 * length**0.72 * rng.lognormal(0, 0.15, count),
        }
    )
