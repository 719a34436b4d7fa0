"""The ship groups as `context` and the context trees meet them: windows of a timeline, with their surroundings."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wakescope.evaluation.boosting import boosted_log_probabilities, fit_boosted_trees
from wakescope.evaluation.predictions import Predictions, Run
from wakescope.features.store import SegmentStore
from wakescope.segments.context_statistics import context_statistics
from wakescope.segments.examples import Part, window_weights
from wakescope.segments.sampling import spread_over_vessels
from wakescope.segments.statistics import column_statistics
from wakescope.segments.timelines import Timelines, moments_of

# A ship's windows share their context. On NOAA's day, trees on ten of each ship scored as well as on all.
MOST_TREE_WINDOWS = 40_000


@dataclass(frozen=True)
class ContextTask:
    timelines: Timelines
    store: SegmentStore
    segments: pl.DataFrame

    def moments(self, rows: np.ndarray) -> pl.DataFrame:
        return moments_of(self.segments[rows])

    def surroundings(self, rows: np.ndarray, feature_set: str) -> np.ndarray:
        """[rows, columns]: each segment's mean of what the feature set holds besides motion."""
        motion = self.store.layout("motion").columns
        others = [place for place, name in enumerate(self.store.layout(feature_set).columns) if name not in motion]
        if not others:
            return np.zeros((len(rows), 0), np.float32)
        return column_statistics(self.store, rows, feature_set, means_only=True, centred=True)[:, 0, others]


def predict_context_trees(
    task: ContextTask, train: Part, rows: np.ndarray, feature_sets: list[str], seeds: list[int], *, balanced: bool
) -> Predictions:
    """Boosted trees on the same timeline and surroundings as `context`."""
    train = spread_over_vessels(train, MOST_TREE_WINDOWS, np.random.default_rng(seeds[0]))
    both, weights = np.r_[train.rows, rows], window_weights(train.vessels, train.labels, balanced=balanced)
    motion, predictions = task.timelines.apply(context_statistics, task.moments(both)), {}
    for feature_set in feature_sets:
        taught, asked = np.split(np.hstack([motion, task.surroundings(both, feature_set)]), [len(train)])
        for seed in seeds:
            chances = boosted_log_probabilities(fit_boosted_trees(taught, train.labels, weights, seed), asked)
            predictions[Run("context_trees", feature_set, "control", 100, seed)] = chances.argmax(1)
    return predictions
