"""A model from a small run of the workflow, copied elsewhere and used as its users would."""

import gzip
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.running import run_workflow
from wakescope.errors import InputError
from wakescope.scoring.model import Model
from wakescope.scoring.score import score
from wakescope.scoring.scores import Scores

pytestmark = pytest.mark.slow
CONFIG = {
    "name": "small",
    "harbour": {"days": 3, "traffic": 0.6, "new_days": 1, "anomalies": 1, "recordings": 1},
    "encoders": ["gmae_rex"],
    "training": {"max_epochs": 1},
    "evaluation": {"extras_for": "none"},
    "clustering": {"representations": ["behaviour"], "methods": ["leiden"]},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    run_workflow(folder, CONFIG, "--", "model")
    # Under another name, so that a path from the model back into its run would lead nowhere.
    return (folder / "results/small").rename(folder / "moved")


@pytest.fixture(scope="module")
def model(run, tmp_path_factory):
    return Model(shutil.copytree(run / "model", tmp_path_factory.mktemp("elsewhere") / "model"))


@pytest.fixture(scope="module")
def reports(run):
    return pl.read_csv(gzip.decompress((run / "simulated/ais/simulated-2022-05-02.csv.gz").read_bytes()))


@pytest.fixture(scope="module")
def usual(model, run):
    return score(model, run / "simulated/ais/simulated-2022-05-02.csv.gz")


def score_table(model, table, folder):
    table.write_csv(folder / "changed.csv")
    return score(model, folder / "changed.csv")


def wakescope(*arguments, cwd):
    command = [Path(sys.executable).with_name("wakescope"), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_scoring_the_test_day_gives_the_runs_embeddings(model, run):
    tested = pl.read_parquet(run / "segments.parquet").filter(split="test")
    expected = tested.join(pl.read_parquet(run / "embeddings/behaviour.parquet"), "segment_id", maintain_order="left")
    scored = score(model, run / f"simulated/ais/*{tested['day'][0]}*").segments
    keys = ["segment_id", "mmsi", "start", "end", "ship_group"]
    assert scored.height > 50 and scored[keys].equals(expected[keys])
    np.testing.assert_allclose(scored["embedding"].to_numpy(), expected["embedding"].to_numpy(), atol=1e-4)
    share = (scored["anomaly"] > 99).mean()
    assert share == pytest.approx(model.card["test"]["alarm_share"]["route"])


def test_two_halves_of_a_file_score_as_the_whole(model, run, tmp_path):
    whole = run / "simulated/new/simulated-2025-11-03.nmea.gz"
    lines = gzip.decompress(whole.read_bytes()).splitlines(keepends=True)
    (tmp_path / "b.nmea").write_bytes(b"".join(lines[: len(lines) // 2]))
    (tmp_path / "a.nmea").write_bytes(b"".join(lines[len(lines) // 2 :]))
    halves, expected = score(model, [tmp_path / "a.nmea", tmp_path / "b.nmea"]), score(model, whole)
    assert halves.segments.equals(expected.segments) and halves.voyages.equals(expected.voyages)
    assert expected.segments["anomaly"].equals(Scores.load(run / "scored").segments["anomaly"])


def test_another_month_weekday_and_hour_changes_no_score(model, reports, tmp_path):
    stamp = pl.col("# Timestamp").str.to_datetime("%d/%m/%Y %H:%M:%S")
    morning = reports.filter(stamp.dt.hour() < 17)
    later = morning.with_columns((stamp + timedelta(days=200, hours=6)).dt.strftime("%d/%m/%Y %H:%M:%S"))
    before, after = (score_table(model, table, tmp_path).segments for table in (morning, later))
    assert (after["start"] - before["start"] == timedelta(days=200, hours=6)).all()
    for column in ("anomaly_score", "embedding"):
        np.testing.assert_allclose(after[column].to_numpy(), before[column].to_numpy(), atol=1e-3)


def test_declared_types_and_status_do_not_reach_the_classifier(model, reports, usual, tmp_path):
    all_cargo = reports.with_columns(pl.lit("Cargo").alias("Ship type"), pl.lit("Moored").alias("Navigational status"))
    voyages = score_table(model, all_cargo, tmp_path).voyages
    assert set(voyages["ship_group"]) == {"cargo"}
    assert voyages["predicted_group", "probability"].equals(usual.voyages["predicted_group", "probability"])
    assert voyages["contradicts"].sum() > usual.voyages["contradicts"].sum() + 5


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
    assert "results/" not in texts and str(run.parent) not in texts
    assert "(simulated data)" in (model.folder / "README.md").read_text()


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
