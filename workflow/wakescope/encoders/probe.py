"""The linear probe: logistic regression on the embeddings of a frozen encoder."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from wakescope.encoders.batches import Store
from wakescope.encoders.inference import embed
from wakescope.encoders.metrics import score
from wakescope.encoders.networks import Classifier, Network
from wakescope.segments.examples import Examples, class_weights

MAX_ITERATIONS = 500


def fit_probe(
    network: Network,
    store: Store,
    examples: Examples,
    *,
    probe_penalties: list[float],
    metric: str,
    balance_classes: bool,
) -> tuple[Classifier, float]:
    """A copy of the encoder with the best head, and its validation score."""
    classes, train, validation = len(examples.classes), examples.train.labelled(), examples.validation.labelled()
    x, x_validation = (embed(network, store, part.rows) for part in (train, validation))
    # One scale for all columns: a column that hardly varies in training is not blown up.
    centre, scale = x.mean(0), max(float(np.sqrt(x.var(0).mean())), 1e-6)
    x, x_validation = (x - centre) / scale, (x_validation - centre) / scale
    weights = class_weights(train.labels, classes, balanced=balance_classes)[train.labels]
    heads = [
        LogisticRegression(C=1 / (penalty * len(x)), max_iter=MAX_ITERATIONS).fit(x, train.labels, weights)
        for penalty in probe_penalties
    ]
    scores = [score(metric, validation.labels, head.predict(x_validation), classes) for head in heads]
    head = heads[int(np.argmax(scores))]
    slopes, intercepts = head.coef_ / scale, head.intercept_
    if classes == 2:  # scikit-learn then keeps the second class's logit alone
        slopes, intercepts = np.vstack([np.zeros_like(slopes), slopes]), np.append(0, intercepts)
    classifier = Classifier(network.config, classes)
    classifier.encoder.load_state_dict(network.encoder.state_dict())
    classifier.head.load_state_dict(
        {"weight": torch.tensor(slopes), "bias": torch.tensor(intercepts - slopes @ centre)}
    )
    return classifier.eval(), max(scores)
