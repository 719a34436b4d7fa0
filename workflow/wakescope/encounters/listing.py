"""Tracks and stops to ranked encounters in one call, in memory."""

from datetime import date

import polars as pl

from wakescope.encounters.joining import join_days, with_rank
from wakescope.encounters.meetings import find_fragments
from wakescope.settings.features import EncounterSettings, RiskSettings


def list_encounters(
    tracks: pl.DataFrame, stops: pl.DataFrame, vessels: pl.DataFrame, settings: EncounterSettings, risk: RiskSettings
) -> pl.DataFrame:
    """The same rows as the workflow's rules give, for any number of days."""
    stopped_on = stops.select(pl.date_ranges(pl.col("start").dt.date(), pl.col("end").dt.date())).to_series()
    days = pl.concat([tracks["timestamp"].dt.date().unique(), stopped_on.explode().drop_nulls()]).unique().sort()
    fragments = (
        (day, pl.concat(find_fragments(day, tracks.lazy(), stops, vessels, settings, risk)))
        for day in days.to_list() or [date(1970, 1, 1)]  # without traffic, any day gives the columns
    )
    return pl.concat(with_rank(pl.concat(join_days(fragments, settings)).lazy()))
