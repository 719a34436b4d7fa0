from decimal import Decimal

import numpy as np
import pytest
from hdbscan import validity_index
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from tests.clusters.blobs import blobs
from wakescope.clusters.dbcv import dbcv
from wakescope.clusters.spanning_tree import all_points_core_distances, spanning_tree


@pytest.mark.parametrize(("dimensions", "spread", "count"), [(2, 0.3, 300), (2, 3, 300), (3, 1, 1500), (5, 2, 300)])
def test_dbcv_equals_hdbscans_in_low_dimensions(dimensions, spread, count):
    vectors, labels = blobs(count, dimensions, spread=spread)
    labels[::7] = -1
    assert dbcv(vectors, labels) == pytest.approx(validity_index(vectors.astype(float), labels), abs=1e-6)


def test_clusters_of_two_and_three_points_follow_hdbscan():
    vectors, labels = blobs(60, 2)
    labels[:2], labels[2:5] = 4, 5
    assert dbcv(vectors, labels) == pytest.approx(validity_index(vectors.astype(float), labels), abs=1e-6)


@pytest.mark.parametrize("scale", [1e-6, 1e-3, 1e3, 1e6])
def test_dbcv_is_unchanged_by_scaling_in_128_dimensions(scale):
    vectors, labels = blobs(300, 128, spread=3)
    assert 0.1 < dbcv(vectors, labels) < 0.9
    assert dbcv(vectors * scale, labels) == pytest.approx(dbcv(vectors, labels), abs=1e-5)


def test_core_distances_equal_the_formula_in_unbounded_arithmetic():
    points = 1000 * blobs(12, 128, clusters=1)[0]
    sums = [sum(Decimal(distance) ** -128 for distance in row if distance) for row in cdist(points, points)]
    expected = [float((total / 11) ** (Decimal(-1) / 128)) for total in sums]
    assert all_points_core_distances(points) == pytest.approx(expected, rel=1e-6)


def test_spanning_tree_weighs_as_little_as_scipys():
    points, _ = blobs(200, 16, spread=2)
    distances = cdist(points, points)
    core = np.sort(distances)[:, 5]
    reachability = np.triu(np.maximum(distances, np.maximum.outer(core, core)), 1)
    assert spanning_tree(points, core)[:, 2].sum() == pytest.approx(minimum_spanning_tree(reachability).sum())


def test_a_cluster_of_one_point_counts_as_noise():
    vectors, labels = blobs()
    assert dbcv(vectors, np.r_[9, labels[1:]]) == dbcv(vectors, np.r_[-1, labels[1:]]) < dbcv(vectors, labels)


def test_copies_of_two_points_are_perfect_clusters():
    assert dbcv(np.repeat(np.eye(2), 5, axis=0), np.repeat([0, 1], 5)) == 1


@pytest.mark.parametrize("labels", [[0] * 6, [-1] * 6, [0, 0, 0, -1, -1, -1], [0, 1, 2, 3, 4, 5]])
def test_dbcv_is_undefined_without_two_clusters(labels):
    assert dbcv(blobs(6)[0], np.array(labels)) is None
