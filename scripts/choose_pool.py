"""Draw the segments that every method clusters."""

from typing import TYPE_CHECKING

from wakescope.clusters.pool import choose_pool
from wakescope.jobs import job
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    segment_ids = read_table(snakemake.input.segments, ["segment_id"]).to_series()
    write_table(choose_pool(segment_ids, snakemake.params.size, snakemake.params.seed), snakemake.output[0])
