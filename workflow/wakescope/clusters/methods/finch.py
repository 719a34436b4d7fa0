"""FINCH (Sarfraz et al. 2019): link first neighbours, then do the same with the clusters' means."""

import numpy as np
from scipy import sparse

from wakescope.clusters.measures import silhouette
from wakescope.clusters.methods.base import Fit, Method, Parameters
from wakescope.clusters.space import Space
from wakescope.matching.neighbours import nearest_others
from wakescope.settings.clusters import ClusterSettings


def hierarchy(space: Space) -> list[np.ndarray]:
    """The levels, finest first. They end before one that has a single cluster, or only one fewer."""
    levels = [_link(space.neighbours(1, "cosine")[1])]
    while (count := levels[-1].max() + 1) > 1:
        members = sparse.csr_array((np.ones(len(space)), (levels[-1], np.arange(len(space)))))
        merged = _link(nearest_others(members @ space.vectors, 1, "cosine")[1])  # a sum points as its mean does
        if merged.max() == 0 or count - (merged.max() + 1) <= 1:
            break
        levels.append(merged[levels[-1]])
    return levels


def fit(space: Space, parameters: Parameters, settings: ClusterSettings, seed: int) -> Fit:
    levels = hierarchy(space)
    if settings.finch.level is None:
        scores = [silhouette(space.vectors, labels, settings.measures.silhouette_points, "cosine") for labels in levels]
        level = int(np.argmax([-np.inf if score is None else score for score in scores]))
    else:
        level = min(settings.finch.level, len(levels) - 1)
    return Fit(levels[level], chosen={"level": level, "levels": len(levels)})


def _link(first_neighbours: np.ndarray) -> np.ndarray:
    count = len(first_neighbours)
    links = sparse.csr_array((np.ones(count), (np.arange(count), first_neighbours[:, 0])), shape=(count, count))
    return sparse.csgraph.connected_components(links, directed=False)[1]


FINCH = Method(fit, "cosine")
