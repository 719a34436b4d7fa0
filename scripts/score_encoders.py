"""Score every classifier and control. No other rule looks at the labels of test segments."""

import logging
from typing import TYPE_CHECKING

import numpy as np

from wakescope.evaluation.examples import Examples
from wakescope.evaluation.predictions import predict_all
from wakescope.evaluation.sampling import split_part
from wakescope.evaluation.scores import HeldOut, class_notes, score_tables
from wakescope.evaluation.verdict import verdict
from wakescope.features.store import SegmentStore
from wakescope.jobs import job
from wakescope.storage.records import read_record, write_record
from wakescope.storage.tables import read_table, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    segments, examples = read_table(snakemake.input.segments), Examples.load(snakemake.input.examples)
    classes, seen = examples.classes, segments.filter(split="train")["mmsi"].unique().to_numpy()
    splits = {
        split: HeldOut(split_part(segments, split, classes).labelled(), seen, classes, params.bootstrap)
        for split in ("validation", "test")
    }
    rows = np.concatenate([held.part.rows for held in splits.values()])
    store = SegmentStore.open(snakemake.input.store)
    predictions = predict_all(snakemake.input.classifiers, store, examples, rows, params.controls)
    tables = score_tables(predictions, splits, read_record(snakemake.input.winner))
    for name, table in tables.items():
        write_table(table, snakemake.output[name])

    notes = examples.notes + class_notes(splits, params.min_group_vessels)
    for note in notes:
        logging.getLogger("wakescope").warning(note)
    metric, confidence = params.controls["metric"], params.bootstrap["confidence"]
    record = {
        "verdict": verdict(tables["comparisons"], metric, confidence) if classes else examples.notes[-1:],
        "notes": notes,
        "metric": metric,
        "confidence": confidence,
        "train_segments": len(examples.train),
        "train_vessels": len(np.unique(examples.train.vessels)),
    }
    write_record(record, snakemake.output.verdict)
