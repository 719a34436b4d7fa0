"""The fixed pool of segments that every method and representation clusters."""

import numpy as np
import polars as pl


def choose_pool(segment_ids: pl.Series, size: int, seed: int) -> pl.DataFrame:
    """`segment_id` and `row` (in segments.parquet), in a random order that adding segments does not disturb."""
    keys = _mixed(segment_ids.to_numpy().astype(np.uint64) ^ _mixed(np.array([seed], np.uint64)))
    rows = np.argsort(keys, kind="stable")[:size]
    return pl.DataFrame({"segment_id": segment_ids.gather(rows), "row": rows})


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64. polars' own hash may change from one version to the next."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
