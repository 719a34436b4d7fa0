from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wakescope.clusters.projection import project
from wakescope.clusters.space import Space
from wakescope.jobs import job
from wakescope.settings.clusters import UmapSettings
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    settings = UmapSettings.model_validate(params.umap)
    pool = read_table(snakemake.input.pool, ["segment_id"])
    parts = []
    for representation, folder in zip(params.representations, snakemake.input.spaces, strict=True):
        space = Space.load(folder)
        enough = len(space) >= params.min_segments
        x, y = (
            project(space, params.neighbours, settings, params.seed) if enough else np.full((len(space), 2), np.nan)
        ).T
        parts.append(pool.with_columns(representation=pl.lit(representation), x=x, y=y).drop_nans(["x", "y"]))
    write_table(pl.concat(parts), snakemake.output[0])
