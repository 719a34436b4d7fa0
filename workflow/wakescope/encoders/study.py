"""An Optuna study with TPE and median pruning, in a journal from which a killed job goes on."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import optuna
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from wakescope.encoders.inference import Diverged
from wakescope.errors import InputError
from wakescope.jobs import progress

log = logging.getLogger(__name__)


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
