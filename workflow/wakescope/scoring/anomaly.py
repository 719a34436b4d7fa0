"""Anomaly percentiles: each detector's score, ranked among those of held-out normal traffic."""

import numpy as np
import polars as pl

from wakescope.scoring.description import Description
from wakescope.scoring.detectors import DETECTORS, Arrays, Channels
from wakescope.settings.scoring import AnomalySettings

ALARM_PERCENTILE = 99
FEWEST_FOR_ALARM = 100  # with fewer held-out scores, no percentile exceeds 99


def fit_anomaly(
    training: Description, validation: Description, settings: AnomalySettings, seed: int
) -> dict[str, Arrays]:
    fitted = {name: detector.fit(training, settings, seed) for name, detector in DETECTORS.items()}
    for name, arrays in fitted.items():
        arrays["held_out"] = np.sort(DETECTORS[name].score(arrays, validation, settings, {})[0])
    return fitted


def rate_anomaly(
    fitted: dict[str, Arrays], new: Description, channels: Channels, settings: AnomalySettings
) -> pl.DataFrame:
    """anomaly, anomaly_score and drivers by the chosen method, then anomaly_<method> for every method."""
    scored = {
        name: detector.score(fitted[name], new, settings, channels if name == settings.method else {})
        for name, detector in DETECTORS.items()
    }
    percentiles = {name: percentile(fitted[name]["held_out"], score) for name, (score, _) in scored.items()}
    score, parts = scored[settings.method]
    chosen = {
        "anomaly": percentiles[settings.method],
        "anomaly_score": score,
        "drivers": drivers(parts, settings.driver_share),
    }
    return pl.DataFrame(chosen | {f"anomaly_{name}": values for name, values in percentiles.items()})


def percentile(held_out: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Each score's conformal rank among the sorted `held_out` ones.

    The new score counts as one of them. So however few they are, at most 1% of traffic like them is expected above 99.
    """
    return 100 * np.searchsorted(held_out, score) / (len(held_out) + 1)


def drivers(parts: Arrays, least_share: float) -> pl.Series:
    """The largest part's name, and those of the others that reach `least_share`, in falling order."""
    sizes = np.column_stack(list(parts.values()))
    order = np.argsort(-sizes, axis=1, kind="stable")
    named = np.take_along_axis(sizes, order, axis=1) > least_share * sizes.sum(axis=1, keepdims=True)
    named[:, 0] = True
    names = pl.Series(list(parts))
    ranked = [pl.when(pl.Series(keep)).then(names.gather(rank)) for rank, keep in zip(order.T, named.T, strict=True)]
    return pl.select(pl.concat_str(ranked, separator=", ", ignore_nulls=True)).to_series()
