import pytest
from pydantic import ValidationError

from wakescope.clusters.tuning import tune
from wakescope.settings.clusters import ClusterSettings, ClusterTuningSettings
from wakescope.settings.root import load_settings

SEARCHES = ClusterSettings().leiden.searches()
WITH_GRID = ClusterTuningSettings(trials=15, grid=True)


def peak_at(neighbours, resolution):
    return lambda tried: -(((tried["n_neighbors"] - neighbours) / 20) ** 2) - (tried["resolution"] - resolution) ** 2


def test_the_grid_lies_around_optunas_best_and_the_best_of_all_wins():
    tuned = tune(peak_at(30, 1.25), SEARCHES, WITH_GRID, seed=0)
    rough = max((trial for trial in tuned.trials if trial.stage == "optuna"), key=lambda trial: trial.objective)
    grid = [trial.parameters for trial in tuned.trials if trial.stage == "grid"]
    assert {tried["n_neighbors"] - rough.parameters["n_neighbors"] for tried in grid} == {-8, -4, 0, 4, 8}
    assert tuned.parameters == {"n_neighbors": pytest.approx(30, abs=2), "resolution": pytest.approx(1.25, abs=0.13)}
    assert tuned.on_bounds == []


def test_an_optimum_beyond_the_search_is_flagged():
    assert tune(peak_at(30, 2.9), SEARCHES, WITH_GRID, seed=0).on_bounds == ["resolution"]


def test_an_undefined_trial_never_wins():
    tuned = tune(lambda tried: -5.0 if tried["n_neighbors"] > 35 else None, SEARCHES, WITH_GRID, seed=0)
    assert tuned.parameters["n_neighbors"] > 35


def test_bare_numbers_fix_the_parameters_and_cost_one_trial():
    searches = ClusterSettings(leiden={"n_neighbors": 12, "resolution": 0.7}).leiden.searches()
    tuned = tune(peak_at(30, 1), searches, WITH_GRID, seed=0)
    assert (tuned.parameters, tuned.on_bounds, len(tuned.trials)) == ({"n_neighbors": 12, "resolution": 0.7}, [], 1)


@pytest.mark.parametrize(
    ("given", "message"), [([50, 10], "low to high"), (0, "between 2 and 500"), (7.5, "whole numbers")]
)
def test_an_impossible_search_is_refused(given, message):
    with pytest.raises(ValidationError, match=message):
        ClusterSettings(leiden={"n_neighbors": given})


def test_the_full_budget_has_the_papers_pool_and_the_same_searches():
    full = load_settings({"harbour": {}, "budget": "full"}).clustering
    assert (full.pool, full.tuning.grid, full.leiden.searches()) == (50_000, True, SEARCHES)
