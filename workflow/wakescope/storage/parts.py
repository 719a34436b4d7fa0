"""Tables that are made or read a part at a time, and are never whole in memory."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from wakescope.storage.atomic import atomic_file
from wakescope.storage.tables import write_table

HELD_BYTES = 64_000_000


def write_parts(parts: Iterable[pl.DataFrame], path: str | Path) -> None:
    """There must be at least one part. Beyond `HELD_BYTES` they wait on disk, beside `path`, for the last."""
    parts = _joined(parts)
    first, second = next(parts), next(parts, None)
    if second is None:
        write_table(first, path)
        return
    with atomic_file(path) as partial:
        waiting: list[Path] = []
        for part in chain([first, second], parts):
            waiting.append(partial.with_name(f"part-{len(waiting)}"))
            part.write_parquet(waiting[-1], compression="lz4", statistics=False)
        write_table(pl.scan_parquet(waiting, glob=False, hive_partitioning=False), partial)


def _joined(parts: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    size = 0.0
    for part in parts:
        if held and size + part.estimated_size() > HELD_BYTES:
            yield pl.concat(held)
            held, size = [], 0
        held.append(part)
        size += part.estimated_size()
    yield pl.concat(held)


def read_parts(table: pl.LazyFrame, rows: int = 250_000) -> Iterator[pl.DataFrame]:
    """At least one part, so that an empty table still shows its columns."""
    for start in range(0, max(table.select(pl.len()).collect().item(), 1), rows):
        yield table.slice(start, rows).collect()


def read_groups(table: pl.LazyFrame, key: str, weight: pl.Expr, limit: int) -> Iterator[pl.DataFrame]:
    """Parts of a table sorted by `key` that hold whole groups, with a summed `weight` near `limit`; at least one."""
    groups = table.group_by(key).agg(rows=pl.len(), weight=weight).sort(key)
    parts = groups.group_by(part=pl.col("weight").cum_sum() // limit, maintain_order=True).agg(pl.sum("rows"))
    start = 0
    for rows in parts.collect(engine="streaming")["rows"].to_list() or [0]:
        yield table.slice(start, rows).collect()
        start += rows
