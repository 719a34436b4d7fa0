"""Merge each day's sources into its positions, without duplicates."""

from typing import TYPE_CHECKING

from wakescope.ais.positions import clean_day
from wakescope.jobs import job
from wakescope.running.stale_days import stale_days
from wakescope.settings.ais import IngestSettings
from wakescope.storage.parts import part_writer
from wakescope.storage.records import read_record
from wakescope.storage.tables import scan_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    settings = IngestSettings.model_validate(snakemake.params.ingest)
    for day in stale_days(snakemake.input, snakemake.output, snakemake.params):
        reports = {name: scan_table(fragments) for name, fragments in read_record(day.input["plan"])["sources"]}
        with part_writer(day.output["positions"]) as keep:
            write_table(clean_day(day.date, reports, settings, keep), day.output["audit"])
