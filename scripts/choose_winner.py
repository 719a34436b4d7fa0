"""Pick the best encoder on validation data."""

from typing import TYPE_CHECKING

from wakescope.evaluation.runs import choose_winner, read_run, runs_in
from wakescope.jobs import job
from wakescope.storage.records import write_record

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    write_record(
        choose_winner(map(read_run, runs_in(snakemake.input)), snakemake.params.choose_by), snakemake.output[0]
    )
