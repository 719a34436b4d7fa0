"""One file of any format, to the reports in and around the area, its ships' facts, and its audit."""

import logging
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from wakescope.ais import tables
from wakescope.ais.batch import FACTS_SCHEMA, MALFORMED, MOTION_COLUMNS, Batch
from wakescope.ais.statuses import status_codes
from wakescope.ais.streams import BLOCK_BYTES, PARQUET, Member, members, naming_damage, whole, zip_names
from wakescope.errors import InputError
from wakescope.geo.boxes import in_area, padded
from wakescope.readers.numbers import measurements
from wakescope.readers.ship_ids import is_hashed
from wakescope.readers.times import near_repeated_hour, to_utc
from wakescope.settings.ais import AisSource, IngestSettings
from wakescope.settings.base import Bounds
from wakescope.storage.audit import AUDIT_SCHEMA, audit_rows
from wakescope.storage.tables import TIMESTAMP
from wakescope.storage.versions import check_version

# `inside` is false for a report from just outside the area, and null for a row that only tells a draught.
REPORTS_SCHEMA = pl.Schema(
    {"mmsi": pl.Int64(), "timestamp": TIMESTAMP, "lon": pl.Float64(), "lat": pl.Float64()}
    | {name: pl.UInt8() if name == "status" else pl.Float32() for name in MOTION_COLUMNS}
    | {"inside": pl.Boolean()}
)
VALID = {
    "sog": pl.col("sog").is_between(0, 102.25),
    "cog": pl.col("cog").is_between(0, 359.999),
    "heading": pl.col("heading").is_between(0, 359.999),
    "draught": pl.col("draught").is_between(0, 30, closed="right"),
}
# AIS is younger than this; a receiver that has lost its clock starts at 1970.
POSSIBLE_TIMES = datetime(1990, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
# Whoever hides ships behind text ids may shift their dates too.
EARLIEST_DISGUISED = datetime(1971, 1, 1, tzinfo=UTC)
NO_MMSI, NO_POSITION, NO_TIME = "no MMSI", "no position", "no usable time"
NO_LAT = 91
SENTENCE = re.compile(rb"VD[MO],\d(?<=[!$].......)")
NOTHING = re.compile(rb"(?:[\0\s]++|#[^,;\n]*+(?:\n|$))*+")  # blanks and comments
CUT_MARK = "wakescope-cut/"
log = logging.getLogger(__name__)


@dataclass
class Decoded:
    """Part of a file. The audit's `source` is left empty: a file does not know under which name it is listed."""

    reports: pl.DataFrame = field(default_factory=REPORTS_SCHEMA.to_frame)
    facts: pl.DataFrame = field(default_factory=FACTS_SCHEMA.to_frame)
    audit: pl.DataFrame = field(default_factory=AUDIT_SCHEMA.to_frame)


def decode_file(path: Path, source: AisSource, area: Bounds | None, settings: IngestSettings) -> Iterator[Decoded]:
    names = zip_names(path)
    if f"{CUT_MARK}audit.parquet" in names:
        yield _read_cut(path)
        return
    files: Counter[bool] = Counter()
    readers = tables.read_workbook(path, source) if "xl/workbook.xml" in names else _readers(path, source, settings)
    for member, batches in readers:
        tally = _Tally()
        for batch in _in_utc(batches, source.timezone):
            yield _sift(batch, area, settings, tally)
        tally.refuse_if_unreadable(member)
        files[tally.read > 0] += 1
        yield Decoded(audit=audit_rows("decode", "", None, read=tally.read, kept=tally.kept, dropped=tally.dropped))
    if names and not files:
        raise InputError(f"{path} holds no AIS file, only {', '.join(names[:5])}.")
    yield Decoded(
        audit=audit_rows("files", "", None, read=files.total(), kept=files[True], dropped={"empty": files[False]})
    )


def _read_cut(path: Path) -> Decoded:
    """What `cut_to_area` left of a national file."""
    with naming_damage(str(path)), zipfile.ZipFile(path) as cut:
        check_version(cut.comment.decode(), path)
        return Decoded(*(pl.read_parquet(cut.read(f"{CUT_MARK}{part}.parquet")) for part in vars(Decoded())))


def _readers(path: Path, source: AisSource, settings: IngestSettings) -> Iterator[tuple[Member, Iterable[Batch]]]:
    """Recognise each member's format by its content."""
    for member in members(path, settings):
        if member.head.startswith(PARQUET):
            with path.open("rb") as raw:
                is_plain = raw.read(4) == PARQUET
            yield member, tables.read_parquet(path if is_plain else whole(member), member, source)
        elif SENTENCE.search(member.head):
            from wakescope.ais.nmea import read_log  # numba loads only for those who need it

            yield member, read_log(member, source, settings)
        elif len(member.head) < BLOCK_BYTES // 2 and NOTHING.fullmatch(member.head):
            yield member, []
        else:
            yield member, tables.read_csv(member, source)


@dataclass
class _Tally:
    read: int = 0
    kept: int = 0
    timed: int = 0
    without_fix: int = 0  # sound reports of ships that do not know where they are
    dropped: Counter[str] = field(default_factory=Counter)

    def refuse_if_unreadable(self, member: Member) -> None:
        reasons = ", ".join(f"{reason} {rows:,}" for reason, rows in self.dropped.most_common() if rows)
        log.info("%s: %d rows, %d ship positions; %s", member.where, self.read, self.kept, reasons)
        faulty = sum(self.dropped[reason] for reason in (NO_MMSI, NO_POSITION, NO_TIME, MALFORMED))
        if self.read and not self.kept and (not self.timed or faulty - self.without_fix == self.read):
            needs = (
                "a date and time, such as 2022-05-01 12:00:00 or 1651406400. NMEA has none unless the logger adds it"
                if self.dropped[NO_TIME] > faulty / 2
                else "an MMSI or id, a position in decimal degrees, and a date and time"
            )
            raise InputError(
                f"No row of {member.where} can be read ({reasons}). Each row needs {needs}."
                " For a table, check the source's `columns`; or leave the file out of `files`."
            )


def _in_utc(batches: Iterable[Batch], timezone: str) -> Iterator[Batch]:
    """Add `timestamp`. Rows around the hour that a clock repeats wait for the file's end, which puts them in order."""
    held = []
    for batch in batches:
        if timezone != "UTC":
            waits = batch.reports.select(near_repeated_hour(timezone)).to_series()
            if waits.any():
                held.append(batch.reports.filter(waits))
                batch.reports = batch.reports.filter(~waits)
        batch.reports = batch.reports.with_columns(timestamp=to_utc(batch.reports, timezone))
        yield batch
    if held:
        reports = pl.concat(held, how="vertical_relaxed")
        yield Batch(reports.with_columns(timestamp=to_utc(reports, timezone)), FACTS_SCHEMA.to_frame(), 0, {}, 0)


def _sift(batch: Batch, area: Bounds | None, settings: IngestSettings, tally: _Tally) -> Decoded:
    """Drop and count what is no position report, and cut the rest to the area."""
    # A unit without a fix may send zeros.
    at_zero = (pl.col("lon") == 0) & (pl.col("lat") == 0) & (settings.method != "paper")
    checks = batch.reports.select(
        "is_fix",
        named=pl.col("mmsi").is_not_null(),
        placed=(pl.col("lon").abs() <= 180) & (pl.col("lat").abs() <= 90) & ~at_zero,
        timed=pl.col("timestamp").is_between(*POSSIBLE_TIMES)
        | (is_hashed(pl.col("mmsi")) & pl.col("timestamp").is_between(EARLIEST_DISGUISED, POSSIBLE_TIMES[1])),
    ).fill_null(False)
    is_fix, named, placed, timed = (check.to_numpy() for check in checks)
    usable = is_fix & named & placed & timed
    tally.read += batch.rows_read
    tally.kept += int(usable.sum())
    tally.timed += batch.timed_rows
    tally.without_fix += batch.reports.select(((pl.col("lat") == NO_LAT) | at_zero).sum()).item()
    tally.dropped.update(batch.dropped)
    faults = {NO_MMSI: ~named, NO_POSITION: named & ~placed, NO_TIME: named & placed & ~timed}
    tally.dropped.update({reason: int((is_fix & faulty).sum()) for reason, faulty in faults.items()})

    places = batch.reports["lon"].to_numpy(), batch.reports["lat"].to_numpy()
    reports = batch.reports.with_columns(inside=pl.when("is_fix").then(pl.Series(in_area(*places, area))))
    per_day = reports.lazy().filter(pl.Series(usable)).group_by(day=pl.col("timestamp").dt.date())
    audits = [
        audit_rows("area", "", day, read=read, kept=inside, dropped={"outside the area": outside})
        for day, read, inside, outside in per_day.agg(pl.len(), pl.sum("inside"), outside=(~pl.col("inside")).sum())
        .collect()
        .rows()
    ]
    near = in_area(*places, padded(area, settings.exit_margin_m) if area else None)
    reports = reports.filter(pl.Series((usable & near) | (~is_fix & named & timed)))
    return Decoded(_typed(reports), batch.facts, pl.concat([AUDIT_SCHEMA.to_frame(), *audits]))


def _typed(reports: pl.DataFrame) -> pl.DataFrame:
    """Every way of saying "not available" is judged by range."""
    reports = reports.with_columns(
        pl.lit(None, pl.Float64).alias(name) for name in MOTION_COLUMNS if name not in reports
    )
    return (
        reports.with_columns(*(measurements(reports[name]) for name in VALID), status=status_codes(reports["status"]))
        .with_columns(pl.when(valid).then(name) for name, valid in VALID.items())
        .select(REPORTS_SCHEMA.names())
        .cast(REPORTS_SCHEMA)
    )


def add_up_audits(audits: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """In the order of the stages, with `read` first and `kept` last."""
    stage = pl.col("stage").replace_strict({"files": 0, "decode": 1, "area": 2, "clocks": 3}, default=4)
    reason = pl.col("reason").replace_strict({"read": 0, "kept": 2}, default=1)
    return (
        pl.concat([AUDIT_SCHEMA.to_frame(), *audits], how="diagonal")  # a cut of format 1 has no distance or time
        .group_by("stage", "source", "day", "reason")
        .agg(pl.sum("rows"), pl.first("distance_m", "duration_s"))
        .sort(stage, "source", "day", reason, "reason")
        .select(AUDIT_SCHEMA.names())
    )
