"""The evidential autoencoder's uncertainty about every segment."""

from typing import TYPE_CHECKING

import numpy as np

from wakescope.encoders.batches import SegmentLoader
from wakescope.encoders.inference import uncertainty
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.saved import load_network
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    store, network = SegmentStore.open(snakemake.input.store), load_network(snakemake.input.encoder)
    assert isinstance(network, Autoencoder)
    aleatoric, epistemic = uncertainty(network, SegmentLoader(store, network.config, np.arange(len(store)))).T
    ids = read_table(snakemake.input.segments, ["segment_id"])
    write_table(ids.with_columns(aleatoric=aleatoric, epistemic=epistemic), snakemake.output[0])
