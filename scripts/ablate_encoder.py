"""Take one variant of GMAE-REx through all three stages, on validation data alone."""

from pathlib import Path
from typing import TYPE_CHECKING

from wakescope.encoders.batches import draw_blueprint
from wakescope.encoders.resume import Checkpoints, folder_stamp
from wakescope.evaluation.ablations import run_variant
from wakescope.evaluation.examples import Examples
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.storage.records import write_record

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, store = snakemake.params, SegmentStore.open(snakemake.input.store)
    scores = run_variant(
        draw_blueprint("gmae_rex", params.model, store, "debiased", int(snakemake.wildcards.seed)),
        store,
        Examples.load(snakemake.input.examples),
        Checkpoints(Path(params.resume), params.code + folder_stamp(snakemake.input.store)),
        training=params.training,
        probing=params.probing,
        bootstrap=params.bootstrap,
    )
    write_record({"scores": scores}, snakemake.output[0])
