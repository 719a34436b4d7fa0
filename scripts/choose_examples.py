"""Draw the training and validation segments that all encoders and controls share."""

from typing import TYPE_CHECKING

from wakescope.jobs import job
from wakescope.segments.sampling import choose_examples
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    choose_examples(read_table(snakemake.input.segments), **snakemake.params.sampling).save(snakemake.output[0])
