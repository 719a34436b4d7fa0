"""Scores from confusion counts, and their intervals from a bootstrap over vessels."""

import numpy as np

# A bootstrap over fewer vessels says little, and what it says is too narrow.
MIN_BOOTSTRAP_VESSELS = 5


def confusion(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """[true, predicted]."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def accuracy(counts: np.ndarray) -> np.ndarray:
    return np.trace(counts, axis1=-2, axis2=-1) / counts.sum((-2, -1))


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """The mean over the classes that truly occur."""
    true, predicted = counts.sum(-1), counts.sum(-2)
    f1 = 2 * np.diagonal(counts, axis1=-2, axis2=-1) / np.maximum(true + predicted, 1)
    return f1.sum(-1) / (true > 0).sum(-1)


METRICS = {"accuracy": accuracy, "macro_f1": macro_f1}


def score(metric: str, truth: np.ndarray, predicted: np.ndarray, classes: int) -> float:
    return float(METRICS[metric](confusion(truth, predicted, classes)))


class VesselBootstrap:
    """A vessel's segments resemble each other, so vessels are drawn, not segments. All models get the same draws."""

    def __init__(self, truth: np.ndarray, vessels: np.ndarray, classes: int, draws: int, seed: int) -> None:
        names, self.vessel = np.unique(vessels, return_inverse=True)
        self.truth, self.classes, self.vessels, self.seed = truth, classes, len(names), seed
        drawn = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), draws)
        self.weights = np.vstack([np.ones(len(names)), drawn])

    def scores(self, predicted: np.ndarray) -> dict[str, np.ndarray]:
        """For each metric, the score itself followed by its value in each draw."""
        cells = (self.vessel * self.classes + self.truth) * self.classes + predicted
        by_vessel = np.bincount(cells, minlength=self.vessels * self.classes**2).reshape(self.vessels, -1)
        counts = (self.weights @ by_vessel).reshape(-1, self.classes, self.classes)
        return {name: metric(counts) for name, metric in METRICS.items()}

    def over_seeds(self, runs: list[np.ndarray]) -> np.ndarray:
        """The mean of several seeds' `scores`. Each draw resamples the seeds too."""
        shares = np.full(len(runs), 1 / len(runs))
        drawn = np.random.default_rng([self.seed, 1]).multinomial(len(runs), shares, len(self.weights) - 1)
        return (np.vstack([shares, drawn / len(runs)]) * np.column_stack(runs)).sum(1)

    def interval(self, scores: np.ndarray, confidence: float) -> tuple[float, float | None, float | None]:
        """The score, and the ends of its interval."""
        if self.vessels < MIN_BOOTSTRAP_VESSELS:
            return float(scores[0]), None, None
        low, high = np.quantile(scores[1:], [(1 - confidence) / 2, (1 + confidence) / 2])
        return float(scores[0]), float(low), float(high)
