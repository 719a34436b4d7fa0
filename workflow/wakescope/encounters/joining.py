"""One row for each meeting of two ships, joined from its fragments, also across midnight."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta

import polars as pl

from wakescope.settings.features import EncounterSettings

PAIR = ("mmsi", "mmsi_other")
FIRST_COLUMNS = (*PAIR, "start", "end", "timestamp", "lon", "lat", "closest_m", "peak_risk", "kind", "give_way_mmsi")


def join_days(
    days: Iterable[tuple[date, pl.DataFrame]], settings: EncounterSettings, step_s: float
) -> Iterator[pl.DataFrame]:
    """Encounters from each day's fragments, in order of days. Only those that may still go on are kept waiting."""
    waiting: list[pl.DataFrame] = []
    for day, fragments in days:
        joined = _join(pl.concat([*waiting, fragments]), settings, step_s)
        midnight = datetime.combine(day + timedelta(days=1), time(), UTC)
        may_go_on = pl.col("end") >= midnight - timedelta(seconds=settings.max_gap_s + step_s)
        waiting = [joined.filter(may_go_on)]
        yield _finish(joined.filter(~may_go_on), settings)
    yield from (_finish(rest, settings) for rest in waiting)


def _join(fragments: pl.DataFrame, settings: EncounterSettings, step_s: float) -> pl.DataFrame:
    break_length = pl.col("start") - pl.col("end").cum_max().shift().over(PAIR)
    begins = (break_length > timedelta(seconds=settings.max_gap_s + step_s)).fill_null(True)
    return (
        fragments.sort(*PAIR, "start", "end", "closest_m")
        .with_columns(meeting=begins.cum_sum())
        .with_columns(
            pl.col("start").min().over("meeting"),
            pl.col("end", "peak_risk", "attended").max().over("meeting"),
            pl.col("together_s").sum().over("meeting"),
        )
        .sort("meeting", "closest_m", "timestamp", maintain_order=True)
        .filter(pl.col("meeting").is_first_distinct())
        .drop("meeting")
    )


def _finish(meetings: pl.DataFrame, settings: EncounterSettings) -> pl.DataFrame:
    closest = pl.col("timestamp")
    return (
        meetings.with_columns(
            closest.clip("start", "end"),
            together=(pl.col("together_s") >= settings.together_s) | pl.col("attended"),
            passed=closest.is_between("start", "end", closed="none") & ~pl.col("unseen"),
        )
        .select(*FIRST_COLUMNS, pl.exclude(*FIRST_COLUMNS, "unseen"))
        .sort("start", *PAIR)
    )
