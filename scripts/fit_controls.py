"""Fit the controls that need no encoder on one feature set, and apply them to the validation and test segments."""

from typing import TYPE_CHECKING

from wakescope.evaluation.controls import predict_controls
from wakescope.evaluation.predictions import save_predictions
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.segments.examples import Examples
from wakescope.segments.sampling import held_out_rows
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params, examples, predictions = snakemake.params, Examples.load(snakemake.input.examples), {}
    if examples.classes:
        rows = held_out_rows(read_table(snakemake.input.segments), examples.classes, **params.held_out)
        store, feature_set = SegmentStore.open(snakemake.input.store), snakemake.wildcards.feature_set
        predictions = predict_controls(store, examples, rows, feature_set, params.seeds, params.controls)
    save_predictions(predictions, snakemake.output[0])
