"""The audit: at every stage and for every source, rows read = rows kept + rows dropped for a named reason."""

from collections.abc import Mapping
from datetime import date

import polars as pl

READ, KEPT = "read", "kept"
AUDIT_SCHEMA = pl.Schema(
    {"stage": pl.String(), "source": pl.String(), "reason": pl.String(), "rows": pl.Int64(), "day": pl.Date()}
    | {"distance_m": pl.Float64(), "duration_s": pl.Float64()}
)


def audit_rows(
    stage: str,
    source: str,
    day: date | None,
    *,
    read: int,
    kept: int,
    dropped: Mapping[str, int],
    sailed: Mapping[str, tuple[float, float]] | None = None,
) -> pl.DataFrame:
    """Each figure is counted on its own, so that a row lost without a reason stops the job here.

    `sailed` gives the metres and seconds of what was kept and of each reason, at the stages that know them.
    """
    if read != kept + sum(dropped.values()):
        raise RuntimeError(f"The audit of {stage}, {source}, {day} does not add up: {read=}, {kept=}, {dropped=}")
    measures = {reason: amounts for reason, amounts in (sailed or {}).items() if any(amounts)}
    reasons = [
        reason for reason in {**dropped, **measures} if reason != KEPT and (dropped.get(reason) or reason in measures)
    ]
    counts = {READ: read, **{reason: dropped.get(reason, 0) for reason in reasons}, KEPT: kept}
    nothing = (None, None) if sailed is None else (0.0, 0.0)
    if measures:
        measures[READ] = (
            sum(metres for metres, _ in measures.values()),
            sum(seconds for _, seconds in measures.values()),
        )
    rows = [
        (stage, source, reason, int(count), day, *measures.get(reason, nothing)) for reason, count in counts.items()
    ]
    return pl.DataFrame(rows, schema=AUDIT_SCHEMA, orient="row")
