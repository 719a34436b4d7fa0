"""A clustering that can be applied to new segments: exemplars of each cluster, and the clusters' names."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from wakescope.errors import InputError
from wakescope.matching.neighbours import Metric, as_points, nearest, squared_distance_blocks
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

NOISE = -1
# Rows whose distances to all clusters are held at once: FINCH can find thousands of clusters.
CHECKED_ROWS = 2000


@dataclass(frozen=True)
class BehaviourMap:
    """Membership is a softmax over the distances to each cluster's nearest exemplar. Noise has exemplars too."""

    exemplars: np.ndarray  # [exemplars, dimensions], sorted by cluster
    exemplar_clusters: np.ndarray
    metric: Metric
    temperature: float = 1.0
    representation: str = ""
    method: str = ""
    undefined: str | None = None  # why there are no behaviours to tell apart
    names: dict[int, str] = field(default_factory=dict)
    descriptions: dict[int, str] = field(default_factory=dict)

    @property
    def clusters(self) -> np.ndarray:
        """The columns of `membership`."""
        return np.unique(self.exemplar_clusters)

    def assign(self, embeddings: np.ndarray) -> np.ndarray:
        """The cluster of each row; -1 is noise."""
        points, exemplars = as_points(embeddings, self.metric), as_points(self.exemplars, self.metric)
        return self.exemplar_clusters[nearest(points, exemplars)[1][:, 0]]

    def membership(self, embeddings: np.ndarray) -> np.ndarray:
        distances = self._distances(embeddings)
        weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / self.temperature)
        return weights / weights.sum(axis=1, keepdims=True)

    def name(self, cluster: int) -> str:
        if self.undefined:
            return "undefined"
        return self.names.get(int(cluster), "No behaviour" if cluster == NOISE else f"Behaviour {cluster}")

    def save(self, folder: str | Path) -> None:
        arrays = {"exemplars": self.exemplars, "exemplar_clusters": self.exemplar_clusters}
        with atomic_folder(folder) as partial:
            (partial / "exemplars.safetensors").write_bytes(save(arrays))
            write_record({key: value for key, value in vars(self).items() if key not in arrays}, partial / "map.json")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        record = read_record(Path(folder, "map.json"))
        try:
            arrays = load(Path(folder, "exemplars.safetensors").read_bytes())
            for key in ("names", "descriptions"):
                record[key] = {int(cluster): text for cluster, text in record[key].items()}
            return cls(arrays["exemplars"], arrays["exemplar_clusters"], **record)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"The behaviours in {folder} are missing or damaged: {error}") from error

    def _distances(self, embeddings: np.ndarray, own_exemplar: np.ndarray | None = None) -> np.ndarray:
        """[rows, clusters]. A row does not see its `own_exemplar` (-1 for none)."""
        starts = np.searchsorted(self.exemplar_clusters, self.clusters)
        distances = np.empty((len(embeddings), len(starts)), np.float32)
        points, exemplars = as_points(embeddings, self.metric), as_points(self.exemplars, self.metric)
        for rows, squared in squared_distance_blocks(points, exemplars):
            if own_exemplar is not None:
                hidden = np.flatnonzero(own_exemplar[rows] >= 0)
                squared[hidden, own_exemplar[rows][hidden]] = np.inf
            distances[rows] = np.sqrt(np.minimum.reduceat(squared, starts, axis=1))
        return distances


def fit_map(
    vectors: np.ndarray, labels: np.ndarray, metric: Metric, *, exemplars: int, softness: float
) -> tuple[BehaviourMap, float]:
    """The map of a clustering whose rows are in random order, and the share of rows that it gives their own cluster.

    That share leaves each row out of the exemplars, as segments outside the pool are.
    """
    firsts = np.unique(labels, return_index=True)[1]
    chosen = np.union1d(firsts, np.arange(min(exemplars, len(labels))))
    chosen = chosen[np.argsort(labels[chosen], kind="stable")]
    draft = BehaviourMap(vectors[chosen].astype(np.float32), labels[chosen].astype(np.int32), metric)
    if len(firsts) < 2:
        return draft, 1.0
    own_exemplar = np.full(len(labels), -1)
    own_exemplar[chosen] = np.arange(len(chosen))
    assigned, margins = np.empty_like(labels), np.empty(len(labels))
    for start in range(0, len(labels), CHECKED_ROWS):
        rows = slice(start, start + CHECKED_ROWS)
        distances = draft._distances(vectors[rows], own_exemplar[rows])
        assigned[rows] = draft.clusters[distances.argmin(axis=1)]
        margins[rows] = np.diff(np.partition(distances, 1, axis=1)[:, :2], axis=1)[:, 0]
    agreement, usable = float(np.mean(assigned == labels)), margins[np.isfinite(margins) & (margins > 0)]
    return replace(draft, temperature=softness * float(np.median(usable)) if usable.size else 1.0), agreement
