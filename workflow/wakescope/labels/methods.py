"""The clustering methods. Each offers partitions of several sizes, among which the silhouette chooses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from sklearn.cluster import DBSCAN, KMeans
from sklearn.mixture import GaussianMixture

from wakescope.labels.partitions import Partition, Points

LBG_STEP = 0.01
# Without a floor, a component collapses onto sister ships, whose measures are all the same.
LEAST_VARIANCE = 1e-3
CORE_SHARES = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1)


@dataclass(frozen=True)
class PartitionSearch:
    points: Points
    few_points: Points
    """The first of `points`: as many as methods that compare all pairs can afford."""
    distances: Points
    """Between `few_points`."""
    sizes: range
    restarts: int
    neighbours: int
    seed: int


def kmeans(search: PartitionSearch) -> Iterator[Partition]:
    for k in search.sizes:
        fitted = KMeans(k, n_init=search.restarts, random_state=search.seed).fit(search.points)
        yield Partition(fitted.cluster_centers_, np.arange(k))


def lbg(search: PartitionSearch) -> Iterator[Partition]:
    """Linde, Buzo and Gray: from the mean, split the codeword with most distortion, then correct all codewords."""
    points = search.points
    codewords, cell = points.mean(axis=0, keepdims=True), np.zeros(len(points), int)
    for k in range(2, search.sizes.stop):
        errors = points - codewords[cell]
        worst = np.bincount(cell, (errors**2).sum(axis=1)).argmax()
        spread, axes = np.linalg.eigh(errors[cell == worst].T @ errors[cell == worst] / np.sum(cell == worst))
        step = LBG_STEP * np.sqrt(spread[-1]) * axes[:, -1]
        start = np.vstack([np.delete(codewords, worst, axis=0), codewords[worst] - step, codewords[worst] + step])
        fitted = KMeans(k, init=start, n_init=1).fit(points)
        codewords, cell = fitted.cluster_centers_, fitted.labels_
        if k in search.sizes:
            yield Partition(codewords, np.arange(k))


def gmm(search: PartitionSearch) -> Iterator[Partition]:
    for k in search.sizes:
        mixture = GaussianMixture(k, covariance_type="diag", reg_covar=LEAST_VARIANCE, random_state=search.seed)
        mixture.fit(search.points)
        yield Partition(mixture.means_, np.arange(k), variances=mixture.covariances_, weights=mixture.weights_)


def hierarchical(search: PartitionSearch) -> Iterator[Partition]:
    tree = hierarchy.ward(search.few_points)
    for k in search.sizes:
        yield Partition(search.few_points, hierarchy.fcluster(tree, k, "maxclust").astype(np.int64) - 1)


def dbscan(search: PartitionSearch) -> Iterator[Partition]:
    """DBSCAN takes no K: try the radii that make half to all of the items core items."""
    if len(search.few_points) <= search.neighbours:
        return
    core_distances = np.partition(search.distances, search.neighbours - 1)[:, search.neighbours - 1]
    radii = np.unique(np.quantile(core_distances, CORE_SHARES))
    for radius in radii[radii > 0] * (1 + 1e-6):  # a hair wider, so that rounding decides no item's cluster
        fitted = DBSCAN(radius, min_samples=search.neighbours, metric="precomputed").fit(search.distances)
        cores = fitted.core_sample_indices_
        if fitted.labels_.max() + 1 in search.sizes:
            yield Partition(search.few_points[cores], fitted.labels_[cores], radius=float(radius))


METHODS: dict[str, Callable[[PartitionSearch], Iterator[Partition]]] = {
    "kmeans": kmeans,
    "lbg": lbg,
    "gmm": gmm,
    "hierarchical": hierarchical,
    "dbscan": dbscan,
}
