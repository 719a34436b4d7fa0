"""NMEA logs, in any time dialect."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wakescope.ais import nmea_lines as lines
from wakescope.ais import nmea_messages as messages
from wakescope.ais.batch import MALFORMED, NOT_A_SHIP, Batch
from wakescope.ais.facts import clean_facts
from wakescope.ais.streams import Member
from wakescope.ais.tables import stamp_reader
from wakescope.errors import InputError
from wakescope.readers.times import CLOCK, DAY_US, midnight
from wakescope.settings.ais import AisSource, IngestSettings

UNITS_PER_DEGREE = 600_000
HOUR_US = DAY_US // 24
BROADCAST_FACTS = pl.Schema(
    {"mmsi": pl.Int64(), "name": pl.String()}
    | dict.fromkeys(("ship_type", "to_bow", "to_stern", "to_port", "to_starboard", "reports"), pl.Int64())
)
DATE_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?(0[1-9]|[12]\d|3[01])(?:[-_T ]?([01]\d|2[0-3]))?"
)


def read_log(member: Member, source: AisSource, settings: IngestSettings) -> Iterator[Batch]:
    clocks = _Clocks(member, source)
    carried = np.zeros(4, np.int64)
    waiting = np.zeros(0, lines.SENTENCE)
    for block, stop in _with_next_line(member.blocks):
        text = np.frombuffer(block, np.uint8)
        # A sentence takes at least 16 bytes. Zeros that are never touched take no memory.
        sentences = np.zeros(len(waiting) + len(text) // 16 + 2, lines.SENTENCE)
        sentences[: len(waiting)] = waiting
        found, line_kinds = lines.scan_lines(text, stop, carried, sentences[len(waiting) :])
        sentences = sentences[: len(waiting) + found]
        fate = messages.join_parts(sentences, int(settings.fragment_timeout_s * 1e6))
        if stop == len(block):
            fate[fate == messages.WAITING] = messages.ORPHAN
        rows_read = line_kinds.sum() + len(waiting)
        waiting = sentences[fate == messages.WAITING]  # counted in the block that settles them
        yield _batch(sentences, fate, line_kinds, int(rows_read) - len(waiting), clocks)


def _with_next_line(blocks: Iterator[bytes]) -> Iterator[tuple[bytes, int]]:
    """Blocks, and where to stop in each: a sentence's time may be on the next line, so the last line waits."""
    block = next(blocks, b"")
    for following in blocks:
        stop = block.rfind(b"\n", 0, -1) + 1
        if not block[stop:].strip():
            stop = block.rfind(b"\n", 0, len(block.rstrip())) + 1
        yield block, stop
        block = block[stop:].rstrip() + b"\n" + following
    yield block, len(block)


def _batch(sentences: NDArray, fate: NDArray, line_kinds: NDArray, rows_read: int, clocks: "_Clocks") -> Batch:
    rows = np.flatnonzero(fate == messages.WHOLE)
    fields = dict(zip(messages.FIELDS, messages.decode_fields(sentences, rows), strict=True))
    kinds, fates = np.bincount(fields["kind"], minlength=5), np.bincount(fate, minlength=4)
    is_fix = fields["kind"] == messages.POSITION
    wanted = is_fix | (fields["draught"] > 0)
    raw = pl.DataFrame(fields).filter(pl.Series(wanted))
    reports = clocks.read(sentences["stamp"][rows[wanted]], sentences["clock"][rows[wanted]]).hstack(
        raw.select(
            pl.col("mmsi").cast(pl.Int64),
            # numpy divides exactly; polars multiplies by the reciprocal
            *(pl.Series(name, raw[name].to_numpy() / UNITS_PER_DEGREE) for name in ("lon", "lat")),
            pl.col("sog", "cog", "draught") / 10,
            "heading",
            "status",
            is_fix=pl.col("kind") == messages.POSITION,
        )
    )
    dropped = {
        "time stamp line": line_kinds[lines.STAMP_LINE],
        "not an AIS sentence": line_kinds[lines.OTHER_LINE],
        "bad checksum": line_kinds[lines.BAD_CHECKSUM],
        MALFORMED: line_kinds[lines.MALFORMED_LINE] + kinds[messages.JUNK],
        "later part of a message": fates[messages.LATER_PART],
        "incomplete message": fates[messages.ORPHAN],
        "static report": kinds[messages.STATIC],
        NOT_A_SHIP: kinds[messages.FROM_NO_SHIP],
        "other message type": kinds[messages.OTHER_TYPE],
    }
    has_facts = (fields["kind"] == messages.STATIC) | (is_fix & (fields["type"] == 19))
    timed_rows = np.count_nonzero(sentences["clock"] != lines.NO_TIME)
    return Batch(reports, _facts(sentences[rows[has_facts]]), rows_read, dropped, int(timed_rows))


def _facts(sentences: NDArray) -> pl.DataFrame:
    payloads = np.ascontiguousarray(sentences["payload"]).view(f"S{lines.KEPT_CHARACTERS}").ravel()
    decoded = ((static_report(payload), count) for payload, count in Counter(payloads.tolist()).items())
    rows = [(*facts, count) for facts, count in decoded if facts]
    return clean_facts(pl.DataFrame(rows, schema=BROADCAST_FACTS, orient="row"))


@lru_cache(maxsize=100_000)
def static_report(payload: bytes) -> tuple | None:
    """A ship repeats its static report every six minutes; pyais sees it once."""
    from pyais.exceptions import AISBaseException
    from pyais.messages import MSG_CLASS, bit_vector

    bits = bit_vector(payload)
    message_type = bits.get(0, 6)
    try:
        message = MSG_CLASS[message_type].from_vector(bits)
    except AISBaseException:
        return None
    # pyais rounds reserved codes (67 to 65, 38 to 0).
    code = bits.get({5: 232, 19: 263, 24: 40}[message_type], 8) if hasattr(message, "ship_type") else None
    sides = (getattr(message, side, None) for side in ("to_bow", "to_stern", "to_port", "to_starboard"))
    return message.mmsi, getattr(message, "shipname", None), code, *sides


class _Clocks:
    """Completes the stamps that do not tell their date by themselves."""

    def __init__(self, member: Member, source: AisSource) -> None:
        self.member, self.dates = member, stamp_reader(member, source.date_order)
        self.latest_us: int | None = None

    def read(self, stamps: NDArray[np.int64], clocks: NDArray) -> pl.DataFrame:
        if (undated := clocks == lines.TIME_OF_DAY).any():
            stamps[undated] = self._dated(stamps[undated])
        if (year_last := clocks == lines.YEAR_LAST).any():
            stamps[year_last] = self._ordered(stamps[year_last])
        stamps = stamps.view("datetime64[us]")
        stamps[clocks == lines.NO_TIME] = np.datetime64("NaT")
        return pl.DataFrame({"clock": pl.Series(stamps, dtype=CLOCK), "is_utc": clocks == lines.UTC})

    def _dated(self, since_midnight_us: NDArray[np.int64]) -> NDArray[np.int64]:
        """The date is in the file's name; each stamp then lies within half a day of the one before."""
        if self.latest_us is None:
            earliest_us = self._start_in_name_us()
            self.latest_us = earliest_us + int(since_midnight_us[0] - earliest_us) % DAY_US
        steps_us = (np.diff(since_midnight_us, prepend=self.latest_us) + DAY_US // 2) % DAY_US - DAY_US // 2
        stamps = self.latest_us + np.cumsum(steps_us)
        self.latest_us = int(stamps[-1])
        return stamps

    def _start_in_name_us(self) -> int:
        """The earliest that the first stamp can be."""
        found = DATE_IN_NAME.search(self.member.name)
        try:
            year, month, day, hour = found.groups() if found else ("", "", "", "")
            start = datetime(int(year), int(month), int(day), int(hour or 0))
        except ValueError:
            raise InputError(
                f"{self.member.where} has times without a date, so its name has to hold one: 20220501-120000.nmea.txt."
            ) from None
        return (start - datetime(1970, 1, 1)) // timedelta(microseconds=1) - (2 * HOUR_US if hour else 0)

    def _ordered(self, stamps: NDArray[np.int64]) -> NDArray[np.int64]:
        written, which = np.unique(stamps // DAY_US, return_inverse=True)
        year, first, second = written // 10_000, written // 100 % 100, written % 100
        month_first = self.dates.month_first(zip(first.tolist(), second.tolist(), year.tolist(), strict=True))
        days = pl.Series(written if month_first else year * 10_000 + second * 100 + first)
        # A date that does not exist in this order becomes one that is refused later.
        midnights = pl.select(midnight(pl.lit(days)).dt.epoch("us").fill_null(0)).to_series().to_numpy()
        return midnights[which] + stamps % DAY_US
