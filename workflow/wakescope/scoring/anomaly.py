"""Anomaly percentiles: each detector's score, ranked among those of held-out normal traffic."""

from collections import defaultdict

import numpy as np
import polars as pl

from wakescope.scoring.description import UNKNOWN_GROUP, Description
from wakescope.scoring.detectors import DETECTORS, Arrays, Channels
from wakescope.settings.scoring import AnomalySettings

ALARM_PERCENTILE = 99
FEWEST_FOR_ALARM = 100  # with fewer held-out scores, no percentile exceeds 99
SCORE_ROWS = 10_000


def fit_anomaly(
    training: Description, validation: Description, settings: AnomalySettings, seed: int
) -> dict[str, Arrays]:
    """Each detector is fitted to all traffic and to each large enough group. Its arrays are named `<group>.<name>`."""
    groups, counts = np.unique(training.declared, return_counts=True)
    large = groups[(counts >= settings.min_group_segments) & (groups != UNKNOWN_GROUP)]
    fitted: dict[str, Arrays] = {name: {"groups": large} for name in DETECTORS}
    for group in (UNKNOWN_GROUP, *large):
        normal = training if group == UNKNOWN_GROUP else training.take(training.declared == group)
        for name, detector in DETECTORS.items():
            fitted[name] |= {f"{group}.{key}": array for key, array in detector.fit(normal, settings, seed).items()}
    for name, arrays in fitted.items():
        arrays["held_out"] = np.sort(_score(name, arrays, validation, settings, {})[0])
    return fitted


def _score(
    method: str, fitted: Arrays, new: Description, settings: AnomalySettings, channels: Channels
) -> tuple[np.ndarray, Arrays]:
    """A ship is held to the group that it declares, or else to all traffic."""
    held_to = np.where(np.isin(new.declared, fitted["groups"]), new.declared, UNKNOWN_GROUP)
    score = np.empty(len(held_to))
    parts: Arrays = defaultdict(lambda: np.empty(len(held_to)))
    for group in np.unique(held_to):
        arrays = {key.partition(".")[2]: array for key, array in fitted.items() if key.startswith(f"{group}.")}
        members = np.flatnonzero(held_to == group)
        for rows in np.split(members, range(SCORE_ROWS, len(members), SCORE_ROWS)):
            score[rows], of_rows = DETECTORS[method].score(arrays, new.take(rows), settings, channels)
            for name, part in of_rows.items():
                parts[name][rows] = part
    return score, parts


def rate_anomaly(
    fitted: dict[str, Arrays], new: Description, channels: Channels, settings: AnomalySettings
) -> pl.DataFrame:
    """anomaly, anomaly_score and drivers by the chosen method, then anomaly_<method> for every method."""
    scored = {
        name: _score(name, fitted[name], new, settings, channels if name == settings.method else {})
        for name in DETECTORS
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
