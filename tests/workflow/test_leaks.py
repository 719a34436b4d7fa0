"""Nothing that the rules fit depends on held-out traffic. The simulated harbour's positions are the input."""

import json

import numpy as np
import polars as pl
import pytest

from tests.running import run_workflow
from tests.workflow.tiny import BRIEF
from wakescope.features.store import SegmentStore

pytestmark = pytest.mark.slow

FITTED = ["work/extent.json", "work/density", "work/segments/scaler.json", "work/segments/environments.json"]
TRAINED = ["encoders/representations/behaviour/weights.safetensors"]
DAY = pl.col("timestamp").dt.date()


@pytest.fixture(scope="module")
def traffic(tiny_run):
    """Without the hours around midnight, in which one day's reports help to clean the next."""
    positions = pl.read_parquet(tiny_run / "results/tiny/positions/*.parquet").drop("source", "after_exit")
    types = pl.read_parquet(tiny_run / "results/tiny/vessels.parquet").select("mmsi", "ship_type")
    return positions.filter(pl.col("timestamp").dt.hour().is_between(2, 20)).join(types, "mmsi")


def run(folder, traffic, by, targets=("segments.parquet",)):
    folder.mkdir()
    traffic.write_parquet(folder / "ais.parquet")
    config = {"name": "port", "ais": [{"files": "ais.parquet"}], "split": {"by": by}, **BRIEF}
    run_workflow(folder, config, *(f"results/port/{target}" for target in targets))
    return folder / "results/port"


def changed(traffic, which):
    """Elsewhere, a fifth faster from east to west, an hour later and with a new status."""
    new = {
        "lon": pl.col("lon") + 0.3 + (pl.col("lon") - pl.col("lon").median()) / 5,
        "timestamp": pl.col("timestamp") + pl.duration(hours=1),
        "status": pl.lit(7, pl.UInt8),
    }
    return traffic.with_columns(pl.when(which).then(value).otherwise(name).alias(name) for name, value in new.items())


def contents(results, name):
    files = sorted(path for path in [results / name, *(results / name).rglob("*")] if path.is_file())
    assert files
    return [path.read_bytes() for path in files]


def segments_of(results, part):
    return pl.read_parquet(results / "segments.parquet").with_row_index().filter(split=part)


def training_tensor(results):
    store = SegmentStore.open(results / "work/segments")
    return store.batch(segments_of(results, "train")["index"].to_numpy(), "full")[0]


def on_days_of(results, part):
    return DAY.is_in(segments_of(results, part)["start"].dt.date().unique().to_list())


def test_held_out_days_change_nothing_fitted_test_days_nothing_trained_and_training_days_all(traffic, tmp_path):
    targets = ["segments.parquet", "encoders/representations/behaviour"]
    before = run(tmp_path / "before", traffic, "day", targets)
    other_tests = run(tmp_path / "test", changed(traffic, on_days_of(before, "test")), "day", targets)
    other_held_out = run(tmp_path / "held_out", changed(traffic, ~on_days_of(before, "train")), "day")
    control = run(tmp_path / "control", changed(traffic, on_days_of(before, "train")), "day")
    for name in TRAINED:
        assert contents(other_tests, name) == contents(before, name), name
    for name in FITTED:
        assert contents(other_held_out, name) == contents(before, name) != contents(control, name), name
    assert np.array_equal(training_tensor(other_held_out), training_tensor(before))


def test_held_out_ships_count_only_as_neighbours_and_without_their_labels(traffic, tmp_path):
    before = run(tmp_path / "before", traffic, "vessel")
    training_ships = pl.read_parquet(before / "work/split.parquet").filter(split="train")["mmsi"].to_list()
    after = run(tmp_path / "after", changed(traffic, ~pl.col("mmsi").is_in(training_ships)), "vessel")
    for name in set(FITTED) - {"work/segments/scaler.json"}:
        assert contents(after, name) == contents(before, name), name
    scalers = [json.loads((results / "work/segments/scaler.json").read_bytes()) for results in (before, after)]
    for part in ("mean", "deviation", "categories"):
        own = [{name: value for name, value in scaler[part].items() if not name[-1].isdigit()} for scaler in scalers]
        assert own[0] == own[1] != {}

    features = pl.read_parquet(before / "features/*.parquet")
    trains, labels = pl.col("mmsi_other_0").is_in(training_ships), ["ship_type_other_0", "ship_group_other_0"]
    assert features.filter(~trains).height > 100
    assert features.filter(~trains).select(labels).count().row(0) == (0, 0)
    assert min(features.filter(trains).select(labels).count().row(0)) > 100
