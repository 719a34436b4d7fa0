"""The search for an encoder's sizes: what a trial trains, and how validation data judges it."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import optuna

from wakescope.encoders.config import EncoderConfig
from wakescope.encoders.experiment import Experiment
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.resume import Checkpoints, History, fingerprint
from wakescope.encoders.study import run_study
from wakescope.encoders.training import best_score
from wakescope.segments.sampling import spread_over_vessels


def tune(config: EncoderConfig, experiment: Experiment, tuning: dict[str, Any]) -> optuna.Study:
    examples, checkpoints = experiment.examples, experiment.checkpoints
    objective = tuning["objective"] if examples.classes else "loss"
    search = {name: values for name, values in tuning["search"].items() if name in config.settings}
    # The number of trials is left out, so that raising it extends the study.
    data = [*vars(examples.train).values(), *vars(examples.validation).values()]
    settings = [asdict(config), experiment.training, experiment.probing, tuning | {"trials": 0}]
    key = fingerprint(checkpoints.context, *settings, *data)
    # The probe that decides on pruning runs after every epoch, so it gets a sample.
    random, limit = np.random.default_rng(config.seed), tuning["pruning_segments"]
    train, validation = (spread_over_vessels(part, limit, random) for part in (examples.train, examples.validation))
    sample = replace(experiment, examples=replace(examples, train=train, validation=validation))

    def run_trial(trial: optuna.Trial) -> float:
        sizes = {name: trial.suggest_categorical(name, values) for name, values in search.items()}
        network = Autoencoder(replace(config, settings=config.settings | sizes))
        # A trial's own context: two trials can draw the same sizes.
        own = replace(experiment, checkpoints=Checkpoints(checkpoints.folder, f"{key}{trial.number}"))
        reported = 0

        def report(history: History) -> None:
            nonlocal reported
            for epoch in range(reported, len(history)):  # after a resume, the earlier epochs too
                trial.report(history[epoch].get("probe", history[epoch]["validation"]), epoch)
            reported = len(history)

        def prune(history: History) -> None:
            if objective == "probe":
                history[-1]["probe"] = sample.probe(network)[1]
            report(history)
            if trial.should_prune():
                raise optuna.TrialPruned

        if objective == "finetune":
            own.pretrain(network)
            history = own.finetune(network, prune)[1]
        else:
            history = own.pretrain(network, prune)
        report(history)
        return own.probe(network)[1] if objective == "probe" else best_score(history)

    configured = {name: config.settings[name] for name in search if config.settings[name] in search[name]}
    return run_study(run_trial, checkpoints.folder / f"{key}.journal", tuning, config.seed, first=configured)
