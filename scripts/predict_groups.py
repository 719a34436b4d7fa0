"""Apply every classifier of one seed to the validation and test segments."""

from typing import TYPE_CHECKING

from wakescope.evaluation.classifiers import predict_classifiers
from wakescope.evaluation.predictions import save_predictions
from wakescope.evaluation.runs import runs_in
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.segments.examples import Examples
from wakescope.segments.sampling import held_out_rows
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    inputs, predictions = snakemake.input, {}
    if classes := Examples.load(inputs.examples).classes:
        rows = held_out_rows(read_table(inputs.segments), classes, **snakemake.params.held_out)
        predictions = predict_classifiers(
            runs_in([*inputs.main, *inputs.extras]), SegmentStore.open(inputs.store), rows
        )
    save_predictions(predictions, snakemake.output[0])
