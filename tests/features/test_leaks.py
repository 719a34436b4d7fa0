import numpy as np
import polars as pl
import pytest

from tests.features.made_up import made_up_store, made_up_traffic, run_features


def fitted(run):
    return {
        "density": (run.density.grid, run.density.cells.rows()),
        "scaler": run.store.scaler,
        "edges": (run.folder / "environments.json").read_text(),
    }


def changed(tracks, which):
    """Elsewhere, faster, later and with a new status."""
    new = {
        "lon": pl.col("lon") + 0.3,
        "speed": pl.col("speed") * 2,
        "timestamp": pl.col("timestamp") + pl.duration(hours=3),
        "status": pl.lit(7, pl.UInt8),
    }
    return tracks.with_columns(pl.when(which).then(value).otherwise(name).alias(name) for name, value in new.items())


@pytest.mark.parametrize("by", ["day", "time"])
def test_changing_held_out_days_changes_nothing_fitted_and_changing_training_days_does(tmp_path, by):
    tracks, vessels = made_up_traffic()
    before = run_features(tmp_path / "before", tracks, vessels, by)
    trains = pl.col("timestamp").dt.date().is_in(before.split.filter(split="train")["day"].to_list())
    after = run_features(tmp_path / "after", changed(tracks, ~trains), vessels, by)
    assert fitted(after) == fitted(before)
    rows = before.segments["split"].eq("train").arg_true()
    assert np.array_equal(after.store.batch(rows, "full")[0], before.store.batch(rows, "full")[0])
    control = fitted(run_features(tmp_path / "control", changed(tracks, trains), vessels, by))
    assert all(control[name] != value for name, value in fitted(before).items())


def test_changing_held_out_vessels_changes_nothing_fitted_but_their_presence_as_neighbours(tmp_path):
    tracks, vessels = made_up_traffic(days=2, ships=24)
    before = run_features(tmp_path / "before", tracks, vessels, "vessel")
    held_out = ~pl.col("mmsi").is_in(before.split.filter(split="train")["mmsi"].to_list())
    old, new = fitted(before), fitted(run_features(tmp_path / "after", changed(tracks, held_out), vessels, "vessel"))
    assert (old["density"], old["edges"]) == (new["density"], new["edges"])
    for part in ("mean", "deviation", "categories"):
        own = [{k: v for k, v in getattr(run["scaler"], part).items() if not k[-1].isdigit()} for run in (old, new)]
        assert own[0] == own[1] != {}


def test_a_vessel_split_hides_held_out_neighbours_labels(tmp_path):
    run = made_up_store(tmp_path, by="vessel", days=2)
    for slot in range(2):
        trains = pl.col(f"mmsi_other_{slot}").is_in(run.split.filter(split="train")["mmsi"].to_list())
        labels = [f"ship_type_other_{slot}", f"ship_group_other_{slot}"]
        assert run.features.filter(~trains).height > 100
        assert run.features.filter(~trains).select(labels).count().row(0) == (0, 0)
        assert run.features.filter(trains).select(labels).null_count().row(0) == (0, 0)


def test_only_the_full_set_sees_the_own_type_and_size(tmp_path):
    # Two ships, so that the order of neighbours, which follows the risk between hulls, cannot differ.
    tracks, vessels = made_up_traffic(days=9, ships=2, points=600)
    before = run_features(tmp_path / "before", tracks, vessels)
    yacht = vessels["mmsi"][0]
    tanker = vessels.head(1).with_columns(ship_type=80, ship_group=pl.lit("cargo"), length=300.0, width=50.0)
    after = run_features(tmp_path / "after", tracks, vessels.update(tanker, "mmsi"))
    rows = before.segments["mmsi"].eq(yacht).arg_true()
    assert before.statistics[rows]["dcpa_0_mean"].sum() > after.statistics[rows]["dcpa_0_mean"].sum()
    for feature_set in ("full", "debiased", "behaviour", "motion"):
        seen = []
        for run in (before, after):
            x, names = run.store.batch(rows, feature_set)[0], run.store.layout(feature_set).columns
            channels = {name: x[..., place].tobytes() for place, name in enumerate(names) if x[..., place].any()}
            seen.append(channels)
        assert (seen[0] == seen[1]) == (feature_set != "full")
