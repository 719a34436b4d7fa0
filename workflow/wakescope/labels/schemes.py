"""Labelling schemes: a column as it is, a user's value lists and ranges, or a built-in one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from wakescope.errors import InputError
from wakescope.labels.columns import (
    LENGTH_NAMES,
    TYPE_NAMES,
    all_named_like,
    as_categories,
    as_numbers,
    as_text,
    is_among,
)
from wakescope.labels.sources import BACKGROUND, Source
from wakescope.readers.user_tables import find_column
from wakescope.settings.labelling import LabellingJob, Scheme
from wakescope.ship_types.codes import ship_group, type_code, type_name

MOST_LABELS = 1000
# Words of ShipsEar and DeepShip that AIS has no name for.
MORE_TYPE_WORDS = {"mussel|fishboat": 30, "motorboat": 37, "liner": 60, "high special": 40}
SHIPSEAR_CODES = {"A": [30, 31, 32, 33, 52], "B": [36, 37, 50], "C": range(60, 70), "D": range(70, 90)}
DEEPSHIP_CODES = {"cargo": range(70, 80), "passenger": range(60, 70), "tanker": range(80, 90), "tug": [31, 32, 52]}
LENGTH_CLASSES = Scheme(
    column="length",
    ranges={"under 25 m": (None, 25), "25-50 m": (25, 50), "50-100 m": (50, 100), "100 m or more": (100, None)},
)


def _by_code(code: pl.Expr, codes: Mapping[str, Sequence[int]]) -> pl.Expr:
    labels = {number: label for label, numbers in codes.items() for number in numbers}
    return code.replace_strict(labels, default=None, return_dtype=pl.String)


def _shipsear(code: pl.Expr, text: pl.Expr) -> pl.Expr:
    return (
        pl.when(text.str.contains("background|ambient"))
        .then(pl.lit("E"))
        .when(text.str.contains("liner|cruise"))
        .then(pl.lit("D"))
        .otherwise(_by_code(code, SHIPSEAR_CODES))
    )


# Each takes the AIS code and the type as it was written, in lower case.
FROM_TYPE: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "ais_type": lambda code, _: type_name(code),
    "ship_group": lambda code, _: ship_group(code),
    "shipsear": _shipsear,
    "deepship": lambda code, _: _by_code(code, DEEPSHIP_CODES),
}


@dataclass(frozen=True)
class Labels:
    values: pl.Series
    """Null where an item is unlabelled."""
    column: str
    """What they are made from."""
    uncovered: list[str]
    """Values of that column for which the scheme has no label."""


def make_labels(name: str, source: Source, job: LabellingJob, own_schemes: Mapping[str, Scheme]) -> Labels:
    """A name means one of the user's schemes, else a column, else a built-in scheme."""
    table, key = source.table, name.lower()
    own = next((scheme for own_name, scheme in own_schemes.items() if own_name.lower() == key), None)
    if own:
        column = find_column(table, own.column, f"Setting `schemes.{name}.column`: {source.path}")
        values = _apply(own, table[column], job.positive)
    elif key not in (*FROM_TYPE, "length_class") or find_column(table, name, source.where("labels"), required=False):
        column = source.column(name, "labels")
        values = as_categories(table[column])
    elif key == "length_class":
        columns = _candidates(source, name, job.length_column, "length_column", LENGTH_NAMES)
        column = max(columns, key=lambda column: _length_classes(table[column]).count())
        values = _length_classes(table[column])
    else:
        # A register may also have type codes of its own, which are not those of AIS.
        columns = _candidates(source, name, job.type_column, "type_column", TYPE_NAMES)
        column = max(columns, key=lambda column: _from_type("ais_type", table[column]).count())
        values = _from_type(key, table[column])
    if job.hydrophone:
        is_background = table["presence"] == BACKGROUND
        values = values.set(is_background, "E" if key == "shipsear" else BACKGROUND)
    if values.n_unique() > MOST_LABELS:
        raise InputError(
            f"{source.where('labels')} has {values.n_unique():,} different values in `{name}`, and a scheme can have"
            f" {MOST_LABELS:,}. Group them under `schemes`, by value lists or ranges."
        )
    uncovered = as_text(table[column]).filter(values.is_null()).drop_nulls().unique().sort()
    return Labels(values.alias(name), column, uncovered.to_list())


def _candidates(source: Source, scheme: str, given: str | None, key: str, usual_names: tuple[str, ...]) -> list[str]:
    columns = [source.column(given, key)] if given else all_named_like(source.table, usual_names)
    if not columns:
        raise InputError(f"{source.where('labels')} has no column that `{scheme}` can be made from. Set `{key}`.")
    return columns


def _length_classes(lengths_m: pl.Series) -> pl.Series:
    return _apply(LENGTH_CLASSES, lengths_m.alias("length"), ["length"])


def _from_type(scheme: str, written: pl.Series) -> pl.Series:
    text = pl.col("text")
    code = pl.coalesce(
        type_code(text), *(pl.when(text.str.contains(words)).then(code) for words, code in MORE_TYPE_WORDS.items())
    )
    spelt = as_text(written).str.to_lowercase().to_frame("text")
    types = spelt.unique().with_columns(code=code).select(text, label=FROM_TYPE[scheme](pl.col("code"), text))
    return spelt.join(types, on="text", how="left", maintain_order="left")["label"]


def _apply(scheme: Scheme, column: pl.Series, positive_words: list[str]) -> pl.Series:
    """Value lists go before ranges. A gap has no label, not even `otherwise`."""
    labels = pl.repeat(None, len(column), dtype=pl.String, eager=True)
    is_known = as_text(column).is_not_null()
    if scheme.ranges:
        numbers = as_numbers(column, positive_words)
        is_known = numbers.is_not_null()
    labels = labels.set(is_known, scheme.otherwise)
    for low, high, label in scheme.spans():
        labels = labels.set(numbers.is_between(low, high, closed="left").fill_null(False), label)
    for label, values in scheme.values.items():
        labels = labels.set(is_among(column, values), label)
    return labels
