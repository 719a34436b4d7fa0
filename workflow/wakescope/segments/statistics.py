"""What sums up a segment without an encoder: each column's mean, deviation, minimum and maximum."""

from collections.abc import Callable

import numpy as np

from wakescope.features.store import SegmentStore
from wakescope.jobs import progress

READ_BATCH = 256


def map_segments(
    summarise: Callable[[np.ndarray, np.ndarray], np.ndarray], store: SegmentStore, rows: np.ndarray, feature_set: str
) -> np.ndarray:
    """`summarise(x, valid)` of all `rows`, a batch at a time, as float32."""
    batches = progress(np.split(rows, range(READ_BATCH, len(rows), READ_BATCH)), "segments")
    return np.concatenate([summarise(*store.batch(batch, feature_set)).astype(np.float32) for batch in batches])


def column_statistics(
    store: SegmentStore, rows: np.ndarray, feature_set: str, *, means_only: bool = False, centred: bool = False
) -> np.ndarray:
    """[rows, statistics, columns]: mean, deviation, minimum and maximum over the valid steps.

    `centred` measures from the first step, so that a constant column has no rounding noise for a tree to split on.
    A saved model's trees were fitted with that noise, and need it to score as they did.
    """

    def summarise(x: np.ndarray, valid: np.ndarray) -> np.ndarray:
        origin, where = x[:, 0] if centred else 0, valid[..., None]
        x = x - x[:, :1] if centred else x
        mean = origin + x.mean(1, where=where)
        if means_only:
            return mean[:, None]
        low, high = x.min(1, where=where, initial=np.inf), x.max(1, where=where, initial=-np.inf)
        return np.stack([mean, x.std(1, where=where), origin + low, origin + high], axis=1)

    return map_segments(summarise, store, rows, feature_set)
