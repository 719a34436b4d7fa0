"""When each ship was near a fixed point, from its reports: for certain, or possibly while it was silent."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wakescope.geo.earth import KNOT_M_S, reach_m
from wakescope.settings.labelling import Hydrophone

# Beyond this, two reports are not of one ship's path. Stamps have a resolution of a second.
FASTEST_M_S, STAMP_S = 60 * KNOT_M_S, 2.0
# Assumed of a ship whose speed nothing tells.
UNKNOWN_SPEED_M_S = 20 * KNOT_M_S
# A ship that is heard again this close to where it fell silent has stayed there.
AT_REST_M = 100.0


@dataclass(frozen=True)
class Spans:
    """Stretches of time in seconds: mmsi, start, end."""

    table: pl.DataFrame

    def overlapping(self, starts: NDArray[np.float64], ends: NDArray[np.float64]) -> NDArray[np.int64]:
        """How many spans reach into each window."""
        begun = np.searchsorted(self.table["start"].sort(), ends, side="left")
        return begun - np.searchsorted(self.table["end"].sort(), starts, side="right")

    def holder(self, starts: NDArray[np.float64], ends: NDArray[np.float64]) -> pl.Series:
        """For each window the mmsi of a span that holds all of it, or null."""
        longest = self.table.sort("start").filter(pl.col("end") == pl.col("end").cum_max())
        found = pl.DataFrame({"start": starts, "until": ends}).join_asof(longest, on="start")
        return found.select(pl.when(pl.col("end") >= pl.col("until")).then("mmsi")).to_series()


def make_legs(reports: pl.DataFrame, hydrophone: Hydrophone) -> pl.DataFrame:
    """Each report (mmsi, t, x, y, sog, after_exit; metres from the point) with the way to the ship's next."""

    def following(name: str) -> pl.Expr:
        return pl.col(name).shift(-1).over("mmsi")

    seconds, metres = pl.col("seconds"), _length("dx", "dy")
    is_jump = (metres > reach_m(FASTEST_M_S, seconds, STAMP_S)).fill_null(False)
    is_linked = (~is_jump & ~following("after_exit") & (seconds <= hydrophone.silent_ship_s)).fill_null(False)
    made_good = pl.when("is_linked").then(metres / seconds.clip(STAMP_S))
    return (
        reports.sort("mmsi", "t", maintain_order=True)
        .with_columns(
            seconds=following("t") - pl.col("t"), dx=following("x") - pl.col("x"), dy=following("y") - pl.col("y")
        )
        .with_columns(is_jump=is_jump, is_linked=is_linked, range_m=_length("x", "y"))
        .with_columns(
            is_known=pl.col("is_linked") & ((seconds <= hydrophone.report_gap_s) | (metres <= AT_REST_M)),
            made_good=made_good,
            speed=pl.coalesce(pl.col("sog").cast(pl.Float64) * KNOT_M_S, made_good, made_good.shift().over("mmsi")),
        )
        .with_columns(next_speed=following("speed"), next_range_m=following("range_m"))
    )


def within(legs: pl.DataFrame, radius_m: float) -> Spans:
    """When ships were inside the circle, moving straight between their reports. A stay is one span."""
    x, y, dx, dy, t, seconds = (pl.col(name) for name in ("x", "y", "dx", "dy", "t", "seconds"))
    squared = (dx**2 + dy**2).clip(1e-6)
    closest = -(x * dx + y * dy) / squared
    half = (closest**2 + (radius_m**2 - x**2 - y**2) / squared).sqrt().fill_nan(None)
    crossings = (
        legs.filter("is_known")
        .select("mmsi", "t", "seconds", enters=(closest - half).clip(0), leaves=(closest + half).clip(None, 1))
        .filter(pl.col("enters") < pl.col("leaves"))
        .select("mmsi", start=t + pl.col("enters") * seconds, end=t + pl.col("leaves") * seconds)
    )
    goes_on = (pl.col("mmsi") == pl.col("mmsi").shift()) & (pl.col("start") <= pl.col("end").shift() + 1e-3)
    stays = crossings.group_by((~goes_on.fill_null(False)).cum_sum().alias("stay"), maintain_order=True)
    merged = stays.agg(pl.col("mmsi").first(), pl.col("start").min(), pl.col("end").max()).drop("stay")
    return Spans(merged.filter(pl.col("start") < pl.col("end")))


def possibly_within(legs: pl.DataFrame, hydrophone: Hydrophone) -> Spans:
    """When a ship that was not reporting could have been inside `clear_m` at its own speed."""
    t, speed = pl.col("t"), pl.col("speed").fill_null(UNKNOWN_SPEED_M_S)

    def way_in_s(range_m: str, speed: pl.Expr) -> pl.Expr:
        return (pl.col(range_m) - hydrophone.clear_m).clip(0) / speed.clip(1e-6)

    def silence_s(is_jump: pl.Expr) -> pl.Expr:
        stays = (pl.col("range_m") <= hydrophone.clear_m) & ~is_jump
        return pl.when(stays).then(hydrophone.silent_ship_s).otherwise(hydrophone.report_gap_s)

    fastest = pl.max_horizontal(speed, "next_speed", "made_good")
    between = legs.filter("is_linked", ~pl.col("is_known")).select(
        "mmsi", start=t + way_in_s("range_m", fastest), end=t + pl.col("seconds") - way_in_s("next_range_m", fastest)
    )
    after = legs.filter(~pl.col("is_linked")).select(
        "mmsi", start=t + way_in_s("range_m", speed), end=t + silence_s(pl.col("is_jump"))
    )
    previous = legs.with_columns(pl.col("is_linked", "is_jump").shift().over("mmsi").fill_null(False))
    before = previous.filter(~pl.col("is_linked")).select(
        "mmsi", start=t - silence_s(pl.col("is_jump")), end=t - way_in_s("range_m", speed)
    )
    return Spans(pl.concat([between, after, before]).filter(pl.col("start") < pl.col("end")))


def coverage(report_times: pl.Series, gap_s: float) -> Spans:
    """When AIS was being received, for long enough to hear even a ship at rest."""
    times = report_times.unique().sort().to_frame("t")
    runs = times.group_by((pl.col("t").diff() > gap_s).fill_null(True).cum_sum().alias("mmsi"))
    spans = runs.agg(start=pl.col("t").min(), end=pl.col("t").max())
    return Spans(spans.filter(pl.col("end") - pl.col("start") >= gap_s))


def states_at(legs: pl.DataFrame, moments: pl.DataFrame) -> pl.DataFrame:
    """`speed` and `range_m` for each (mmsi, at) of `moments`, which are in order of time."""
    found = moments.join_asof(legs.filter("is_known"), left_on="at", right_on="t", by="mmsi", check_sortedness=False)
    part = (pl.col("at") - pl.col("t")) / pl.col("seconds").clip(1e-6)
    moved = found.with_columns(x=pl.col("x") + part * pl.col("dx"), y=pl.col("y") + part * pl.col("dy"))
    return moved.select(
        speed=pl.col("speed") + part * (pl.col("next_speed") - pl.col("speed")), range_m=_length("x", "y")
    )


def _length(east: str, north: str) -> pl.Expr:
    return (pl.col(east) ** 2 + pl.col(north) ** 2).sqrt()
