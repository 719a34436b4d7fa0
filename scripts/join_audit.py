from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    audit = read_table(snakemake.input)
    # The users' table first: a declared output must be the newer, and proves that both were written.
    write_table(audit, snakemake.params.shown)
    write_table(audit, snakemake.output[0])
