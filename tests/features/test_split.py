from collections import Counter
from datetime import date, timedelta

import polars as pl
import pytest

from tests.features.made_up import made_up_store, made_up_traffic, run_features, track, tracks_of
from wakescope.errors import InputError
from wakescope.features.day_split import split_days
from wakescope.settings.features import SplitSettings


def days(*traffic):
    return {date(2024, 1, 1) + timedelta(number): amount for number, amount in enumerate(traffic)}


@pytest.mark.parametrize(("count", "sizes"), [(3, (1, 1, 1)), (5, (3, 1, 1)), (100, (70, 20, 10))])
def test_days_go_70_20_10_with_at_least_one_each(count, sizes):
    parts = Counter(split_days(days(*[9] * count), SplitSettings()).values())
    assert (parts["train"], parts["validation"], parts["test"]) == sizes


def test_one_more_day_moves_at_most_two_others():
    for count in range(3, 80):
        before, after = (split_days(days(*[9] * total), SplitSettings()) for total in (count, count + 1))
        assert sum(after[day] != part for day, part in before.items()) <= 2


def test_the_seed_draws_other_days():
    assert split_days(days(*[9] * 30), SplitSettings(seed=1)) != split_days(days(*[9] * 30), SplitSettings())


def test_thin_and_empty_days_train():
    for seed in range(20):
        parts = list(split_days(days(2, 100, 0, 90, 110, 20), SplitSettings(seed=seed)).values())
        assert parts[0] == parts[2] == parts[5] == "train"


def test_a_split_by_time_is_in_order_thin_days_included():
    parts = split_days(days(1, 99, 99, 99, 99, 1), SplitSettings(by="time"))
    assert list(parts.values()) == ["train", "train", "train", "validation", "test", "test"]


@pytest.mark.parametrize("by", ["day", "time"])
def test_too_few_days_names_the_setting(by):
    with pytest.raises(InputError, match=r"`split.by`.* there are 2 \(and 1 with too little"):
        split_days(days(1, 99, 99), SplitSettings(by=by))


def test_too_few_vessels_names_the_setting(tmp_path):
    with pytest.raises(InputError, match=r"`split.by`.*largest group has 2"):
        made_up_store(tmp_path, by="vessel", days=1, ships=8)


def test_tracks_too_short_for_a_segment_are_a_plain_message(tmp_path):
    with pytest.raises(InputError, match="No track is long enough"):
        made_up_store(tmp_path, days=3, points=59)


def test_each_group_of_three_ships_with_segments_is_in_all_parts(tmp_path):
    tracks, vessels = made_up_traffic(days=2, ships=14)
    # One ship of `other` is left with too little track for a segment, and so its group with two ships.
    tracks = tracks.filter((pl.col("mmsi") != 211_000_003) | (pl.int_range(pl.len()).over("traj_id") < 30))
    segments = run_features(tmp_path, tracks, vessels, by="vessel").segments
    assert segments.group_by("mmsi").agg(pl.col("split").n_unique())["split"].max() == 1
    parts = dict(segments.group_by("ship_group").agg(pl.col("split").unique().sort()).rows())
    assert parts == {key: ["test", "train", "validation"] for key in ["sailing", "passenger", "cargo"]} | {
        "other": ["train"]
    }


def test_ships_of_unknown_type_are_split_too(tmp_path):
    _, vessels = made_up_traffic(days=1)
    run = run_features(tmp_path, tracks_of(*(track(n, 100 * n) for n in range(3))), vessels.clear(), by="vessel")
    assert sorted(run.segments["split"]) == ["test", "train", "validation"]


def test_a_sparse_reporter_counts_for_its_time_and_not_its_points(tmp_path):
    ships = [
        track(ship, 100 * ship, points=3600 // step_s, step_s=step_s) for ship, step_s in enumerate([5, 5, 30, 60])
    ]
    split = run_features(tmp_path, tracks_of(*ships), made_up_traffic(days=1)[1], by="vessel").split
    assert split["seconds", "segments"].unique().rows() == [(3600, 6)]
