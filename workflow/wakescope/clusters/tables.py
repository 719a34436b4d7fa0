"""Clusterings as the tables that users see."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.clusters.distances import Metric, as_points

KEYS = ["representation", "method"]
METRICS = pl.Schema(
    {
        **dict.fromkeys(KEYS, pl.String()),
        "clusters": pl.Int64(),
        **dict.fromkeys(["noise_share", "dbcv", "conductance", "modularity", "elbo", "silhouette"], pl.Float64()),
        **dict.fromkeys(["calinski_harabasz", "davies_bouldin", "stability", "map_agreement"], pl.Float64()),
        **{"smallest": pl.Int64(), "median_size": pl.Float64(), "largest": pl.Int64()},
        **dict.fromkeys(["parameters", "on_bounds", "undefined"], pl.String()),
    }
)
TRIALS = pl.Schema({**dict.fromkeys([*KEYS, "stage", "parameters"], pl.String()), "objective": pl.Float64()})


def assign_all(
    embeddings: pl.DataFrame, pool_rows: np.ndarray, pool_labels: np.ndarray, behaviour_map: BehaviourMap
) -> pl.DataFrame:
    """A row for every segment. The pool keeps the clustering's own labels; the map assigns the rest."""
    vectors = embeddings["embedding"].to_numpy()
    in_pool = np.zeros(len(vectors), bool)
    in_pool[pool_rows] = True
    cluster, centre_distance = np.empty(len(vectors), np.int32), np.full(len(vectors), np.nan, np.float32)
    cluster[pool_rows] = pool_labels
    cluster[~in_pool] = behaviour_map.assign(vectors[~in_pool])
    centre_distance[pool_rows] = _centre_distances(vectors[pool_rows], pool_labels, behaviour_map.metric)
    return embeddings.select(
        "segment_id",
        representation=pl.lit(behaviour_map.representation),
        method=pl.lit(behaviour_map.method),
        cluster=cluster,
        in_pool=in_pool,
        centre_distance=pl.Series(centre_distance, nan_to_null=True),
    )


def pool_members(assignments: pl.LazyFrame, pool: pl.DataFrame, segments: pl.DataFrame) -> pl.DataFrame:
    """The pool's rows of `assignments`, each clustering in the pool's order, with what is known of the segments."""
    known = segments.select("segment_id", "traj_id", "mmsi", "start", "end", "ship_group")
    members = pool.join(known, on="segment_id", maintain_order="left")
    return members.join(assignments.filter("in_pool").collect(), on="segment_id", maintain_order="left_right")


def clusterings(assignments: pl.DataFrame, metrics: pl.DataFrame) -> Iterator[tuple[dict[str, str], pl.DataFrame]]:
    """The keys and the rows of each clustering that is defined."""
    for keys in metrics.filter(pl.col("undefined").is_null()).select(KEYS).iter_rows(named=True):
        yield keys, assignments.filter(**keys)


def _centre_distances(vectors: np.ndarray, labels: np.ndarray, metric: Metric) -> np.ndarray:
    points = as_points(vectors, metric)
    _, cluster, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), points.shape[1]))
    np.add.at(sums, cluster, points)
    return np.linalg.norm(points - (sums / sizes[:, None])[cluster], axis=1)
