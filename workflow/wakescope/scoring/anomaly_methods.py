"""Three ways to say how far a segment lies from the training traffic.

`fit` gives plain arrays. `score` gives a number for each segment, and the part in it of each feature group that
`channels` names; `route` has groups of its own.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wakescope.evaluation.forest import Forest
from wakescope.matching.neighbours import nearest
from wakescope.scoring.description import PATH_POINTS, Description
from wakescope.settings.scoring import AnomalySettings

Arrays = dict[str, np.ndarray]
Channels = dict[str, list[int]]  # of each feature group
FOLDS = 5


def fit_route(normal: Description, settings: AnomalySettings, seed: int) -> Arrays:
    """Points in position and velocity, and how far each lies from those of other voyages.

    Measured along its own track, the water around a lone fishing boat would seem as busy as a lane.
    """
    points = _route_points(normal.states, settings)
    voyage = np.unique(normal.voyage, return_inverse=True)[1].repeat(PATH_POINTS)
    fold = (voyage if voyage.any() else np.arange(len(points))) % FOLDS
    spacing_m = np.empty(len(points), np.float32)
    for held in (fold == number for number in np.unique(fold)):
        spacing_m[held] = nearest(points[held], points[~held], settings.neighbours)[0].mean(axis=1)
    return {"points": points, "spacing_m": spacing_m}


def score_route(fitted: Arrays, new: Description, settings: AnomalySettings, _: Channels) -> tuple[np.ndarray, Arrays]:
    """The distance in position and velocity to the nearest normal points, over the usual distance there."""
    normal, points = fitted["points"], _route_points(new.states, settings)
    distance_m, found = nearest(points, normal, settings.neighbours)
    usual_m = fitted["spacing_m"][found].mean(axis=1) + settings.floor_m
    ratio = (distance_m.mean(axis=1) + settings.floor_m) / usual_m

    own, theirs = points[:, None], normal[found]
    position = np.square(own[..., :2] - theirs[..., :2]).sum(axis=-1)
    speed = np.square(np.linalg.norm(own[..., 2:], axis=-1) - np.linalg.norm(theirs[..., 2:], axis=-1))
    squared = {"position": position, "speed": speed, "course": (distance_m**2 - position - speed).clip(0)}
    parts = {name: _segment_means(part.mean(axis=1) / usual_m**2) for name, part in squared.items()}
    return np.sqrt(_segment_means(ratio**2)), parts


def _segment_means(of_points: np.ndarray) -> np.ndarray:
    return of_points.reshape(-1, PATH_POINTS).mean(axis=1)


def _route_points(states: np.ndarray, settings: AnomalySettings) -> np.ndarray:
    return (states.reshape(-1, 4) * [1, 1, settings.horizon_s, settings.horizon_s]).astype(np.float32)


def fit_embedding(normal: Description, settings: AnomalySettings, seed: int) -> Arrays:
    return {"embedding": normal.embedding, "moments": normal.statistics[:, :2]}


def score_embedding(
    fitted: Arrays, new: Description, settings: AnomalySettings, channels: Channels
) -> tuple[np.ndarray, Arrays]:
    """The distance to the nearest embeddings. The parts say where the segment's features differ from theirs."""
    distance, found = nearest(new.embedding, fitted["embedding"], settings.neighbours)
    theirs = sum(fitted["moments"][rows] for rows in found.T) / found.shape[1]
    gaps = np.square(new.statistics[:, :2] - theirs).sum(axis=1, dtype=float)
    return distance.mean(axis=1), {group: gaps[:, columns].mean(axis=1) for group, columns in channels.items()}


def fit_isolation(normal: Description, settings: AnomalySettings, seed: int) -> Arrays:
    from sklearn.ensemble import IsolationForest  # scoring must not pay for this import

    fitted = IsolationForest(n_estimators=settings.trees, random_state=seed).fit(normal.expert)
    trees = [estimator.tree_ for estimator in fitted.estimators_]
    usual = max(float(_search_length(np.array(fitted.max_samples_))), 1)
    lengths = [(tree.compute_node_depths() - 1 + _search_length(tree.n_node_samples)) / usual for tree in trees]
    return {**vars(Forest.of(trees, [length[:, None] for length in lengths])), "median": np.median(normal.expert, 0)}


def score_isolation(
    fitted: Arrays, new: Description, settings: AnomalySettings, channels: Channels
) -> tuple[np.ndarray, Arrays]:
    """Liu et al.'s score. A group's part is how far the score falls when that group takes its median values."""
    forest = Forest.among(fitted)

    def score(without: list[int]) -> np.ndarray:
        expert = new.expert.copy()
        expert[:, without] = fitted["median"][without]
        return 2.0 ** -forest.predict(expert)[:, 0].astype(float)

    whole = score([])
    return whole, {group: (whole - score(columns)).clip(0) for group, columns in channels.items()}


def _search_length(items: np.ndarray) -> np.ndarray:
    """The mean depth at which a random tree over so many items would isolate one."""
    return np.where(items > 2, 2 * (np.log(np.maximum(items - 1, 1)) + np.euler_gamma - (items - 1) / items), items - 1)


class Detector(NamedTuple):
    fit: Callable[[Description, AnomalySettings, int], Arrays]
    score: Callable[[Arrays, Description, AnomalySettings, Channels], tuple[np.ndarray, Arrays]]


DETECTORS = {
    "route": Detector(fit_route, score_route),
    "embedding": Detector(fit_embedding, score_embedding),
    "isolation_forest": Detector(fit_isolation, score_isolation),
}
