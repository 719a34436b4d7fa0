from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wakescope.running.batches import BATCH_REPORTS, DAY_OVERHEAD_REPORTS, batch_days
from wakescope.running.leftovers import unchecked_outputs
from wakescope.running.listings import Listed, day_files, write_listing
from wakescope.running.receipts import Receipts
from wakescope.running.stale_days import stale_days

FIRST = date(2024, 2, 20)
archives = st.dictionaries(st.dates(FIRST, FIRST + timedelta(days=400)), st.integers(1, 1_500_000), max_size=40)


@given(archives)
def test_every_day_is_in_one_batch_and_no_batch_of_several_is_too_heavy(reports):
    batches = batch_days(reports)
    assert [day for days in batches.values() for day in days] == sorted(reports)
    for days in batches.values():
        assert len(days) == 1 or sum(reports[day] + DAY_OVERHEAD_REPORTS for day in days) <= BATCH_REPORTS


@given(archives, st.dates(FIRST, FIRST + timedelta(days=400)), st.integers(1, 1_500_000))
def test_a_new_day_changes_at_most_one_batch(reports, day, count):
    assert len(batch_days(reports).keys() - batch_days({day: count} | reports).keys()) <= 1


def test_a_thousand_thin_days_are_a_few_jobs():
    assert len(batch_days({FIRST + timedelta(days=number): 100 for number in range(1000)})) <= 3


class Rule:
    """A daily rule that copies its input's stamp, on days counted from `FIRST`."""

    def __init__(self, results):
        self.listings, self.shared = f"{results}/work/batches", results.parent / "map.txt"
        self.shared.write_text("land")

    def run(self, stamps, *, around=(), fail_on=None, **params):
        days = {FIRST + timedelta(days=number): stamp for number, stamp in enumerate(stamps)}
        name = f"{min(days)}_{max(days)}.json"
        inputs = {"positions": f"{self.listings}/positions/{name}", "map": str(self.shared), "absent": []}
        for stamp in stamps:
            self.shared.with_name(stamp).touch()
        listed = {str(day): Listed(str(self.shared.with_name(stamp)), stamp) for day, stamp in days.items()}
        write_listing(listed, inputs["positions"])
        self.outputs = {table: f"{self.listings}/{table}/{name}" for table in ("tracks", "work/stops")}
        made = []
        for day in stale_days(inputs, self.outputs, params, around):
            made.append((day.date - FIRST).days)
            for path in day.output.values():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(file[-1] for file in day.around["positions"].values()) + str(params))
                if made[-1] == fail_on:
                    raise KeyboardInterrupt
        return made

    def files(self, table):
        return [Path(file) for file in day_files(self.outputs[table]).values()]


@pytest.fixture
def rule(tmp_path):
    rule = Rule(tmp_path / "run")
    assert rule.run("abc", speed=1) == [0, 1, 2]
    return rule


def test_only_days_whose_inputs_changed_are_made(rule):
    assert rule.run("abc", speed=1) == []
    assert rule.run("aXcd", speed=1) == [1, 3]
    assert [file.read_text()[0] for file in rule.files("tracks")] == list("aXcd")
    assert rule.run("aXcd", speed=2) == [0, 1, 2, 3]
    rule.shared.write_text("more land")
    assert rule.run("aXcd", speed=2) == [0, 1, 2, 3]


def test_a_day_that_reads_its_neighbours_follows_them(rule):
    rule.run("abcde", around=("positions",))
    assert rule.run("abcdef", around=("positions",)) == [4, 5]
    assert [file.read_text() for file in rule.files("tracks")[3:]] == ["cde{}", "def{}", "ef{}"]
    assert rule.run("abcde", around=("positions",)) == [4]


def test_a_day_without_one_of_its_files_is_made_again(rule):
    rule.files("work/stops")[2].unlink()
    assert rule.run("abc", speed=1) == [2]


def test_an_edit_that_is_undone_after_a_half_written_day_leaves_no_trace(rule):
    with pytest.raises(KeyboardInterrupt):
        rule.run("abc", speed=2, fail_on=1)
    assert rule.run("abc", speed=1) == [0, 1]
    assert {file.read_text()[1:] for file in rule.files("tracks") + rule.files("work/stops")} == {"{'speed': 1}"}


def test_an_unchecked_output_is_named_also_in_a_folder_that_the_target_uses(tmp_path):
    asked = ["encoders/scores.parquet", "work/split.parquet"]
    earlier = ["encoders/ablations.parquet", "gis/risk.tif", "tracks/2024-02-20.parquet", "work/extent.json"]
    for path in (tmp_path / name for name in asked + earlier):
        path.parent.mkdir(exist_ok=True)
        path.touch()
        Receipts(tmp_path).write(path, {})
    (tmp_path / "encoders/notes.txt").touch()
    listings = ["work/batches/batches.json", "work/batches/tracks/2024-02-20_2024-02-20.json"]
    outputs = [f"{tmp_path}/{name}" for name in asked + listings]
    assert unchecked_outputs(str(tmp_path), outputs) == ["encoders/ablations.parquet", "gis"]
