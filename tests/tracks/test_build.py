import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tests.tracks.sailing import at_metres, by_the_paper, clean, voyage
from wakescope.maps.shapes import Shapes
from wakescope.storage import parts
from wakescope.storage.tables import read_table
from wakescope.tracks import following, gridding
from wakescope.tracks.schemas import STOP_SCHEMA, TRACK_SCHEMA

SHAPES = Shapes(
    {"land": shapely.Point(at_metres(900, 0)).buffer(0.004), "berths": shapely.Point(at_metres(0, 900)).buffer(0.004)}
)


def messy_ship(seed, count):
    """Wanders, halts, falls silent, jumps, and repeats its stamps."""
    random = np.random.default_rng(seed)
    steps_s = random.choice([0, 0.3, 2, 10, 60, 200, 1000], count, p=[0.02, 0.05, 0.3, 0.5, 0.1, 0.02, 0.01])
    velocity = np.repeat(random.normal(0, 3, (2, count)) * (random.random(count) < 0.7), 40, axis=1)[:, :count]
    metres = np.cumsum(velocity * steps_s, axis=1) + random.normal(0, 3000, (2, count)) * (random.random(count) < 0.03)
    cog = pl.Series(np.where(random.random(count) < 0.5, np.nan, random.uniform(0, 360, count))).fill_nan(None)
    return voyage(np.cumsum(steps_s), *metres, mmsi=seed % 5, sog=5.0, cog=cog, after_exit=random.random(count) < 0.01)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(1, 400)), min_size=1, max_size=4),
    st.sampled_from([None, 7, 60]),
    st.sampled_from(["timeline", "paper"]),
    st.sampled_from([0, 23]),
    st.sampled_from(["1us", "1m"]),
)
def test_any_traffic_gives_regular_finite_tracks_on_the_water_and_a_full_audit(ships, step_s, method, hour, stamps):
    stamped = (pl.col("timestamp") + pl.duration(hours=hour)).dt.truncate(stamps)
    day = clean(
        *(messy_ship(*ship).with_columns(stamped) for ship in ships), shapes=SHAPES, step_s=step_s, method=method
    )
    tracks = day.tracks
    assert (tracks.schema, day.stops.schema) == (TRACK_SCHEMA, STOP_SCHEMA)
    assert tracks["traj_id"].is_sorted()
    firsts = tracks.unique("traj_id", maintain_order=True)
    assert (firsts["traj_id"] // 10**6 == firsts["timestamp"].dt.strftime("%Y%m%d").cast(int)).all()
    assert step_s is None or (tracks["step_s"] == step_s).all()
    step_s = pl.col("step_s")
    second = pl.col("timestamp").dt.epoch("us") / 1e6
    assert tracks.filter((second.diff().over("traj_id") != step_s) | (second % step_s != 0)).is_empty()
    assert np.isfinite(tracks.select("lon", "lat", "speed", "course", "acc", "angular_difference").to_numpy()).all()
    assert tracks["course"].is_between(0, 360, closed="left").all()
    forbidden = SHAPES.layers if method == "paper" else ["land"]
    assert not any(SHAPES.inside(layer, tracks["lon"], tracks["lat"]).any() for layer in forbidden)
    assert (day.audit["distance_m", "duration_s"].fill_null(0).to_numpy() > -1e-6).all()
    totals = day.audit.group_by("stage", "reason").agg(pl.sum("rows"))
    counts = {(stage, reason): rows for stage, reason, rows in totals.iter_rows()}
    assert counts["tracks", "read"] == sum(count for _, count in ships)
    assert counts["validation", "kept"] == tracks.height


@pytest.mark.parametrize("method", ["timeline", "paper"])
def test_days_in_batches_equal_the_days_at_once(monkeypatch, method):
    ships = [messy_ship(seed, 500).with_columns(pl.col("timestamp") + pl.duration(hours=22)) for seed in range(5)]
    whole = clean(*ships, shapes=SHAPES, method=method)
    monkeypatch.setattr(following, "BATCH_REPORTS", 100)
    monkeypatch.setattr(following, "BATCH_PATH_POINTS", 100)
    monkeypatch.setattr(gridding, "BATCH_POINTS", 300)
    batched = clean(*ships, shapes=SHAPES, method=method)
    for table in "tracks", "stops":
        assert_frame_equal(getattr(batched, table), getattr(whole, table), check_exact=True)
    assert_frame_equal(batched.audit, whole.audit, check_row_order=False)


@pytest.mark.parametrize("held_bytes", [1, 4000, 10**6])
def test_parts_are_written_as_one_table_and_nothing_else(tmp_path, monkeypatch, held_bytes):
    monkeypatch.setattr(parts, "HELD_BYTES", held_bytes)
    table = messy_ship(0, 100)
    parts.write_parts(table.iter_slices(30), tmp_path / "day.parquet")
    assert_frame_equal(read_table(tmp_path / "day.parquet"), table)
    assert [path.name for path in tmp_path.iterdir()] == ["day.parquet"]


def test_an_empty_day_passes_through():
    day = clean(messy_ship(0, 5).clear())
    assert (day.tracks.schema, day.tracks.height, day.stops.height) == (TRACK_SCHEMA, 0, 0)


def test_the_papers_rules_give_what_the_first_release_gave():
    day = by_the_paper(*(messy_ship(seed, 1500) for seed in range(5)), shapes=SHAPES)
    sums = day.tracks.select(pl.col("lon", "lat", "speed", "course").cast(pl.Float64).sum()).row(0)
    assert (day.tracks.height, day.tracks["traj_id"].n_unique(), day.stops.height) == (14_029, 139, 39)
    assert sums == pytest.approx((142_463.552255, 763_680.800716, 50_565.116694, 2_573_256.004478), rel=1e-8)
