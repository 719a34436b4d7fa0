"""What a column of a user's table is, judged by its name, and its values as text or as numbers."""

import re
from collections.abc import Iterable

import polars as pl

from wakescope.errors import InputError
from wakescope.readers.headers import name_key
from wakescope.readers.numbers import is_gap, parse_numbers, possible_marks

IDENTIFIER_WORDS = {"id", "uid", "uuid", "mmsi", "imo", "eni", "callsign", "name", "shipid", "vesselid", "userid"}
IDENTIFIER_NAMES = {"callsign", "recording", "file"}
LABEL_WORDS = {"type", "shiptype", "vesseltype", "class", "label", "category", "code", "cluster", "group", "target"}
SERIAL_NAME = re.compile(r"(hull|yard|ship|vessel|serial|official|registry|registration|record|file)(no|nr|number)$")
# How and when an item was recorded or filed says nothing about the ship.
BOOKKEEPING_WORDS = {"index", "idx", "unnamed", "date", "timestamp", "datetime", "fold", "split", "offset", "duration"}
BOOKKEEPING_NAMES = {
    *("no", "nr", "number", "row", "time", "start", "end", "starts", "ends", "froms", "tos", "window", "passage"),
    *("sr", "fs", "samplerate", "sampleratehz", "samplingrate", "channels", "bitdepth", ""),
}

# Likeliest first.
NUMBER_NAMES = (*(kind + end for kind in ("mmsi", "imo") for end in ("", "no", "nr", "number")), "lrimoshipno")
VESSEL_NAMES = (*NUMBER_NAMES, "vesselid", "shipid", "vessel", "ship", "vesselname", "shipname", "name")
RECORDING_NAMES = ("recording", "recordingid", "file", "filename")
TYPE_NAMES = ("shiptype", "vesseltype", "aiscode", "aistype", "aistypedecoded", "typecode", "type", "label")
LENGTH_NAMES = ("length", "lengthm", "loa", "loam", "lengthoverall")

# YAML reads each of these as true or false, Norway's NO among them.
YAML_WORDS = {True: ["true", "yes", "on"], False: ["false", "no", "off"]}


def words(name: str) -> set[str]:
    """Both with and without a break before each capital: `ShipLength` has length, and `Power (kW)` has kw."""
    return set(re.findall(r"[^\W\d_]+", f"{name} {re.sub(r'(?<=[a-z])(?=[A-Z])', ' ', name)}".lower()))


def is_identifier(name: str) -> bool:
    return bool(words(name) & IDENTIFIER_WORDS) or name_key(name) in (*IDENTIFIER_NAMES, *VESSEL_NAMES)


def why_no_feature(name: str) -> str | None:
    if is_identifier(name) or SERIAL_NAME.search(name_key(name)):
        return "an identifier"
    if words(name) & LABEL_WORDS or name_key(name) in TYPE_NAMES:
        return "a label or code"
    if words(name) & BOOKKEEPING_WORDS or name_key(name) in BOOKKEEPING_NAMES:
        return "about the record, not the ship"
    return None


def all_named_like(table: pl.DataFrame, names: Iterable[str]) -> list[str]:
    return [column for name in names for column in table.columns if name_key(column) == name]


def named_like(table: pl.DataFrame, names: Iterable[str]) -> str | None:
    """The column with the first of these names; an empty one only if there is no other."""
    return min(all_named_like(table, names), key=lambda column: not table[column].count(), default=None)


def as_text(column: pl.Series) -> pl.Series:
    """Trimmed, null at a gap, and 70.0 as 70."""
    if column.dtype.is_float():
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = _written(column).str.strip_chars()
    is_value = ~is_gap(pl.all()) | (pl.all().str.to_lowercase() == "none")  # "none" is a label like any other
    return text.to_frame().select(pl.when(is_value).then(pl.all())).to_series()


def as_categories(column: pl.Series) -> pl.Series:
    """Text in which spellings that differ only in letter case or spacing become the most frequent one."""
    text = as_text(column).str.normalize().str.replace_all(r"\s+", " ")
    spellings = text.alias("text").value_counts().sort("count", "text", descending=[True, False]).drop_nulls()["text"]
    chosen = spellings.filter(spellings.str.to_lowercase().is_first_distinct())
    return text.str.to_lowercase().replace_strict(
        chosen.str.to_lowercase(), chosen, default=None, return_dtype=pl.String
    )


def as_numbers(column: pl.Series, positive_words: Iterable[str] = ()) -> pl.Series:
    """Null for what is no finite number, and for 0 or less where the column's name has one of `positive_words`."""
    numbers = column.cast(pl.Float64) if _has_number_type(column) else _numbers_among_words(_written(column))
    # A few negative values are placeholders such as -1. More are logarithms or scores, in which 0 is a value too.
    is_signed = numbers.filter(numbers < 0).n_unique() > 3
    is_positive = words(column.name) & {word.lower() for word in positive_words} and not is_signed
    is_valid = numbers.is_finite() & (numbers > (0 if is_positive else -float("inf")))
    return numbers.set(~is_valid.fill_null(False), None).alias(column.name)


def is_among(column: pl.Series, values: Iterable[object]) -> pl.Series:
    """In any letter case. A number matches however it is written."""
    spelt = [word for value in values for word in (YAML_WORDS[value] if isinstance(value, bool) else [str(value)])]
    wanted = pl.Series(spelt, dtype=pl.String).str.strip_chars().str.normalize().str.to_lowercase()
    text = as_text(column).str.normalize().str.to_lowercase()
    numbers = wanted.cast(pl.Float64, strict=False).drop_nulls()
    same_number = text.cast(pl.Float64, strict=False).is_in(numbers.implode())
    return text.is_in(wanted.implode()).fill_null(False) | same_number.fill_null(False)


def stray_words(column: pl.Series) -> pl.Series:
    """The cells that are neither a number nor a gap."""
    if _has_number_type(column):
        return pl.Series(dtype=pl.String)
    text = _written(column)
    return text.filter(~_is_number(text) & ~text.to_frame().select(is_gap(pl.all())).to_series())


def _written(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested():
        raise InputError(f"Column `{column.name}` holds several values a row. Give each a column.")
    if column.dtype in (pl.Binary, pl.Duration):
        raise InputError(f"Column `{column.name}` is of type {column.dtype.base_type()}. Save it as text or numbers.")
    return column.cast(pl.String)


def _has_number_type(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype == pl.Boolean


def _is_number(text: pl.Series) -> pl.Series:
    return parse_numbers(text, ".").is_not_null() | parse_numbers(text, ",").is_not_null()


def _numbers_among_words(text: pl.Series) -> pl.Series:
    cells = text.filter(_is_number(text))
    marks = possible_marks(cells)
    if len(marks) != 1 and len(doubtful := cells.filter(cells.str.contains(r",|\.\d{3}$"))):
        raise InputError(
            f"Column `{text.name}` mixes words and numbers, and {doubtful[0]} could have a decimal mark or a"
            " thousands mark. Leave a cell empty where its value is unknown."
        )
    return parse_numbers(text, "," if marks == {","} else ".")
