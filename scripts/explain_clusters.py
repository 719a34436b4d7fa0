"""Find by Kernel SHAP which features put a segment in its cluster."""

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.clusters.explanation import choose_explained, explain, feature_importance
from wakescope.encoders.saved import load_encoder
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.settings.clusters import ShapSettings
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    given, params = snakemake.input, snakemake.params
    settings = ShapSettings.model_validate(params.shap)
    store, pool = SegmentStore.open(given.store), read_table(given.pool)
    values, importance = [], []
    for folder, map_folder, assignments in zip(given.encoders, given.maps, given.assignments, strict=True):
        encoder = load_encoder(folder)
        maps = {method: BehaviourMap.load(Path(map_folder, method)) for method in params.methods}
        defined = pl.col("method").is_in([method for method in maps if not maps[method].undefined])
        members = pool.join(read_table(assignments).filter(defined), on="segment_id", maintain_order="left_right")
        picks = choose_explained(members, params.first_method, settings)
        values.append(explain(encoder.embed, store, encoder.feature_set, picks, maps, settings, params.seed))
        importance.append(feature_importance(values[-1], members))
    write_table(pl.concat(values), snakemake.output.shap)
    write_table(pl.concat(importance), snakemake.output.importance)
