"""One id and one step for a track that runs across midnight, from a few rows a day."""

import numpy as np
import polars as pl

from wakescope.tracks.schemas import LINK_SCHEMA

REPORT = ["mmsi", "timestamp", "lon", "lat"]


def link_tracks(ends: pl.DataFrame) -> pl.DataFrame:
    """Each track that goes on from the day before takes the id and the step of its first day."""
    mornings = ends.filter("is_morning").select(*REPORT, "day", own_id="traj_id")
    links = mornings.join(ends.filter(~pl.col("is_morning")).drop("day"), on=REPORT).sort("own_id")
    own_id, earlier_id = links["own_id"].to_numpy(), links["traj_id"].to_numpy()
    # The link that holds the first day's id. Each round doubles how many days back it looks.
    first = np.where(np.isin(earlier_id, own_id), np.searchsorted(own_id, earlier_id), np.arange(links.height))
    while (first != first[first]).any():
        first = first[first]
    return links.with_columns(pl.col("traj_id", "step_s").gather(first)).select(LINK_SCHEMA.names())
