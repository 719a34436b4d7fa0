"""Boosted trees as plain arrays. On `context_statistics` they are the context trees, the control to beat."""

from types import SimpleNamespace

import numpy as np
from scipy.special import log_softmax

from wakescope.evaluation.forest import Forest

BINS = 48
UNKNOWN = np.float32(-1e30)  # stands for NaN, below every real value


def fit_boosted_trees(
    inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int, rounds: int = 100, leaves: int = 15
) -> Forest:
    """`labels` count from 0, and at least two differ. Apply the trees with `boosted_log_probabilities`."""
    from sklearn.ensemble import HistGradientBoostingClassifier  # scoring must not pay for this import

    # Given weights, scikit-learn takes longer to find its bins than to grow the trees.
    inputs = known(inputs)
    ordered, places = np.sort(inputs, axis=0), np.arange(1, BINS) * (len(inputs) - 1) // BINS
    edges = (ordered[places] / 2 + ordered[places + 1] / 2).T
    binned = np.column_stack([np.searchsorted(*pair) for pair in zip(edges, inputs.T, strict=True)])
    fitted = HistGradientBoostingClassifier(
        learning_rate=10 / max(rounds, 50),
        max_iter=rounds,
        max_leaf_nodes=leaves,
        min_samples_leaf=int(np.clip(len(labels) // 10, 1, 20)),
        l2_regularization=3.0,
        max_features=0.2,
        max_bins=BINS,
        early_stopping=False,
        random_state=seed,
    ).fit(binned, labels, weights / weights.mean())

    # Two classes share one tree a round, which speaks for the second.
    classes, start = fitted.classes_[-fitted.n_trees_per_iteration_ :], fitted._baseline_prediction[0]
    trees, values = [], []
    for predictors in fitted._predictors:
        for label, prior, nodes in zip(classes, start, (predictor.nodes for predictor in predictors), strict=True):
            left, right = (np.where(nodes["is_leaf"], -1, nodes[side].astype(int)) for side in ("left", "right"))
            feature = nodes["feature_idx"]
            threshold = edges[feature, nodes["num_threshold"].clip(0, BINS - 2).astype(int)]
            shape = {"children_left": left, "children_right": right, "feature": feature, "threshold": threshold}
            trees.append(SimpleNamespace(node_count=len(nodes), **shape))
            values.append(np.zeros((len(nodes), labels.max() + 1)))
            values[-1][:, label] = (nodes["value"] * rounds + prior) * len(classes)  # a forest takes the mean
    for tree_values in values:
        tree_values[:, np.bincount(labels) == 0] = -30
    return Forest.of(trees, values)


def boosted_log_probabilities(trees: Forest, inputs: np.ndarray) -> np.ndarray:
    """[rows, classes]."""
    return log_softmax(trees.predict(known(inputs)), axis=1)


def known(inputs: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(inputs), inputs, UNKNOWN).astype(np.float32, copy=False)
