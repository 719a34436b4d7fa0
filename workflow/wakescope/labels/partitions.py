"""A fitted clustering in one form for all methods, so that it can place new items and be saved as plain numbers."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wakescope.matching.hungarian import NOISE, Codes
from wakescope.matching.neighbours import nearest

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Partition:
    """An item takes the cluster of its nearest prototype, or of its likeliest where prototypes have variances."""

    prototypes: Points
    cluster_of: Codes
    radius: float | None = None
    """An item further than this from every prototype is noise."""
    variances: Points | None = None
    weights: Points | None = None
    refined: dict[int, "Partition"] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return int(self.cluster_of.max()) + 1 + sum(part.k - 1 for part in self.refined.values())

    def assign(self, points: Points) -> Codes:
        """The largest subcluster of a refined cluster keeps its number, and the others follow the last cluster."""
        clusters = self._coarse(points)
        last = self.cluster_of.max()
        for cluster, part in self.refined.items():
            members = np.flatnonzero(clusters == cluster)
            if len(members):
                inner = part.assign(points[members])
                clusters[members] = np.where(inner > 0, last + inner, cluster)
            last += part.k - 1
        return clusters

    def largest_first(self, points: Points) -> Self:
        clusters = self.assign(points)
        sizes = np.bincount(clusters[clusters != NOISE], minlength=self.k)
        return replace(self, cluster_of=np.argsort(np.argsort(-sizes, kind="stable"))[self.cluster_of])

    def to_record(self) -> dict[str, Any]:
        arrays = {name: value.tolist() for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        refined = {str(cluster): part.to_record() for cluster, part in self.refined.items()}
        return {"arrays": arrays, "radius": self.radius, "refined": refined}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        arrays: dict[str, Any] = {name: np.array(values) for name, values in record["arrays"].items()}
        refined = {int(cluster): Partition.from_record(part) for cluster, part in record["refined"].items()}
        return cls(**arrays, radius=record["radius"], refined=refined)

    def _coarse(self, points: Points) -> Codes:
        if self.variances is not None and self.weights is not None:
            precision = 1 / self.variances
            offset = (self.prototypes**2 * precision + np.log(self.variances)).sum(axis=1) - 2 * np.log(self.weights)
            deviance = points**2 @ precision.T - 2 * points @ (self.prototypes * precision).T + offset
            return self.cluster_of[deviance.argmin(axis=1)]
        distance, prototype = nearest(points, self.prototypes)
        return np.where(distance <= (self.radius or np.inf), self.cluster_of[prototype], NOISE)[:, 0]
