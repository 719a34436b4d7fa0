"""One variant of an encoder through pretraining, probe and fine-tuning."""

from typing import Any

from wakescope.encoders.batches import Segments
from wakescope.encoders.blueprint import Blueprint
from wakescope.encoders.inference import classify
from wakescope.encoders.networks import Autoencoder
from wakescope.errors import InputError
from wakescope.evaluation.experiment import Experiment
from wakescope.evaluation.scores import HeldOut


def run_variant(blueprint: Blueprint, experiment: Experiment, bootstrap: dict[str, Any]) -> list[dict[str, Any]]:
    """The validation scores of the probe and of the fine-tuned encoder."""
    examples = experiment.examples
    if not examples.classes:
        raise InputError(f"Ablations compare scores. {examples.notes[-1]}")
    network = Autoencoder(blueprint)
    experiment.pretrain(network)
    classifiers = {"probe": experiment.probe(network)[0], "finetune": experiment.finetune(network)[0]}
    held = HeldOut(examples.validation.labelled(), examples.train.vessels, examples.classes, bootstrap)
    predictions = classify(list(classifiers.values()), Segments(experiment.store, blueprint, held.part.rows)).T
    return [
        {"stage": stage, "seed": blueprint.seed, "split": "validation"}
        | {name: value for name, value in held.figures([predicted]).items() if not name.startswith("unseen_")}
        for stage, predicted in zip(classifiers, predictions, strict=True)
    ]
