"""Optuna, then a fine grid around its best (Al-Falouji et al., Tables 15 and 16)."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import optuna

from wakescope.clusters.methods.base import Parameters
from wakescope.jobs import progress
from wakescope.settings.clusters import DOMAINS, ClusterTuningSettings, Search


@dataclass(frozen=True)
class Trial:
    stage: str
    parameters: Parameters
    objective: float | None


@dataclass(frozen=True)
class Tuned:
    parameters: Parameters
    on_bounds: list[str]  # a better value may lie beyond the search
    trials: list[Trial]


def tune(
    objective: Callable[[Parameters], float | None],
    searches: dict[str, Search],
    settings: ClusterTuningSettings,
    seed: int,
) -> Tuned:
    """An undefined objective loses to any other; among equals the earliest trial wins."""
    trials: list[Trial] = []

    def attempt(stage: str, parameters: Parameters) -> float:
        trial = next((trial for trial in trials if trial.parameters == parameters), None)
        if trial is None:
            trials.append(trial := Trial(stage, parameters, objective(parameters)))
        return _score(trial)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    for _ in progress(range(settings.trials), "tuning clusters"):
        asked = study.ask()
        study.tell(asked, attempt("optuna", {name: _suggest(asked, name, one) for name, one in searches.items()}))
    if settings.grid:
        rough = max(trials, key=_score).parameters
        axes = [_fine_grid(name, one, rough[name]) for name, one in searches.items()]
        for values in progress(list(itertools.product(*axes)), "fine grid"):
            attempt("grid", dict(zip(searches, values, strict=True)))
    best = max(trials, key=_score).parameters
    bounds = {name: _bounds(name, one, trials) for name, one in searches.items()}
    return Tuned(best, [name for name in searches if best[name] in bounds[name]], trials)


def _score(trial: Trial) -> float:
    return -np.inf if trial.objective is None else trial.objective


def _suggest(trial: optuna.Trial, name: str, search: Search) -> float:
    low, high = search.range
    if DOMAINS[name][2]:
        return trial.suggest_int(name, int(low), int(high), step=int(search.step or 1), log=search.log)
    return _tidy(name, trial.suggest_float(name, low, high, step=search.step, log=search.log))


def _fine_grid(name: str, search: Search, centre: float) -> list[float]:
    offsets = np.linspace(-search.spread, search.spread, search.count) if search.count > 1 else np.zeros(1)
    values = search.grid or np.clip(centre + offsets, *(search.limits or search.range))
    return sorted({_tidy(name, value) for value in values})


def _bounds(name: str, search: Search, trials: list[Trial]) -> set[float]:
    """The ends of all that was searched, except one that no value could pass."""
    searched = [*search.range, *(trial.parameters[name] for trial in trials)]
    return {min(searched), max(searched)} - set(DOMAINS[name][:2]) if min(searched) < max(searched) else set()


def _tidy(name: str, value: float) -> float:
    return round(value) if DOMAINS[name][2] else float(f"{value:.6g}")
