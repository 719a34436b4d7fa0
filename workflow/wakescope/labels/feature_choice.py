"""Which columns of a table are features. None that gives the answer away, unless the user lists it."""

from collections.abc import Mapping

import polars as pl

from wakescope.errors import InputError
from wakescope.labels.columns import as_numbers, is_identifier, stray_words, why_no_feature
from wakescope.labels.schemes import Labels
from wakescope.labels.sources import ROW, Source
from wakescope.settings.labelling import LabellingJob

# A column of numbers may hold stray words such as "unknown", which are then gaps.
STRAY_SHARE = 0.25


def listed_features(
    job: LabellingJob, source: Source, identifiers: set[str], schemes: Mapping[str, Labels]
) -> list[str]:
    columns = list(dict.fromkeys(source.column(name, "features") for name in job.features or []))
    for column in columns:
        where = f"{source.where('features')}, column `{column}`"
        if column in identifiers or is_identifier(column):
            raise InputError(f"{where} is an identifier, which would cluster ships by who they are. Leave it out.")
        if any(column == labels.column and column.lower() == name.lower() for name, labels in schemes.items()):
            raise InputError(f"{where} is also under `labels`, so it would give the answer away. Leave it out.")
        if not _is_numeric(source.table[column]):
            raise InputError(f"{where} holds text such as {stray_words(source.table[column])[0]!r}, not numbers.")
        if not as_numbers(source.table[column], job.positive).count() and not job.hydrophone:
            raise InputError(f"{where} has only gaps.")
    return columns


def default_features(
    source: Source, identifiers: set[str], schemes: Mapping[str, Labels]
) -> tuple[list[str], dict[str, str]]:
    """The numeric columns to use, and why each other numeric column is left out."""
    features, left_out = [], {}
    for column in source.table.drop(ROW):
        if (
            not (column.dtype.is_numeric() or column.dtype == pl.String)
            or not column.count()
            or not _is_numeric(column)
        ):
            continue
        reason = "an identifier" if column.name in identifiers else why_no_feature(column.name)
        for name, labels in schemes.items():
            if column.name == labels.column:
                reason = f"the scheme {name} is made from it"
            elif not reason and _is_a_recoding(column, labels.values):
                reason = f"the labels of {name} as numbers"
        if not reason and _counts_or_names_rows(as_numbers(column).drop_nulls()):
            reason = "an identifier, by its values"
        if not reason and as_numbers(column).drop_nulls().n_unique() < 2:
            reason = "the same in every row"
        if reason:
            left_out[column.name] = reason
        else:
            features.append(column.name)
    return features, left_out


def _is_numeric(column: pl.Series) -> bool:
    return len(stray_words(column)) <= STRAY_SHARE * column.count()


def _counts_or_names_rows(numbers: pl.Series) -> bool:
    """A running number, or MMSIs under another name."""
    if len(numbers) < 10 or (numbers != numbers.round()).any():
        return False
    is_running = (numbers.sort().diff() == 1).all()
    return is_running or numbers.is_between(2e8, 8e8).sum() > 0.9 * len(numbers)


def _is_a_recoding(column: pl.Series, labels: pl.Series) -> bool:
    """One value for each label and one label for each value, in enough rows for that to be no accident."""
    pairs = pl.DataFrame({"value": column, "label": labels}).drop_nulls()
    count = pairs["label"].n_unique()
    return 1 < count <= pairs.height / 2 and pairs["value"].n_unique() == count == pairs.n_unique()
