"""Segments as they are kept for searching and charting: in a model, and in a scored folder."""

import numpy as np
import polars as pl

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.features.store import SegmentStore
from wakescope.scoring.description import paths


def archive_rows(
    segments: pl.DataFrame,
    store: SegmentStore,
    rows: np.ndarray,
    embedding: np.ndarray,
    clusters: np.ndarray,
    vessels: pl.DataFrame,
    behaviours: BehaviourMap,
) -> pl.DataFrame:
    """`segments`, `embedding` and `clusters` have one entry for each of the store's `rows`."""
    cluster = pl.Series(clusters, dtype=pl.Int32)
    names = {int(number): behaviours.name(number) for number in np.unique(clusters)}
    table = segments.join(vessels.select("mmsi", "name"), "mmsi", "left", maintain_order="left").select(
        *("segment_id", "traj_id", "mmsi", "name", "ship_group", "start", "end"),
        cluster=cluster,
        behaviour=cluster.replace_strict(names, return_dtype=pl.String),
        embedding=pl.Series(embedding),
    )
    return table.hstack(paths(store, rows))
