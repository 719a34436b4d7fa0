"""What a clustering method is."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from wakescope.clusters.space import Space
from wakescope.matching.neighbours import Metric
from wakescope.settings.clusters import ClusterSettings

Parameters = dict[str, float]


@dataclass(frozen=True)
class Fit:
    labels: np.ndarray
    elbo: float | None = None
    chosen: Parameters = field(default_factory=dict)  # what the method picked for itself


@dataclass(frozen=True)
class Method:
    """Its search space is its group of settings. `objective` is maximised; None means undefined."""

    fit: Callable[[Space, Parameters, ClusterSettings, int], Fit]
    metric: Metric
    objective: Callable[[Space, Fit, ClusterSettings], float | None] | None = None
