import numpy as np
import pytest

from tests.encoders.made_up import OBJECTIVE
from tests.segments.stores import random_store
from wakescope.evaluation.controls import predict_controls
from wakescope.features.store import column_order
from wakescope.segments.examples import Examples, Part

VALUES, CODES = column_order(2)
TEST = np.arange(300, 600)


def controls(store, labels, feature_set="debiased"):
    train, validation = (Part(rows, labels[rows], rows, rows) for rows in (np.arange(200), np.arange(200, 300)))
    settings = OBJECTIVE | {"tree_rounds": 6, "tree_leaves": 4}
    predictions = predict_controls(store, Examples(train, validation, ["a", "b"], []), TEST, feature_set, [0], settings)
    return {run.model: np.mean(predicted == labels[TEST]) for run, predicted in predictions.items()}


def test_labels_that_follow_status_are_found_from_status_but_not_from_motion():
    store = random_store(600, steps=6)
    labels = (store.arrays.codes[:, CODES.index("status"), 0] == 1).astype(int)
    assert controls(store, labels) == {"majority": np.mean(labels[TEST] == 0), "status_only": 1, "trees": 1}
    motion = controls(store, labels, "motion")
    assert "status_only" not in motion
    assert motion["trees"] < 0.8


def test_trees_find_a_difference_in_how_much_speed_varies():
    store, labels = random_store(600, steps=20), np.arange(600) // 4 % 2
    store.arrays.values[labels == 1, VALUES.index("speed")] *= 4
    scores = controls(store, labels, "motion")
    assert scores["trees"] > 0.95
    assert scores["majority"] == pytest.approx(0.5, abs=0.02)


def test_the_ship_group_column_does_not_reach_the_controls():
    store = random_store(600, steps=6)
    labels = store.arrays.codes[:, CODES.index("ship_group"), 0].astype(int) % 2
    assert controls(store, labels, "full")["trees"] == 1
    assert max(controls(store, labels).values()) < 0.6
