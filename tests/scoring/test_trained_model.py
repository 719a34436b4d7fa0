"""A model from a small run of the workflow, copied elsewhere and used as its users would."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.running import ROOT
from wakescope.api import InputError, Model, Scores, SegmentIndex, score
from wakescope.encoders.networks import Autoencoder
from wakescope.encoders.saved import save_network
from wakescope.scoring.manifest import write_manifest
from wakescope.segments import cutting

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tiny_run):
    return tiny_run / "results/tiny"


@pytest.fixture(scope="module")
def model(run, tmp_path_factory):
    return Model(shutil.copytree(run / "model", tmp_path_factory.mktemp("elsewhere") / "model"))


@pytest.fixture(scope="module")
def reports(run):
    return pl.read_csv(gzip.decompress((run / "simulated/ais/simulated-2022-05-02.csv.gz").read_bytes()))


@pytest.fixture(scope="module")
def usual(model, run):
    return score(model, run / "simulated/ais/simulated-2022-05-02.csv.gz")


def score_table(model, table, folder, **options):
    table.write_csv(folder / "changed.csv")
    return score(model, folder / "changed.csv", **options)


def wakescope(*arguments, cwd):
    command = [Path(sys.executable).with_name("wakescope"), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_scoring_the_test_day_gives_the_runs_embeddings(model, run):
    tested = pl.read_parquet(run / "segments.parquet").filter(split="test")
    expected = tested.join(pl.read_parquet(run / "embeddings/behaviour.parquet"), "segment_id", maintain_order="left")
    scored = score(model, run / f"simulated/ais/*{tested['day'][0]}*").segments
    keys = ["segment_id", "mmsi", "start", "end", "ship_group"]
    assert scored.height > 30 and scored[keys].equals(expected[keys])
    np.testing.assert_allclose(scored["embedding"].to_numpy(), expected["embedding"].to_numpy(), atol=1e-4)
    as_built = Scores.load(run / "work/scored_test").segments
    np.testing.assert_allclose(scored["anomaly_score"], as_built["anomaly_score"], rtol=1e-4)
    assert (scored["cluster"] == as_built["cluster"]).mean() > 0.9


def test_two_halves_of_a_file_score_as_the_whole(model, run, tmp_path):
    whole = run / "simulated/new/simulated-2025-11-03.nmea.gz"
    lines = gzip.decompress(whole.read_bytes()).splitlines(keepends=True)
    (tmp_path / "b.nmea").write_bytes(b"".join(lines[: len(lines) // 2]))
    (tmp_path / "a.nmea").write_bytes(b"".join(lines[len(lines) // 2 :]))
    halves, expected = score(model, [tmp_path / "a.nmea", tmp_path / "b.nmea"]), score(model, whole)
    assert halves.segments.equals(expected.segments) and halves.voyages.equals(expected.voyages)
    by_the_rule = Scores.load(run / "scored").segments.head(expected.segments.height)
    assert_frame_equal(expected.segments.drop("embedding"), by_the_rule.drop("embedding"), abs_tol=1e-3)


def test_a_day_scored_a_few_tracks_at_a_time_scores_as_a_whole(model, run, usual, monkeypatch):
    monkeypatch.setattr(cutting, "READ_ROWS", 3000)
    in_parts = score(model, run / "simulated/ais/simulated-2022-05-02.csv.gz")
    assert_frame_equal(in_parts.voyages, usual.voyages, abs_tol=1e-3)
    assert in_parts.segments["segment_id"].equals(usual.segments["segment_id"])


def test_another_month_weekday_and_hour_changes_no_score(model, reports, tmp_path):
    stamp = pl.col("# Timestamp").str.to_datetime("%d/%m/%Y %H:%M:%S")
    morning = reports.filter(stamp.dt.hour() < 17)
    later = morning.with_columns((stamp + timedelta(days=200, hours=6)).dt.strftime("%d/%m/%Y %H:%M:%S"))
    before, after = (score_table(model, table, tmp_path).segments for table in (morning, later))
    assert (after["start"] - before["start"] == timedelta(days=200, hours=6)).all()
    for column in ("anomaly_score", "embedding"):
        np.testing.assert_allclose(after[column].to_numpy(), before[column].to_numpy(), atol=1e-3)


def test_a_voyage_through_midnight_scores_as_one(model, reports, usual, tmp_path):
    longest = usual.voyages.sort("segments").row(-1, named=True)
    middle = longest["start"] + (longest["end"] - longest["start"]) / 2
    delay = timedelta(hours=24 - middle.hour, minutes=-middle.minute)
    stamp = pl.col("# Timestamp").str.to_datetime("%d/%m/%Y %H:%M:%S")
    later = score_table(model, reports.with_columns((stamp + delay).dt.strftime("%d/%m/%Y %H:%M:%S")), tmp_path)
    crosses = pl.col("start").dt.date() < pl.col("end").dt.date()
    assert later.segments.filter(crosses).height and later.segments["segment_id"].is_unique().all()
    overnight = later.voyages.filter(crosses).with_columns(pl.col("start", "end") - delay)
    same = overnight.join(usual.voyages, ["mmsi", "start", "end", "segments", "predicted_group"])
    assert same.height == overnight.height > 0
    np.testing.assert_allclose(same["peak_score"], same["peak_score_right"], rtol=0.02)


def test_sparse_reports_are_cut_on_the_models_step(model, reports, usual, tmp_path):
    minute = pl.col("# Timestamp").str.head(-3)
    sparse = score_table(model, reports.filter(minute.is_first_distinct().over("MMSI")), tmp_path).segments
    assert (sparse["end"] - sparse["start"]).max() == timedelta(seconds=595)
    assert sparse.height == pytest.approx(usual.segments.height, rel=0.2)


def test_declared_types_and_status_do_not_reach_the_classifier(model, reports, usual, tmp_path):
    all_cargo = reports.with_columns(pl.lit("Cargo").alias("Ship type"), pl.lit("Moored").alias("Navigational status"))
    voyages = score_table(model, all_cargo, tmp_path).voyages
    assert set(voyages["ship_group"]) == {"cargo"}
    assert voyages["predicted_group", "probability"].equals(usual.voyages["predicted_group", "probability"])
    assert voyages["declared_probability"].mean() < usual.voyages["declared_probability"].mean() - 0.1


def test_every_ship_gets_a_type_which_its_declaration_does_not_change(model, reports, usual, tmp_path):
    vessels = usual.vessels
    assert not vessels["predicted_type"].has_nulls() and vessels.height >= usual.segments["mmsi"].n_unique()
    assert (vessels["predicted_type"] == vessels["declared_type"]).mean() > 0.4  # of four types
    all_tugs = score_table(model, reports.with_columns(pl.lit("Tug").alias("Ship type")), tmp_path)
    assert set(all_tugs.vessels["declared_type"]) == {"tug"}
    assert all_tugs.vessels["predicted_type"].equals(vessels["predicted_type"])
    all_tugs.save(tmp_path / "out")
    assert Scores.load(tmp_path / "out").vessels.equals(all_tugs.vessels)
    assert {"predictions.parquet", "hours_cargo.tif"} <= {file.name for file in tmp_path.glob("out/classifiers/*/*")}


def test_a_ship_new_to_the_model_takes_its_type_from_the_runs_register_or_a_given_one(model, run, reports, tmp_path):
    listed = pl.read_csv(run / "simulated/register.csv").join(pl.read_parquet(run / "vessels.parquet"), "mmsi", "anti")
    yacht = listed.filter(ship_type=36)["mmsi"][0]
    ship = reports.filter(pl.col("SOG") > 5)["MMSI"].mode().min()
    silent = reports.filter(MMSI=ship).select("# Timestamp", "Latitude", "Longitude", "MMSI", "Type of mobile")

    def groups(mmsi, **options):
        return set(score_table(model, silent.with_columns(MMSI=mmsi), tmp_path, **options).voyages["ship_group"])

    (tmp_path / "mine.csv").write_text("mmsi,ship_type\n211000001,60\n")
    assert groups(yacht) == {"sailing"} and groups(211000001) == {None}
    assert groups(211000001, vessels=tmp_path / "mine.csv") == {"passenger"}


def test_traffic_outside_the_area_is_counted_and_alone_is_an_error(model, reports, usual, tmp_path):
    far = reports.with_columns(pl.col("Longitude") + 3, pl.col("MMSI") + 10**6)
    mixed = score_table(model, pl.concat([reports, far]), tmp_path)
    outside = [scores.audit.filter(reason="outside the area")["rows"].sum() for scores in (usual, mixed)]
    assert outside[1] - outside[0] == far.height and mixed.segments.equals(usual.segments)
    with pytest.raises(InputError, match="outside the model's area"):
        score_table(model, far, tmp_path)


def test_a_day_at_rest_is_passed_over_and_alone_is_an_error(model, reports, usual, tmp_path):
    resting = reports.filter(pl.col("Ship type") == "Other").with_columns(
        pl.col("# Timestamp").str.replace("02/", "09/")
    )
    assert score_table(model, pl.concat([reports, resting]), tmp_path).segments.equals(usual.segments)
    with pytest.raises(InputError, match="nothing to score"):
        score_table(model, resting, tmp_path)


def test_a_model_holds_only_data_and_no_path(model, run):
    files = [path for path in model.folder.rglob("[!.]*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".md", ".npy", ".parquet", ".safetensors", ".wkb"}
    texts = "".join(path.read_text() for path in files if path.suffix == ".json")
    assert "results/" not in texts and str(run.parents[1]) not in texts
    assert "(simulated data)" in (model.folder / "README.md").read_text()


def test_an_encoder_left_by_the_model_that_was_copied_over_is_not_used(model, reports, usual, tmp_path):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    older = Autoencoder(replace(model.pipeline.encoder.config, seed=9))
    save_network(older, folder / "behaviours_encoder")
    assert score_table(Model(folder), reports, tmp_path).segments["cluster"].equals(usual.segments["cluster"])


def test_the_training_columns_are_tried_then_the_known_ones_and_the_missing_one_is_named(model, reports, tmp_path):
    model, few = Model(model.folder), reports.filter(pl.col("# Timestamp") < "02/05/2022 08")
    for reading in model.settings.readings:
        reading["columns"] = {"mmsi": "hull", "ship_type": "kind"}
    as_trained = few.rename({"MMSI": "hull", "Ship type": "kind"}).select("hull", pl.exclude("hull"))
    assert score_table(model, as_trained, tmp_path).voyages.equals(score_table(model, few, tmp_path).voyages)
    with pytest.raises(InputError, match=r"no column `kind`.*--columns mmsi=hull ship_type=kind"):
        score_table(model, as_trained.drop("kind"), tmp_path)


def test_settings_from_a_later_wakescope_are_refused_plainly(model, tmp_path):
    later = shutil.copytree(model.folder, tmp_path / "later")
    settings = json.loads((later / "settings.json").read_text())
    settings["tracks"]["tides"] = True
    (later / "settings.json").write_text(json.dumps(settings))
    (later / "model.json").unlink()
    write_manifest(later)
    with pytest.raises(InputError, match=r"does not know .*tides"):
        Model(later)


def test_a_rescored_voyage_is_not_its_own_match_and_hides_no_other(model, reports, tmp_path):
    morning = score_table(model, reports.filter(pl.col("# Timestamp") < "02/05/2022 12"), tmp_path)
    index = SegmentIndex.of(model, morning)
    for query in morning.segments.head(10).iter_rows(named=True):
        matches = index.similar(query["mmsi"], query["start"], 3)[1:]
        assert matches.filter(mmsi=query["mmsi"], start=query["start"]).is_empty()
    evening = model.archive.collect().filter(pl.col("start").dt.hour().min().over("traj_id") >= 12)
    assert evening.height and evening.join(index.segments.filter(source="archive"), "segment_id", "anti").is_empty()


def test_the_example_in_the_docs_runs(model, run, tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scoring.md").read_text(), re.DOTALL)
    (tmp_path / "results").mkdir()
    (tmp_path / "results/harbour").symlink_to(run)
    monkeypatch.chdir(tmp_path)
    made = {}
    exec(example, made)
    assert made["matches"].height == 6 and Scores.load("scored").voyages.equals(made["scores"].voyages)


def test_the_commands_score_a_file_and_find_similar_voyages(model, reports, tmp_path):
    reports.with_columns(Name=pl.lit("=<B>$A$")).write_csv(tmp_path / "new.csv")
    scored = wakescope("score", model.folder, "new.csv", "--out", "out", cwd=tmp_path)
    assert scored.returncode == 0, scored.stderr
    page = (tmp_path / "out/report.html").read_text()
    assert "simulated" in page and "=&lt;B&gt;" in page and "<B>" not in page
    assert pl.read_csv(tmp_path / "out/voyages.csv")["name"].str.starts_with("'=").all()

    segment = pl.read_parquet(tmp_path / "out/segments.parquet").row(3, named=True)
    asked = ["--mmsi", segment["mmsi"], "--at", segment["start"].isoformat(), "--scored", "out", "--count", 4]
    found = wakescope("similar", model.folder, *asked, "--plot", "like.png", cwd=tmp_path)
    assert found.returncode == 0, found.stderr
    distances = [float(line.split("|")[2]) for line in found.stdout.splitlines()[2:-1]]
    assert len(distances) == 5 and distances[0] == 0 < distances[1] and distances == sorted(distances)
    assert (tmp_path / "like.png").read_bytes().startswith(b"\x89PNG")
