"""These run on a GPU where there is one, through CUDA graphs."""

import numpy as np
import pytest
import torch

from tests.encoders.made_up import TABLE_12, TRAINING, MadeUpStore, tiny
from wakescope.encoders import batches
from wakescope.encoders.batches import SegmentLoader
from wakescope.encoders.inference import mean_loss
from wakescope.encoders.loop import fit, shuffled_batches
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.resume import Checkpoints, folder_stamp
from wakescope.encoders.saved import copy_weights
from wakescope.encoders.step import Stepper, open_fabric
from wakescope.encoders.training import best_score, finetune, pretrain
from wakescope.errors import InputError

STORE = MadeUpStore()
EXAMPLES = STORE.examples()
# Some of a GPU's kernels add in no fixed order.
SAME = {"rtol": 0, "atol": 0.02 if torch.cuda.is_available() else 0}
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


class Killed(Exception):
    pass


def kill_in_epoch(epoch):
    def after_epoch(history):
        if len(history) == epoch:
            raise Killed

    return after_epoch


def pretrained(
    folder, name="gmae_rex", after_epoch=lambda history: None, context="", seed=0, examples=EXAMPLES, **changes
):
    network = Autoencoder(tiny(name, STORE, seed))
    return network, pretrain(network, STORE, examples, TRAINING | changes, Checkpoints(folder, context), after_epoch)


@pytest.mark.parametrize("name", TABLE_12)
def test_each_objective_learns_and_then_learns_labels(name, tmp_path):
    network, history = pretrained(tmp_path / "first", name, max_epochs=12)
    before = mean_loss(Autoencoder(network.config), SegmentLoader(STORE, network.config, EXAMPLES.validation.rows))
    assert -best_score(history) < 0.65 * before
    _, history = finetune(network, STORE, EXAMPLES, TRAINING | {"max_epochs": 8}, Checkpoints(tmp_path / "second", ""))
    assert best_score(history) > 0.8


@pytest.mark.parametrize("name", TABLE_12)
def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(name, tmp_path):
    whole, whole_history = pretrained(tmp_path / "whole", name)
    with pytest.raises(Killed):
        pretrained(tmp_path / "broken", name, kill_in_epoch(3))
    epochs_run = []
    resumed, history = pretrained(tmp_path / "broken", name, lambda history: epochs_run.append(len(history)))
    assert epochs_run == [3]
    torch.testing.assert_close(history, whole_history, **SAME)
    torch.testing.assert_close(copy_weights(resumed), copy_weights(whole), **SAME)


@pytest.mark.parametrize(
    "change",
    [
        {"context": "other code or data"},
        {"seed": 1},
        {"learning_rate": 0.01},
        {"examples": STORE.examples(train=96)},
        {"examples": STORE.examples(validation=32)},
    ],
)
def test_stale_state_is_never_resumed(change, tmp_path):
    pretrained(tmp_path, max_epochs=1)
    pretrained(tmp_path, after_epoch=kill_in_epoch(1), max_epochs=1)  # finished, so no epoch runs
    with pytest.raises(Killed):
        pretrained(tmp_path, after_epoch=kill_in_epoch(1), max_epochs=1, **change)


def test_a_rewritten_store_gets_a_new_stamp(tmp_path):
    (tmp_path / "values.bin").write_bytes(b"1")
    before = folder_stamp(tmp_path)
    (tmp_path / ".snakemake_timestamp").touch()
    assert folder_stamp(tmp_path) == before
    (tmp_path / "values.bin").write_bytes(b"12")
    assert folder_stamp(tmp_path) != before


def test_stops_after_patience_and_keeps_the_best_epoch(tmp_path):
    network, scores, weights = Autoencoder(tiny("tcn", STORE)), iter([1, 3, 2, 3, 9]), []
    history = fit(
        network,
        SegmentLoader(STORE, network.config, np.arange(32)),
        lambda: next(scores),
        TRAINING | {"max_epochs": 9, "patience": 2},
        Checkpoints(tmp_path, ""),
        lambda history: weights.append(copy_weights(network)),
    )
    assert len(history) == 4
    torch.testing.assert_close(copy_weights(network), weights[1], rtol=0, atol=0)
    assert not torch.equal(weights[1]["encoder.project.weight"], weights[3]["encoder.project.weight"])


def test_max_steps_bounds_training(tmp_path):
    assert [epoch["steps"] for epoch in pretrained(tmp_path, max_steps=11)[1]] == [8, 3]


def test_a_large_set_gets_epochs_of_a_bounded_length(tmp_path):
    assert [epoch["steps"] for epoch in pretrained(tmp_path, max_epoch_steps=3)[1]] == [3, 3, 3]


def test_nan_in_the_loss_names_the_setting(tmp_path):
    with pytest.raises(InputError, match=r"NaN or infinite in epoch 1.*training\.learning_rate"):
        pretrained(tmp_path, "tcn", learning_rate=1e20)


def test_streamed_segments_train_as_held_ones(tmp_path, monkeypatch):
    held, _ = pretrained(tmp_path / "held")
    monkeypatch.setattr(batches, "CPU_CACHE_BYTES", 0)
    monkeypatch.setattr(batches, "GPU_CACHE_SHARE", 0)
    assert SegmentLoader(STORE, held.config, np.arange(9)).hold().held is None
    torch.testing.assert_close(copy_weights(pretrained(tmp_path / "streamed")[0]), copy_weights(held), **SAME)


def test_an_epoch_holds_every_segment_and_a_small_set_repeats():
    order = shuffled_batches(70, 32, 1, np.random.default_rng(0))
    assert order.shape == (3, 32)
    assert set(order.ravel()) == set(range(70))
    assert shuffled_batches(3, 32, 20, np.random.default_rng(0)).shape == (20, 3)


def test_steps_equal_those_of_a_plain_radam_loop():
    config = tiny("transformer", STORE, dropout=0.0)
    segments = SegmentLoader(STORE, config, np.arange(192)).hold()
    ours, plain = Autoencoder(config), Autoencoder(config).to(segments.device)
    stepper = Stepper(ours, open_fabric(segments.device, mixed_precision=False), TRAINING)
    optimiser = torch.optim.RAdam(plain.parameters(), lr=TRAINING["learning_rate"], capturable=stepper.use_graph)
    for batch in segments.batches(np.arange(192).reshape(12, 16)):
        stepper(batch)
        optimiser.zero_grad()
        plain(*batch).backward()
        optimiser.step()
    torch.testing.assert_close(copy_weights(ours), copy_weights(plain), rtol=0, atol=1e-4)


@needs_gpu
@pytest.mark.parametrize("name", TABLE_12)
def test_a_compiled_network_learns_as_an_eager_one(name, tmp_path):
    def final_losses(compiled):
        network = Autoencoder(tiny(name, STORE, dropout=0.0))
        training, checkpoints = TRAINING | {"compile": compiled, "max_epochs": 8}, Checkpoints(tmp_path, "")
        first = pretrain(network, STORE, EXAMPLES, training, checkpoints)
        return [first[-1]["validation"], finetune(network, STORE, EXAMPLES, training, checkpoints)[1][-1]["train_loss"]]

    assert final_losses(compiled=True) == pytest.approx(final_losses(compiled=False), rel=0.15, abs=0.05)


@needs_gpu
def test_a_step_never_waits_for_the_gpu():
    config = tiny("gmae_rex", STORE)
    segments = SegmentLoader(STORE, config, np.arange(192)).hold()
    stepper = Stepper(Autoencoder(config), open_fabric(segments.device, mixed_precision=True), TRAINING)
    steps = iter(segments.batches(np.arange(192).reshape(12, 16)))
    stepper(next(steps))
    torch.cuda.set_sync_debug_mode("error")
    try:
        for batch in steps:
            stepper(batch)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert stepper.moments["step"] == 12
