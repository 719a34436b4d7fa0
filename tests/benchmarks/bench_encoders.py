"""The training loop against a plain eager float32 loop, then `quick` beside full size.

With a GPU it times that instead of the CPU. The two sizes learn from the built-in harbour, or from the run in the
folder given as an argument (`results/<name>`).
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from tests.benchmarks.measure import show, timed
from tests.encoders.made_up import OBJECTIVE, TRAINING, MadeUpStore, config_of
from tests.running import run_workflow
from tests.segments.stores import random_store
from wakescope.encoders.batches import SegmentLoader, encoder_config
from wakescope.encoders.loop import run_epoch, shuffled_batches
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.resume import Checkpoints
from wakescope.encoders.step import Stepper, open_fabric
from wakescope.encoders.training import best_score, finetune, pretrain
from wakescope.features.store import SegmentStore
from wakescope.segments.examples import Examples
from wakescope.settings.base import with_full_defaults
from wakescope.settings.encoders import GmaeSettings, TrainingSettings

FULL = TRAINING | {"learning_rate": 0.001, "compile": True, "patience": 99}
PAPER_EPOCH_SEGMENTS = 369_000
CPU_STEPS = 300  # of each stage at full size, which would take an hour otherwise


def plain_loop(config, segments):
    """A function that trains on some batches and gives their mean loss. Its data is on the device too."""
    network = Autoencoder(config).to(segments.device)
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


def our_epochs(config, store, examples, **changes):
    """Each epoch's loss, and the median seconds of those after the first, with validation and checkpoint."""
    ends = []
    with tempfile.TemporaryDirectory() as folder:
        network, checkpoints = Autoencoder(config), Checkpoints(Path(folder), "")
        history = pretrain(network, store, examples, FULL | changes, checkpoints, lambda _: ends.append(time.time()))
    return np.array([epoch["train_loss"] for epoch in history]), np.median(np.diff(ends))


def plain_epochs(config, store, examples, epochs, mask_seed):
    train, losses, seconds = examples.train, [], []
    epoch = plain_loop(config, SegmentLoader(store, config, train.rows, train.environment("densityhour16")).hold())
    torch.manual_seed(mask_seed)
    for number in range(epochs):
        with timed() as took:
            losses.append(epoch(shuffled_batches(len(train), 32, 1, np.random.default_rng([0, number]))))
        seconds.append(took.wall_s)
    return np.array(losses), np.median(seconds[1:])


def bench_gpu(store, steps=400, epochs=6):
    print(torch.cuda.get_device_name())
    config, examples = config_of("gmae_rex", store), store.examples(32 * steps, 256)
    (plain, plain_s), (again, _) = (plain_epochs(config, store, examples, epochs, seed) for seed in (0, 1))
    show("plain loop, batch 32", 32 * steps / plain_s, "seg/s")
    show("plain loop, other masks: largest gap in an epoch's loss", 100 * np.abs(again / plain - 1).max(), "%")
    for name, compiled in (("CUDA graphs", False), ("CUDA graphs, compiled", True)):
        losses, epoch_s = our_epochs(config, store, examples, max_epochs=epochs, compile=compiled)
        show(f"{name}: speed over the plain loop", plain_s / epoch_s, "times", at_least=5)
        show(f"{name}: largest gap in an epoch's loss", 100 * np.abs(losses / plain - 1).max(), "%", at_most=5)
        print("  losses", losses.round(4), "plain", plain.round(4))


def bench_papers_epoch(store):
    for batch_size in (32, 128):
        config = config_of("gmae_rex", store, batch_size=batch_size)
        _, epoch_s = our_epochs(config, store, store.examples(PAPER_EPOCH_SEGMENTS, 256), max_epochs=2)
        show(f"an epoch of {PAPER_EPOCH_SEGMENTS:,} made-up segments, batch {batch_size}", epoch_s, "s", at_most=10)


def bench_cpu(rounds=7):
    torch.set_num_threads(1)
    store, order = random_store(256), np.arange(256).reshape(8, 32)
    full, quick = config_of("gmae_rex", store), config_of("gmae_rex", store, **GmaeSettings().plain())
    streamed, held = SegmentLoader(store, full, np.arange(256)), SegmentLoader(store, quick, np.arange(256)).hold()
    fabric = open_fabric(streamed.device, mixed_precision=False)
    full_step, quick_step = (Stepper(Autoencoder(config), fabric, FULL) for config in (full, quick))
    plain = plain_loop(full, SegmentLoader(store, full, np.arange(256)).hold())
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


def bench_sizes(name, store, examples, seeds):
    bound = {} if torch.cuda.is_available() else {"max_steps": CPU_STEPS}
    sizes = {
        "quick": (GmaeSettings(), TrainingSettings()),
        "full" + f" ({CPU_STEPS} steps a stage)" * bool(bound): (
            GmaeSettings(**with_full_defaults(GmaeSettings, {})),
            TrainingSettings(**with_full_defaults(TrainingSettings, bound)),
        ),
    }
    for size, (model, settings) in sizes.items():
        scores, training = [], settings.plain() | OBJECTIVE
        with tempfile.TemporaryDirectory() as folder, timed() as took:
            for seed in range(seeds):
                network = Autoencoder(encoder_config("gmae_rex", model.plain(), store, "debiased", seed))
                checkpoints = Checkpoints(Path(folder), "")
                pretrain(network, store, examples, training, checkpoints)
                scores.append(best_score(finetune(network, store, examples, training, checkpoints)[1]))
        show(f"{name}, {size}: pretraining and fine-tuning", took.cpu_s / seeds, "CPU s")
        show(f"{name}, {size}: validation macro-F1, mean of {np.round(scores, 2)}", np.mean(scores))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if not sys.argv[1:]:
            run_workflow(scratch, {"name": "simulated", "harbour": {}}, "results/simulated/work/encoders/examples")
        results = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "results/simulated")
        data = SegmentStore.open(results / "work/segments"), Examples.load(results / "work/encoders/examples")
        if torch.cuda.is_available():
            made_up = MadeUpStore(count=8192, steps=120, width=74, groups=16)
            bench_gpu(made_up)
            bench_papers_epoch(made_up)
        else:
            bench_cpu()
        bench_sizes(results.name, *data, seeds=3 if torch.cuda.is_available() else 1)
