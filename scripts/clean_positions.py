from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from wakescope.ais.positions import clean_day
from wakescope.jobs import job
from wakescope.settings.ais import IngestSettings
from wakescope.storage.atomic import atomic_file
from wakescope.storage.records import read_record
from wakescope.storage.tables import scan_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]), atomic_file(snakemake.output.positions) as partial:
    reports = {name: scan_table(fragments) for name, fragments in read_record(snakemake.input[0])["sources"]}
    parts: list[Path] = []

    def keep(positions: pl.DataFrame) -> None:
        parts.append(partial.with_name(f"part{len(parts)}"))
        write_table(positions, parts[-1])

    day = date.fromisoformat(snakemake.wildcards.day)
    audit = clean_day(day, reports, IngestSettings.model_validate(snakemake.params.ingest), keep)
    if len(parts) == 1:
        parts[0].rename(partial)
    else:
        write_table(scan_table(parts), partial)
    write_table(audit, snakemake.output.audit)
