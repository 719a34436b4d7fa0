"""What every classifier and control predicts for the held-out segments."""

from collections import defaultdict
from typing import Any

import numpy as np

from wakescope.encoders.batches import Segments, Store
from wakescope.encoders.inference import classify
from wakescope.encoders.networks import Classifier
from wakescope.encoders.saved import load_network
from wakescope.evaluation.controls import predict_controls
from wakescope.evaluation.examples import Examples
from wakescope.evaluation.runs import read_run
from wakescope.evaluation.scores import Run

CLASSIFIERS_AT_ONCE = 48


def predict_all(
    folders: list[str], store: Store, examples: Examples, rows: np.ndarray, controls: dict[str, Any]
) -> dict[Run, np.ndarray]:
    if not examples.classes:
        return {}
    by_input: dict[tuple[str, int], list[tuple[Run, str]]] = defaultdict(list)
    for folder in folders:
        record = read_run(folder)
        blueprint = record["blueprint"]
        run = Run(blueprint["name"], blueprint["feature_set"], record["stage"], record["percent"], blueprint["seed"])
        by_input[run.feature_set, blueprint["settings"]["patch_steps"]].append((run, folder))

    predictions = {}
    for alike in by_input.values():
        for start in range(0, len(alike), CLASSIFIERS_AT_ONCE):
            runs, paths = zip(*alike[start : start + CLASSIFIERS_AT_ONCE], strict=True)
            classifiers = [network for network in map(load_network, paths) if isinstance(network, Classifier)]
            predicted = classify(classifiers, Segments(store, classifiers[0].blueprint, rows))
            predictions.update(zip(runs, predicted.T, strict=True))

    seeds = sorted({run.seed for run in predictions})
    for feature_set in sorted({run.feature_set for run in predictions}):
        for (name, seed), predicted in predict_controls(store, examples, rows, feature_set, seeds, controls).items():
            predictions[Run(name, feature_set, "control", 100, seed)] = predicted
    return predictions
