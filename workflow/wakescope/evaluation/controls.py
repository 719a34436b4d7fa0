"""Controls without an encoder. They learn from the same segments and the same columns as the encoders."""

from itertools import islice
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from wakescope.encoders.metrics import score
from wakescope.evaluation.predictions import Predictions, Run
from wakescope.features.store import SegmentStore
from wakescope.segments.examples import Examples, class_weights
from wakescope.segments.statistics import column_statistics

TREE_COLUMN_SHARE = 0.3
TREE_BINS = 63


def predict_controls(
    store: SegmentStore,
    examples: Examples,
    rows: np.ndarray,
    feature_set: str,
    seeds: list[int],
    settings: dict[str, Any],
) -> Predictions:
    """The classes that each control and seed predicts for `rows`."""
    classes, train, validation = len(examples.classes), examples.train.labelled(), examples.validation.labelled()
    x_train, x_validation, x_held_out = (
        column_statistics(store, r, feature_set, centred=True) for r in (train.rows, validation.rows, rows)
    )
    weights = class_weights(train.labels, classes, balanced=settings["balance_classes"])[train.labels]
    majority = np.bincount(train.labels).argmax()
    fixed = {"majority": np.full(len(rows), majority)}
    if status := store.layout(feature_set).players.get("status"):
        votes = np.zeros((len(status) + 1, classes))
        np.add.at(votes, (_usual_status(x_train, status), train.labels), weights)
        fixed["status_only"] = np.where(votes.any(1), votes.argmax(1), majority)[_usual_status(x_held_out, status)]
    predictions = {Run(name, feature_set, "control", 100, seed): fixed[name] for name in fixed for seed in seeds}

    varies = np.ptp(x_train, axis=0) > 0
    varies[0, 0] = True  # trees need one column at least
    x_train, x_validation, x_held_out = x_train[:, varies], x_validation[:, varies], x_held_out[:, varies]
    for seed in seeds:
        trees = HistGradientBoostingClassifier(
            max_iter=settings["tree_rounds"],
            max_leaf_nodes=settings["tree_leaves"],
            max_features=TREE_COLUMN_SHARE,
            max_bins=TREE_BINS,
            early_stopping=False,
            random_state=seed,
        ).fit(x_train, train.labels, weights)
        # Validation data picks the round, as it picks an encoder's epoch.
        rounds = [score(settings["metric"], validation.labels, p, classes) for p in trees.staged_predict(x_validation)]
        best = islice(trees.staged_predict(x_held_out), int(np.argmax(rounds)), None)
        predictions[Run("trees", feature_set, "control", 100, seed)] = next(best)
    return predictions


def _usual_status(statistics: np.ndarray, columns: list[int]) -> np.ndarray:
    """The place of each segment's most frequent status; one past the end where none of them is set."""
    shares = statistics[:, 0, columns]
    return np.column_stack([shares, 1 - shares.sum(1)]).argmax(1)
