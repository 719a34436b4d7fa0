from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier

from tests.scoring.made_up import CARGO, SAILING, lane
from wakescope.evaluation.forest import Forest
from wakescope.scoring.measures import reliability
from wakescope.scoring.voyage_type import calibrate, fit_voyage_type, predict_voyage_type, vote
from wakescope.settings.scoring import VoyageTypeSettings

SETTINGS = VoyageTypeSettings(trees=30)


def predicted(fitted, segments, settings):
    return predict_voyage_type(fitted, vote(fitted, segments), settings)


def voyages(count, seed, **options):
    options = {"groups": [CARGO, SAILING], "per_voyage": 4} | options
    return lane(count * options["per_voyage"], seed=seed, **options)


@pytest.fixture(scope="module")
def fitted():
    return calibrate(fit_voyage_type(voyages(300, 0), np.arange(1200), SETTINGS, seed=0), voyages(600, 1))


def test_a_forest_of_plain_arrays_predicts_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    rows, new = rng.integers(5, size=(2, 300, 4)).astype(float)
    new += rng.choice([0, 0.5], new.shape)  # some lie exactly on a threshold
    theirs = RandomForestClassifier(10, random_state=0).fit(rows, rng.integers(3, size=300))
    trees = [estimator.tree_ for estimator in theirs.estimators_]
    ours = Forest.of(trees, [tree.value[:, 0] for tree in trees])
    np.testing.assert_allclose(ours.predict(new), theirs.predict_proba(new), atol=1e-6)


def test_stated_probabilities_come_true_on_new_voyages_only_after_calibration(fitted):
    def error(arrays):
        bins = reliability(predicted(arrays, voyages(2000, 2), SETTINGS))
        return np.average((bins["stated"] - bins["right"]).abs(), weights=bins["voyages"])

    assert error(fitted) < 0.04 < 0.1 < error(fitted | {"sharpness": np.zeros(2)})


def test_all_of_a_voyages_segments_count(fitted):
    def accuracy(per_voyage):
        judged = predicted(fitted, voyages(300, 3, per_voyage=per_voyage), SETTINGS)
        return (judged["predicted_group"] == judged["ship_group"]).mean()

    assert accuracy(12) > accuracy(1) + 0.15


def test_a_false_declaration_is_flagged_and_does_not_change_the_prediction(fitted):
    yachts = voyages(20, 4, groups=[SAILING], per_voyage=12, apart=3)
    honest = predicted(fitted, yachts, SETTINGS)
    lying = predicted(fitted, replace(yachts, declared=np.full(240, CARGO)), SETTINGS)
    assert lying.select("predicted_group", "probability").equals(honest.select("predicted_group", "probability"))
    assert not honest["contradicts"].any() and lying["contradicts"].all()
    assert set(lying["contradiction"]) == {"declares cargo, moves like a yacht"}


@pytest.mark.parametrize("declared", [-1, 1])
def test_a_type_that_is_unknown_or_was_never_learnt_is_not_contradicted(fitted, declared):
    yachts = voyages(5, 5, groups=[SAILING], per_voyage=12, apart=3)
    judged = predicted(fitted, replace(yachts, declared=np.full(60, declared)), SETTINGS)
    assert set(judged["predicted_group"]) == {"sailing"} and not judged["contradicts"].any()


def test_with_one_group_nothing_is_predicted():
    fitted = calibrate(fit_voyage_type(voyages(20, 0, groups=[CARGO]), np.arange(80), SETTINGS, seed=0), voyages(5, 1))
    judged = predicted(fitted, voyages(5, 2), SETTINGS)
    assert judged.select(pl.col("predicted_group", "probability").null_count()).row(0) == (5, 5)
