"""A set of vectors with its neighbours, graphs and trees, each built once and shared by all who ask."""

from functools import cached_property
from pathlib import Path
from typing import Self, get_args

import numpy as np
from safetensors.numpy import load, save
from scipy import sparse
from scipy.spatial.distance import pdist

from wakescope.clusters.spanning_tree import spanning_tree
from wakescope.matching.neighbours import Metric, as_points, nearest_others
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

# One search serves every default parameter; a wider request searches again.
SEARCHED_NEIGHBOURS = 64
SCALE_POINTS = 500


class Space:
    """The rows are in random order, so that the first few are a fair sample."""

    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors = as_points(vectors, "euclidean")
        self._neighbours: dict[Metric, tuple[np.ndarray, np.ndarray]] = {}
        self._trees: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.vectors)

    def why_unclusterable(self, min_segments: int) -> str | None:
        if len(self) < min_segments:
            return f"there are too few segments ({len(self)}; `clustering.min_segments` is {min_segments})"
        return None if np.ptp(self.vectors, axis=0).any() else "all segments have the same embedding"

    def save(self, folder: str | Path) -> None:
        """With the neighbours by each metric, which are searched for now if need be."""
        arrays = {"vectors": self.vectors}
        metrics = get_args(Metric) if len(self) > 1 else ()
        for metric in metrics:
            distances, rows = self.neighbours(SEARCHED_NEIGHBOURS, metric)
            arrays |= {f"{metric}_distances": distances.copy(), f"{metric}_rows": rows.astype(np.int32, order="C")}
        with atomic_folder(folder) as partial:
            (partial / "space.safetensors").write_bytes(save(arrays))
            write_record({"metrics": metrics}, partial / "space.json")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        metrics = read_record(Path(folder, "space.json"))["metrics"]
        arrays = load(Path(folder, "space.safetensors").read_bytes())
        space = cls(arrays["vectors"])
        space._neighbours = {metric: (arrays[f"{metric}_distances"], arrays[f"{metric}_rows"]) for metric in metrics}
        return space

    def neighbours(self, count: int, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
        count = min(count, len(self) - 1)
        if metric not in self._neighbours or self._neighbours[metric][1].shape[1] < count:
            searched = SEARCHED_NEIGHBOURS if count <= SEARCHED_NEIGHBOURS else 2 * count
            self._neighbours[metric] = nearest_others(self.vectors, searched, metric)
        distances, rows = self._neighbours[metric]
        return distances[:, :count], rows[:, :count]

    def graph(self, neighbours: int) -> sparse.csr_array:
        """Symmetric, with Gaussian weights of the cosine distance (Al-Falouji et al., Appendix B.1)."""
        distances, rows = self.neighbours(neighbours, "cosine")
        weights = np.exp(-0.5 * (distances.astype(np.float64) / self._median_distance) ** 2)
        weights = np.maximum(weights, np.finfo(np.float32).tiny)
        starts = np.arange(len(self) + 1) * rows.shape[1]
        directed = sparse.csr_array((weights.ravel(), rows.flatten(), starts), shape=(len(self), len(self)))
        return directed.maximum(directed.T)

    def reachability_tree(self, min_samples: int) -> np.ndarray:
        if min_samples not in self._trees:
            core = self.neighbours(min_samples, "euclidean")[0][:, -1].astype(np.float64)
            self._trees[min_samples] = spanning_tree(self.vectors, core)
        return self._trees[min_samples]

    @cached_property
    def _median_distance(self) -> float:
        distances = pdist(as_points(self.vectors[:SCALE_POINTS], "cosine"), "sqeuclidean") / 2
        return float(np.median(distances[distances > 0])) if distances.any() else 1.0
