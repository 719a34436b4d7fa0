"""The two stages that train an encoder: pretraining without labels, and fine-tuning with them."""

from collections.abc import Callable
from typing import Any

import torch

from wakescope.encoders.batches import SegmentLoader, Store
from wakescope.encoders.inference import classify, mean_loss
from wakescope.encoders.loop import fit
from wakescope.encoders.metrics import score
from wakescope.encoders.networks import Autoencoder, Classifier, Network
from wakescope.encoders.resume import Checkpoints, History, fingerprint
from wakescope.segments.examples import Examples, class_weights


def pretrain(
    network: Autoencoder,
    store: Store,
    examples: Examples,
    training: dict[str, Any],
    checkpoints: Checkpoints,
    after_epoch: Callable[[History], None] = lambda history: None,
) -> History:
    """Trains `network` in place. The validation score is the negative loss."""
    config = network.config
    scheme = config.settings.get("environments")
    train, validation = (
        SegmentLoader(store, config, part.rows, part.environment(scheme) if scheme else None)
        for part in (examples.train, examples.validation)
    )
    training = training | {"validation": fingerprint(validation.rows, validation.targets)}
    return fit(network, train, lambda: -mean_loss(network, validation.hold()), training, checkpoints, after_epoch)


def finetune(
    start: Network,
    store: Store,
    examples: Examples,
    training: dict[str, Any],
    checkpoints: Checkpoints,
    after_epoch: Callable[[History], None] = lambda history: None,
) -> tuple[Classifier, History]:
    """A copy of `start`'s encoder, trained with a new head. `training` also holds metric and balance_classes."""
    config, classes = start.config, len(examples.classes)
    train, validation = (
        SegmentLoader(store, config, part.rows, part.labels)
        for part in (examples.train.labelled(), examples.validation.labelled())
    )
    classifier = Classifier(config, classes)
    classifier.encoder.load_state_dict(start.encoder.state_dict())
    weights = class_weights(train.targets, classes, balanced=training["balance_classes"])
    classifier.class_weights.copy_(torch.tensor(weights))

    def validate() -> float:
        return score(training["metric"], validation.targets, classify([classifier], validation.hold())[:, 0], classes)

    training = training | {
        "learning_rate": training["finetune_learning_rate"],
        "validation": fingerprint(validation.rows, validation.targets),
    }
    return classifier, fit(classifier, train, validate, training, checkpoints, after_epoch)


def best_score(history: History) -> float:
    return max(epoch["validation"] for epoch in history)
