"""Which vessel, recording and passage each row comes from: what a held-out score must keep apart."""

import polars as pl

from wakescope.labels.columns import NUMBER_NAMES, VESSEL_NAMES, all_named_like, as_categories, named_like
from wakescope.readers.headers import name_key

# A likelier column gives way when it names the vessel of fewer rows than this share of another column's.
NEARLY_AS_MANY = 0.9


def vessel_column(table: pl.DataFrame, recording: str | None) -> str | None:
    columns = all_named_like(table, VESSEL_NAMES)
    if recording:  # a `name` for each recording may well be the recording's own
        recordings = table[recording].n_unique()
        columns = [column for column in columns if name_key(column) != "name" or table[column].n_unique() < recordings]
    known = {column: _vessels(table[column]).count() for column in columns}
    return next((column for column in known if known[column] >= NEARLY_AS_MANY * max(known.values())), None)


def find_origins(rows: pl.DataFrame, vessel: str | None, recording: str | None) -> pl.DataFrame:
    """`vessel`, `recording` and `passage` as text, null where unknown."""
    passage = named_like(rows, ["passage"])
    unknown = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    return pl.DataFrame(
        {
            "vessel": _vessels(rows[vessel]) if vessel else unknown,
            "recording": as_categories(rows[recording]) if recording else unknown,
            "passage": as_categories(rows[passage]) if passage else unknown,
        }
    )


def _vessels(column: pl.Series) -> pl.Series:
    """A placeholder is no vessel. Registers write 0 for an MMSI or IMO number that they do not know."""
    names = as_categories(column)
    zeros = r"|(imo ?)?0+" if name_key(column.name) in NUMBER_NAMES else ""
    return names.set(names.str.contains(f"(?i)^(unknown|none{zeros})$").fill_null(False), None)
