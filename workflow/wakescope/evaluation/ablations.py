"""One variant of an encoder through pretraining, probe and fine-tuning."""

from typing import Any

from wakescope.encoders.batches import Segments, Store
from wakescope.encoders.blueprint import Blueprint
from wakescope.encoders.inference import classify
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.resume import Checkpoints
from wakescope.errors import InputError
from wakescope.evaluation.examples import Examples
from wakescope.evaluation.probe import fit_probe
from wakescope.evaluation.scores import HeldOut
from wakescope.evaluation.stages import finetune, pretrain


def run_variant(
    blueprint: Blueprint,
    store: Store,
    examples: Examples,
    checkpoints: Checkpoints,
    *,
    training: dict[str, Any],
    probing: dict[str, Any],
    bootstrap: dict[str, Any],
) -> list[dict[str, Any]]:
    """The validation scores of the probe and of the fine-tuned encoder."""
    if not examples.classes:
        raise InputError(f"Ablations compare scores. {examples.notes[-1]}")
    network = Autoencoder(blueprint)
    pretrain(network, store, examples, training, checkpoints.within("pretrain"))
    classifiers = {
        "probe": fit_probe(network, store, examples, **probing)[0],
        "finetune": finetune(network, store, examples, training, checkpoints.within("finetune"))[0],
    }
    held = HeldOut(examples.validation.labelled(), examples.train.vessels, examples.classes, bootstrap)
    predictions = classify(list(classifiers.values()), Segments(store, blueprint, held.part.rows)).T
    return [
        {"stage": stage, "seed": blueprint.seed, "split": "validation"}
        | {name: value for name, value in held.figures([predicted]).items() if not name.startswith("unseen_")}
        for stage, predicted in zip(classifiers, predictions, strict=True)
    ]
