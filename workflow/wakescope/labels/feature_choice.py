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
# A number, perhaps with its unit.
MEASURE = r"^-?\d[\d.,]* ?[a-zA-Z]{0,3}$"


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
        if not (column.dtype.is_numeric() or column.dtype == pl.String) or not column.count():
            continue
        if not _is_numeric(column):
            if column.str.contains(MEASURE).sum() >= STRAY_SHARE * column.count():
                stray = stray_words(column)
                left_out[column.name] = f"{len(stray):,} cells hold text such as {stray[0]!r}"
            continue
        reason = "an identifier" if column.name in identifiers else why_no_feature(column.name)
        for name, labels in schemes.items():
            if column.name == labels.column:
                reason = f"the scheme {name} is made from it"
            elif not reason and _follows_from(labels.values, column):
                reason = f"it follows from the label in {name}"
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


def _follows_from(labels: pl.Series, column: pl.Series) -> bool:
    """One value for each label, as in a code or a 0/1 column, in enough rows for that to be no accident."""
    pairs = pl.DataFrame({"value": column, "label": labels}).drop_nulls()
    count = pairs["label"].n_unique()
    return pairs["value"].n_unique() > 1 and count == pairs.n_unique() <= pairs.height / 2
