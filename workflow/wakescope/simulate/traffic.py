"""One day's true traffic: who sails, when, and where each ship is at every second."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
import polars as pl
from scipy.ndimage import uniform_filter1d

from wakescope.settings.harbour import HarbourSettings
from wakescope.simulate import chart
from wakescope.simulate.fleet import FALSE_TYPES, KINDS, Kind
from wakescope.simulate.voyages import MOTION_ANOMALIES, Plan
from wakescope.storage.tables import TIMESTAMP

DAY_S = 86_400
TIMETABLE_S = 1200
TRUTH_STEP_S = 5


@dataclass(frozen=True)
class Passage:
    """One ship's day. The arrays have a row for each second."""

    ship: dict[str, Any]
    epoch_s: np.ndarray
    xy_m: np.ndarray
    velocity_ms: np.ndarray
    leg: np.ndarray  # index into `legs`
    legs: list[tuple[float, float, str, str | None]]


def sail_day(
    fleet: pl.DataFrame, day: date, harbour: HarbourSettings, rng: np.random.Generator, *, anomalies: int
) -> list[Passage]:
    """Normal traffic, and `anomalies` more ships for each kind of anomaly."""
    midnight_s = int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
    wind_from_north = rng.random() < 0.5
    duties: list[tuple[str, str, str | None]] = []
    for name, kind in KINDS.items():
        duties += [(name, name, None)] * int(kind.per_day * harbour.traffic + rng.random())
    for number in range(anomalies):
        duties += [("cargo", "cargo", anomaly) for anomaly in MOTION_ANOMALIES]
        duties.append((*FALSE_TYPES[(number + day.toordinal()) % len(FALSE_TYPES)], "false_type"))

    ships = fleet[rng.permutation(fleet.height)].partition_by("kind", as_dict=True)
    idle = {name: of_kind.iter_rows(named=True) for (name,), of_kind in ships.items()}
    hulk = Plan(0, wind_from_north, rng)
    hulk.rest(chart.QUAYS[0], DAY_S - 1)
    passages = [_follow(next(idle["hulk"]), hulk, midnight_s)]
    for declared, actual, anomaly in duties:
        ship = next(ship for ship in idle[declared] if ship["sends_static"] or not anomaly)
        plan = _plan(ship, KINDS[actual], anomaly, wind_from_north, rng)
        start_s = min(rng.uniform(*KINDS[actual].hours) * 3600, DAY_S - 1 - plan.time_s[-1])
        if actual in ("ferry", "ropax"):
            start_s -= start_s % TIMETABLE_S
        passages.append(_follow(ship, plan, midnight_s + int(start_s)))
    return sorted(passages, key=lambda passage: passage.ship["mmsi"])


def true_positions(passages: list[Passage]) -> pl.DataFrame:
    def of(passage: Passage) -> pl.DataFrame:
        rows = np.flatnonzero(passage.epoch_s % TRUTH_STEP_S == 0)
        lon, lat = chart.to_degrees(passage.xy_m[rows]).T
        behaviour = pl.Series([leg[2] for leg in passage.legs]).gather(passage.leg[rows])
        columns = {"timestamp": passage.epoch_s[rows], "lon": lon, "lat": lat, "behaviour": behaviour}
        return pl.DataFrame({"mmsi": np.full(len(rows), passage.ship["mmsi"]), **columns})

    return pl.concat(map(of, passages)).with_columns(from_epoch("timestamp"))


def true_voyages(passages: list[Passage]) -> pl.DataFrame:
    """A row for each leg: a stretch of one behaviour."""
    rows = [
        (passage.ship["mmsi"], int(passage.epoch_s[0] + start_s), int(passage.epoch_s[0] + end_s), *labels)
        for passage in passages
        for start_s, end_s, *labels in passage.legs
    ]
    schema = {"mmsi": pl.Int64, "start": pl.Int64, "end": pl.Int64, "behaviour": pl.String, "anomaly": pl.String}
    return pl.DataFrame(rows, schema=schema, orient="row").with_columns(from_epoch("start"), from_epoch("end"))


def from_epoch(column: str) -> pl.Expr:
    return (pl.col(column) * 1_000_000).cast(TIMESTAMP)


def _plan(
    ship: dict[str, Any], kind: Kind, anomaly: str | None, wind_from_north: bool, rng: np.random.Generator
) -> Plan:
    speed_kn = float(np.interp(ship["pace"], (0, 1), kind.speed_kn)) * rng.lognormal(0, 0.07)
    plan = Plan(speed_kn, wind_from_north, rng)
    if anomaly in MOTION_ANOMALIES:
        plan.transit(anomaly)
    else:
        getattr(plan, rng.choice(list(kind.duties), p=list(kind.duties.values())))()
        plan.legs = [(*leg[:3], anomaly) for leg in plan.legs]
    return plan


def _follow(ship: dict[str, Any], plan: Plan, start_s: int) -> Passage:
    """Round off the plan's corners: the longer the ship, the slower it turns and gathers way."""
    seconds = np.arange(int(plan.time_s[-1]) + 1)
    xy_m = np.array([np.interp(seconds, plan.time_s, coordinate) for coordinate in plan.xy_m.T])
    inertia_s = 21 + 2 * (ship["length"] // 4)
    for _ in range(2):
        xy_m = uniform_filter1d(xy_m, inertia_s, mode="nearest")
    leg = np.searchsorted([leg[0] for leg in plan.legs], seconds, side="right") - 1
    return Passage(ship, start_s + seconds, xy_m.T, np.gradient(xy_m, axis=1).T, leg, plan.legs)
