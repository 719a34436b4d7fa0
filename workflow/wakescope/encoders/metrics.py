"""Scores from confusion counts."""

import numpy as np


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
