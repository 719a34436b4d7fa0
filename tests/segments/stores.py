"""A real segment store of random values, for what needs the real layout."""

import numpy as np

from wakescope.features.layout import Scaler
from wakescope.features.store import SegmentArrays, SegmentStore, column_order
from wakescope.features.table import stored_columns


def random_store(count, steps=120, neighbours=2):
    random, features = np.random.default_rng(0), stored_columns(neighbours)
    values, codes = column_order(neighbours)
    plain = [column for column in values if features[column].encoding == "z-score"]
    scaler = Scaler(
        step_s=5,
        steps=steps,
        neighbours=neighbours,
        origin=[0, 0],
        mean=dict.fromkeys(plain, 0.0),
        deviation=dict.fromkeys(plain, 1.0),
        fill={},
        flagged=[],
        cyclic=[column for column in values if column not in plain],
        categories={column: [0, 1, 2, 3] for column in codes},
    )
    arrays = SegmentArrays(
        random.normal(size=(count, len(values), steps)).astype(np.float32),
        random.integers(4, size=(count, len(codes), 1), dtype=np.uint8).repeat(steps, axis=2),
        np.where(np.arange(count) % 4, steps, steps // 2).astype(np.int32),
    )
    return SegmentStore(arrays, scaler)
