"""One calibrated answer from several models: softmax(sum of weight * log probability + bias).

Fitted by likelihood on ships that the models were not taught, it chooses among them and calibrates in one step.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import log_softmax

WEIGHT_SPREAD = 0.3  # of the Gaussian priors, which keep a few ships from making the blend certain
BIAS_SPREAD = 1.0


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray  # [models]
    bias: np.ndarray  # [labels]
    # A ship's evidence is the mean over its days, times their number to this power. They are far from independent.
    day_power: float = 0.0

    @classmethod
    def fit(cls, evidence: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> Self:
        """`evidence` is [models, examples, labels]. `counts` say how many independent cases each example is worth."""
        from scipy.optimize import minimize

        models, _, labels = evidence.shape
        evidence, is_true = evidence.astype(np.float64), np.eye(labels)[truth]
        expected = np.r_[np.full(models, 1 / models), np.zeros(labels)]
        spread = np.r_[np.full(models, WEIGHT_SPREAD), np.full(labels, BIAS_SPREAD)]

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            stated = cls(values[:models], values[models:]).of_examples(evidence)
            error, surprise = (np.exp(stated) - is_true) * counts[:, None], (values - expected) / spread
            slope = np.r_[np.einsum("mel,el->m", evidence, error), error.sum(0)] + surprise / spread
            return surprise @ surprise / 2 - counts @ (stated * is_true).sum(1), slope

        bounds = [(0, None)] * models + [(None, None)] * labels
        values = minimize(loss, expected, jac=True, bounds=bounds).x
        return cls(values[:models], values[models:])

    def with_day_power(self, evidence: np.ndarray, truth: np.ndarray, mmsi: np.ndarray) -> Self:
        first = np.unique(mmsi, return_index=True)[1]

        def loss(blend: Self) -> float:
            return blend.day_power**2 / 2 / WEIGHT_SPREAD**2 - (
                blend.of_ships(evidence, mmsi)[np.arange(len(first)), truth[first]].sum()
            )

        return min((replace(self, day_power=float(power)) for power in np.linspace(0, 1, 11)), key=loss)

    def of_examples(self, evidence: np.ndarray) -> np.ndarray:
        """Log probabilities, [examples, labels]."""
        return log_softmax(np.tensordot(self.weights, evidence, 1) + self.bias, axis=1)

    def of_ships(self, evidence: np.ndarray, mmsi: np.ndarray) -> np.ndarray:
        days = np.unique(mmsi, return_counts=True)[1][:, None]
        return self.of_examples(ship_means(evidence, mmsi) * days**self.day_power)


def ship_means(evidence: np.ndarray, mmsi: np.ndarray) -> np.ndarray:
    """[models, ships, labels], from examples that are sorted by ship."""
    _, first, days = np.unique(mmsi, return_index=True, return_counts=True)
    return np.add.reduceat(evidence, first, axis=1) / days[:, None]
