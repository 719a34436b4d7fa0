"""Find the separator, the header and the columns of a table that a person or another program saved."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence

SEPARATORS = ("\t", ";", "|", ",")
SEARCHED_LINES = 100


def name_key(name: str) -> str:
    """Column names match whatever their case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def split_line(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def find_separator(lines: Sequence[str]) -> str:
    """The one that splits most lines alike. On a tie the comma loses, since it may be a decimal comma."""

    def lines_split_alike(separator: str) -> int:
        widths = Counter(len(split_line(line, separator)) for line in lines[:SEARCHED_LINES])
        return max((count for width, count in widths.items() if width > 1), default=0)

    alike = {separator: lines_split_alike(separator) for separator in SEPARATORS}
    return next(mark for mark in SEPARATORS if alike[mark] >= max(0.9 * max(alike.values()), mark != ","))


def names_in_each_row(rows: Sequence[Sequence[str]], expected: Collection[str]) -> list[int]:
    """How many of the `expected` names each of the first rows holds."""
    wanted = {name_key(name) for name in expected} - {""}
    return [len(wanted & {name_key(cell) for cell in row}) for row in rows[:SEARCHED_LINES]]


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str] = ()) -> int:
    """The index of the row with most of the `expected` names, or else of the first that is as full as the data."""
    rows = rows[:SEARCHED_LINES]
    matches = names_in_each_row(rows, expected)
    if any(matches):
        return matches.index(max(matches))
    # A first column without a name is usual: pandas and R write their row numbers there.
    filled = [any(row) + sum(map(bool, row[1:])) for row in rows]
    counts = sorted(count for count in filled if count)
    usual = counts[len(counts) // 2] if counts else 0
    return next((index for index, count in enumerate(filled) if count >= usual), 0)
