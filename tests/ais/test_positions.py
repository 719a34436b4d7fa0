"""A day's positions: duplicates, rivals, the area and the choice of source."""

import random

import pytest

from tests.ais.samples import NOON_S, OTHER_SHIP, counts, read, track, write_rows
from wakescope.ais import positions
from wakescope.ais.read import read_traffic
from wakescope.errors import InputError
from wakescope.settings.ais import AisSource, IngestSettings

DAY_S = 86_400


@pytest.mark.parametrize("wrong_lon", [10.1, 10.199, 10.201, 10.3])
@pytest.mark.parametrize("second", [0, 20, 40])
def test_of_two_fixes_in_one_second_the_plausible_one_is_kept(tmp_path, wrong_lon, second):
    traffic = read(write_rows(tmp_path / "a", track([second], wrong_lon) + track(range(0, 50, 10))))
    assert traffic.positions["lon"].to_list() == [10.2] * 5
    assert counts(traffic, "positions") == {"read": 6, "second fix in the same second": 1, "kept": 5}


def test_two_ships_that_share_an_mmsi_both_keep_their_fixes(tmp_path):
    seconds = range(0, 50, 10)
    traffic = read(write_rows(tmp_path / "a", track(seconds) + track(seconds, 11)))
    assert traffic.positions["lon"].to_list() == [10.2, 11] * 5


def test_overlapping_unsorted_files_across_midnight_give_what_one_sorted_file_does(tmp_path, monkeypatch):
    seconds = range(43_000, 43_400, 10)
    rows = track(seconds) + track(seconds, mmsi=OTHER_SHIP)
    expected = read(write_rows(tmp_path / "all", rows)).positions
    random.Random(0).shuffle(rows)
    monkeypatch.setattr(positions, "PART_ROWS", 7)
    traffic = read(write_rows(tmp_path / "a", rows[:50]), write_rows(tmp_path / "b", rows[30:]))
    assert traffic.positions.equals(expected)
    assert counts(traffic, "positions") == {"read": 100, "duplicate": 20, "kept": 80}
    assert traffic.audit.filter(stage="positions", reason="kept")["rows"].to_list() == [40, 40]


def test_a_return_to_the_area_is_marked_and_a_jump_out_of_it_is_not(tmp_path):
    rows = track([0, 10, 40, 60], 10.2) + track([20, 30], 10.202) + track([50], 10.25)
    traffic = read(write_rows(tmp_path / "a", rows), area=(10, 54, 10.201, 55))
    assert traffic.positions["after_exit"].to_list() == [False, False, True, False]
    assert counts(traffic, "area") == {"read": 7, "outside the area": 3, "kept": 4}


def test_an_area_may_cross_the_180th_meridian(tmp_path):
    path = write_rows(tmp_path / "a", track([0], 179.99) + track([100], -179.99) + track([200], 0))
    assert read(path, area=(179, 54, -179, 55)).positions["lon"].to_list() == [179.99, -179.99]


def test_an_area_without_traffic_names_the_order_of_its_edges(tmp_path):
    with pytest.raises(InputError, match=r"`area`.*west, south, east, north"):
        read(write_rows(tmp_path / "a", track([0])), area=(54, 10, 55, 11))


def test_by_the_paper_each_day_comes_from_the_first_source_that_covers_it_well(tmp_path):
    def hours(day, count):
        return [f"1,{NOON_S + day * DAY_S + second},10,54" for second in range(0, count * 3600, 600)]

    write_rows(tmp_path / "receiver/a", hours(0, 10)[1:] + hours(1, 2))
    write_rows(tmp_path / "national/a", hours(0, 10) + hours(1, 10) + hours(2, 10))
    sources = [AisSource(files=str(tmp_path / name / "a")) for name in ("receiver", "national")]
    traffic = read_traffic(sources, None, IngestSettings(method="paper"))
    assert traffic.positions["source"].to_list() == ["receiver"] * 59 + ["national"] * 120
    left_out = traffic.audit.filter(reason="day taken from another source")
    assert [(source, day.day, rows) for source, day, rows in left_out["source", "day", "rows"].rows()] == [
        ("national", 1, 60),
        ("receiver", 2, 12),
    ]
