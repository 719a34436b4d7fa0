"""Saved probes and fine-tuned encoders, applied to segments."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from wakescope.encoders.batches import SegmentLoader, Store
from wakescope.encoders.inference import classify
from wakescope.encoders.networks import Classifier
from wakescope.encoders.saved import load_network
from wakescope.evaluation.predictions import Predictions, Run
from wakescope.evaluation.runs import read_run


def predict_classifiers(folders: list[Path], store: Store, rows: np.ndarray) -> Predictions:
    """Those of the same encoder and features share one pass over the store."""
    by_input: dict[tuple[str, str], dict[Run, Classifier]] = defaultdict(dict)
    for folder in folders:
        record, classifier = read_run(folder), load_network(folder)
        assert isinstance(classifier, Classifier)
        config = classifier.config
        run = Run(config.name, config.feature_set, record["stage"], record["percent"], config.seed)
        by_input[run.model, run.feature_set][run] = classifier

    predictions: Predictions = {}
    for runs in by_input.values():
        classifiers = list(runs.values())
        predicted = classify(classifiers, SegmentLoader(store, classifiers[0].config, rows))
        predictions.update(zip(runs, predicted.T, strict=True))
    return predictions
