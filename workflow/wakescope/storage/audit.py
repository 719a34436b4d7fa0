"""The audit: at every stage and for every source, rows read = rows kept + rows dropped for a named reason."""

from collections.abc import Mapping
from datetime import date

import polars as pl

READ, KEPT = "read", "kept"
AUDIT_SCHEMA = pl.Schema(
    {"stage": pl.String(), "source": pl.String(), "reason": pl.String(), "rows": pl.Int64(), "day": pl.Date()}
)


def audit_rows(
    stage: str, source: str, day: date | None, *, read: int, kept: int, dropped: Mapping[str, int]
) -> pl.DataFrame:
    """Each figure is counted on its own, so that a row lost without a reason stops the job here."""
    if read != kept + sum(dropped.values()):
        raise RuntimeError(f"The audit of {stage}, {source}, {day} does not add up: {read=}, {kept=}, {dropped=}")
    counts = {READ: read, **{reason: rows for reason, rows in dropped.items() if rows}, KEPT: kept}
    rows = [(stage, source, reason, int(count), day) for reason, count in counts.items()]
    return pl.DataFrame(rows, schema=AUDIT_SCHEMA, orient="row")
