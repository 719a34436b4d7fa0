"""Clusterings as the tables that users see."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.matching.neighbours import as_points, from_centres

ASSIGNED_ROWS = 20_000
KEYS = ["representation", "method"]
GROUPS_ALONE = {"representation": "ship_group", "method": "control"}  # the last row of recovery.parquet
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
UMAP = pl.Schema({"segment_id": pl.Int64(), "representation": pl.String(), "x": pl.Float32(), "y": pl.Float32()})


def assign_all(
    embeddings: pl.DataFrame, pool_rows: np.ndarray, pool_labels: np.ndarray, behaviour_map: BehaviourMap
) -> pl.DataFrame:
    """A row for every segment. The pool keeps the clustering's own labels; the map assigns the rest."""
    vectors = embeddings["embedding"].to_numpy()
    in_pool = np.zeros(len(vectors), bool)
    in_pool[pool_rows] = True
    parts = np.split(vectors, range(ASSIGNED_ROWS, len(vectors), ASSIGNED_ROWS))
    cluster = np.concatenate([behaviour_map.assign(part) for part in parts])
    cluster[pool_rows] = pool_labels
    centre_distance = np.full(len(vectors), np.nan, np.float32)
    pool_points = as_points(vectors[pool_rows], behaviour_map.metric)
    centre_distance[pool_rows] = from_centres(pool_points, np.unique(pool_labels, return_inverse=True)[1])[1]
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
