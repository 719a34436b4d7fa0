"""Which ship is this? The nearest other recordings, scored leaving the whole recording out."""

import numpy as np
import polars as pl

from wakescope.labels.codebooks import Standardiser
from wakescope.labels.partitions import Points
from wakescope.matching.neighbours import smallest

PAIRS_AT_ONCE = 2_000_000
NEAREST_SCHEMA = pl.Schema(
    {
        "recording": pl.String(),
        "passage": pl.String(),
        "vessel": pl.String(),
        "rank": pl.Int64(),
        "other_recording": pl.String(),
        "other_vessel": pl.String(),
        "distance": pl.Float64(),
        "chance": pl.Float64(),
    }
)


def nearest_recordings(values: Points, origins: pl.DataFrame, count: int) -> pl.DataFrame:
    """Candidates are of a known vessel, and share neither file nor passage. `chance` is this vessel's share."""
    keys = ["recording", "passage", "vessel"]
    if origins["recording"].drop_nulls().n_unique() < 3 or not (features := _measured(values, origins)).width:
        return NEAREST_SCHEMA.to_frame()
    means = origins.hstack(features).drop_nulls("recording").group_by(keys, maintain_order=True).mean()
    vectors = means.drop(keys).to_numpy()
    vectors = Standardiser.fit(vectors).apply(vectors)
    recording, passage, vessel = (means[key].rank("dense").cast(pl.Float64).to_numpy() for key in keys)
    parts = [NEAREST_SCHEMA.to_frame()]
    for rows in np.array_split(np.arange(means.height), min(means.height, means.height**2 // PAIRS_AT_ONCE + 1)):
        # An unknown passage or vessel is NaN, which equals nothing.
        allowed = (recording[rows, None] != recording) & (passage[rows, None] != passage) & ~np.isnan(vessel)
        distances = np.where(allowed, _distances(vectors[rows], vectors), np.inf)
        chance = (allowed & (vessel[rows, None] == vessel)).sum(axis=1) / np.maximum(allowed.sum(axis=1), 1)
        order = smallest(distances, count)
        query, rank = np.nonzero(np.take_along_axis(allowed, order, axis=1))
        other = order[query, rank]
        found = means.select(keys)[rows[query]].with_columns(
            rank=pl.Series(rank + 1),
            other_recording=means["recording"][other],
            other_vessel=means["vessel"][other],
            distance=pl.Series(distances[query, other]),
            chance=pl.Series(chance[query]),
        )
        parts.append(found)
    return pl.concat(parts)


def identification_score(nearest: pl.DataFrame) -> dict[str, float] | None:
    """Over the recordings whose vessel has another recording to be found by."""
    scored = nearest.filter(pl.col("rank") == 1, pl.col("chance") > 0)
    if scored.is_empty():
        return None
    return scored.select(
        recordings=pl.len(),
        vessels=pl.col("vessel").n_unique(),
        accuracy=(pl.col("vessel") == pl.col("other_vessel")).mean(),
        chance=pl.col("chance").mean(),
    ).row(0, named=True)


def _measured(values: Points, origins: pl.DataFrame) -> pl.DataFrame:
    """Without the features, such as length, that no vessel's items differ in: they name it without listening."""
    features = pl.DataFrame([pl.Series(str(place), column, nan_to_null=True) for place, column in enumerate(values.T)])
    if not (features.width and origins["vessel"].drop_nulls().is_duplicated().any()):
        return features
    by_vessel = features.with_columns(origins["vessel"]).drop_nulls("vessel").group_by("vessel")
    varies = by_vessel.agg(pl.all().max() > pl.all().min()).drop("vessel")
    return features.select(column.name for column in varies if column.any())


def _distances(queries: Points, vectors: Points) -> Points:
    """Euclidean, with each feature standardised over all recordings but the query."""
    others = len(vectors) - 1
    mean = (vectors.sum(axis=0) - queries) / others
    variance = ((vectors**2).sum(axis=0) - queries**2) / others - mean**2
    weights = np.divide(1, variance, out=np.zeros_like(variance), where=variance > 1e-12)
    squares = (weights * queries**2).sum(axis=1, keepdims=True) - 2 * (weights * queries) @ vectors.T
    return np.sqrt(np.maximum(squares + weights @ (vectors**2).T, 0))
