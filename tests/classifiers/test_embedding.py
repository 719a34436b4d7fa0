import numpy as np
import polars as pl
import torch

from tests.classifiers.fleet import START, fleet, learnt_from, parts_of, stretch_lines
from wakescope.classifiers import reports
from wakescope.classifiers.embedding import MinuteParts
from wakescope.encoders.context.network import ContextEncoder
from wakescope.segments.minutes import minute_series
from wakescope.segments.timelines import Timelines
from wakescope.tracks.schemas import STOP_SCHEMA


def test_each_part_is_embedded_as_the_whole_is_and_a_ship_without_tracks_is_still_classified(tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "PART_ROWS", 500)
    positions, stops = fleet(4), STOP_SCHEMA.to_frame()
    tracks = positions.filter(pl.col("mmsi") != 2).with_columns(
        speed=pl.col("sog") / 2, course="cog", step_s=60, report_gap_s=60
    )
    days = {day: rows.lazy() for (day,), rows in tracks.group_by(pl.col("timestamp").dt.date().alias("day"))}
    encoder = ContextEncoder({"members": 1, "width": 8}, seed=0)
    encoder.axes = torch.randn_like(encoder.axes)
    timelines = Timelines(days, dict.fromkeys(days, stops.lazy()))
    embed = MinuteParts(timelines, parts_of(positions, tmp_path), tmp_path).embedder(encoder)

    first, last = (np.full(2, int(START.timestamp()) // 60 + minute) for minute in (100, 140))  # across midnight
    whole = encoder.embed_between(minute_series(tracks, stops), np.array([3, 4]), first, last)
    np.testing.assert_allclose(embed(np.array([3, 4]), first, last), whole, rtol=1e-4, atol=1e-4)
    assert np.isnan(embed(np.array([1, 2]), first, last)).any(axis=1).tolist() == [False, True]

    learnt = learnt_from(stretch_lines([1, 2]), positions, tmp_path, embed)
    assert "linear_on_embedding" in learnt.taught.final.models
    assert learnt.predictions.stretches.filter(mmsi=2)["label"].to_list() == ["steaming", "fishing"] * 2
