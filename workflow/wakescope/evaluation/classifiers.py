"""Saved probes and fine-tuned encoders, applied to segments."""

from collections import defaultdict

import numpy as np

from wakescope.encoders.batches import SegmentLoader, Store
from wakescope.encoders.inference import classify
from wakescope.encoders.networks import Classifier
from wakescope.encoders.saved import load_network
from wakescope.evaluation.predictions import Predictions, Run
from wakescope.evaluation.runs import read_run


def predict_classifiers(folders: list[str], store: Store, rows: np.ndarray) -> Predictions:
    """`folders` hold stages of one encoder. Those on the same features share one pass over the store."""
    by_features: dict[str, dict[Run, Classifier]] = defaultdict(dict)
    for folder in folders:
        record, classifier = read_run(folder), load_network(folder)
        assert isinstance(classifier, Classifier)
        config = classifier.config
        run = Run(config.name, config.feature_set, record["stage"], record["percent"], config.seed)
        by_features[run.feature_set][run] = classifier

    predictions: Predictions = {}
    for runs in by_features.values():
        classifiers = list(runs.values())
        predicted = classify(classifiers, SegmentLoader(store, classifiers[0].config, rows))
        predictions.update(zip(runs, predicted.T, strict=True))
    return predictions
