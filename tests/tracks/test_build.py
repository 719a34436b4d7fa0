import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tests.tracks.sailing import at_metres, clean, voyage
from wakescope.maps.shapes import Shapes
from wakescope.storage import parts
from wakescope.storage.tables import read_table
from wakescope.tracks import build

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


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(1, 400)), min_size=1, max_size=4), st.sampled_from([5, 7, 60])
)
def test_any_traffic_gives_regular_finite_tracks_on_the_water_and_a_full_audit(ships, step_s):
    day = clean(*(messy_ship(*ship) for ship in ships), shapes=SHAPES, step_s=step_s)
    tracks = day.tracks
    assert (tracks.schema, day.stops.schema) == (build.TRACK_SCHEMA, build.STOP_SCHEMA)
    assert tracks["traj_id"].is_sorted()
    assert set(tracks["traj_id"]) == {20240517_000000 + number for number in range(tracks["traj_id"].n_unique())}
    second = pl.col("timestamp").dt.epoch("us") / 1e6
    assert tracks.filter((second.diff().over("traj_id") != step_s) | (second % step_s != 0)).is_empty()
    assert np.isfinite(tracks.select("lon", "lat", "speed", "course", "acc", "angular_difference").to_numpy()).all()
    assert tracks["course"].is_between(0, 360, closed="left").all()
    assert not any(SHAPES.inside(layer, tracks["lon"], tracks["lat"]).any() for layer in SHAPES.layers)
    counts = {(stage, reason): rows for stage, reason, rows in day.audit.select("stage", "reason", "rows").iter_rows()}
    assert counts["tracks", "read"] == sum(count for _, count in ships)
    assert counts["validation", "kept"] == tracks.height


def test_a_day_in_batches_equals_the_day_at_once(monkeypatch):
    ships = [messy_ship(seed, 500) for seed in range(5)]
    whole = clean(*ships, shapes=SHAPES)
    monkeypatch.setattr(build, "BATCH_POINTS", 100)
    batched = clean(*ships, shapes=SHAPES)
    assert batched.tracks.n_chunks() > whole.tracks.n_chunks()
    for table in "tracks", "stops", "audit":
        assert_frame_equal(getattr(batched, table), getattr(whole, table), check_exact=True)


@pytest.mark.parametrize("held_bytes", [1, 4000, 10**6])
def test_parts_are_written_as_one_table_and_nothing_else(tmp_path, monkeypatch, held_bytes):
    monkeypatch.setattr(parts, "HELD_BYTES", held_bytes)
    table = messy_ship(0, 100)
    parts.write_parts(table.iter_slices(30), tmp_path / "day.parquet")
    assert_frame_equal(read_table(tmp_path / "day.parquet"), table)
    assert [path.name for path in tmp_path.iterdir()] == ["day.parquet"]


def test_an_empty_day_passes_through():
    day = clean(messy_ship(0, 5).clear())
    assert (day.tracks.schema, day.tracks.height, day.stops.height) == (build.TRACK_SCHEMA, 0, 0)


def test_two_days_at_once_are_refused():
    with pytest.raises(ValueError, match="one UTC day"):
        clean(voyage([86_390, 86_410], [0, 100]))
