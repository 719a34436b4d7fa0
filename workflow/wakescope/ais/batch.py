"""What the reader of every format hands on."""

from dataclasses import dataclass

import polars as pl

from wakescope.settings.ais import FACT_COLUMNS

MOTION_COLUMNS = ("sog", "cog", "heading", "status", "draught")
FACTS_SCHEMA = pl.Schema(
    {"mmsi": pl.Int64(), "ship_id": pl.String(), "name": pl.String(), "ship_type": pl.Int64()}
    | dict.fromkeys(FACT_COLUMNS[2:], pl.Float64())
    | {"reports": pl.Int64()}
)
MALFORMED = "malformed"
NOT_A_SHIP = "not a ship"


@dataclass
class Batch:
    """Part of a file.

    `reports` has mmsi, clock and is_utc (see `storage.times`), lon, lat, and any of MOTION_COLUMNS, which may still be
    text. A row whose `is_fix` is false only tells a draught, and is counted in `dropped` already.
    """

    reports: pl.DataFrame
    facts: pl.DataFrame
    rows_read: int
    dropped: dict[str, int]
    timed_rows: int  # rows of any kind that were understood, time included
