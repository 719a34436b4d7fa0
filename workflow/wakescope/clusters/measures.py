"""How good one clustering is, without labels (Al-Falouji et al., Table A11)."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from wakescope.clusters.behaviour_map import NOISE
from wakescope.clusters.dbcv import dbcv
from wakescope.clusters.space import Space
from wakescope.matching.neighbours import Metric, from_centres, squared_distance_blocks
from wakescope.settings.clusters import MeasureSettings

WORKING_MB = 64


def why_undefined(labels: np.ndarray) -> str | None:
    sizes = np.bincount(labels[labels != NOISE])
    if not sizes.any():
        return "every segment is noise"
    if np.count_nonzero(sizes) == 1:
        return "there is only one cluster"
    if np.count_nonzero(sizes > 1) < 2:
        return "fewer than two clusters hold more than one segment"
    return None


def measure(space: Space, labels: np.ndarray, settings: MeasureSettings) -> dict[str, Any]:
    """Sizes always; the rest only where `undefined` is None."""
    kept = labels != NOISE
    sizes = np.unique(labels[kept], return_counts=True)[1]
    found: dict[str, Any] = {
        "clusters": len(sizes),
        "noise_share": float(1 - kept.mean()),
        "undefined": why_undefined(labels),
    }
    if len(sizes):
        found |= {"smallest": int(sizes.min()), "median_size": float(np.median(sizes)), "largest": int(sizes.max())}
    if found["undefined"]:
        return found
    graph = space.graph(settings.graph_neighbours)
    clustered = space.vectors[kept].astype(np.float64)
    return found | {
        "dbcv": dbcv(space.vectors, labels),
        "conductance": conductance(graph, labels),
        "modularity": modularity(graph, labels),
        "silhouette": silhouette(clustered, labels[kept], settings.silhouette_points),
        "calinski_harabasz": float(calinski_harabasz_score(clustered, labels[kept])),
        "davies_bouldin": davies_bouldin(clustered, labels[kept]),
    }


def silhouette(vectors: np.ndarray, labels: np.ndarray, points: int, metric: Metric = "euclidean") -> float | None:
    """Of the first `points` rows."""
    vectors, labels = vectors[:points], labels[:points]
    if not 1 < len(np.unique(labels)) < len(labels):
        return None
    with config_context(working_memory=WORKING_MB):
        return float(silhouette_score(vectors, labels, metric=metric))


def davies_bouldin(vectors: np.ndarray, labels: np.ndarray) -> float:
    """scikit-learn's holds three tables of all pairs of clusters, which is gigabytes at FINCH's finest level."""
    cluster = np.unique(labels, return_inverse=True)[1]
    centres, distances = from_centres(vectors, cluster)
    spread, worst = np.bincount(cluster, distances) / np.bincount(cluster), np.empty(len(centres))
    for rows, squared in squared_distance_blocks(centres, centres):
        np.fill_diagonal(squared[:, rows], 0)
        worst[rows] = ((spread[rows, None] + spread) / np.where(squared > 0, np.sqrt(squared), np.inf)).max(axis=1)
    return float(worst.mean())


def modularity(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """Each noise point stands alone, so that calling segments noise earns nothing."""
    alone = labels.max() + 1 + np.arange(len(labels))
    inside, volume = _link_weights(graph, np.where(labels == NOISE, alone, labels))
    return float(np.sum(inside / volume.sum() - (volume / volume.sum()) ** 2))


def conductance(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """The mean over clusters of the weight that leaves one, over the smaller side's volume. Noise is outside all."""
    inside, volume = _link_weights(graph, labels - NOISE)
    clusters = np.unique(labels[labels != NOISE]) - NOISE
    leaving = np.maximum(volume - inside, 0)[clusters]
    return float(np.mean(leaving / np.minimum(volume, volume.sum() - volume)[clusters]))


def _link_weights(graph: sparse.csr_array, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group, the weight of the links that stay inside it, and of all its links."""
    links = graph.tocoo()
    source = groups[links.row]
    return np.bincount(source, links.data * (source == groups[links.col])), np.bincount(source, links.data)
