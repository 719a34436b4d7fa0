"""The training loop against a plain eager float32 loop over torch's stock layers, on made-up segments.

With a GPU it times that instead of the CPU, and then needs neither polars nor pydantic.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from tests.benchmarks.measure import show, timed
from tests.encoders.made_up import TRAINING, MadeUpStore, blueprint_of
from tests.encoders.stock import stock_autoencoder
from wakescope.encoders.batches import Segments
from wakescope.encoders.loop import run_epoch, shuffled_batches
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.resume import Checkpoints
from wakescope.encoders.step import Stepper, open_fabric
from wakescope.evaluation.stages import pretrain

FULL = TRAINING | {"learning_rate": 0.001, "compile": True, "patience": 99}
PAPER_EPOCH_SEGMENTS = 369_000


def plain_loop(blueprint, segments):
    """A function that trains on some batches and gives their mean loss. Its data is on the device too."""
    network = stock_autoencoder(blueprint).to(segments.device)
    optimiser = torch.optim.RAdam(network.parameters(), lr=FULL["learning_rate"])

    def epoch(order):
        total = 0
        for batch in segments.batches(order):
            optimiser.zero_grad()
            loss = network(*batch)
            loss.backward()
            optimiser.step()
            total += loss.detach()
        return float(total) / len(order)

    return epoch


def our_epochs(blueprint, store, train_segments, **changes):
    """Each epoch's loss, and the median seconds of those after the first, with validation and checkpoint."""
    ends = []
    with tempfile.TemporaryDirectory() as folder:
        examples, checkpoints = store.examples(train_segments, 256), Checkpoints(Path(folder), "")
        network = Autoencoder(blueprint)
        history = pretrain(network, store, examples, FULL | changes, checkpoints, lambda _: ends.append(time.time()))
    return np.array([epoch["train_loss"] for epoch in history]), np.median(np.diff(ends))


def bench_gpu(store, steps=400, epochs=6):
    print(torch.cuda.get_device_name())
    blueprint, count = blueprint_of("gmae_rex", store), 32 * steps
    train = store.part(0, count)
    epoch = plain_loop(blueprint, Segments(store, blueprint, train.rows, train.environment("densityhour16")).hold())
    plain_losses, seconds = [], []
    for number in range(epochs):
        with timed() as took:
            plain_losses.append(epoch(shuffled_batches(count, 32, 1, np.random.default_rng([0, number]))))
        seconds.append(took.wall_s)
    plain_s = np.median(seconds[1:])
    show("plain loop, batch 32", count / plain_s, "seg/s")
    for name, compiled in (("CUDA graphs", False), ("CUDA graphs, compiled", True)):
        losses, epoch_s = our_epochs(blueprint, store, count, max_epochs=epochs, compile=compiled)
        show(f"{name}: speed over the plain loop", plain_s / epoch_s, "times", at_least=5 if compiled else None)
        show(f"{name}: largest gap in an epoch's loss", 100 * np.abs(losses / plain_losses - 1).max(), "%", at_most=5)
        print("  losses", losses.round(4), "plain", np.round(plain_losses, 4))
    for batch_size in (32, 128):
        blueprint = blueprint_of("gmae_rex", store, batch_size=batch_size)
        _, epoch_s = our_epochs(blueprint, store, PAPER_EPOCH_SEGMENTS, max_epochs=2)
        show(f"an epoch of {PAPER_EPOCH_SEGMENTS:,} segments, batch {batch_size}", epoch_s, "s", at_most=10)


def bench_cpu(rounds=7):
    from tests.evaluation.stores import random_store
    from wakescope.settings.encoders import ModelSettings

    torch.set_num_threads(1)
    store, order = random_store(256), np.arange(256).reshape(8, 32)
    full, quick = blueprint_of("gmae_rex", store), blueprint_of("gmae_rex", store, **ModelSettings().gmae_rex.plain())
    streamed, held = Segments(store, full, np.arange(256)), Segments(store, quick, np.arange(256)).hold()
    fabric = open_fabric(streamed.device, mixed_precision=False)
    full_step, quick_step = (Stepper(Autoencoder(blueprint), fabric, FULL) for blueprint in (full, quick))
    plain = plain_loop(full, Segments(store, full, np.arange(256)).hold())
    works = {
        "plain": lambda: plain(order[:1]),
        "full": lambda: run_epoch(full_step, streamed, order[:1]),
        "full data": lambda: list(streamed.batches(order[:1])),
        "quick": lambda: run_epoch(quick_step, held, order),
        "quick data": lambda: list(held.batches(order)),
    }
    seconds = {name: [] for name in works}
    for _ in range(rounds):  # in turns, so that a busy neighbour slows all alike
        for name, work in works.items():
            with timed() as took:
                work()
            seconds[name].append(took.cpu_s)
    cpu_s = {name: np.median(times[1:]) for name, times in seconds.items()}
    show("plain loop, full size, one thread", 32 / cpu_s["plain"], "seg/s")
    show("full size", 32 / cpu_s["full"], "seg/s")
    show("quick size", 256 / cpu_s["quick"], "seg/s")
    show("full size: speed over the plain loop", cpu_s["plain"] / cpu_s["full"], "times", at_least=1)
    show("full size: reading from the store, of a step", 100 * cpu_s["full data"] / cpu_s["full"], "%", at_most=5)
    show("quick size: reading from memory, of a step", 100 * cpu_s["quick data"] / cpu_s["quick"], "%", at_most=5)


if __name__ == "__main__":
    if torch.cuda.is_available():
        bench_gpu(MadeUpStore(count=8192, steps=120, width=74, groups=16))
    else:
        bench_cpu()
