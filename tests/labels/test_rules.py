"""The labelling rules, run as a user runs them."""

import re
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import yaml

from tests.acoustics.sounds import noise, propeller, save, tone
from tests.labels.jobs import QUICK, fleet
from tests.labels.test_hydrophones import FAR_AWAY, PASSING, SITE, START
from tests.running import ROOT, run_workflow

pytestmark = pytest.mark.slow


def planned(folder, config, target):
    return set(re.findall(r"^(\w+) +\d+$", run_workflow(folder, config, "-n", "--", target), re.MULTILINE)) - {"total"}


def test_the_example_config_runs_to_a_report_and_notices_a_changed_recording(tmp_path):
    ships = fleet().with_columns(dwt=(pl.col("length") * pl.col("width") * 5).round())
    ships.write_csv(tmp_path / "ships.csv")
    calls = ships.rename({"length": "LOA", "width": "Beam", "dwt": "DWT", "type": "Tariff class"})
    calls.write_excel(tmp_path / "port_calls.xlsx")
    files = [f"DeepShip/{label}/{number}.wav" for label in ("Tug", "Tanker") for number in range(3)]
    for number, file in enumerate(files):
        save(tmp_path / file, propeller(2 + number, 4, 10, seed=number) + tone(300 if "Tug" in file else 80, 10))
    listed = pl.DataFrame({"file": [*files, "lost.wav"], "label": list("aaabbbb"), "vessel": list("ppqrrst")})
    listed.write_csv(tmp_path / "recordings.csv")
    config = yaml.safe_load((ROOT / "config/labels.yaml").read_text())
    config["labelling"] = {name: job | QUICK for name, job in config["labelling"].items()}

    run_workflow(tmp_path, config)
    page = (tmp_path / "results/labels/report.html").read_text()
    for shown in ("Cost matrix", "Silhouette", "Cross-walk", "LOFAR", "Identifying the ship", "lost.wav"):
        assert shown in page
    items = pl.read_parquet(tmp_path / "results/labels/labels/port/items.parquet")
    assert items["fleet:ais_type_one_to_one"].to_list() == ships["type"].to_list()

    save(tmp_path / "lost.wav", noise(5))
    assert planned(tmp_path, config, "labels") == {"extract_audio", "fit_labels", "record_run", "labels"}


def test_recordings_label_themselves_from_ais_without_training(tmp_path):
    reports = pl.concat([PASSING, FAR_AWAY]).with_columns(pl.col("mmsi") + 211_000_000, ship_type=70)
    reports.drop("after_exit").write_csv(tmp_path / "ais.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")
    is_passing = np.repeat(np.arange(1200) > 300, 2000)
    save(tmp_path / "pier/a.flac", noise(1200, 2000) + is_passing * tone(90, 1200, 2000), 2000)
    start = START + timedelta(hours=2)
    (tmp_path / "pier/files.csv").write_text(f"file;start\na.flac;{start:%d.%m.%Y %H:%M}\n")
    config = {
        "name": "pier",
        "ais": [{"files": "ais.csv"}],
        "hydrophones": {"pier": SITE | {"table": "pier/files.csv", "timezone": "Europe/Berlin"}},
        "labelling": {"heard": {"hydrophone": "pier", **QUICK}},
    }
    run_workflow(tmp_path, config, "--", "labels")
    results = tmp_path / "results/pier"
    windows = pl.read_parquet(results / "hydrophones/pier/windows.parquet")
    assert windows.filter(mmsi=211_000_001, ship_group="cargo")["from_s"].to_list() == [480, 540, 600, 660]
    assert pl.read_parquet(results / "labels/heard/scores.parquet")["label"][:2].to_list() == ["background", "cargo"]
    assert not (results / "tracks").exists()

    config["labelling"]["heard"]["labels"] = ["behaviour"]
    assert "add_behaviours" in planned(tmp_path, config, "labels")
