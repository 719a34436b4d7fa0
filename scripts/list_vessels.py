from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from wakescope.ais.decode import add_up_audits
from wakescope.ais.vessels import list_vessels
from wakescope.jobs import job
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    mmsi = pl.concat(read_table(day, ["mmsi"])["mmsi"].unique() for day in snakemake.input.positions)
    register = Path(snakemake.input.register) if snakemake.input.register else None
    write_table(list_vessels(mmsi, read_table(snakemake.input.facts), register), snakemake.output.vessels)
    audit = read_table([*snakemake.input.decoding_audits, *snakemake.input.daily_audits])
    write_table(add_up_audits([audit]), snakemake.output.audit)
