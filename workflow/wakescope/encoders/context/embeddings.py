"""`context`'s embeddings of segments, and of the tracks and ships that they belong to."""

import numpy as np
import polars as pl

from wakescope.encoders.context.network import ContextEncoder
from wakescope.segments.minutes import epoch_minute
from wakescope.segments.timelines import Timelines, moments_of

SEGMENT_REACH_MIN = 15  # a segment takes in the views this near, so that neighbours along a track do not flicker
# Of an embedding's length. That moves it by about 1%, far less than the next ten minutes do, and saves two thirds.
STORED_BITS = 9


def embed_segments(encoder: ContextEncoder, timelines: Timelines, segments: pl.DataFrame) -> np.ndarray:
    """[segments, width], from their mmsi, start and end."""
    minute = pl.col("minute")
    stretches = moments_of(segments).select("mmsi", first=minute - SEGMENT_REACH_MIN, last=minute + SEGMENT_REACH_MIN)
    return _embed_stretches(encoder, timelines, stretches)


def embed_wholes(encoder: ContextEncoder, timelines: Timelines, segments: pl.DataFrame) -> list[pl.DataFrame]:
    """Tables of the tracks' and the ships' embeddings. Over several days it is their mean, weighed by segments."""
    span = {"first": epoch_minute("start").min(), "last": epoch_minute("end").max(), "segments": pl.len()}
    keys = [["traj_id", "mmsi"], ["mmsi"]]
    days = [segments.group_by(*key, "day").agg(**span).sort(*key, "day") for key in keys]
    embedded = _embed_stretches(encoder, timelines, pl.concat(part.select("mmsi", "first", "last") for part in days))
    tables = []
    for key, part, embeddings in zip(keys, days, np.split(embedded, [days[0].height]), strict=True):
        firsts, weights = part[key[0]].is_first_distinct().arg_true().to_numpy(), part["segments"].to_numpy()[:, None]
        means = np.add.reduceat(embeddings * weights, firsts) / np.add.reduceat(weights, firsts)
        tables.append(part[firsts].select(*key, embedding=pl.Series(means.astype(np.float32))))
    return tables


def _embed_stretches(encoder: ContextEncoder, timelines: Timelines, stretches: pl.DataFrame) -> np.ndarray:
    moments = stretches.with_columns(minute=(pl.col("first") + pl.col("last")) // 2)
    embeddings = timelines.apply(encoder.embed_between, moments, ("mmsi", "first", "last"))
    _, exponent = np.frexp(np.linalg.norm(embeddings, axis=1, keepdims=True))
    return np.ldexp(np.rint(np.ldexp(embeddings, STORED_BITS - exponent)), exponent - STORED_BITS)
