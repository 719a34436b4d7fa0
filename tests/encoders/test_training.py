from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.encoders.made_up import PROBING, TABLE_12, TRAINING, MadeUpStore, tiny
from wakescope.encoders.batches import SegmentLoader
from wakescope.encoders.inference import Diverged, classify, embed
from wakescope.encoders.metrics import score
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.probe import fit_probe
from wakescope.encoders.resume import Checkpoints
from wakescope.encoders.saved import copy_weights, save_network
from wakescope.encoders.training import finetune
from wakescope.evaluation.classifiers import predict_classifiers

STORE = MadeUpStore(count=1200)
EXAMPLES = STORE.examples()
TEST = np.arange(192, 1200)


@pytest.mark.parametrize("name", TABLE_12)
def test_the_probe_leaves_the_encoder_unchanged(name):
    network = Autoencoder(tiny(name, STORE)).train()
    network.encoder.project.bias.data += 1  # no longer what the seed gives
    before = copy_weights(network.encoder)
    classifier, _ = fit_probe(network, STORE, EXAMPLES, **PROBING)
    for encoder in (network.encoder, classifier.encoder):
        torch.testing.assert_close(copy_weights(encoder), before, rtol=0, atol=0)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_saved_probe_scores_what_scikit_learns_did(classes, tmp_path):
    store = MadeUpStore(classes=classes)
    examples = store.examples()
    classifier, expected = fit_probe(Autoencoder(tiny("tcn", store, seed=4)), store, examples, **PROBING)
    save_network(classifier, tmp_path / "probe", stage="probe", percent=100)
    ((run, predicted),) = predict_classifiers([tmp_path / "probe"], store, examples.validation.rows).items()
    assert run == ("tcn", "debiased", "probe", 100, 4)
    assert score("macro_f1", examples.validation.labels, predicted, classes) == expected > 0.7


def test_fine_tuning_starts_from_the_encoder_and_changes_only_a_copy(tmp_path):
    network = Autoencoder(tiny("tcn", STORE))
    network.encoder.project.bias.data += 5
    before = copy_weights(network.encoder)
    tuned = copy_weights(finetune(network, STORE, EXAMPLES, TRAINING, Checkpoints(tmp_path, ""))[0].encoder)
    torch.testing.assert_close(copy_weights(network.encoder), before, rtol=0, atol=0)
    assert 0 < (tuned["project.bias"] - before["project.bias"]).abs().max() < 1


def accuracies(labels, folder):
    train, validation = (replace(part, labels=labels[part.rows]) for part in (EXAMPLES.train, EXAMPLES.validation))
    examples, network = replace(EXAMPLES, train=train, validation=validation), Autoencoder(tiny("dae", STORE))
    classifiers = [
        fit_probe(network, STORE, examples, **PROBING)[0],
        finetune(network, STORE, examples, TRAINING | {"max_epochs": 8}, Checkpoints(folder, ""))[0],
    ]
    return (classify(classifiers, SegmentLoader(STORE, network.config, TEST)) == labels[TEST, None]).mean(0)


def test_true_labels_are_learnt_and_shuffled_ones_score_at_chance(tmp_path):
    assert accuracies(STORE.labels, tmp_path).min() > 0.8
    assert accuracies(np.random.default_rng(0).permutation(STORE.labels), tmp_path) == pytest.approx(1 / 3, abs=0.05)


def test_a_network_that_gives_nan_has_diverged_and_neither_predicts_nor_embeds():
    classifier, _ = fit_probe(Autoencoder(tiny("tcn", STORE)), STORE, EXAMPLES, **PROBING)
    classifier.head.bias.data[0] = torch.nan
    segments = SegmentLoader(STORE, classifier.config, TEST)
    with pytest.raises(Diverged, match=r"`tcn`.*NaN.*learning_rate"):
        classify([classifier], segments)
    classifier.encoder.project.bias.data[0] = torch.nan
    with pytest.raises(Diverged):
        embed(classifier, STORE, TEST)
