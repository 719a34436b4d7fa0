import sys

import numpy as np
import pytest
from hdbscan import HDBSCAN
from scipy import stats
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import BayesianGaussianMixture

from tests.clusters.blobs import blobs
from wakescope.clusters.methods import finch, hdbscan, vbgmm
from wakescope.clusters.space import Space
from wakescope.settings.clusters import ClusterSettings

SETTINGS = ClusterSettings()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("dimensions", "spread"), [(8, 1), (16, 3), (128, 8)])
def test_finch_equals_the_finch_clust_package_at_every_level(dimensions, spread, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynndescent", None)  # unused at this size, and its import compiles for 20 s
    from finch import FINCH

    vectors, _ = blobs(1200, dimensions, clusters=12, spread=spread)
    expected = FINCH(vectors)[0].T
    assert len(expected) > 1
    np.testing.assert_array_equal(finch.hierarchy(Space(vectors)), expected)


def test_finch_takes_the_level_with_the_best_silhouette():
    vectors, _ = blobs(600, clusters=12)
    levels = finch.hierarchy(Space(vectors))
    best = max(levels, key=lambda labels: silhouette_score(vectors, labels, metric="cosine"))
    assert best is not levels[0]
    np.testing.assert_array_equal(finch.fit(Space(vectors), {}, SETTINGS, 0).labels, best)


@pytest.mark.parametrize(("dimensions", "spread", "epsilon"), [(2, 0.6, 0), (2, 0.6, 0.8), (128, 5, 0)])
def test_hdbscan_finds_the_packages_clusters(dimensions, spread, epsilon):
    vectors, _ = blobs(800, dimensions, clusters=8, spread=spread)
    parameters = {"min_cluster_size": 20, "min_samples": 7, "cluster_selection_epsilon": float(epsilon)}
    expected = HDBSCAN(**parameters, algorithm="generic").fit_predict(vectors.astype(float))
    found = hdbscan.fit(Space(vectors), parameters, SETTINGS, 0).labels
    assert found.max() == expected.max() > 1
    # Links of equal weight may be cut in either order, which moves a few points on the rim of a cluster.
    assert adjusted_rand_score(found, expected) > 0.99
    assert np.mean((found == -1) != (expected == -1)) < 0.01


def test_hdbscans_smallest_cluster_grows_with_the_pool():
    parameters = {"min_cluster_share": 0.05, "min_samples": 5, "cluster_selection_epsilon": 0}
    sizes = [hdbscan.fit(Space(blobs(count)[0]), parameters, SETTINGS, 0).chosen for count in (200, 1000)]
    assert sizes == [{"min_cluster_size": 10}, {"min_cluster_size": 50}]


def predictive_log_likelihood(points, mean, precision, freedom, scale):
    """The chain rule over Student-t predictions, one point at a time."""
    total = 0
    for point in points:
        degrees = freedom - len(mean) + 1
        total += stats.multivariate_t(mean, scale * (precision + 1) / (precision * degrees), degrees).logpdf(point)
        scale = scale + np.outer(point - mean, point - mean) * precision / (precision + 1)
        mean, precision, freedom = (precision * mean + point) / (precision + 1), precision + 1, freedom + 1
    return total


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_elbo_of_certain_assignments_is_their_joint_likelihood(covariance):
    vectors, labels = blobs(30, 3, clusters=2)
    points = vectors.astype(float)
    priors = {"weight_concentration_prior": 0.3, "mean_precision_prior": 0.05, "degrees_of_freedom_prior": 4}
    mixture = BayesianGaussianMixture(n_components=2, covariance_type=covariance, random_state=0, **priors).fit(points)
    scale = mixture.covariance_prior_ if covariance == "full" else np.diag(mixture.covariance_prior_)
    expected = sum(
        predictive_log_likelihood(
            points[labels == cluster][:, block], mixture.mean_prior_[block], 0.05, 4, scale[np.ix_(block, block)]
        )
        for cluster in (0, 1)
        for block in ([[0, 1, 2]] if covariance == "full" else [[0], [1], [2]])
    )
    first, second = np.bincount(labels)
    expected += np.log(stats.beta(1, 0.3).expect(lambda stick: stick**first * (1 - stick) ** second, epsabs=0))
    expected += np.log(stats.beta(1, 0.3).moment(second))
    assert vbgmm.elbo(mixture, points, np.eye(2)[labels]) == pytest.approx(expected, abs=1e-4)


def test_elbo_prefers_the_true_number_of_components_to_fewer_and_to_more():
    space = Space(blobs(600, clusters=5)[0])
    priors = {"weight_concentration_prior": 0.1, "mean_precision_prior": 0.01}
    elbo = {count: vbgmm.fit(space, {"n_components": count, **priors}, SETTINGS, 0).elbo for count in (2, 5, 25)}
    assert max(elbo, key=elbo.get) == 5
