import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from wakescope.evaluation.boosting import boosted_log_probabilities, fit_boosted_trees


@pytest.mark.parametrize("classes", [[0, 1], [0, 1, 2], [0, 2], [1, 2, 4]])
def test_the_arrays_predict_what_scikit_learn_does(classes, monkeypatch):
    seen = {}
    fit = HistGradientBoostingClassifier.fit

    def watched(trees, binned, *rest):
        seen["probabilities"] = fit(trees, binned, *rest).predict_proba(binned)
        return trees

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", watched)
    random = np.random.default_rng(0)
    labels = random.choice(classes, 400)
    inputs = random.normal(size=(400, 5)) + labels[:, None]
    inputs[::3, 1], inputs[:, 2], inputs[:, 3] = np.nan, np.nan, inputs[:, 3].round()
    trees = fit_boosted_trees(inputs, labels, random.uniform(1, 3, 400), seed=0, rounds=10)
    ours = np.exp(boosted_log_probabilities(trees, inputs))
    np.testing.assert_allclose(ours[:, classes], seen["probabilities"], atol=1e-5)
