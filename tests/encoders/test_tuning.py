import optuna
import pytest

from tests.encoders.made_up import PROBING, TABLE_12, TRAINING, MadeUpStore, tiny
from wakescope.encoders import loop
from wakescope.encoders.experiment import Experiment
from wakescope.encoders.inference import Diverged
from wakescope.encoders.resume import Checkpoints
from wakescope.encoders.study import run_study
from wakescope.encoders.tuning import tune
from wakescope.errors import InputError
from wakescope.settings.encoders import TuningSettings
from wakescope.settings.root import load_settings

STORE = MadeUpStore()
SEARCH = {"width": [8, 16], "encoder_layers": [1, 2], "dropout": [0.0, 0.1], "noise": [0.1]}
TUNING = TuningSettings(trials=3, random_trials=2, unpruned_epochs=1).plain() | {"search": SEARCH}


class Killed(Exception):
    pass


def outcomes(study):
    return [(trial.params, trial.state, pytest.approx(trial.value, abs=1e-3)) for trial in study.trials]


@pytest.mark.parametrize("objective", ["probe", "finetune", "loss"])
def test_a_study_killed_in_mid_trial_repeats_no_epoch_and_ends_as_an_unbroken_one(objective, tmp_path, monkeypatch):
    run_epoch, epochs = loop.run_epoch, []

    def tuned(folder, killed_after=None):
        def counted(*arguments):
            if len(epochs) == killed_after:
                raise Killed
            epochs.append(1)
            return run_epoch(*arguments)

        monkeypatch.setattr(loop, "run_epoch", counted)
        experiment = Experiment(STORE, STORE.examples(), Checkpoints(folder, ""), TRAINING | {"max_epochs": 2}, PROBING)
        return tune(tiny("tcn", STORE), experiment, TUNING | {"objective": objective})

    whole, needed = tuned(tmp_path / "whole"), len(epochs)
    assert whole.trials[0].params == {"width": 16, "encoder_layers": 1, "dropout": 0.1}
    epochs.clear()
    with pytest.raises(Killed):
        tuned(tmp_path / "broken", killed_after=needed - 1)
    assert outcomes(tuned(tmp_path / "broken")) == outcomes(whole)
    assert len(epochs) == needed


def parabola(trial):
    score = -((trial.suggest_categorical("x", list(range(6))) - 4) ** 2)
    for epoch in range(4):
        trial.report(score, epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return score


def study_of(run_trial, folder, trials):
    return run_study(run_trial, folder / "journal", TUNING | {"trials": trials}, seed=0, first={"x": 3})


def test_the_search_finds_the_optimum_and_prunes_poor_trials(tmp_path):
    study = study_of(parabola, tmp_path, 20)
    assert study.best_params == {"x": 4}
    pruned = study.get_trials(states=[optuna.trial.TrialState.PRUNED])
    assert pruned
    assert all(trial.last_step == 1 and trial.params != {"x": 4} for trial in pruned)


def test_a_torn_journal_and_a_stale_lock_lose_only_the_last_trial(tmp_path):
    expected = outcomes(study_of(parabola, tmp_path, 5))
    journal, repeated = tmp_path / "journal", []
    journal.write_bytes(journal.read_bytes()[:-20])
    (tmp_path / "journal.lock").symlink_to(journal)
    assert outcomes(study_of(lambda trial: repeated.append(trial.number) or parabola(trial), tmp_path, 5)) == expected
    assert repeated == [4]
    assert outcomes(study_of(parabola, tmp_path, 2)) == expected[:2]


def test_a_trial_that_diverges_fails_alone_unless_all_do(tmp_path):
    def diverging_at_first(trial):
        if trial.number == 0:
            raise Diverged
        return parabola(trial)

    with pytest.raises(InputError, match=r"every tuning trial.*learning_rate"):
        study_of(diverging_at_first, tmp_path, 1)
    assert [trial.state.name for trial in study_of(diverging_at_first, tmp_path, 2).trials] == ["FAIL", "COMPLETE"]


def test_the_full_budget_is_the_papers():
    settings = load_settings({"harbour": {}, "budget": "full"})
    assert settings.models.plain(*settings.encoders) == TABLE_12
    training = settings.training
    assert (training.learning_rate, training.max_epochs, training.patience) == (0.001, 50, 5)
    assert (settings.evaluation.tuning.trials, training.max_train_segments) == (30, None)
