"""Find each line's sentence and its time in a block of bytes. numba does not check bounds: every read here does."""

import numpy as np
from numpy.typing import NDArray

from wakescope.kernels import kernel

Bytes = NDArray[np.uint8]

KEPT_CHARACTERS = 72  # a type 5 message, the longest that is decoded, has 71
SENTENCE = np.dtype(
    [(name, np.int64) for name in ("stamp", "station", "thread", "line")]
    + [(name, np.int16) for name in ("clock", "part", "parts", "length", "fill_bits")]
    + [("payload", np.uint8, KEPT_CHARACTERS)],
    align=True,
)
# What `stamp` holds: microseconds since 1970, on a UTC or a local clock; microseconds since midnight; or a date with
# the year last, as (yyyy * 10000 + first number * 100 + second number) days plus the time of day.
NO_TIME, UTC, LOCAL, TIME_OF_DAY, YEAR_LAST = range(5)
GOOD, STAMP_LINE, OTHER_LINE, BAD_CHECKSUM, MALFORMED_LINE = range(5)
DAY_US = 86_400_000_000
NEXT_LINE_STAMP = np.frombuffer(b"!DATE-TIME", np.uint8)
GATEHOUSE_STAMP = np.frombuffer(b"$PGHP,1,", np.uint8)
NEWLINE, SPACE, BANG, DOLLAR, STAR, PLUS, COMMA, MINUS, DOT, SLASH, COLON, BACKSLASH = b"\n !$*+,-./:\\"


@kernel()
def scan_lines(text: Bytes, stop: int, carried: NDArray[np.int64], sentences: NDArray) -> tuple[int, NDArray[np.int64]]:
    """Fill `sentences` from the lines that start before `stop`. Returns their number, and the lines of each kind.

    `carried` passes from block to block the line number, and the stamp, clock and station given on a line before.
    """
    counts = np.zeros(5, np.int64)
    found = 0
    start = _skip_blanks(text, 0)
    while start < stop:
        end = _find(text, start, len(text), NEWLINE)
        following = _skip_blanks(text, end)
        carried[0] += 1
        begin = start
        while begin < end and (text[np.uint64(begin)] > DOLLAR or not _begins_sentence(text, begin, end)):
            begin += 1
        if begin == end:
            kind = _read_other_line(text, start, end, carried)
        else:
            kind, after = _read_sentence(text, begin, end, sentences[found])
            if kind == GOOD:
                _read_envelope(text, start, begin, after, end, following, carried, sentences[found])
                found += 1
            carried[1:] = 0
        counts[kind] += 1
        start = following
    return found, counts


@kernel(forceinline=True)
def _read_sentence(text: Bytes, begin: int, end: int, sentence: np.void) -> tuple[int, int]:
    """`!AIVDM,parts,part,id,channel,payload,fill*checksum`. Returns the kind of line, and where the sentence ends."""
    star = _find(text, begin, end, STAR)
    if not _is_intact(text, begin, star, end):
        return BAD_CHECKSUM, end
    parts, at = _number(text, begin + 7, star)
    part, ids = _number(text, at + 1, star)
    at = _field_end(text, _field_end(text, ids + 1, star) + 1, star) + 1
    payload_end = _field_end(text, at, star)
    fill_bits, _ = _number(text, payload_end + 1, star)
    if not 1 <= part <= parts <= 9 or payload_end >= star or fill_bits > 5 or payload_end - at > 1000:
        return MALFORMED_LINE, end
    payload = sentence["payload"]
    for index in range(payload_end - at):
        character = text[np.uint64(at + index)]
        if not (48 <= character <= 87 or 96 <= character <= 119):
            return MALFORMED_LINE, end
        if index < KEPT_CHARACTERS:
            payload[np.uint64(index)] = character
    sentence["parts"], sentence["part"] = parts, part
    sentence["length"], sentence["fill_bits"] = payload_end - at, fill_bits
    sentence["thread"] = _hash(text, begin + 1, begin + 8) * 31 + _hash(text, ids, at) if parts > 1 else 0
    return GOOD, star + 3


@kernel(forceinline=True)
def _read_envelope(
    text: Bytes, start: int, begin: int, after: int, end: int, following: int, carried: NDArray, sentence: np.void
) -> None:
    """The time, station and group, from whichever comes first of tag block, suffix, prefix, line before, line after."""
    stamp, clock, station, group, tags = _read_tags(text, start, begin)
    at = after
    while at < end:
        if text[at] == COMMA and at + 1 < end and text[at + 1] in (ord("r"), ord("b"), ord("B")):
            station = _hash(text, at + 1, _field_end(text, at + 1, end))
        at += 1
    if clock == NO_TIME:
        stamp, clock = _find_stamp(text, after, end)
    if clock == NO_TIME:
        stamp, clock = _find_stamp(text, start, tags)
    if clock == NO_TIME:
        stamp, clock = carried[1], carried[2]
    if clock == NO_TIME and _starts_with(text, following, NEXT_LINE_STAMP):
        at = following + len(NEXT_LINE_STAMP)
        while at < len(text) and text[at] in (COMMA, SPACE):
            at += 1
        stamp, _ = _time_of_day(text, at, len(text))
        stamp, clock = (stamp, TIME_OF_DAY) if stamp >= 0 else _stamp_at(text, at, len(text))
    sentence["stamp"], sentence["clock"], sentence["line"] = stamp, clock, carried[0]
    sentence["station"] = station if station else carried[3]
    sentence["thread"] = sentence["thread"] * 31 + group


@kernel()
def _read_other_line(text: Bytes, start: int, end: int, carried: NDArray[np.int64]) -> int:
    """A Gatehouse line, or a tag block on a line of its own, tells the time of the next sentence."""
    stamp, clock, station, _, tags = _read_tags(text, start, end)
    while tags < end and text[tags] != DOLLAR:
        tags += 1
    at = start if text[start] == DOLLAR else tags
    if at < end and _starts_with(text, at, GATEHOUSE_STAMP):
        fields = np.zeros(10, np.int64)  # date, time, ms, country, region, station
        star = _find(text, at, end, STAR)
        intact = _is_intact(text, at, star, end)
        at += len(GATEHOUSE_STAMP)
        for index in range(len(fields)):
            fields[index], _ = _number(text, at, star)
            at = _field_end(text, at, star) + 1
        day = _day_number(fields[0], fields[1], fields[2])
        if not intact or day < 0 or fields[3] > 23 or fields[4] > 59 or fields[5] > 60 or fields[6] > 999:
            carried[1:] = 0
            return MALFORMED_LINE if intact else BAD_CHECKSUM
        stamp = day * DAY_US + ((fields[3] * 60 + fields[4]) * 60 + fields[5]) * 1_000_000 + fields[6] * 1000
        clock, station = UTC, fields[9]
    if clock != NO_TIME:
        carried[1], carried[2], carried[3] = stamp, clock, station
        return STAMP_LINE
    return STAMP_LINE if _starts_with(text, start, NEXT_LINE_STAMP) else OTHER_LINE


@kernel(forceinline=True)
def _read_tags(text: Bytes, start: int, end: int) -> tuple[int, int, int, int, int]:
    """Stamp, clock, station and group from the tag blocks, and where those begin. Their checksums may be dummies."""
    stamp, clock, station, group = 0, NO_TIME, 0, 0
    start = _find(text, start, end, BACKSLASH)
    for at in range(start, end - 3):
        if text[at + 2] == COLON and text[at] in (BACKSLASH, COMMA):
            value_end = at + 3
            while value_end < end and text[value_end] not in (COMMA, STAR, BACKSLASH):
                value_end += 1
            if text[at + 1] == ord("c") and clock == NO_TIME:
                stamp, clock = _stamp_at(text, at + 3, value_end)
            elif text[at + 1] == ord("s"):
                station = _hash(text, at + 3, value_end)
            elif text[at + 1] == ord("g"):
                group = _hash(text, _number(text, at + 3, value_end)[1], value_end)
    return stamp, clock, station, group, start


@kernel(forceinline=True)
def _find_stamp(text: Bytes, start: int, end: int) -> tuple[int, int]:
    for at in range(start, end):
        if _is_digit(text[at]) and (at == start or text[at - 1] <= COMMA or text[at - 1] in (59, 91, 124)):  # ; [ |
            stamp, clock = _stamp_at(text, at, end)
            if clock != NO_TIME:
                return stamp, clock
    return 0, NO_TIME


@kernel(forceinline=True)
def _stamp_at(text: Bytes, start: int, end: int) -> tuple[int, int]:
    """An epoch in s, ms or us, or a date and a time with or without a zone."""
    first, at = _number(text, start, end)
    digits = at - start
    if digits in (10, 13, 16):
        stamp = first * 10 ** (16 - digits) + (_fraction_us(text, at, end)[0] if digits == 10 else 0)
        return (stamp, UTC) if 0.9e15 < stamp < 3e15 else (0, NO_TIME)
    clock = LOCAL
    if digits in (8, 14):
        first, at = _number(text, start, start + 8)
        day = _day_number(first // 10_000, first // 100 % 100, first % 100)
    elif at < end and text[at] in (MINUS, SLASH, DOT):
        dotted = text[at] == DOT
        second, at = _number(text, at + 1, end)
        third, at = _number(text, at + 1, end)
        if digits == 4:
            day = _day_number(first, second, third)
        elif dotted:
            day = _day_number(third, second, first)
        else:
            is_date = max(_day_number(third, first, second), _day_number(third, second, first)) >= 0
            day, clock = third * 10_000 + first * 100 + second if is_date else -1, YEAR_LAST
    else:
        return 0, NO_TIME
    while at < end and text[at] in (SPACE, COMMA, MINUS, ord("T"), ord("_"), ord("\t"), ord(";")):
        at += 1
    since_midnight_us, at = _time_of_day(text, at, end)
    if day < 0 or since_midnight_us < 0:
        return 0, NO_TIME
    stamp = day * DAY_US + since_midnight_us
    if clock == LOCAL and at < end and text[at] in (ord("Z"), ord("U")):
        return stamp, UTC
    if at + 1 < end and text[at] in (PLUS, MINUS) and _is_digit(text[at + 1]):
        if clock == YEAR_LAST:  # an offset cannot be taken from a date whose order is still open
            return 0, NO_TIME
        hours, after = _number(text, at + 1, min(at + 3, end))
        after += after < end and text[after] == COLON
        offset_us = (hours * 60 + _number(text, after, min(after + 2, end))[0]) * 60_000_000
        return stamp - offset_us if text[at] == PLUS else stamp + offset_us, UTC
    return stamp, clock


@kernel(forceinline=True)
def _time_of_day(text: Bytes, start: int, end: int) -> tuple[int, int]:
    """Microseconds since midnight from 12:00:01.5, 1:00:01 PM or 120001, or -1; and where the next word begins."""
    hour, at = _number(text, start, end)
    if at - start == 6:
        hour, minute, second = hour // 10_000, hour // 100 % 100, hour % 100
    elif start < at < end and text[at] == COLON:
        minute, colon = _number(text, at + 1, end)
        second, at = _number(text, colon + 1, end)
        if at != colon + 3 or text[colon] != COLON:
            return -1, at
    else:
        return -1, at
    fraction_us, at = _fraction_us(text, at, end)
    at += at < end and text[at] == SPACE
    if at + 1 < end and text[at] in (ord("A"), ord("P")) and text[at + 1] == ord("M"):
        hour = hour % 12 + 12 * (text[at] == ord("P"))
    valid = hour < 24 and minute < 60 and second <= 60
    return ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction_us if valid else -1, at


@kernel(forceinline=True)
def _fraction_us(text: Bytes, at: int, end: int) -> tuple[int, int]:
    if at >= end or text[at] != DOT:
        return 0, at
    fraction, after = _number(text, at + 1, min(at + 7, end))
    return fraction * 10 ** (7 - (after - at)), _number(text, after, end)[1]


@kernel(forceinline=True)
def _day_number(year: int, month: int, day: int) -> int:
    """Days since 1970, or -1 for no date. Within these years every fourth is a leap year."""
    if not (1970 <= year < 2100 and 1 <= month <= 12 and day >= 1):
        return -1
    days_before = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365)
    leap = year % 4 == 0
    if day > days_before[month] - days_before[month - 1] + (leap and month == 2):
        return -1
    return (year - 1970) * 365 + (year - 1969) // 4 + days_before[month - 1] + (leap and month > 2) + day - 1


@kernel(forceinline=True)
def _begins_sentence(text: Bytes, at: int, end: int) -> bool:
    return (
        text[at] in (BANG, DOLLAR)
        and at + 6 < end
        and text[at + 3] == ord("V")
        and text[at + 4] == ord("D")
        and text[at + 5] in (ord("M"), ord("O"))
        and text[at + 6] == COMMA
    )


@kernel(forceinline=True)
def _number(text: Bytes, at: int, end: int) -> tuple[int, int]:
    """The digits at `at` (0 if none), and where they end."""
    value = np.int64(0)
    while at < end and _is_digit(text[at]):
        value = np.minimum(value, 10**17) * 10 + np.int64(text[at]) - 48
        at += 1
    return int(value), at


@kernel(forceinline=True)
def _starts_with(text: Bytes, at: int, word: Bytes) -> bool:
    matched = 0
    while matched < len(word) and at + matched < len(text) and text[at + matched] == word[matched]:
        matched += 1
    return matched == len(word)


@kernel(forceinline=True)
def _field_end(text: Bytes, at: int, end: int) -> int:
    return _find(text, at, end, COMMA)


@kernel(forceinline=True)
def _find(text: Bytes, at: int, end: int, character: int) -> int:
    """`end` if it is not there. An unsigned index spares numba's test for a negative one."""
    while at < end and text[np.uint64(at)] != character:
        at += 1
    return at


@kernel(forceinline=True)
def _is_intact(text: Bytes, begin: int, star: int, end: int) -> bool:
    checksum = 0
    for at in range(begin + 1, star):
        checksum ^= text[np.uint64(at)]
    return star + 2 < end and checksum == _hex(text[star + 1]) * 16 + _hex(text[star + 2])


@kernel(forceinline=True)
def _skip_blanks(text: Bytes, at: int) -> int:
    while at < len(text) and text[at] <= SPACE:
        at += 1
    return at


@kernel(forceinline=True)
def _hash(text: Bytes, start: int, end: int) -> int:
    value = np.int64(1)
    for at in range(start, end):
        value = value * 1_000_003 + np.int64(text[at])
    return int(value)


@kernel(forceinline=True)
def _is_digit(character: int) -> bool:
    return 48 <= character <= 57


@kernel(forceinline=True)
def _hex(character: int) -> int:
    letter = np.int64(character) | 32
    return int(np.int64(character) - 48 if _is_digit(character) else letter - 87 if 97 <= letter <= 102 else -999)
