"""One variant of an encoder through pretraining, probe and fine-tuning."""

from typing import Any

from wakescope.encoders.batches import SegmentLoader
from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.experiment import Experiment
from wakescope.encoders.inference import classify
from wakescope.encoders.networks import Autoencoder
from wakescope.errors import InputError
from wakescope.evaluation.score_tables import HeldOut


def run_variant(config: EncoderConfig, experiment: Experiment, bootstrap: dict[str, Any]) -> list[dict[str, Any]]:
    """The validation scores of the probe and of the fine-tuned encoder."""
    examples = experiment.examples
    if not examples.classes:
        raise InputError(f"Ablations compare scores. {examples.notes[-1]}")
    network = Autoencoder(config)
    experiment.pretrain(network)
    classifiers = {"probe": experiment.probe(network)[0], "finetune": experiment.finetune(network)[0]}
    held = HeldOut(examples.validation.labelled(), examples.train.vessels, examples.classes, bootstrap)
    predictions = classify(list(classifiers.values()), SegmentLoader(experiment.store, config, held.part.rows)).T
    return [
        {"stage": stage, "seed": config.seed, "split": "validation"}
        | {name: value for name, value in held.figures([predicted]).items() if not name.startswith("unseen_")}
        for stage, predicted in zip(classifiers, predictions, strict=True)
    ]
