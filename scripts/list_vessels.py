"""List the ships that have positions, and add up the audit of decoding and positions."""

from typing import TYPE_CHECKING

import polars as pl

from wakescope.ais.decode import add_up_audits
from wakescope.jobs import job
from wakescope.running.listings import day_files
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    given = snakemake.input
    kept = pl.concat(read_table(file, ["mmsi"]).unique() for file in day_files(given.positions).values())
    write_table(read_table(given.ships).join(kept, "mmsi", "semi", maintain_order="left"), snakemake.output.vessels)
    audit = read_table([*given.decoding_audits, *day_files(given.daily_audits).values()])
    write_table(add_up_audits([audit]), snakemake.output.audit)
