"""Decoded AIS in tables: CSV, streamed block by block, Parquet and xlsx."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from wakescope.ais.batch import MALFORMED, MOTION_COLUMNS, NOT_A_SHIP, Batch
from wakescope.ais.facts import clean_facts
from wakescope.ais.faults import MissingColumns
from wakescope.ais.layouts import DMA_HEADER, DMA_ROW, DMA_WIDTHS, match_columns, obvious_spellings, recognise
from wakescope.ais.streams import Member
from wakescope.errors import InputError
from wakescope.readers.headers import SEARCHED_LINES, SEPARATORS, name_key, split_line
from wakescope.readers.numbers import measurements
from wakescope.readers.ship_ids import is_hashed, ship_numbers
from wakescope.readers.times import DateOrder, StampReader
from wakescope.readers.user_tables import read_user_tables
from wakescope.settings.ais import FACT_COLUMNS, REQUIRED_COLUMNS, AisSource

PARQUET_ROWS = 500_000
NO_LON = 181
# What sends AIS and is no ship, by the words for its class or the type of its message.
NO_SHIP_WORDS = r"(?i)base|aton|aids?.?to|sar|rescue|airborne|aircraft|overboard|pirb"
SHIP_MESSAGES = [1.0, 2.0, 3.0, 5.0, 18.0, 19.0, 24.0, 27.0]
NAMES_UTC = re.compile(r"^utc\D*$|utc$")  # and no offset from it


def stamp_reader(member: Member, order: DateOrder | None) -> StampReader:
    remedy = "Give its source `date_order: day_first` or `month_first`, or write dates as 2024-01-31."
    return StampReader(order, member.where, remedy, member.name)


def read_csv(member: Member, source: AisSource) -> Iterator[Batch]:
    separator, names, header_bytes = _find_header(member, source)
    table = _Table(member, names, source)
    for block in chain([next(member.blocks)[header_bytes:]], member.blocks):
        cells = _cells(block, separator, len(names), sorted(table.places.values()))
        # A row with a cell too many is shifted, and a last row with too few was cut off in mid-number.
        surplus = cells[str(len(names))]
        malformed = (surplus.str.strip_chars() != "").fill_null(False) if surplus.count() else surplus.is_not_null()
        if not block.endswith(b"\n") and block.strip() and block.count(separator.encode()) < len(names) - 1:
            malformed = malformed | True
        yield table.batch({ours: cells[str(place)] for ours, place in table.places.items()}, malformed)


def read_parquet(content: Path | IO[bytes], member: Member, source: AisSource) -> Iterator[Batch]:
    try:
        rows = pl.scan_parquet(content, glob=False, hive_partitioning=False)
        yield from _read_frame(rows, member, source)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{member.where} is no readable Parquet table: {str(error).splitlines()[0]}") from error


def read_workbook(path: Path, source: AisSource) -> Iterator[tuple[Member, Iterator[Batch]]]:
    """Every sheet with positions is a member."""
    expected = [*source.columns.values(), *(name for ours in REQUIRED_COLUMNS for name in obvious_spellings(ours))]
    for name, rows in read_user_tables(path, expected=expected, numbers=False).items():
        sheet = Member(f"{path} ({name})", path.name, b"", iter([]))
        yield sheet, _read_frame(rows.lazy(), sheet, source)


def _read_frame(rows: pl.LazyFrame, member: Member, source: AisSource) -> Iterator[Batch]:
    names = rows.collect_schema().names()
    table = _Table(member, names, source)
    rows = rows.select(pl.nth(place).alias(ours) for ours, place in table.places.items())
    if nested := [ours for ours, dtype in rows.collect_schema().items() if dtype.is_nested()]:
        raise InputError(f"{member.where} holds lists or records as `{nested[0]}`. It needs one value in each row.")
    for start in range(0, rows.select(pl.len()).collect().item(), PARQUET_ROWS):
        part = rows.slice(start, PARQUET_ROWS).collect()
        yield table.batch(part.to_dict(), pl.repeat(False, part.height, eager=True))


class _Table:
    def __init__(self, member: Member, names: Sequence[str], source: AisSource) -> None:
        self.layout = recognise(names)
        self.places = match_columns(names, {**self.layout.columns, **source.columns})
        missing = [ours for ours in (*REQUIRED_COLUMNS, *source.columns) if ours not in self.places]
        if missing:
            wanted = " or ".join(f"`{source.columns.get(ours, ours)}`" for ours in dict.fromkeys(missing))
            raise MissingColumns(
                f"{member.where} is no NMEA log, and as a table it has no column {wanted}."
                f" Name your columns under `columns`. It has: {', '.join(ascii(name[:30]) for name in names[:30])}."
            )
        self.where, self.time_name = member.where, names[self.places["timestamp"]]
        self.is_utc = self.layout.is_utc or bool(NAMES_UTC.search(name_key(self.time_name)))
        self.may_lack_times = name_key(self.time_name) in obvious_spellings("date")
        self.stamps = stamp_reader(member, self.layout.date_order or source.date_order)

    def batch(self, columns: dict[str, pl.Series], malformed: pl.Series) -> Batch:
        rows = pl.DataFrame(columns).with_columns(malformed=malformed)
        if rows["mmsi"].null_count():
            blank = pl.col(REQUIRED_COLUMNS).cast(pl.String).str.strip_chars().fill_null("") == ""
            rows = rows.filter(pl.col("malformed") | ~pl.all_horizontal(blank))
        is_ship = ~rows["malformed"]
        if "mobile_type" in rows:
            mobiles = rows["mobile_type"].cast(pl.String)
            kinds = mobiles.unique().drop_nulls()
            other_message = ~measurements(kinds).is_in(SHIP_MESSAGES).fill_null(True)
            no_ships = kinds.filter(other_message | kinds.str.contains(NO_SHIP_WORDS))
            is_ship &= ~mobiles.is_in(no_ships.implode()).fill_null(False)
        ships = rows.filter(is_ship)
        ships = ships.with_columns(ship_numbers(ships["mmsi"]), written_id="mmsi")
        unnumbered = ships.filter(pl.col("mmsi").is_null() | is_hashed(pl.col("mmsi")))
        if unnumbered.height:
            self._refuse_second_header(unnumbered)
        reports = self.stamps.read(_written_times(ships, self.where)).hstack(
            [ships["mmsi"], measurements(ships["lon"]), measurements(ships["lat"])]
            + [ships[name] for name in MOTION_COLUMNS if name in ships]
        )
        if self.may_lack_times:
            self._refuse_dates_alone(reports["clock"].drop_nulls())
        reports = reports.with_columns(is_fix=True, is_utc=pl.col("is_utc") | self.is_utc)
        if self.layout.negative_cog_offset and "cog" in reports:
            cog = measurements(reports["cog"])
            reports = reports.with_columns(cog + (cog < 0) * self.layout.negative_cog_offset)
        if self.layout.may_count_to_360:
            lon = pl.col("lon")
            reports = reports.with_columns(
                pl.when((lon > 180) & (lon <= 360) & (lon != NO_LON)).then(lon - 360).otherwise(lon)
            )
        stated = [name for name in FACT_COLUMNS if name in ships]
        facts = clean_facts(_distinct_rows((ships if stated else unnumbered).select(*stated, mmsi="written_id")))
        malformed_rows = int(rows["malformed"].sum())
        dropped = {MALFORMED: malformed_rows, NOT_A_SHIP: int((~is_ship).sum()) - malformed_rows}
        return Batch(reports, facts, rows.height, dropped, reports["clock"].count() + dropped[NOT_A_SHIP])

    def _refuse_second_header(self, unnamed: pl.DataFrame) -> None:
        """Below it, longitudes would be read as latitudes."""
        for ours in ("lon", "lat"):
            cells = unnamed[ours].cast(pl.String)
            if set(match_columns(cells.filter(cells.str.contains(r"^\D+$")).unique().to_list(), {})) - {ours}:
                raise InputError(
                    f"{self.where} has a second header, with the columns in another order."
                    " Give the tables that were joined in it as separate files."
                )

    def _refuse_dates_alone(self, clock: pl.Series) -> None:
        if len(clock) and (clock == clock.dt.truncate("1d")).all():
            raise InputError(
                f"{self.where} has no time of day in `{self.time_name}`."
                " Name the column that holds it, as in `columns: {timestamp: Local time}`."
            )
        self.may_lack_times = clock.is_empty()


def _distinct_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """With the number of `reports` of each. Grouping by a hash is four times as fast as by many text columns."""
    groups = (
        rows.hash_rows().to_frame("hash").with_row_index().group_by("hash").agg(pl.first("index"), reports=pl.len())
    )
    groups = groups.sort("index")
    return rows[groups["index"]].with_columns(groups["reports"])


def _written_times(rows: pl.DataFrame, where: str) -> pl.Series:
    """The stamps; where they are times of day, with the date from its own column."""
    if "date" not in rows:
        return rows["timestamp"]
    written = pl.col("timestamp").cast(pl.String).str.strip_chars().str.strip_prefix("1899-12-31 ")  # from xlsx
    if rows.select(written.str.contains(r"^\d{1,6}$").all()).item():  # 093000, whose zero a spreadsheet drops
        is_clock = written.str.zfill(6).str.contains(r"[0-5]\d[0-5]\d$")
        if rows.select((written.str.len_bytes().max() < 5) | (is_clock.mean() < 0.9)).item():
            raise InputError(f"{where} has times of day that are not clearly HHMMSS. Write them as 09:30:00.")
        written = written.str.zfill(6)
    elif not rows.select(written.str.contains(r"^\d{1,2}:\d\d").any()).item():
        return rows["timestamp"]
    day = pl.col("date").cast(pl.String).str.strip_chars().str.replace(r" 00:00:00(\.0+)?$", "")
    return rows.select(day + " " + written).to_series()


def _find_header(member: Member, source: AisSource) -> tuple[str, list[str], int]:
    """The separator, the column names, and the length of all that comes before the first row."""
    best: tuple[tuple[int, int], str, list[str], int] = ((-1, 0), ",", [], 0)
    end = 0
    for raw_line in member.head[:200_000].split(b"\n", SEARCHED_LINES)[:SEARCHED_LINES]:
        line = raw_line.decode(errors="replace").strip("\r")
        if (row := DMA_ROW.match(line)) and (width := len(split_line(line, row[1]))) in DMA_WIDTHS:
            return row[1], DMA_HEADER.split(",")[:width], 0
        end += len(raw_line) + 1
        for separator in SEPARATORS:
            names = split_line(line, separator)
            found = len(set(REQUIRED_COLUMNS) & set(match_columns(names, source.columns)))
            if found == len(REQUIRED_COLUMNS):
                return separator, names, end
            best = max(best, ((found, len(names)), separator, names, end), key=lambda candidate: candidate[0])
    if b"\0" in member.head[:1000]:
        raise InputError(f"{member.where} is not UTF-8 text, Parquet or xlsx. Save it as one of those.")
    return best[1:]


def _cells(block: bytes, separator: str, width: int, places: list[int]) -> pl.DataFrame:
    """One row for each line, as text, with one more column for whatever lies beyond `width`."""
    header = separator.join(map(str, range(width + 1))).encode() + b"\n"

    def parse(text: bytes, quote: str | None) -> pl.DataFrame:
        return pl.read_csv(
            header + text,
            separator=separator,
            quote_char=quote,
            columns=[*places, width],
            infer_schema=False,
            truncate_ragged_lines=True,
            encoding="utf8" if text.isascii() else "utf8-lossy",  # lossy is half as slow again
        )

    if b'"' not in block:
        return parse(block, None)
    line_count = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")) + (not block.endswith(b"\n"))
    try:
        if (cells := parse(block, '"')).height == line_count:
            return cells
    except pl.exceptions.ComputeError:
        pass
    return parse(_without_stray_quotes(block, separator), '"')


def _without_stray_quotes(block: bytes, separator: str) -> bytes:
    """Ships' names hold quotation marks, and one left open would swallow the rows after it."""
    line = pl.lit(block.decode(errors="replace").removesuffix("\n")).str.split("\n").explode()
    mark = re.escape(separator) if separator == "|" else separator
    cell = rf'("([^"]|"")*"|[^"{mark}]*)'
    is_sound = line.str.contains(rf"^{cell}({mark}{cell})*\r?$")
    tidy = pl.when(is_sound).then(line).otherwise(line.str.replace_all('"', "", literal=True))
    return pl.select(tidy.str.join("\n")).item().encode() + b"\n"
