"""Represent each segment by its principal components."""

from typing import TYPE_CHECKING

from wakescope.clusters.baselines import pca_vectors
from wakescope.clusters.pool import choose_pool
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    segments = read_table(snakemake.input.segments, ["segment_id", "split"])
    shuffled = choose_pool(segments["segment_id"], segments.height, params.seed)["row"].to_numpy()
    training = shuffled[(segments["split"] == "train").to_numpy()[shuffled]]
    store = SegmentStore.open(snakemake.input.store)
    vectors = pca_vectors(store, training[: params.segments], params.components, params.seed)
    write_table(segments.select("segment_id", embedding=vectors), snakemake.output[0])
