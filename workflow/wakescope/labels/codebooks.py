"""Fit codebooks: fill gaps, standardise, cluster with each method, and choose K by silhouette."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.impute import SimpleImputer
from sklearn.metrics import silhouette_samples
from sklearn.preprocessing import StandardScaler

from wakescope.labels.methods import METHODS, PartitionSearch
from wakescope.labels.partitions import Partition, Points
from wakescope.matching.hungarian import NOISE, Codes
from wakescope.settings.labelling import LabellingJob

REFINED = "_refined"


@dataclass(frozen=True)
class Standardiser:
    median: Points
    mean: Points
    deviation: Points

    @classmethod
    def fit(cls, values: Points) -> Self:
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        scaler = StandardScaler().fit(imputer.fit_transform(values))
        return cls(imputer.statistics_, scaler.mean_, scaler.scale_)

    def apply(self, values: Points) -> Points:
        return (np.where(np.isnan(values), self.median, values) - self.mean) / self.deviation


@dataclass(frozen=True)
class Codebook:
    scaler: Standardiser
    partition: Partition
    silhouettes: dict[int, float]
    """For each K that was tried."""

    def assign(self, values: Points) -> Codes:
        return self.partition.assign(self.scaler.apply(values))

    def to_record(self) -> dict[str, Any]:
        scaler = {name: values.tolist() for name, values in vars(self.scaler).items()}
        return {"scaler": scaler, "partition": self.partition.to_record()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        scaler = Standardiser(**{name: np.array(values) for name, values in record["scaler"].items()})
        return cls(scaler, Partition.from_record(record["partition"]), {})


def fit_codebooks(values: Points, job: LabellingJob, seed: int) -> dict[str, Codebook]:
    """One for each method that finds two clusters or more. Labels play no part."""
    if len(values) < 3:
        return {}
    scaler = Standardiser.fit(values)
    points = scaler.apply(values[np.random.default_rng(seed).permutation(len(values))[: job.fit_items]])
    search = _search(points, job.k, job, seed)
    codebooks: dict[str, Codebook] = {
        method: Codebook(scaler, *best) for method in job.methods if (best := _best_partition(method, search))
    }
    if job.refine and (first := codebooks.get(job.methods[0])):
        clusters = first.partition.assign(points)
        parts = {}
        for cluster in sorted(job.refine):
            members = points[clusters == cluster]
            if len(members) >= 3 and (best := _best_partition("kmeans", _search(members, (2, job.k[1]), job, seed))):
                parts[cluster] = best[0]
        refined = replace(first.partition, refined=parts)
        curve = {refined.k: silhouette(search.distances, refined.assign(search.few_points))}
        codebooks[job.methods[0] + REFINED] = Codebook(scaler, refined, curve)
    return codebooks


def silhouette(distances: Points, clusters: Codes) -> float:
    """The mean over all items, in which noise counts 0: a method gains nothing by giving up on hard items."""
    placed = np.flatnonzero(clusters != NOISE)
    if not 1 < len(np.unique(clusters[placed])) < len(placed):
        return float("nan")
    among = distances if len(placed) == len(clusters) else distances[np.ix_(placed, placed)]
    return float(silhouette_samples(among, clusters[placed], metric="precomputed").sum() / len(clusters))


def _search(points: Points, k: tuple[int, int], job: LabellingJob, seed: int) -> PartitionSearch:
    few = points[: job.pair_items]
    most = min(k[1], len(np.unique(few, axis=0)), len(few) - 1)
    return PartitionSearch(
        points, few, squareform(pdist(few)), range(k[0], most + 1), job.restarts, job.dbscan_neighbours, seed
    )


def _best_partition(method: str, search: PartitionSearch) -> tuple[Partition, dict[int, float]] | None:
    scored = [(silhouette(search.distances, part.assign(search.few_points)), part) for part in METHODS[method](search)]
    scored = [(score, part) for score, part in scored if not np.isnan(score)]
    if not scored:
        return None
    curve = {part.k: score for score, part in sorted(scored, key=lambda pair: (pair[1].k, pair[0]))}
    return max(scored, key=lambda pair: pair[0])[1].largest_first(search.points), curve
