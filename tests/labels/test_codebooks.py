import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from wakescope.labels.codebooks import Codebook, fit_codebooks
from wakescope.labels.methods import LEAST_VARIANCE, METHODS, PartitionSearch
from wakescope.matching.hungarian import NOISE
from wakescope.settings.labelling import LabellingJob

CENTRES = [(0, 0), (10, 0), (0, 10), (10, 10)]


def fitted(values, **settings):
    return fit_codebooks(values, LabellingJob(table="unused", **{"k": (2, 6), "restarts": 2} | settings), 0)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_planted_clusters_in_any_units_and_can_be_saved(method):
    points, planted = make_blobs([70, 50, 30, 20], centers=CENTRES, cluster_std=0.5, random_state=0)
    values = points * [1, 10_000]
    codebook = fitted(values, methods=method)[method]
    assert codebook.assign(values).tolist() == planted.tolist()  # the largest cluster is 0
    assert codebook.silhouettes[4] == pytest.approx(silhouette_score(scale(values), planted))
    loaded = Codebook.from_record(json.loads(json.dumps(codebook.to_record())))
    assert loaded.assign(np.multiply(CENTRES, [1, 10_000.0])).tolist() == [0, 1, 2, 3]


def test_saved_partitions_place_items_as_sklearn_does():
    points = make_blobs(150, centers=3, cluster_std=[0.5, 1.5, 3], random_state=1)[0]
    search = PartitionSearch(points, points, squareform(pdist(points)), range(3, 4), 1, 5, 0)
    references = {
        "gmm": GaussianMixture(3, covariance_type="diag", reg_covar=LEAST_VARIANCE, random_state=0),
        "hierarchical": AgglomerativeClustering(3),
    }
    for method, reference in references.items():
        (partition,) = METHODS[method](search)
        assert adjusted_rand_score(partition.assign(points), reference.fit_predict(points)) == 1


def test_dbscan_finds_rings_and_calls_a_far_item_noise():
    values, ring = make_circles(300, factor=0.3, noise=0.02, random_state=0)
    codebook = fitted(values, methods="dbscan", k=2)["dbscan"]
    expected = DBSCAN(codebook.partition.radius).fit_predict(scale(values))
    assert adjusted_rand_score(codebook.assign(values), expected) == 1
    assert adjusted_rand_score(expected, ring) > 0.95
    assert codebook.assign(np.array([[9.0, 9.0]])).tolist() == [NOISE]


def test_refining_splits_one_cluster_and_leaves_the_other():
    values, planted = make_blobs([40, 30, 20], centers=[(0, 0), (3, 3), (40, 40)], cluster_std=0.2, random_state=0)
    codebooks = fitted(values, methods="kmeans", k=2, refine=0)
    assert codebooks["kmeans"].assign(values).tolist() == np.array([0, 0, 1])[planted].tolist()
    assert codebooks["kmeans_refined"].assign(values).tolist() == np.array([0, 2, 1])[planted].tolist()
