"""Join the audits of all stages so far."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.running.listings import day_files
from wakescope.storage.tables import read_table, write_table
from wakescope.tracks.coverage import refuse_nothing_kept

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    audit = read_table([*snakemake.input.tables, *day_files(snakemake.input.daily).values()])
    # The users' table first: a declared output must be the newer, and proves that both were written.
    write_table(audit, snakemake.params.undeclared[0])
    refuse_nothing_kept(audit)
    write_table(audit, snakemake.output[0])
