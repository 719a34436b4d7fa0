import igraph
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import davies_bouldin_score

from tests.clusters.blobs import blobs
from wakescope.clusters.measures import conductance, davies_bouldin, measure, modularity
from wakescope.clusters.space import Space
from wakescope.settings.clusters import MeasureSettings


def test_graph_links_cosine_neighbours_with_gaussian_weights():
    vectors, _ = blobs(80, spread=2)
    distances = cdist(vectors, vectors, "cosine")
    near = distances.argsort().argsort() <= 5
    np.fill_diagonal(near, False)
    expected = (near | near.T) * np.exp(-(distances**2) / (2 * np.median(pdist(vectors, "cosine")) ** 2))
    assert Space(vectors).graph(5).toarray() == pytest.approx(expected, abs=1e-5)


def test_asking_for_more_neighbours_than_were_searched_finds_them():
    vectors, _ = blobs(200)
    space = Space(vectors)
    space.neighbours(3, "euclidean")
    assert space.neighbours(90, "euclidean")[0] == pytest.approx(np.sort(cdist(vectors, vectors))[:, 1:91], abs=1e-4)


@pytest.mark.parametrize("noise", [0, 40])
def test_modularity_equals_igraphs(noise):
    vectors, labels = blobs(spread=3)
    graph = Space(vectors).graph(15)
    reference = igraph.Graph.Weighted_Adjacency(graph.toarray(), mode="undirected")
    alone = np.r_[10 + np.arange(noise), labels[noise:]]
    labels[:noise] = -1
    assert modularity(graph, labels) == pytest.approx(reference.modularity(alone, weights="weight"))


def test_conductance_of_two_triangles_joined_by_one_link():
    links = np.zeros((6, 6))
    links[[0, 0, 1, 3, 3, 4, 2], [1, 2, 2, 4, 5, 5, 3]] = 1
    graph = sparse.csr_array(links + links.T)
    assert conductance(graph, np.array([0, 0, 0, 1, 1, 1])) == pytest.approx(1 / 7)
    assert conductance(graph, np.array([0, 0, 0, 1, 1, -1])) == pytest.approx((1 / 7 + 3 / 5) / 2)


@pytest.mark.parametrize("clusters", [3, 1500])
def test_davies_bouldin_equals_scikit_learns(clusters):
    vectors, labels = blobs(6000, clusters=clusters, spread=2)
    assert davies_bouldin(vectors, labels) == pytest.approx(davies_bouldin_score(vectors.astype(float), labels))


def test_noise_is_counted_and_left_out_of_the_centroid_measures():
    vectors = np.array([[10, 1], [12, 1], [1, 10], [1, 12], [500, 500]])
    found = measure(Space(vectors), np.array([0, 0, 1, 1, -1]), MeasureSettings())
    assert (found["clusters"], found["noise_share"], found["largest"]) == (2, pytest.approx(0.2), 2)
    assert found["davies_bouldin"] == pytest.approx(2 / np.hypot(10, 10))
    assert found["calinski_harabasz"] == pytest.approx(200 / (4 / 2))


@pytest.mark.parametrize(("label", "reason"), [(0, "only one cluster"), (-1, "every segment is noise")])
def test_one_cluster_or_all_noise_is_undefined_with_the_reason(label, reason):
    found = measure(Space(blobs(40)[0]), np.full(40, label), MeasureSettings())
    assert reason in found["undefined"]
    assert not {"dbcv", "modularity", "silhouette"} & set(found)
