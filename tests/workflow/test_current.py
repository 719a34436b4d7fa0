"""A finished run is whole and current, whatever happened to its folder before. Each case is run, not just planned."""

import json
import os
import shutil
import signal
import subprocess
import time
from datetime import date

import polars as pl
import pytest

from tests.running import run_workflow, snakemake_command
from tests.workflow.thin_days import FIRST_SHIP, thin_day, write_thin_day
from tests.workflow.tiny import assert_same_tables, days_made, fingerprint, rules_run
from wakescope.running.batches import BATCH_REPORTS

pytestmark = pytest.mark.slow

CONFIG = {"name": "port", "ais": [{"files": "ais/*"}]}
COARSE = CONFIG | {"tracks": {"step_s": 20}}
DAYS = ["2024-03-01", "2024-03-02", "2024-03-03"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    for day in DAYS:
        write_thin_day(folder / "ais", day)
    run_workflow(folder, CONFIG, "encounters", "tracks")
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def step_s(folder, day):
    tracks = pl.read_parquet((folder / f"results/port/tracks/{day}.parquet").read_bytes())
    return tracks["timestamp"].diff().dt.total_seconds().median()


def assert_as_finished(folder, finished):
    assert_same_tables(folder / "results/port", finished / "results/port", at_least=10)


def test_an_edit_that_is_interrupted_and_undone_loses_no_day(folder, finished):
    # A pipe in place of the last day's fixes holds the job there, with the first day written.
    run_workflow(folder, COARSE, "link_tracks")
    last, kept = folder / f"results/port/work/followed/fixes/{DAYS[2]}.parquet", folder / "kept"
    last.rename(kept)
    os.mkfifo(last)
    run = subprocess.Popen(snakemake_command(folder, COARSE, "tracks"), cwd=folder, start_new_session=True)
    while step_s(folder, DAYS[0]) != 20:
        assert run.poll() is None
        time.sleep(0.05)
    os.killpg(run.pid, signal.SIGINT)
    while run.poll() is None:
        os.close(os.open(last, os.O_RDWR))  # lets a job that waits there see the signal
        time.sleep(0.05)
    assert run.returncode != 0
    kept.replace(last)

    run_workflow(folder, CONFIG, "encounters", "tracks")
    assert_as_finished(folder, finished)


def test_deleted_files_are_made_again_and_no_other_day_is(folder, finished):
    for name in ("audit.parquet", "stops.parquet", f"tracks/{DAYS[2]}.parquet"):
        (folder / "results/port" / name).unlink()
    run_workflow(folder, CONFIG, "encounters", "tracks")
    assert_as_finished(folder, finished)
    assert days_made(folder / "results/port", "clean_tracks") == DAYS[2:]


def test_without_the_work_folder_a_run_starts_from_the_raw_files(folder, finished):
    shutil.rmtree(folder / "results/port/work")
    assert "decode_ais" in rules_run(run_workflow(folder, CONFIG, "encounters", "tracks"))
    assert_as_finished(folder, finished)


def test_the_results_know_what_made_them_without_snakemakes_records(folder):
    shutil.rmtree(folder / ".snakemake")
    assert rules_run(run_workflow(folder, CONFIG, "encounters", "tracks")) == []
    shutil.rmtree(folder / ".snakemake")
    output = run_workflow(folder, COARSE, "tracks")
    assert "clean_positions" not in rules_run(output)
    assert "not checked by this target: encounters.parquet" in output
    assert json.loads((folder / "results/port/run.json").read_bytes())["settings"]["tracks"]["step_s"] == 20
    assert [step_s(folder, day) for day in DAYS] == [20, 20, 20]

    # Its own settings are as they were, but what it was made from has been made anew since.
    shutil.rmtree(folder / ".snakemake")
    run_workflow(folder, COARSE, "encounters")
    assert days_made(folder / "results/port", "find_meetings") == DAYS


def test_a_forced_rule_makes_all_its_days_and_what_follows(folder):
    for log in folder.glob("results/port/logs/*/*.log"):
        log.unlink()
    run_workflow(folder, CONFIG, "encounters", "--forcerun", "clean_tracks")
    made = [days_made(folder / "results/port", rule) for rule in ("clean_positions", "clean_tracks", "find_meetings")]
    assert made == [[], DAYS, DAYS]


def test_a_new_day_with_a_new_ship_touches_no_other_day_and_a_ships_new_size_only_its_own(folder):
    results, later = folder / "results/port", "2024-03-09"
    write_thin_day(folder / "ais", later, first_ship=FIRST_SHIP + 10)
    run_workflow(folder, CONFIG, "encounters")
    for rule in ("clean_positions", "clean_tracks", "find_meetings"):
        assert days_made(results, rule) == [later]
    assert pl.read_parquet(results / "encounters.parquet")["start"].dt.date().n_unique() == 4

    (folder / "register.csv").write_text(f"mmsi,length,width\n{FIRST_SHIP + 10},200,30\n")
    assert "clean_tracks" not in rules_run(run_workflow(folder, CONFIG | {"vessels": "register.csv"}, "encounters"))
    assert days_made(results, "find_meetings") == [later]


def test_what_the_config_no_longer_asks_for_is_set_aside_and_the_users_own_files_stay(folder):
    ships = {"length": [10, 12, 11, 200, 210, 190] * 5, "kind": (["yacht"] * 3 + ["tanker"] * 3) * 5}
    pl.DataFrame(ships).with_row_index("width").write_csv(folder / "ships.csv")
    job = {"table": "ships.csv", "features": ["length", "width"], "labels": ["kind"]}
    results = folder / "results/port"
    with_more = CONFIG | {"labelling": {"old": job}, "features": {"pair_table": True}}
    run_workflow(folder, with_more, "labels", "results/port/work/pairs.done")
    (results / "labels/notes.txt").write_text("mine")

    output = run_workflow(folder, CONFIG | {"labelling": {"new": job}}, "labels")
    assert "no longer asked for: pairs, labels/old" in output
    assert sorted(path.name for path in results.glob("labels/*")) == ["new", "notes.txt"]
    assert not (results / "pairs").exists()
    assert (results / "set_aside/labels/old/scores.parquet").exists()

    run_workflow(folder, with_more, "results/port/work/pairs.done")
    assert len(list(results.glob("pairs/*.parquet"))) == 3


def test_a_day_added_to_a_long_archive_starts_only_its_own_batch_and_the_one_before(tmp_path):
    (tmp_path / "ais").mkdir()
    days = pl.date_range(date(2021, 9, 18), date(2021, 9, 30), eager=True)
    # One ship's repeated report weighs enough to give each of the first days a batch of its own.
    heavy = [thin_day(day).head(1).select(pl.all().repeat_by(BATCH_REPORTS).explode()) for day in days[:2]]
    pl.concat([*map(thin_day, days), *heavy]).write_parquet(tmp_path / "ais/archive.parquet")
    assert rules_run(run_workflow(tmp_path, CONFIG, "encounters")).count("clean_tracks") >= 4
    before = fingerprint(tmp_path / "results/port/tracks")
    write_thin_day(tmp_path / "ais", "2021-10-01")
    rules = rules_run(run_workflow(tmp_path, CONFIG, "encounters"))
    assert [rules.count(rule) for rule in ("clean_positions", "follow_ships", "clean_tracks")] == [1, 2, 2]
    made = fingerprint(tmp_path / "results/port/tracks").items() - before.items()
    assert sorted(path.stem for path, _ in made) == ["2021-09-30", "2021-10-01"]
