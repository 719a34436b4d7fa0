"""Optuna's TPE over an encoder's sizes, on validation data, with pruning and resuming."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from wakescope.encoders.batches import Store
from wakescope.encoders.blueprint import Blueprint
from wakescope.encoders.loop import Diverged
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.resume import Checkpoints, History, fingerprint
from wakescope.errors import InputError
from wakescope.evaluation.examples import Examples
from wakescope.evaluation.probe import fit_probe
from wakescope.evaluation.sampling import spread_over_vessels
from wakescope.evaluation.stages import best_score, finetune, pretrain
from wakescope.jobs import progress

log = logging.getLogger(__name__)


def tune(
    blueprint: Blueprint,
    store: Store,
    examples: Examples,
    checkpoints: Checkpoints,
    *,
    training: dict[str, Any],
    probing: dict[str, Any],
    tuning: dict[str, Any],
) -> optuna.Study:
    objective = tuning["objective"] if examples.classes else "loss"
    search = {name: values for name, values in tuning["search"].items() if name in blueprint.settings}
    # The number of trials is left out, so that raising it extends the study.
    data = [*vars(examples.train).values(), *vars(examples.validation).values()]
    key = fingerprint(checkpoints.context, asdict(blueprint), training, probing, tuning | {"trials": 0}, *data)
    # The probe that decides on pruning runs after every epoch, so it gets a sample.
    random, limit = np.random.default_rng(blueprint.seed), tuning["pruning_segments"]
    train, validation = (spread_over_vessels(part, limit, random) for part in (examples.train, examples.validation))
    sample = replace(examples, train=train, validation=validation)

    def run_trial(trial: optuna.Trial) -> float:
        sizes = {name: trial.suggest_categorical(name, values) for name, values in search.items()}
        network = Autoencoder(replace(blueprint, settings=blueprint.settings | sizes))
        # A trial's own context: two trials can draw the same sizes.
        own = Checkpoints(checkpoints.folder, f"{key}{trial.number}")
        reported = 0

        def report(history: History) -> None:
            nonlocal reported
            for epoch in range(reported, len(history)):  # after a resume, the earlier epochs too
                trial.report(history[epoch].get("probe", history[epoch]["validation"]), epoch)
            reported = len(history)

        def prune(history: History) -> None:
            if objective == "probe":
                history[-1]["probe"] = fit_probe(network, store, sample, **probing)[1]
            report(history)
            if trial.should_prune():
                raise optuna.TrialPruned

        if objective == "finetune":
            pretrain(network, store, examples, training, own.within("pretrain"))
            history = finetune(network, store, examples, training, own.within("finetune"), prune)[1]
        else:
            history = pretrain(network, store, examples, training, own.within("pretrain"), prune)
        report(history)
        return fit_probe(network, store, examples, **probing)[1] if objective == "probe" else best_score(history)

    configured = {name: blueprint.settings[name] for name in search if blueprint.settings[name] in search[name]}
    return run_study(run_trial, checkpoints.folder / f"{key}.journal", tuning, blueprint.seed, first=configured)


def run_study(
    run_trial: Callable[[optuna.Trial], float], journal: Path, tuning: dict[str, Any], seed: int, first: dict[str, Any]
) -> optuna.Study:
    """Only finished trials enter the journal and each has its own seed, so a killed trial is drawn again as it was."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    stored = _open_journal(journal)
    for number in progress(range(len(stored.trials), tuning["trials"]), "trials"):
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(n_startup_trials=tuning["random_trials"], seed=seed + number),
            pruner=optuna.pruners.MedianPruner(tuning["random_trials"], n_warmup_steps=tuning["unpruned_epochs"]),
        )
        study.add_trials(stored.trials)
        if number == 0:
            study.enqueue_trial(first)
        trial = study.ask()
        try:
            finished = study.tell(trial, run_trial(trial))
        except optuna.TrialPruned:
            finished = study.tell(trial, state=TrialState.PRUNED)
        except Diverged as error:
            log.warning("trial %d: %s", number, error)
            finished = study.tell(trial, state=TrialState.FAIL)
        log.info("trial %d: %s, %s, %s", number, finished.state.name.lower(), finished.value, finished.params)
        stored.add_trial(finished)
    wanted = optuna.create_study(direction="maximize")
    wanted.add_trials(stored.trials[: tuning["trials"]])
    if not wanted.get_trials(states=[TrialState.COMPLETE]):
        raise InputError("The loss became NaN or infinite in every tuning trial. Lower `training.learning_rate`.")
    return wanted


def _open_journal(journal: Path) -> optuna.Study:
    """This job is the journal's only writer, so a lock or half a line is what a killed one left."""
    journal.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{journal}.lock").unlink(missing_ok=True)
    with journal.open("a+b") as stream:
        stream.seek(0)
        stream.truncate(stream.read().rfind(b"\n") + 1)
    storage = JournalStorage(JournalFileBackend(str(journal)))
    return optuna.create_study(study_name="sizes", storage=storage, direction="maximize", load_if_exists=True)
