import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import balanced_accuracy_score

from wakescope.matching.accuracy import MappingSplit, score_mappings
from wakescope.matching.costs import cost_matrix, crosswalk, mapped_labels
from wakescope.matching.hungarian import NOISE, UNMATCHED, match


def right_items(counts, label_of):
    return sum(counts[cluster, label] for cluster, label in enumerate(label_of) if label != UNMATCHED)


def is_one_to_one(label_of):
    taken = [label for label in label_of if label != UNMATCHED]
    return len(taken) == len(set(taken))


def scores_of(clusters, labels, groups, shuffles=300):
    return score_mappings([MappingSplit.on_all(clusters)], pl.Series(labels), groups, shuffles, 0)


@pytest.mark.parametrize("shape", [(4, 2), (2, 4), (3, 3), (5, 3), (3, 5), (1, 3), (3, 1)])
@given(data=st.data())
def test_the_mapping_equals_a_brute_force_search(shape, data):
    counts = data.draw(arrays(np.int64, shape, elements=st.integers(0, 9), fill=st.nothing()))
    every = list(itertools.product(range(UNMATCHED, shape[1]), repeat=shape[0]))
    one, many = match(counts, one_to_one=True), match(counts, one_to_one=False)
    assert is_one_to_one(one)
    assert right_items(counts, one) == max(right_items(counts, way) for way in filter(is_one_to_one, every))
    assert right_items(counts, many) == max(right_items(counts, way) for way in every)


def test_accuracy_is_recall_with_0_for_a_label_without_a_cluster():
    clusters = [0, 0, 0, 0, 1, 1, 1, NOISE, 1]
    labels = ["tug", "tug", "tug", "yacht", "ferry", "ferry", "tug", "ferry", None]
    scores = scores_of(np.array(clusters), labels, np.arange(9), 1).filter(mapping="one_to_one")
    assert dict(scores["label", "accuracy"].rows()) == {"ferry": 2 / 3, "tug": 3 / 4, "yacht": 0}


@pytest.mark.parametrize("mapping", ["one_to_one", "many_to_one"])
def test_the_mean_is_sklearns_balanced_accuracy(mapping):
    random = np.random.default_rng(0)
    clusters, labels = random.integers(0, 3, 300), random.choice(list("abcd"), 300, p=[0.4, 0.3, 0.2, 0.1])
    costs = cost_matrix("kmeans", clusters, 3, pl.Series("kind", labels))
    expected = balanced_accuracy_score(labels, mapped_labels(costs, "kind", mapping, clusters).to_list())
    scores = scores_of(clusters, labels, np.arange(300), 1).filter(mapping=mapping)
    assert scores["accuracy"].mean() == pytest.approx(expected)


def test_clusters_that_only_recognise_vessels_are_no_better_than_chance():
    vessels = np.repeat(np.arange(6), 30)
    labels = np.where(vessels < 3, "cargo", "tug")
    by_vessel = scores_of(vessels, labels, vessels).filter(mapping="many_to_one")
    assert by_vessel.select("accuracy", "chance", "p_value").rows() == [(1, 1, 1)] * 2
    assert scores_of(vessels, labels, np.arange(180))["chance"].max() < 0.7


def test_chance_and_p_value_are_those_of_all_permutations():
    # Of the 6 ways to order a, a, b, b, two match the clusters and four score a half.
    scores = scores_of(np.array([0, 0, 1, 1]), list("aabb"), np.arange(4), 3000).filter(mapping="one_to_one")
    assert scores["chance"].mean() == pytest.approx(2 / 3, abs=0.02)
    assert scores["p_value"].to_list() == pytest.approx([1 / 3] * 2, abs=0.03)


def test_the_crosswalk_follows_a_label_through_its_clusters():
    clusters = np.array([0, 0, 0, 1, 1, 1])
    kinds = pl.Series("kind", ["tug", "tug", "ferry", "ferry", "ferry", "ferry"])
    sizes = pl.Series("size", ["small", "small", "small", "large", "large", "small"])
    walk = crosswalk(pl.concat(cost_matrix("kmeans", clusters, 2, labels) for labels in (kinds, sizes)))
    shares = {row[:2]: row[2] for row in walk.filter(from_scheme="kind")["from_label", "to_label", "share"].rows()}
    expected = {("tug", "small"): 1, ("ferry", "small"): 1 / 4 + 3 / 4 / 3, ("ferry", "large"): 3 / 4 * 2 / 3}
    assert shares == pytest.approx(expected)
