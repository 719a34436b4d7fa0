"""Representations that need no encoder."""

import numpy as np

from wakescope.features.store import SegmentStore
from wakescope.segments.statistics import column_statistics, map_segments


def expert_vectors(store: SegmentStore, feature_set: str) -> np.ndarray:
    """The mean over valid steps of the columns that an encoder of `feature_set` sees."""
    return column_statistics(store, np.arange(len(store)), feature_set, means_only=True)[:, 0]


def pca_vectors(store: SegmentStore, fit_rows: np.ndarray, components: int, seed: int) -> np.ndarray:
    """Principal components of whole `full` segments: what a linear autoencoder would learn."""
    from sklearn.decomposition import PCA

    sample = store.batch(np.sort(fit_rows), "full")[0].reshape(len(fit_rows), -1)
    pca = PCA(min(components, *sample.shape), svd_solver="randomized", random_state=seed, copy=False).fit(sample)
    return map_segments(lambda x, _: pca.transform(x.reshape(len(x), -1)), store, np.arange(len(store)), "full")
