import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.clusters.blobs import blobs
from wakescope.clusters.fitting import METHODS, Pool
from wakescope.clusters.space import Space
from wakescope.settings.clusters import ClusterSettings

SETTINGS = ClusterSettings(tuning={"points": 200})


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_planted_clusters_inside_and_outside_the_pool(method):
    vectors, truth = blobs(500, 16, clusters=5)
    found = Pool(Space(vectors[:300]), SETTINGS, seed=0).cluster(method)
    assert adjusted_rand_score(np.r_[found.labels, found.map.assign(vectors[300:])], truth) > 0.95
    assert (np.diff(np.bincount(found.labels)) <= 0).all()
    if method != "finch":  # its levels can jump past the true number of clusters
        assert found.metrics["stability"] > 0.9
    assert found.metrics["map_agreement"] > 0.95


def test_clusters_in_structureless_data_are_unstable_yet_repeat_with_the_seed():
    vectors, _ = blobs(300, 16, clusters=1)
    first, second = (Pool(Space(vectors - vectors.mean(axis=0)), SETTINGS, seed=0).cluster("leiden") for _ in range(2))
    assert first.metrics["stability"] < 0.5
    assert first.metrics == second.metrics
    np.testing.assert_array_equal(first.labels, second.labels)


def test_stability_is_that_of_the_clusters_shown_and_not_of_the_refits_among_themselves():
    vectors, truth = blobs(300, 16)
    pool, parameters = Pool(Space(vectors), SETTINGS, seed=0), {"n_neighbors": 15, "resolution": 0.5}
    halved = 2 * truth + np.arange(300) % 2
    found = [pool.stability(METHODS["leiden"], parameters, labels) for labels in (truth, halved)]
    assert found == pytest.approx([1, adjusted_rand_score(truth, halved)], abs=0.02)


@pytest.mark.parametrize("count", [0, 1, 29])
def test_too_few_segments_are_undefined_and_still_give_a_map(count):
    found = Pool(Space(blobs(count)[0]), SETTINGS, seed=0).cluster("leiden")
    assert "too few segments" in found.metrics["undefined"]
    assert found.map.assign(blobs(3)[0]).tolist() == [-1, -1, -1]
    assert found.map.name(-1) == "undefined"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("value", [0, 1])
def test_identical_segments_are_undefined(method, value):
    found = Pool(Space(np.full((200, 4), value)), SETTINGS, seed=0).cluster(method)
    assert found.metrics["undefined"]
    assert found.map.undefined == found.metrics["undefined"]
