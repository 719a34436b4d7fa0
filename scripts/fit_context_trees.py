"""Fit boosted trees on what `context` reads, and apply them to the validation and test segments."""

from typing import TYPE_CHECKING

from wakescope.evaluation.context_task import ContextTask, predict_context_trees
from wakescope.evaluation.predictions import save_predictions
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.running.listings import day_files
from wakescope.segments.examples import Examples
from wakescope.segments.sampling import held_out_rows
from wakescope.segments.timelines import Timelines
from wakescope.storage.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    given, params, predictions = snakemake.input, snakemake.params, {}
    examples, segments = Examples.load(given.examples), read_table(given.segments)
    if examples.classes:
        timelines = Timelines.open(day_files(given.tracks), day_files(given.stops), given.split)
        task = ContextTask(timelines, SegmentStore.open(given.store), segments)
        train, rows = examples.train.labelled(), held_out_rows(segments, examples.classes, **params.held_out)
        predictions = predict_context_trees(
            task, train, rows, params.feature_sets, params.seeds, balanced=params.balanced
        )
    save_predictions(predictions, snakemake.output[0])
