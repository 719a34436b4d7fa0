"""Project each representation with UMAP, in one job since UMAP compiles for longer than it runs."""

from typing import TYPE_CHECKING

import polars as pl

from wakescope.clusters.projection import project
from wakescope.clusters.space import Space
from wakescope.clusters.tables import UMAP
from wakescope.jobs import job
from wakescope.settings.clusters import UmapSettings
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    settings = UmapSettings.model_validate(params.umap)
    pool = read_table(snakemake.input.pool, ["segment_id"])
    parts = [pl.DataFrame(schema=UMAP)]
    for representation, folder in zip(params.representations, snakemake.input.spaces, strict=True):
        space = Space.load(folder)
        if not space.why_unclusterable(params.min_segments):
            x, y = project(space, params.neighbours, settings, params.seed).T
            parts.append(pool.with_columns(representation=pl.lit(representation), x=x, y=y))
    write_table(pl.concat(parts), snakemake.output[0])
