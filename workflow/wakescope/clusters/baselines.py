"""Representations that need no encoder."""

from collections.abc import Callable

import numpy as np

from wakescope.features.store import SegmentStore
from wakescope.jobs import progress

BATCH = 512


def expert_vectors(store: SegmentStore, feature_set: str) -> np.ndarray:
    """The mean over valid steps of the columns that an encoder of `feature_set` sees."""
    return _for_all(store, feature_set, lambda x, valid: x.sum(axis=1) / valid.sum(axis=1, keepdims=True))


def pca_vectors(store: SegmentStore, fit_rows: np.ndarray, components: int, seed: int) -> np.ndarray:
    """Principal components of whole `full` segments: what a linear autoencoder would learn."""
    from sklearn.decomposition import PCA

    sample = store.batch(np.sort(fit_rows), "full")[0].reshape(len(fit_rows), -1)
    pca = PCA(min(components, *sample.shape), svd_solver="randomized", random_state=seed, copy=False).fit(sample)
    return _for_all(store, "full", lambda x, valid: pca.transform(x.reshape(len(x), -1)))


def _for_all(store: SegmentStore, feature_set: str, embed: Callable[..., np.ndarray]) -> np.ndarray:
    batches = np.split(np.arange(len(store)), range(BATCH, len(store), BATCH))
    parts = [embed(*store.batch(rows, feature_set)).astype(np.float32) for rows in progress(batches, "embedding")]
    return np.concatenate(parts)
