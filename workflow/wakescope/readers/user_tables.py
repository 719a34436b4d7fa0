"""Users' registers and label tables, as people save them: CSV of any dialect, xlsx or Parquet."""

import csv
import difflib
import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import Literal, overload

import polars as pl

from wakescope.errors import InputError
from wakescope.readers.headers import SEARCHED_LINES, find_header, find_separator, name_key, names_in_each_row
from wakescope.readers.numbers import DecimalMark, is_gap, parse_numbers, possible_marks

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LARGEST_EXACT_INTEGER = 2**53
MAX_EXPANSION, SMALL_BYTES = 300, 20_000_000  # real workbooks expand about 10 times


def read_user_table(path: str | Path, *, expected: Sequence[str] = (), numbers: bool = True) -> pl.DataFrame:
    """Columns keep their spelling. `expected` names help to find the header. Without `numbers`, cells stay text."""
    tables = read_user_tables(path, expected=expected, numbers=numbers)
    if len(tables) > 1:
        raise InputError(f"{path} has these columns on several sheets: {', '.join(tables)}. Put all rows on one.")
    return tables.popitem()[1]


def read_user_tables(path: str | Path, *, expected: Sequence[str], numbers: bool) -> dict[str, pl.DataFrame]:
    """By name, each sheet that has most of the `expected` columns. Any other file is one sheet."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if content.startswith(b"PAR1"):
        try:
            return {"": pl.read_parquet(content)}
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{path} is a damaged Parquet file: {error}") from error
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheets, separator = _sheet_rows(content, path, expected), ","
    else:
        rows, separator = _text_rows(content, path)
        sheets = {"": rows}
    tables = {name: _below_header(rows, path, expected) for name, rows in sheets.items()}
    return {name: _with_numbers(table, separator, path) if numbers else table for name, table in tables.items()}


@overload
def find_column(table: pl.DataFrame, name: str, where: str = ..., *, required: Literal[True] = ...) -> str: ...
@overload
def find_column(table: pl.DataFrame, name: str, where: str = ..., *, required: bool) -> str | None: ...
def find_column(table: pl.DataFrame, name: str, where: str = "The table", *, required: bool = True) -> str | None:
    """The table's own spelling of `name`. `where` begins the message: "Setting `vessels`: ships.csv"."""
    if name in table.columns:
        return name
    found = [column for column in table.columns if name_key(column) == name_key(name)]
    if len(found) > 1:
        raise InputError(f"{where} has several columns that could be `{name}`: {', '.join(found)}.")
    if found or not required:
        return found[0] if found else None
    spelt = {column.lower(): column for column in table.columns}
    nearest = difflib.get_close_matches(name.lower(), spelt, n=1)
    hint = f"Did you mean `{spelt[nearest[0]]}`?" if nearest else f"It has: {', '.join(table.columns[:30])}."
    raise InputError(f"{where} has no column `{name}`. {hint}")


def _text_rows(content: bytes, path: str | Path) -> tuple[list[list[str]], str]:
    from charset_normalizer import from_bytes

    decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in str(decoded):
        raise InputError(f"{path} is not a CSV, xlsx or Parquet table. Save it as one of those.")
    text = str(decoded)
    separator = find_separator(text.splitlines()[:SEARCHED_LINES])
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        rows = list(reader)
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Is a quotation mark left open?") from error
    if reader.line_num > len(rows) and text.count('"') % 2:
        raise InputError(f"{path} has a quotation mark that is never closed, which would swallow the rows after it.")
    return rows, separator


def _sheet_rows(content: bytes, path: str | Path, expected: Sequence[str]) -> dict[str, list[list[str]]]:
    """The sheets that have most of the `expected` columns; if none has any, the first."""
    import fastexcel

    _refuse_if_swollen(content, path)
    try:
        book = fastexcel.read_excel(content)
        read = {name: book.load_sheet(name, header_row=None, dtypes="string").to_polars() for name in book.sheet_names}
    except fastexcel.FastExcelError as error:
        raise InputError(f"{path} is not a readable spreadsheet: {str(error).splitlines()[0]}") from error
    sheets = {name: sheet.fill_null("").to_numpy().tolist() for name, sheet in read.items() if sheet.height}
    matches = {name: max(names_in_each_row(rows, expected)) for name, rows in sheets.items()}
    most = max(matches.values(), default=0)
    best = [name for name in sheets if matches[name] == most]
    return {name: sheets[name] for name in (best if most else best[:1])} or {"": []}


def _refuse_if_swollen(content: bytes, path: str | Path) -> None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > max(MAX_EXPANSION * len(content), SMALL_BYTES):
            raise InputError(f"{path} expands to more than {MAX_EXPANSION} times its size. Save the table as CSV.")


def _below_header(rows: list[list[str]], path: str | Path, expected: Sequence[str]) -> pl.DataFrame:
    rows = [row for row in rows if "".join(row).strip()]
    if not rows:
        raise InputError(f"{path} is empty.")
    header, *body = rows[find_header(rows, expected) :]
    body = [row for row in body if row != header]
    if surplus := next((row for row in body if "".join(row[len(header) :]).strip()), None):
        raise InputError(
            f"{path} has a row with more cells than its header: {surplus[:30]}."
            " Put quotation marks around a value that holds the separator."
        )
    columns: dict[str, pl.Series] = {}
    for written, *cells in islice(zip_longest(header, *body), len(header)):
        name, column = written.strip(), pl.Series(cells, dtype=pl.String).str.strip_chars().replace("", None)
        if name in columns and not columns[name].equals(column):
            raise InputError(f"{path} has two different columns called `{name}`. Rename one.")
        if name:
            columns[name] = column
    return pl.DataFrame(columns)


def _with_numbers(table: pl.DataFrame, separator: str, path: str | Path) -> pl.DataFrame:
    """Columns go by their place here: polars takes a name such as `*` or `^a$` for a pattern."""
    names = table.columns
    table.columns = [str(place) for place in range(table.width)]
    values = table.select(pl.when(~is_gap(pl.all())).then(pl.all()))
    # A code such as 007 stays text.
    marks = {column.name: possible_marks(column) for column in values if not column.str.contains(r"^0\d+$").any()}
    shown = {mark for possible in marks.values() if len(possible) == 1 for mark in possible}
    for place, possible in marks.items():
        where = f"{path}, column `{names[int(place)]}`"
        if possible and (numbers := _numbers(values[place], possible, shown, separator, where)) is not None:
            table = table.with_columns(numbers)
    table.columns = names
    return table


def _numbers(
    text: pl.Series, possible: set[DecimalMark], shown: set[DecimalMark], separator: str, where: str
) -> pl.Series | None:
    """Where a column reads with either decimal mark, the one that the other columns have `shown` decides."""
    marked = text.filter(text.str.contains("[.,]"))
    if len(possible) > 1 and len(marked):
        if len(shown) == 1:
            possible = shown
        elif separator == "," and "," not in marked[0]:
            possible = {"."}
        else:
            raise InputError(
                f"{where}: {marked[0]} could have a decimal mark or a thousands mark."
                " Save the table with decimal points and commas between the cells, or as xlsx."
            )
    numbers = parse_numbers(text, min(possible)).alias(text.name)
    if (numbers.abs() >= LARGEST_EXACT_INTEGER).any() and not len(marked):
        return None  # a long identifier
    is_whole = ((numbers == numbers.round()) & (numbers.abs() < LARGEST_EXACT_INTEGER)).all()
    return numbers.cast(pl.Int64) if is_whole and numbers.count() else numbers
