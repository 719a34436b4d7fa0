"""A fixed number of steps of AdamW with a learning rate that rises and falls once. It resumes after a kill."""

import logging
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wakescope.encoders.inference import Diverged
from wakescope.encoders.resume import Checkpoints, History, fingerprint
from wakescope.encoders.saved import copy_weights
from wakescope.encoders.step import open_fabric
from wakescope.jobs import progress

log = logging.getLogger(__name__)
EPOCH_STEPS = 100
WARM_UP_SHARE = 0.1
WEIGHT_DECAY = 0.05
Loss = Callable[[np.random.Generator], Tensor]


def train(
    network: nn.Module,
    loss: Loss,
    rates: list[tuple[nn.Module, float]],
    steps: int,
    seed: int,
    device: torch.device,
    mixed_precision: bool,
    checkpoints: Checkpoints | None,
) -> History:
    """Trains the parts of `network` that have a learning rate. `loss` draws its own batch.

    Each epoch seeds itself, so a run that resumes ends exactly as an unbroken one does.
    """
    start = [tensor.numpy() for tensor in copy_weights(network).values()]
    key = fingerprint([rate for _, rate in rates], steps, seed, device.type, mixed_precision, *start)
    fabric = open_fabric(device, mixed_precision)
    fabric.to_device(network)
    groups: list[dict[str, Any]] = [{"params": list(part.parameters()), "peak": rate} for part, rate in rates]
    optimiser = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
    saved, history = checkpoints.load(key) if checkpoints else ({}, [])
    if history:
        _restore(network, optimiser, saved)
        log.info("resuming after epoch %d", len(history))
    for epoch in progress(range(len(history), math.ceil(steps / EPOCH_STEPS)), "context"):
        random, losses = np.random.default_rng([seed, epoch]), []
        torch.manual_seed(random.integers(2**62))
        for step in range(epoch * EPOCH_STEPS, min((epoch + 1) * EPOCH_STEPS, steps)):
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * _share_of_peak((step + 0.5) / steps)
            with fabric.autocast():
                value = loss(random)
            optimiser.zero_grad()
            value.backward()
            optimiser.step()
            losses.append(value.detach())
        if not math.isfinite(mean := float(torch.stack(losses).mean())):
            raise Diverged("The loss of `context` is NaN or infinite. Look for wild values in the tracks.")
        history.append({"steps": len(losses), "train_loss": mean})
        log.info("epoch %d on %s: training loss %.4f", epoch + 1, device.type, mean)
        if checkpoints:
            checkpoints.save(key, _state(network, optimiser), history)
    network.eval()
    return history


def _share_of_peak(done: float) -> float:
    return min(done / WARM_UP_SHARE, (1 + math.cos(math.pi * done)) / 2)


def _state(network: nn.Module, optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    moments = optimiser.state_dict()["state"]
    return network.state_dict() | {f"{n}/{name}": value for n in moments for name, value in moments[n].items()}


def _restore(network: nn.Module, optimiser: torch.optim.Optimizer, saved: dict[str, Tensor]) -> None:
    network.load_state_dict({name: tensor for name, tensor in saved.items() if "/" not in name})
    state = optimiser.state_dict()
    for number, name in (key.split("/") for key in saved if "/" in key):
        state["state"].setdefault(int(number), {})[name] = saved[f"{number}/{name}"]
    optimiser.load_state_dict(state)
