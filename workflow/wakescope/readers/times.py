"""Times as people and programs write them, turned into UTC."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

import polars as pl

from wakescope.errors import InputError
from wakescope.readers.numbers import measurements
from wakescope.storage.tables import TIMESTAMP

DateOrder = Literal["day_first", "month_first"]
CLOCK = pl.Datetime("us")
DAY_US = 86_400_000_000
SPREADSHEET_DAYS_TO_1970 = 25_569
# Stamps from several stations arrive a little out of order; a longer step back is the clock's.
CLOCK_STEP = timedelta(minutes=10)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
STAMP = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:(?<a>[0-9]{1,4}|[a-z]{3,9})(?<mark>[-/. ]) ?(?<b>[0-9]{1,2}|[a-z]{3,9})[-/., ]+(?<c>[0-9]{1,4})"
    r"|(?<packed>[0-9]{8}))"
    r"(?:[t_, -]*(?<hour>[0-9]{1,2})[:.]?(?<minute>[0-9]{2})(?:[:.]?(?<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"\s*(?<half>am|pm)?)?"
    r"\s*(?<utc>z|utc|gmt)?(?:(?<sign>[+-])(?<zone_hours>[0-9]{1,2}):?(?<zone_minutes>[0-9]{2})?(?: utc)?)?$"
)
YEAR_FIRST_OR_LAST = r"^[0-3]\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(\D|$)"


def parse_times(
    column: pl.Series, timezone: str = "UTC", *, date_order: DateOrder | None = None, where: str = "The table"
) -> pl.Series:
    """UTC, from dates, text or epochs; null where unreadable. `where` begins the message on an ambiguous date."""
    stamps = StampReader(date_order, f"{where}, column `{column.name}`", "Write dates as 2024-01-31.").read(column)
    return to_utc(stamps, timezone).alias(column.name)


class StampReader:
    """Reads a file's stamps part by part, and keeps the order of day and month once the file has shown it."""

    def __init__(self, order: DateOrder | None, where: str, remedy: str, file_name: str = "") -> None:
        self.order, self.where, self.remedy, self.file_name = order, where, remedy, file_name

    def read(self, column: pl.Series) -> pl.DataFrame:
        """`clock`, a time without a zone, and `is_utc`: whether the stamp carried a zone."""
        if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
            return _stamps(column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).cast(CLOCK), is_utc=True)
        if column.dtype in (pl.Datetime, pl.Date):
            return _stamps(column.cast(CLOCK), is_utc=False)
        if column.dtype.is_numeric():
            return _from_numbers(column.cast(pl.Float64))
        runs = column.cast(pl.String).rle().struct.unnest()
        text = runs["value"].str.strip_chars(' \t\r\xa0"').str.to_lowercase()
        numbers = text.clear() if text.str.contains(":", literal=True).all() else measurements(text)
        stamps = _from_numbers(numbers) if 2 * numbers.count() > text.count() else self._from_text(text)
        return stamps[column.cast(pl.String).rle_id()]

    def month_first(self, dates: Iterable[tuple[int, int, int]]) -> bool:
        """For dates written with the year last, as (first number, second number, year)."""
        dates = set(dates)
        if self.order is None and any(first != second for first, second, _ in dates):
            self.order = self._order_shown_by(dates)
        return self.order == "month_first"

    def _order_shown_by(self, written: set[tuple[int, int, int]]) -> DateOrder | None:
        readings: dict[DateOrder, set[date]] = {"day_first": set(), "month_first": set()}
        for first, second, year in written:
            with suppress(ValueError):
                readings["day_first"].add(date(year, second, first))
            with suppress(ValueError):
                readings["month_first"].add(date(year, first, second))
        if not any(readings.values()):
            return None
        name = self.file_name.replace("-", "").replace("_", "")
        for merit in (len, lambda days: any(f"{day:%Y%m%d}" in name for day in days)):
            day_first, month_first = merit(readings["day_first"]), merit(readings["month_first"])
            if day_first != month_first:
                return "day_first" if day_first > month_first else "month_first"
        days = readings["day_first"]
        one_after_another = len(days) > 1 and (max(days) - min(days)).days == len(days) - 1
        if one_after_another and min(days).month > 1:  # in January they could be the first of each month
            return "day_first"
        first, second, year = next(numbers for numbers in sorted(written) if numbers[0] != numbers[1])
        raise InputError(f"{self.where}: {first:02}/{second:02}/{year} could be day or month first. {self.remedy}")

    def _from_text(self, text: pl.Series) -> pl.DataFrame:
        with suppress(pl.exceptions.PolarsError):  # the usual spellings, many times faster
            if text.str.contains(r"^\d{4}-").all():
                iso = text.str.replace("t", " ", literal=True).str.strip_suffix("z")
                clock = iso.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", cache=False)
                return _stamps(clock, is_utc=text.str.ends_with("z").fill_null(False))
            if self.order == "day_first" and text.str.contains(r"^\d\d/\d\d/\d{4} ").all():
                return _stamps(text.str.to_datetime("%d/%m/%Y %H:%M:%S", time_unit="us", cache=False), is_utc=False)
        a, b, c = _number("a"), _number("b"), _number("c")
        year_first = pl.col("a").str.contains(r"^\d{4}$")
        year = pl.when(c < 70).then(c + 2000).when(c < 100).then(c + 1900).otherwise(c)
        in_doubt = ~year_first & a.is_not_null() & b.is_not_null()
        if self.order is None:
            in_doubt &= pl.col("mark") != "."  # nobody writes the month first with dots
        parts = text.str.extract_groups(STAMP).struct.unnest()
        if self.order is None and len(short := text.filter(text.str.contains(YEAR_FIRST_OR_LAST))):
            raise InputError(f"{self.where}: {short[0][:8]} could have the year first or last. {self.remedy}")
        month_first = self.month_first(parts.filter(in_doubt).select(a, b, year).unique().rows())
        day_number = (
            pl.when(pl.col("packed").is_not_null())
            .then(_number("packed"))
            .when(year_first)
            .then(a * 10_000 + _month("b") * 100 + c)
            .when(a.is_null() | (in_doubt & month_first))
            .then(year * 10_000 + _month("a") * 100 + b)
            .otherwise(year * 10_000 + _month("b") * 100 + a)
        )
        hour, minute = _number("hour").fill_null(0), _number("minute").fill_null(0)
        hour = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "pm"))
        second = pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
        offset_min = _number("zone_hours").fill_null(0) * 60 + _number("zone_minutes").fill_null(0)
        minutes = hour * 60 + minute + pl.when(pl.col("sign") == "-").then(offset_min).otherwise(-offset_min)
        since_midnight = pl.duration(microseconds=((minutes * 60 + second) * 1e6).round().cast(pl.Int64))
        return parts.select(
            clock=pl.when((hour <= 24) & (minute < 60) & (second < 61)).then(midnight(day_number) + since_midnight),
            is_utc=pl.col("utc").is_not_null() | pl.col("sign").is_not_null(),
        )


def midnight(yyyymmdd: pl.Expr) -> pl.Expr:
    return yyyymmdd.cast(pl.String).str.to_date("%Y%m%d", strict=False).cast(CLOCK)


def to_utc(stamps: pl.DataFrame, timezone: str) -> pl.Series:
    """From `clock` and `is_utc`, in the file's order. Null in a skipped hour, and in a repeated one left in doubt."""
    as_utc = pl.col("clock").dt.replace_time_zone("UTC")
    if timezone == "UTC":
        return stamps.select(as_utc).to_series()
    times = stamps.select(pl.when("is_utc").then(as_utc).otherwise(_localised(timezone, "null"))).to_series()
    unplaced = stamps.with_row_index().filter(times.is_null() & pl.col("clock").is_not_null())
    for (day,), rows in unplaced.group_by(pl.col("clock").dt.date().alias("day")):
        which = _which_pass(rows, stamps.filter(times.is_not_null() & (pl.col("clock").dt.date() == day)))
        times = times.scatter(rows["index"], rows.select(_localised(timezone, which)).to_series())
    return times


def near_repeated_hour(timezone: str) -> pl.Expr:
    """The rows that `to_utc` needs to see together."""
    clock = pl.col("clock")
    shifted = (clock + timedelta(hours=hours) for hours in (-1, 0, 1))
    in_doubt = (
        time.dt.replace_time_zone(timezone, ambiguous="null", non_existent="null").is_null() for time in shifted
    )
    return pl.any_horizontal(in_doubt) & clock.is_not_null() & ~pl.col("is_utc")


def _which_pass(rows: pl.DataFrame, same_day: pl.DataFrame) -> pl.Expr:
    """When summer time ends an hour passes twice. The row order shows the step back, in the file or in each ship."""
    back = (pl.col("clock").diff() < -CLOCK_STEP).fill_null(False)
    second_pass = pl.when(back.cum_sum() == 0).then(pl.lit("earliest")).otherwise(pl.lit("latest"))
    steps = rows.select(back.sum()).item()
    by_ship = "mmsi" in rows.columns and rows["mmsi"].rle_id().n_unique() == rows["mmsi"].n_unique() > 1
    if steps == 1 and not by_ship:
        return second_pass
    if steps and "mmsi" in rows.columns:
        return pl.when(back.sum() == 1).then(second_pass).otherwise(pl.lit("null")).over("mmsi")
    before = (same_day["clock"] < rows["clock"][0]).any()
    after = (same_day["clock"] > rows["clock"][0]).any()
    return pl.lit("null" if steps or before == after else "earliest" if before else "latest")


def _localised(timezone: str, ambiguous: Literal["null"] | pl.Expr) -> pl.Expr:
    return pl.col("clock").dt.replace_time_zone(timezone, ambiguous=ambiguous, non_existent="null").cast(TIMESTAMP)


def _from_numbers(numbers: pl.Series) -> pl.DataFrame:
    """The size tells the kind: a spreadsheet's day count, packed digits, or an epoch in s, ms, us or ns."""
    value = pl.col("value")
    whole = value.cast(pl.Int64, strict=False)
    packed = whole.cast(pl.String).str.to_datetime("%Y%m%d%H%M%S", time_unit="us", strict=False)
    day_count_us = ((value - SPREADSHEET_DAYS_TO_1970) * DAY_US / 1000).round() * 1000
    epoch_us = pl.coalesce(
        pl.when(value.is_between(1e8 * per_s, 5e9 * per_s)).then(value * (1e6 / per_s)) for per_s in (1, 1e3, 1e6, 1e9)
    )
    local = (
        pl.when(value.is_between(3e4, 8e4))
        .then(day_count_us.cast(pl.Int64, strict=False).cast(CLOCK))
        .when(value.is_between(1.9e7, 2.2e7))
        .then(midnight(whole))
        .when(value.is_between(1.9e13, 2.2e13))
        .then(packed)
    )
    clock = pl.coalesce(epoch_us.round().cast(pl.Int64).cast(CLOCK), local)
    return numbers.to_frame("value").select(clock=clock, is_utc=epoch_us.is_not_null())


def _stamps(clock: pl.Series, is_utc: bool | pl.Series) -> pl.DataFrame:
    return clock.to_frame("clock").with_columns(is_utc=is_utc)


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def _month(part: str) -> pl.Expr:
    named = pl.col(part).str.head(3).replace_strict(MONTHS, range(1, 13), default=None, return_dtype=pl.Int64)
    return pl.coalesce(_number(part), named)
