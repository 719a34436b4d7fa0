"""HDBSCAN (Campello et al. 2013): the hdbscan package's hierarchy, over our faster spanning tree."""

import numpy as np
from hdbscan._hdbscan_linkage import label
from hdbscan._hdbscan_tree import compute_stability, condense_tree, get_clusters

from wakescope.clusters.dbcv import dbcv
from wakescope.clusters.methods.base import Fit, Method, Parameters
from wakescope.clusters.space import Space
from wakescope.settings.clusters import ClusterSettings

# A share of a small pool would otherwise make a cluster of any close pair.
SMALLEST_CLUSTER = 5


def fit(space: Space, parameters: Parameters, settings: ClusterSettings, seed: int) -> Fit:
    if "min_cluster_size" in parameters:
        size = int(parameters["min_cluster_size"])
    else:
        size = max(round(parameters["min_cluster_share"] * len(space)), SMALLEST_CLUSTER)
    edges = space.reachability_tree(int(parameters["min_samples"]))
    tree = condense_tree(label(edges[np.argsort(edges[:, 2], kind="stable")]), size)
    labels, _, _ = get_clusters(
        tree,
        compute_stability(tree),
        cluster_selection_method=settings.hdbscan.selection,
        cluster_selection_epsilon=float(parameters["cluster_selection_epsilon"]),
    )
    return Fit(labels, chosen={"min_cluster_size": size})


def objective(space: Space, found: Fit, settings: ClusterSettings) -> float | None:
    return dbcv(space.vectors, found.labels)


HDBSCAN = Method(fit, "euclidean", objective)
