"""Decoded files on disk, a folder each, so that a file is decoded once however often its neighbours change."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from wakescope.ais.days import by_day
from wakescope.ais.decode import Decoded, add_up_audits
from wakescope.ais.facts import add_up_facts
from wakescope.ais.files import signature
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.tables import write_table

FRAGMENT_ROWS = 1_000_000


def cache_key(path: str | Path, *depends_on: object) -> str:
    return hashlib.sha256(json.dumps([signature(path), depends_on], sort_keys=True).encode()).hexdigest()[:20]


def store(parts: Iterable[Decoded], folder: Path) -> None:
    """Write the tables facts, audit and heard (each day's ships), and the reports as <day>.<number>.parquet."""
    facts: list[pl.DataFrame] = []
    audits: list[pl.DataFrame] = []
    heard: list[pl.DataFrame] = []
    buffered: list[pl.DataFrame] = []
    with atomic_folder(folder) as partial:

        def flush() -> None:
            for day, reports in by_day(pl.concat(buffered)).items() if buffered else ():
                write_table(reports, partial / f"{day}.{len(audits):06}.parquet")
            buffered.clear()

        for part in parts:
            if sum(reports.height for reports in buffered) >= FRAGMENT_ROWS:
                flush()
                facts = [add_up_facts(facts)]
            buffered.append(part.reports)
            facts.append(part.facts)
            audits.append(part.audit)
            heard.append(part.reports.filter("inside").select("mmsi", day=pl.col("timestamp").dt.date()).unique())
        flush()
        write_table(add_up_facts(facts), partial / "facts.parquet")
        write_table(pl.concat(heard).unique(), partial / "heard.parquet")
        write_table(add_up_audits(audits), partial / "audit.parquet")


def fragments(folders: Iterable[Path]) -> dict[str, list[str]]:
    """The fragments of each ISO day."""
    days: dict[str, list[str]] = {}
    for folder in folders:
        for fragment in sorted(folder.glob("*.*.parquet")):
            days.setdefault(fragment.name[:10], []).append(str(fragment))
    return days
