"""The environments over which REx evens out the loss, with edges from the training segments."""

import numpy as np
import polars as pl

from wakescope.features.day_split import TRAIN

ENVIRONMENT_BINS = {"density": 4, "hour": 4, "x": 2, "y": 2}


def environment_edges(segments: pl.DataFrame) -> dict[str, list[float]]:
    """Quantiles of the columns in `ENVIRONMENT_BINS`, which hold each segment's means."""
    training = segments.filter(split=TRAIN)
    return {
        name: np.quantile(training[name].to_numpy(), np.arange(1, bins) / bins).tolist()
        for name, bins in ENVIRONMENT_BINS.items()
    }


def environment_codes(segments: pl.DataFrame, edges: dict[str, list[float]]) -> pl.DataFrame:
    bin_of = {name: np.searchsorted(edges[name], segments[name].to_numpy()).astype(np.uint8) for name in edges}
    density, geo = bin_of["density"], 2 * bin_of["y"] + bin_of["x"]
    return pl.DataFrame(
        {
            "env_density4": density,
            "env_geo4": geo,
            "env_densitygeo16": 4 * density + geo,
            "env_densityhour16": 4 * density + bin_of["hour"],
        }
    )
