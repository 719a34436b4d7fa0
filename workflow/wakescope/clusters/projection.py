"""UMAP of a pool, from the neighbours that the clusterings use."""

import numpy as np

from wakescope.clusters.space import Space
from wakescope.settings.clusters import UmapSettings


def project(space: Space, neighbours: int, settings: UmapSettings, seed: int) -> np.ndarray:
    """[segments, 2]."""
    from umap import UMAP  # compiles on import

    distances, rows = space.neighbours(neighbours, "cosine")
    # UMAP counts each point as its own first neighbour.
    graph = (
        np.c_[np.arange(len(space)), rows].astype(np.int32),
        np.c_[np.zeros(len(space)), distances].astype(np.float32),
    )
    umap = UMAP(
        n_neighbors=rows.shape[1] + 1,
        metric="cosine",
        min_dist=settings.min_dist,
        n_epochs=settings.epochs,
        precomputed_knn=graph,
        init="pca",
        compatibility_layout=True,  # the algorithm of the paper's time, whatever the default becomes
        random_state=seed,
        n_jobs=1,
    )
    return umap.fit_transform(space.vectors)
