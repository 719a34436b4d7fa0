"""What a receiver hears of the true traffic: reports at the standard's rates, with noise and planted faults."""

import numpy as np
import polars as pl

from wakescope.geo.earth import KNOT_M_S
from wakescope.simulate import chart
from wakescope.simulate.traffic import Passage, from_epoch

POSITION_NOISE_M, VELOCITY_NOISE_MS = 3.0, 0.05
LOST_SHARE, JUMP_SHARE, DUPLICATE_SHARE, BAD_CHECKSUM_SHARE = 0.03, 0.0005, 0.02, 0.003
GAPS_PER_HOUR = 0.1
STATUS_CODES = {"anchored": 1, "moored": 5, "fishing": 7, "tacking": 8, "running": 8}  # all else: 0, under engine


def receive(
    passages: list[Passage], rng: np.random.Generator, *, has_checksums: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The reports in order of time, and the faults planted in them."""
    heard = [_reports(passage, rng) for passage in passages]
    reports = pl.DataFrame({name: np.concatenate([part[name] for part, _ in heard]) for name in heard[0][0]})
    shares = np.cumsum([JUMP_SHARE, DUPLICATE_SHARE, BAD_CHECKSUM_SHARE * has_checksums])
    fault = pl.Series("fault", ["jump", "duplicate", "bad_checksum", None]).gather(
        np.searchsorted(shares, rng.random(reports.height))
    )
    jump = rng.uniform(1500, 5000, reports.height) * np.exp(2j * np.pi * rng.random(reports.height))
    jump *= fault.eq_missing("jump").to_numpy()
    lon, lat = chart.to_degrees(reports.select("x_m", "y_m").to_numpy() + np.column_stack([jump.real, jump.imag])).T
    reports = reports.drop("x_m", "y_m").with_columns(fault, lon=lon, lat=lat)

    gaps = [gap for _, of_ship in heard for gap in of_ship]
    planted = reports.drop_nulls("fault").select("mmsi", timestamp="epoch_s", end="epoch_s", fault="fault")
    faults = pl.concat([planted, pl.DataFrame(gaps, schema=planted.schema, orient="row")]).sort("mmsi", "timestamp")
    reports = pl.concat([reports, reports.filter(fault="duplicate")]).sort("epoch_s", "mmsi")
    return reports, faults.with_columns(from_epoch("timestamp"), from_epoch("end"))


def _reports(passage: Passage, rng: np.random.Generator) -> tuple[dict[str, np.ndarray], list[tuple]]:
    ship = passage.ship
    sent = np.floor((1 / _interval_s(passage)).cumsum() + rng.random())
    rows = np.flatnonzero(np.diff(sent, prepend=0))
    rows = rows[rng.random(len(rows)) >= LOST_SHARE]
    gaps = []
    for start in rng.integers(len(sent), size=rng.poisson(GAPS_PER_HOUR * len(sent) / 3600)):
        end = min(start + rng.integers(60, 600), len(sent) - 1)
        rows = rows[(rows < start) | (rows > end)]
        gaps.append((ship["mmsi"], int(passage.epoch_s[start]), int(passage.epoch_s[end]), "gap"))

    x_m, y_m = (passage.xy_m[rows] + rng.normal(0, POSITION_NOISE_M, (len(rows), 2))).T
    east, north = (passage.velocity_ms[rows] + rng.normal(0, VELOCITY_NOISE_MS, (len(rows), 2))).T
    cog = np.degrees(np.arctan2(east, north))
    behaviour = [leg[2] for leg in passage.legs]
    adrift = (np.array(behaviour) == "drifting")[passage.leg[rows]]
    at_rest = np.hypot(*passage.velocity_ms[rows].T) < 0.1
    heading = np.where(at_rest, 0, cog + 90 * adrift + rng.normal(0, 1.5, len(rows)))
    return {
        "mmsi": np.full(len(rows), ship["mmsi"]),
        "epoch_s": passage.epoch_s[rows],
        "x_m": x_m,
        "y_m": y_m,
        "sog": (np.hypot(east, north) / KNOT_M_S).round(1),
        "cog": (cog * 10).round() % 3600 / 10,
        "heading": heading.round().astype(int) % 360,
        "status": np.array([STATUS_CODES.get(name, 0) for name in behaviour])[passage.leg[rows]],
    }, gaps


def _interval_s(passage: Passage) -> np.ndarray:
    """The reporting intervals of ITU-R M.1371 for Class A, and for Class B with carrier sense."""
    east, north = passage.velocity_ms.T
    speed_kn = np.sqrt(east**2 + north**2) / KNOT_M_S
    if not passage.ship["class_a"]:
        return np.where(speed_kn > 2, 30.0, 180.0)
    turn_rate = np.abs(east * np.gradient(north) - north * np.gradient(east)) / (east**2 + north**2 + 1e-6)
    turning = turn_rate > np.radians(20) / 60
    return np.select([speed_kn < 0.1, turning & (speed_kn > 14), turning, speed_kn > 14], [180, 2, 10 / 3, 6], 10)
