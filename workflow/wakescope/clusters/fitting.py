"""One method on one pool: tuned, fitted, measured, and ready to assign other segments."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

from wakescope.clusters.behaviour_map import NOISE, BehaviourMap, fit_map
from wakescope.clusters.measures import measure, why_undefined
from wakescope.clusters.methods.base import Method, Parameters
from wakescope.clusters.methods.finch import FINCH
from wakescope.clusters.methods.hdbscan import HDBSCAN
from wakescope.clusters.methods.leiden import LEIDEN
from wakescope.clusters.methods.vbgmm import VBGMM
from wakescope.clusters.space import Space
from wakescope.clusters.tuning import Trial, Tuned, tune
from wakescope.settings.clusters import ClusterSettings

# By the name of their group of settings.
METHODS = {"leiden": LEIDEN, "hdbscan": HDBSCAN, "vbgmm": VBGMM, "finch": FINCH}


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray  # of the pool; cluster 0 is the largest
    map: BehaviourMap
    metrics: dict[str, Any]
    trials: list[Trial]


class Pool:
    """The vectors to cluster, in random order, with the samples of them that all methods share."""

    def __init__(self, space: Space, settings: ClusterSettings, seed: int) -> None:
        self.space, self.settings, self.seed = space, settings, seed

    def cluster(self, name: str) -> Clustering:
        method, settings = METHODS[name], self.settings
        if reason := self.space.why_unclusterable(settings.min_segments):
            return self._undefined(name, reason)
        tuned = self._tune(name)
        found = method.fit(self.space, tuned.parameters, settings, self.seed)
        labels = numbered_by_size(found.labels)
        metrics = measure(self.space, labels, settings.measures)
        behaviour_map, agreement = fit_map(self.space.vectors, labels, method.metric, **settings.membership.plain())
        if not metrics["undefined"]:
            metrics |= {"map_agreement": agreement, "stability": self.stability(method, tuned.parameters, labels)}
        metrics |= {
            "elbo": found.elbo,
            "parameters": as_text(tuned.parameters | found.chosen),
            "on_bounds": ", ".join(tuned.on_bounds) or None,
        }
        behaviour_map = replace(behaviour_map, method=name, undefined=metrics["undefined"])
        return Clustering(labels, behaviour_map, metrics, tuned.trials)

    def _undefined(self, name: str, reason: str) -> Clustering:
        origin = np.zeros((1, self.space.vectors.shape[1]), np.float32)
        nothing = BehaviourMap(origin, np.array([NOISE], np.int32), "euclidean", method=name, undefined=reason)
        return Clustering(np.full(len(self.space), NOISE), nothing, {"clusters": 0, "undefined": reason}, [])

    def _tune(self, name: str) -> Tuned:
        method, settings, sample = METHODS[name], self.settings, self._tuning_sample
        if (objective := method.objective) is None:
            return Tuned({}, [], [])
        return tune(
            lambda parameters: objective(sample, method.fit(sample, parameters, settings, self.seed), settings),
            getattr(settings, name).searches(),
            settings.tuning,
            self.seed,
        )

    def stability(self, method: Method, parameters: Parameters, labels: np.ndarray) -> float | None:
        """The mean ARI between `labels` and refits on part of the pool. Noise that stays noise earns nothing."""
        scores = []
        for turn, (rows, space) in enumerate(self._resamples):
            refit = method.fit(space, parameters, self.settings, self.seed + 1 + turn).labels
            kept = (labels[rows] != NOISE) | (refit != NOISE)
            scores.append(0.0 if why_undefined(refit) else adjusted_rand_score(labels[rows][kept], refit[kept]))
        return float(np.mean(scores)) if scores else None

    @cached_property
    def _tuning_sample(self) -> Space:
        points = self.settings.tuning.points
        return self.space if points >= len(self.space) else Space(self.space.vectors[:points])

    @cached_property
    def _resamples(self) -> list[tuple[np.ndarray, Space]]:
        settings, random = self.settings.measures, np.random.default_rng(self.seed)
        count = min(len(self.space), settings.resample_points)
        draws = [random.permutation(count)[: round(settings.resample_share * count)] for _ in range(settings.resamples)]
        return [(rows, Space(self.space.vectors[rows])) for rows in draws]


def numbered_by_size(labels: np.ndarray) -> np.ndarray:
    numbered = np.full(len(labels), NOISE, np.int32)
    _, cluster, sizes = np.unique(labels[labels != NOISE], return_inverse=True, return_counts=True)
    numbered[labels != NOISE] = np.argsort(np.argsort(-sizes, kind="stable"))[cluster]
    return numbered


def as_text(parameters: Parameters) -> str:
    return ", ".join(f"{name}={value:g}" for name, value in parameters.items())
