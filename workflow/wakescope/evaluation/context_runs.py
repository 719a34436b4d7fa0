"""`context` through the same stages as the other encoders: probe, fine-tuning, and both without pretraining."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from wakescope.encoders.config import CONTEXT
from wakescope.encoders.context.bank import Bank
from wakescope.encoders.context.network import DAY_SPAN_MIN, ContextEncoder
from wakescope.encoders.context.pretraining import untrained_like
from wakescope.encoders.context.teaching import ENCODER_RATES, Lessons, teach
from wakescope.encoders.metrics import score
from wakescope.encoders.resume import Checkpoints
from wakescope.evaluation.context_task import ContextTask
from wakescope.evaluation.predictions import Run
from wakescope.segments.examples import Examples


def context_runs(
    pretrained: ContextEncoder,
    task: ContextTask,
    examples: Examples,
    rows: np.ndarray,
    runs: list[tuple[str, str, int]],
    training: dict[str, Any],
    checkpoints: Checkpoints,
) -> Iterator[tuple[Run, float, np.ndarray]]:
    """For each (feature set, stage, percent of the labels): its validation score, and the classes of `rows`."""
    seed, classes = pretrained.seed, len(examples.classes)
    train, validation = examples.train.labelled(), examples.validation.labelled()
    mmsi, minute = task.moments(train.rows).to_numpy().T
    bank = Bank.of(task.timelines, task.moments(train.rows), seed)
    asked = np.r_[validation.rows, rows]
    surroundings = {name: [task.surroundings(part, name) for part in (train.rows, asked)] for name, _, _ in runs}
    untrained, embeddings = untrained_like(pretrained, bank), {}
    for feature_set, stage, percent in runs:
        of_train, of_asked = surroundings[feature_set]
        is_taught = np.isin(train.vessels, train.of_some_vessels(percent, seed).vessels)
        classifier = teach(
            pretrained if stage in ("probe", "finetune") else untrained,
            bank,
            Lessons(mmsi, minute, train.labels, of_train).where(is_taught),
            classes,
            ENCODER_RATES[stage],
            balance_classes=training["balance_classes"],
            mixed_precision=training["mixed_precision"],
            checkpoints=checkpoints.within(f"{stage}{percent}_{feature_set}"),
        )
        if (encoder := classifier.encoder) not in embeddings:  # the probes of one encoder share them
            embed = partial(encoder.embed, spans_min=[DAY_SPAN_MIN])
            embeddings[encoder] = task.timelines.apply(embed, task.moments(asked))
        checked, predicted = np.split(classifier.logits(embeddings[encoder], of_asked).argmax(1), [len(validation)])
        run = Run(CONTEXT, feature_set, stage, percent, seed)
        yield run, score(training["metric"], validation.labels, checked, classes), predicted
