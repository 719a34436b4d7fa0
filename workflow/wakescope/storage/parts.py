"""A table that is made a part at a time, and never whole in memory."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import polars as pl

from wakescope.storage.atomic import atomic_file
from wakescope.storage.tables import write_table


def write_parts(parts: Iterable[pl.DataFrame], path: str | Path) -> None:
    """There must be at least one part. Several wait on disk, beside `path`, until the last is made."""
    parts = iter(parts)
    first, second = next(parts), next(parts, None)
    if second is None:
        write_table(first, path)
        return
    with atomic_file(path) as partial:
        waiting = []
        for part in chain([first, second], parts):
            waiting.append(partial.with_name(f"part-{len(waiting)}"))
            part.write_parquet(waiting[-1], compression="lz4", statistics=False)
        write_table(pl.scan_parquet(waiting, glob=False, hive_partitioning=False), partial)
