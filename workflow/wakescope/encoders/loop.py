"""The training loop: epochs, early stopping, the best weights kept, and resuming."""

import logging
import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import torch

from wakescope.encoders.batches import SegmentLoader
from wakescope.encoders.inference import REMEDY, Diverged
from wakescope.encoders.networks import Network
from wakescope.encoders.resume import Checkpoints, History, fingerprint
from wakescope.encoders.saved import copy_weights
from wakescope.encoders.step import Stepper, open_fabric
from wakescope.jobs import progress

log = logging.getLogger(__name__)
BEST = "best."


def fit(
    network: Network,
    train: SegmentLoader,
    validate: Callable[[], float],
    training: dict[str, Any],
    checkpoints: Checkpoints,
    after_epoch: Callable[[History], None] = lambda history: None,
) -> History:
    """Train until `validate` (higher is better) stops rising, and leave `network` at its best epoch.

    Each epoch seeds itself, so a run that resumes ends exactly as an unbroken one does.
    """
    config = network.config
    start = [tensor.numpy() for tensor in copy_weights(network).values()]
    key = fingerprint(asdict(config), training, train.device.type, train.rows, train.targets, *start)
    fabric = open_fabric(train.device, training["mixed_precision"] and train.device.type == "cuda")
    stepper = Stepper(network, fabric, training)
    saved, history = checkpoints.load(key)
    best = {name.removeprefix(BEST): tensor for name, tensor in saved.items() if name.startswith(BEST)}
    if history:
        stepper.restore(saved)
        log.info("resuming after epoch %d", len(history))
    for epoch in progress(range(len(history), training["max_epochs"]), config.name):
        steps_left = (training["max_steps"] or math.inf) - sum(done["steps"] for done in history)
        if steps_left <= 0 or (history and epoch - 1 - best_epoch(history) >= training["patience"]):
            break
        random = np.random.default_rng([config.seed, epoch])
        order = shuffled_batches(len(train), config.settings["batch_size"], training["min_epoch_steps"], random)
        epoch_steps = max(training["max_epoch_steps"] or len(order), training["min_epoch_steps"])
        order = order[: int(min(steps_left, epoch_steps))]
        torch.manual_seed(random.integers(2**62))
        loss = run_epoch(stepper, train.hold(), order)
        with fabric.autocast():
            score = validate() if math.isfinite(loss) else math.nan
        if not math.isfinite(score):
            raise Diverged(
                f"The loss of `{config.name}` on the `{config.feature_set}` features is NaN or infinite in epoch "
                f"{epoch + 1}. {REMEDY}"
            )
        history.append({"steps": len(order), "train_loss": loss, "validation": score})
        log.info("epoch %d on %s: training loss %.4f, validation %.4f", epoch + 1, train.device.type, loss, score)
        if best_epoch(history) == epoch:
            best = copy_weights(network)
        after_epoch(history)
        checkpoints.save(key, stepper.state() | {BEST + name: tensor for name, tensor in best.items()}, history)
    network.load_state_dict(best)
    network.eval()
    return history


def best_epoch(history: History) -> int:
    return int(np.argmax([epoch["validation"] for epoch in history]))


def shuffled_batches(count: int, batch_size: int, min_steps: int, random: np.random.Generator) -> np.ndarray:
    """[steps, batch_size]. Further shuffles fill the last batch, and the epochs of a small set: shapes never change."""
    batch_size = min(batch_size, count)
    size = batch_size * max(math.ceil(count / batch_size), min_steps)
    shuffles = random.permuted(np.tile(np.arange(count), (math.ceil(size / count), 1)), axis=1)
    return shuffles.ravel()[:size].reshape(-1, batch_size)


def run_epoch(stepper: Stepper, train: SegmentLoader, order: np.ndarray) -> float:
    """The mean loss. Reading it is the epoch's one wait for the device."""
    stepper.network.train()
    stepper.loss_sum.zero_()
    for batch in progress(train.batches(order), "steps", len(order)):
        stepper(batch)
    return float(stepper.loss_sum) / len(order)
