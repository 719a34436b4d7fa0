"""Which reports a user's labels hold for, and which labels hold for none."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from wakescope.classifiers.label_tables import Labels
from wakescope.errors import InputError
from wakescope.kernels import kernel
from wakescope.segments.context_statistics import SHIP_STRIDE_S

NEAREST_REPORT_S = 600  # a moment, or a stretch between two reports, labels the nearest one within this time
FEWEST_SHIPS_OF_A_TYPE = 3
NOT_HEARD, NO_REPORT, RARE = "a ship that is not in the traffic", "no report at that time", "too few ships of its type"


def with_labels(series: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    """Adds `label`, null where there is none. Of stretches that overlap, the shorter one holds."""
    usable = labels.rows.filter(pl.col("fault").is_null())
    otherwise = pl.lit(labels.otherwise, pl.String)
    if labels.whole_ships:
        given = series.join(usable.select("mmsi", "label").unique(), "mmsi", "left", maintain_order="left")
        return given.with_columns(pl.coalesce("label", pl.when(_not_among(labels.rows)).then(otherwise)))
    ranges = _ranges(series, usable).sort("rank", "start", "label", descending=True)
    row = _last_range_over(series.height, ranges["first"].to_numpy(), ranges["after"].to_numpy())
    given = series.with_columns(ranges["label"].gather(pl.Series(row).replace(-1, None)))
    return given.with_columns(pl.coalesce("label", pl.when(~_not_among(usable)).then(otherwise)))


def matched(labels: Labels, parts: Iterable[pl.DataFrame], ships: pl.Series) -> pl.DataFrame:
    """`labels.rows`, with a `fault` for those that meet no report."""
    rows = labels.rows.with_row_index()
    faults = [pl.when(~pl.col("mmsi").is_in(ships.implode())).then(pl.lit(NOT_HEARD))]
    if not labels.whole_ships:
        usable = rows.filter(pl.col("fault").is_null())
        met = pl.concat(_ranges(series, usable)["index"] for series in parts)
        faults.append(pl.when(~pl.col("index").is_in(met.implode())).then(pl.lit(NO_REPORT)))
    if labels.built_in:
        faults.append(pl.when(pl.len().over("label") < FEWEST_SHIPS_OF_A_TYPE).then(pl.lit(RARE)))
    rows = rows.with_columns(fault=pl.coalesce("fault", *faults)).drop("index")
    if not labels.built_in and rows["fault"].is_not_null().all():
        zone = " Is its `timezone` right?" * (NO_REPORT in rows["fault"])
        raise InputError(f"{labels.where} has no row that can be used. {' '.join(fault_sentences(rows))}{zone}")
    return rows


def fault_sentences(rows: pl.DataFrame) -> list[str]:
    example = pl.concat_str("ship", pl.col("time").replace("", None), "label", separator=", ", ignore_nulls=True)
    faults = rows.drop_nulls("fault").group_by("fault", maintain_order=True).agg(pl.len(), example.first())
    return [
        f'{count:,} of {rows.height:,} labels {"has" if count == 1 else "have"} {fault}, such as "{first}".'
        for fault, count, first in faults.rows()
    ]


def _not_among(rows: pl.DataFrame) -> pl.Expr:
    return ~pl.col("mmsi").is_in(rows["mmsi"].drop_nulls().implode())


def _ranges(series: pl.DataFrame, stretches: pl.DataFrame) -> pl.DataFrame:
    """The stretches that meet a report, with their `first` row and the one `after` their last. A low `rank` wins."""
    ships = series["mmsi"].unique(maintain_order=True)
    stretches = stretches.filter(pl.col("mmsi").is_in(ships.implode()))

    def on_clock(table: pl.DataFrame, column: str) -> np.ndarray:
        return np.searchsorted(ships, table["mmsi"]) * SHIP_STRIDE_S + table[column].dt.epoch("s").to_numpy()

    clock_s, start_s, end_s = on_clock(series, "timestamp"), on_clock(stretches, "start"), on_clock(stretches, "end")
    first, after = np.searchsorted(clock_s, start_s), np.searchsorted(clock_s, end_s, "right")
    beside = np.stack([first - 1, first]).clip(0, len(clock_s) - 1)
    away_s = np.maximum(start_s - clock_s[beside], clock_s[beside] - end_s)
    nearest, holds_one = np.where(away_s[0] <= away_s[1], *beside), after > first
    return stretches.with_columns(
        first=np.where(holds_one, first, nearest),
        after=np.where(holds_one, after, nearest + 1),
        rank=np.where(holds_one, end_s - start_s, SHIP_STRIDE_S + away_s.min(0)),
    ).filter(holds_one | (away_s.min(0) <= NEAREST_REPORT_S))


@kernel()
def _last_range_over(rows: int, first: np.ndarray, after: np.ndarray) -> np.ndarray:
    found = np.full(rows, -1)
    for number in range(len(first)):
        found[first[number] : after[number]] = number
    return found
