"""One day's positions: choose the source, drop the duplicates, and mark where a ship had left the area."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta

import numpy as np
import polars as pl

from wakescope.ais.batch import MOTION_COLUMNS
from wakescope.ais.conflicting_fixes import conflicting_fixes, reachable
from wakescope.geo.earth import earth_centred
from wakescope.settings.ais import IngestSettings
from wakescope.storage.audit import audit_rows

PART_ROWS = 1_500_000
DAY_S = 86_400
RIVAL = "second fix in the same second"
SECOND = pl.col("timestamp").dt.epoch("s")


def clean_day(
    day: date, reports: Mapping[str, pl.LazyFrame], settings: IngestSettings, keep: Callable[[pl.DataFrame], object]
) -> pl.DataFrame:
    """Hand the positions to `keep`, some ships at a time and in order, and return the audit.

    `reports` holds each source's decoded rows of the day, the most trusted source first.
    """
    slot = (SECOND // settings.coverage_slot_s).alias("slot")
    slots = {
        name: rows.filter("inside").group_by(slot).len().collect(engine="streaming") for name, rows in reports.items()
    }
    chosen = choose_source({name: set(counts["slot"]) for name, counts in slots.items()}, settings.min_coverage)
    audits = []
    for name, counts in slots.items():
        read, kept = int(counts["len"].sum()), 0
        dropped: Counter[str] = Counter({"day taken from another source": 0 if name == chosen else read})
        for part in _by_ships(reports[name]) if name == chosen else ():
            positions = _clean(part, settings, dropped)
            keep(positions.select(pl.exclude("after_exit"), source=pl.lit(name), after_exit="after_exit"))
            kept += positions.height
        if read:
            audits.append(audit_rows("positions", name, day, read=read, kept=kept, dropped=dropped))
    return pl.concat(audits)


def choose_source(slots: Mapping[str, set[int]], min_coverage: float) -> str:
    """The first source that covers the day well, given the time slots in which each has reports; else the fullest."""
    needed = min_coverage * len(set().union(*slots.values()))
    fullest = max(slots, key=lambda name: len(slots[name]))
    return next((name for name, covered in slots.items() if len(covered) >= needed), fullest)


def _by_ships(reports: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """A national day is too large to sort at once."""
    ships = reports.group_by("mmsi").len().sort("mmsi").collect(engine="streaming")
    parts = ships.group_by(pl.col("len").cum_sum() // PART_ROWS, maintain_order=True)
    for _, first, last in parts.agg(first=pl.min("mmsi"), last=pl.max("mmsi")).rows():
        yield reports.filter(pl.col("mmsi").is_between(first, last)).collect(engine="streaming")


def _clean(reports: pl.DataFrame, settings: IngestSettings, dropped: Counter[str]) -> pl.DataFrame:
    # Sorting by every value makes the result the same for any order of rows and files.
    fixes = reports.filter("inside").drop("inside")
    ships = fixes["mmsi"].unique().sort()
    rank = pl.col("mmsi").replace_strict(ships, pl.int_range(len(ships), eager=True), return_dtype=pl.Int64)
    fixes = fixes.with_columns(turn=rank * DAY_S + SECOND % DAY_S)
    fixes = _by_turn(fixes, "lon", "lat", "timestamp", *MOTION_COLUMNS)
    same_place = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in ("mmsi", "lon", "lat"))
    repeats = fixes.select((same_place & (pl.col("timestamp").diff() < timedelta(seconds=1))).fill_null(False))
    fixes = fixes.filter(~repeats.to_series())
    mmsi, second, lon, lat = (column.to_numpy() for column in fixes.select("mmsi", SECOND, "lon", "lat"))
    loses = conflicting_fixes(mmsi, second, lon, lat, settings)
    dropped.update({"duplicate": repeats.to_series().sum(), RIVAL: int(loses.sum())})
    fixes = fixes.filter(pl.Series(~loses))
    if (fixes["turn"].diff() == 0).any():  # two ships share an MMSI
        fixes = _by_turn(fixes, "timestamp", "lon", "lat")
    fixes = fixes.drop("turn")
    fixes = _with_draughts(fixes, reports.filter(pl.col("inside").is_null()))
    return fixes.with_columns(after_exit=_after_exit(fixes, reports.filter(~pl.col("inside")), settings))


def _by_turn(fixes: pl.DataFrame, *then_by: str) -> pl.DataFrame:
    """`turn` stands for ship and second. Only the few rows that share one pay for a sort by many columns."""
    order = np.argsort(turn := fixes["turn"].to_numpy())
    follows = np.diff(turn[order], prepend=-1) == 0
    tied = follows | np.roll(follows, -1)
    among_tied = fixes[order[tied]].select(pl.arg_sort_by("turn", *then_by, nulls_last=True))
    order[tied] = order[tied][among_tied.to_series().to_numpy()]
    return fixes[order]


def _with_draughts(fixes: pl.DataFrame, told: pl.DataFrame) -> pl.DataFrame:
    """NMEA tells the draught apart from the position: take the latest, or before that the day's first."""
    if told.is_empty():
        return fixes
    told = told.select("mmsi", "timestamp", latest="draught").sort(pl.all())
    first = told.group_by("mmsi").agg(first=pl.first("latest"))
    return (
        fixes.join_asof(told, on="timestamp", by="mmsi", check_sortedness=False)
        .join(first, on="mmsi", how="left", maintain_order="left")
        .with_columns(pl.coalesce("draught", "latest", "first"))
        .drop("latest", "first")
    )


def _after_exit(fixes: pl.DataFrame, outside: pl.DataFrame, settings: IngestSettings) -> pl.Series:
    """A report from outside counts only if the ship could have been there: a position jump is no exit."""
    after_exit = np.zeros(fixes.height, bool)
    if outside.height and fixes.height:
        outside = outside.select("mmsi", "timestamp", "lon", "lat").sort("mmsi", "timestamp")
        numbered = fixes.select("mmsi", "timestamp").with_row_index()
        after = outside.join_asof(
            numbered, on="timestamp", by="mmsi", strategy="forward", allow_exact_matches=False, check_sortedness=False
        ).drop_nulls()
        following = after["index"].to_numpy().astype(np.int64)
        could_be = np.zeros(after.height, bool)
        for beside in (fixes[following], fixes[np.maximum(following - 1, 0)]):
            apart_m = earth_centred(after["lon"], after["lat"]) - earth_centred(beside["lon"], beside["lat"])
            apart_s = (after["timestamp"] - beside["timestamp"]).dt.total_seconds().to_numpy()
            same_ship = (after["mmsi"] == beside["mmsi"]).to_numpy()
            could_be |= same_ship & reachable(np.linalg.norm(apart_m, axis=1), apart_s, settings)
        after_exit[following[could_be]] = True
    return pl.Series(after_exit)
