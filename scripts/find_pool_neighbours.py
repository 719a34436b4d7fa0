"""Find the nearest neighbours within the pool, once for all methods."""

from typing import TYPE_CHECKING

from wakescope.clusters.space import Space
from wakescope.jobs import job
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    embeddings = read_table(snakemake.input.embeddings)["embedding"]
    Space(embeddings.gather(read_table(snakemake.input.pool)["row"]).to_numpy()).save(snakemake.output[0])
