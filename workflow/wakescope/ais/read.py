"""AIS files to positions, vessels and an audit in one call, in memory."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wakescope.ais.days import by_day, days_with_traffic
from wakescope.ais.decode import add_up_audits, decode_file
from wakescope.ais.facts import add_up_facts
from wakescope.ais.files import find_files
from wakescope.ais.positions import clean_day
from wakescope.ais.vessels import list_vessels
from wakescope.settings.ais import AisSource, IngestSettings, source_names
from wakescope.settings.base import Bounds


@dataclass(frozen=True)
class Traffic:
    positions: pl.DataFrame  # by day, then ship, then time
    vessels: pl.DataFrame
    audit: pl.DataFrame


def read_traffic(
    sources: list[AisSource], area: Bounds | None, ingest: IngestSettings, register: Path | None = None
) -> Traffic:
    """The same rows as the workflow's rules give."""
    reports, facts, audits = {}, [], []
    for index, (name, source) in enumerate(zip(source_names(sources), sources, strict=True)):
        paths = find_files(source.patterns, f"ais.{index}.files")
        parts = [part for path in paths for part in decode_file(Path(path), source, area, ingest)]
        reports[name] = by_day(pl.concat(part.reports for part in parts))
        facts += [part.facts for part in parts]
        audits += [part.audit.with_columns(source=pl.lit(name)) for part in parts]
    positions: list[pl.DataFrame] = []
    for day in days_with_traffic(pl.concat(audits), area):
        of_day = {name: days[day].lazy() for name, days in reports.items() if day in days}
        audits.append(clean_day(day, of_day, ingest, positions.append))
    together = pl.concat(positions)
    return Traffic(together, list_vessels(together["mmsi"], add_up_facts(facts), register), add_up_audits(audits))
