"""Intervals for scores, from a bootstrap over vessels."""

import numpy as np
from scipy.special import ndtr, stdtrit

from wakescope.encoders.metrics import METRICS

# A bootstrap over fewer vessels says little, and what it says is too narrow.
MIN_BOOTSTRAP_VESSELS = 5


class VesselBootstrap:
    """A vessel's segments resemble each other, so vessels are drawn, not segments. All models get the same draws."""

    def __init__(
        self,
        truth: np.ndarray,
        vessels: np.ndarray,
        classes: int,
        draws: int,
        seed: int,
        counts: np.ndarray | None = None,
    ) -> None:
        """`counts` say how many cases each row stands for, if not one."""
        self.counts = counts
        names, self.vessel = np.unique(vessels, return_inverse=True)
        self.truth, self.classes, self.vessels, self.seed = truth, classes, len(names), seed
        drawn = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), draws)
        self.weights = np.vstack([np.ones(len(names)), drawn])

    def scores(self, predicted: np.ndarray) -> dict[str, np.ndarray]:
        """For each metric, the score itself followed by its value in each draw."""
        cells = (self.vessel * self.classes + self.truth) * self.classes + predicted
        by_vessel = np.bincount(cells, self.counts, minlength=self.vessels * self.classes**2).reshape(self.vessels, -1)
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
        # Plain percentiles are too narrow when there are few vessels, or a few hold most segments. So the tails are
        # those of Student's t, for the number of equally busy vessels that would tell as much.
        sizes = np.bincount(self.vessel, self.counts)
        effective = max(sizes.sum() ** 2 / np.square(sizes).sum(), 2)
        tail = ndtr(np.sqrt(effective / (effective - 1)) * stdtrit(effective - 1, (1 - confidence) / 2))
        low, high = np.quantile(scores[1:], [tail, 1 - tail])
        return float(scores[0]), float(low), float(high)
