"""Embed every segment with both representations, and with an untrained encoder as a control."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wakescope.encoders.inference import embed
from wakescope.encoders.networks import Network
from wakescope.encoders.saved import load_network
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    store = SegmentStore.open(snakemake.input.store)
    ids = read_table(snakemake.input.segments, ["segment_id"])
    learnt, behaviour = load_network(snakemake.input.learnt), load_network(snakemake.input.behaviour)
    for name, network in {"learnt": learnt, "behaviour": behaviour, "untrained": Network(learnt.config)}.items():
        embeddings = embed(network, store, np.arange(len(store)))
        write_table(ids.with_columns(pl.Series("embedding", embeddings)), snakemake.output[name])
