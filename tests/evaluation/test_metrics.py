import numpy as np
import pytest
from sklearn import metrics

from wakescope.encoders.metrics import confusion, score
from wakescope.evaluation.bootstrap import VesselBootstrap


def test_scores_equal_scikit_learns():
    truth, predicted = np.random.default_rng(0).integers(4, size=(2, 300))
    np.testing.assert_array_equal(confusion(truth, predicted, 4), metrics.confusion_matrix(truth, predicted))
    assert score("accuracy", truth, predicted, 4) == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert score("macro_f1", truth, predicted, 4) == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))


def test_macro_f1_is_over_the_classes_that_occur_and_still_counts_a_guess_of_another_as_wrong():
    truth, predicted = np.array([0, 0, 1, 1]), np.array([0, 2, 1, 1])
    assert score("macro_f1", truth, predicted, 3) == pytest.approx((2 / 3 + 1) / 2)


def accuracy_interval(is_right, vessels):
    bootstrap = VesselBootstrap(np.zeros(len(vessels), int), vessels, 2, 500, seed=0)
    return bootstrap.interval(bootstrap.scores(np.where(is_right, 0, 1))["accuracy"], 0.95)


def test_more_segments_of_the_same_vessels_do_not_narrow_the_interval():
    is_right, vessels = np.arange(100) < 70, np.arange(100)
    once = accuracy_interval(is_right, vessels)
    assert once == pytest.approx(accuracy_interval(is_right.repeat(50), vessels.repeat(50)))
    half_width = 1.96 * np.sqrt(0.7 * 0.3 / 100)
    assert once == pytest.approx((0.7, 0.7 - half_width, 0.7 + half_width), abs=0.015)


@pytest.mark.parametrize("count", [10, 60])
def test_intervals_cover_the_true_accuracy_when_vessels_differ(count):
    random, covered = np.random.default_rng(0), []
    for _ in range(400):
        vessels = np.arange(count).repeat(random.geometric(0.1, count))
        _, low, high = accuracy_interval(random.random(len(vessels)) < random.beta(1.4, 0.6, count)[vessels], vessels)
        covered.append(low <= 0.7 <= high)
    assert 0.92 <= np.mean(covered) < 0.99


def test_too_few_vessels_get_no_interval():
    assert accuracy_interval(np.arange(400) < 100, np.arange(400) % 4) == (0.25, None, None)


def test_seeds_that_disagree_widen_the_interval():
    truth = np.zeros(50, int)
    bootstrap = VesselBootstrap(truth, np.arange(50), 2, 500, seed=0)
    runs = [bootstrap.scores(predicted)["accuracy"] for predicted in (truth, 1 - truth)]
    assert bootstrap.interval(bootstrap.over_seeds(runs), 0.95) == (0.5, 0, 1)
