"""Tune, fit and measure each clustering method on one representation."""

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from wakescope.clusters.fitting import Pool, as_text
from wakescope.clusters.space import Space
from wakescope.clusters.tables import METRICS, TRIALS, assign_all
from wakescope.jobs import job
from wakescope.settings.clusters import ClusterSettings
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]), atomic_folder(snakemake.output.maps) as maps:
    representation = snakemake.wildcards.representation
    settings = ClusterSettings.model_validate(snakemake.params.clustering)
    pool = Pool(Space.load(snakemake.input.space), settings, snakemake.params.seed)
    embeddings, pool_rows = read_table(snakemake.input.embeddings), read_table(snakemake.input.pool)["row"].to_numpy()
    assignments, metrics, trials = [], [], []
    for method in snakemake.params.methods:
        found = pool.cluster(method)
        behaviour_map = replace(found.map, representation=representation)
        behaviour_map.save(maps / method)
        assignments.append(assign_all(embeddings, pool_rows, found.labels, behaviour_map))
        metrics.append({"representation": representation, "method": method, **found.metrics})
        trials += [(representation, method, one.stage, as_text(one.parameters), one.objective) for one in found.trials]
    write_table(pl.concat(assignments), snakemake.output.assignments)
    write_table(pl.DataFrame(metrics, METRICS), snakemake.output.metrics)
    write_table(pl.DataFrame(trials, TRIALS, orient="row"), snakemake.output.trials)
