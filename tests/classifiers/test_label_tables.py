from datetime import UTC, date, datetime

import polars as pl
import pytest

from tests.classifiers.fleet import at, labels_of, parts_of, ship
from wakescope.classifiers.label_tables import EVER, read_labels
from wakescope.classifiers.matching import NO_REPORT, NOT_HEARD, fault_sentences, matched, with_labels
from wakescope.errors import InputError
from wakescope.readers.ship_ids import ship_number
from wakescope.settings.classifiers import ClassifierSettings


def may(day, *clock):
    return datetime(2024, 5, day, *clock, tzinfo=UTC)


@pytest.mark.parametrize(
    ("lines", "settings"),
    [
        (["mmsi,start,end,label", "7,2024-05-02 10:00,2024-05-02T11:30:00Z,tow"], {}),
        (["Trips", "", "Vessel ID;From;To;Activity;Note", "7.0;02.05.2024 10:00;02.05.2024 11:30; tow ;x"], {}),
        (["id,date,start time,end time,gear", "7,2024-05-02,10:00,11:30,tow"], {}),
        (["mmsi,start_date,start_time,end_date,end_time,class", "7,2024-05-02,10:00,2024-05-02,11:30,tow"], {}),
        (["mmsi,time,end,whatever", "7,1714644000,1714649400,tow"], {}),
        (["mmsi,start,end,label", "7,2024-05-02 12:00,2024-05-02 13:30,tow"], {"timezone": "europe/berlin"}),
        (["mmsi,start,end,label", "7,05/02/2024 10:00 AM,05/02/2024 11:30 AM,tow"], {"date_order": "month_first"}),
        (
            ["a,von,bis,b", "7,2024-05-02 10:00,2024-05-02 11:30,tow"],
            {"columns": {"mmsi": "A", "start": "von", "end": "bis"}},
        ),
    ],
)
def test_a_stretch_reads_the_same_however_it_is_saved(lines, settings, tmp_path):
    labels = labels_of(lines, tmp_path, **settings)
    assert not labels.whole_ships
    assert labels.rows.select("mmsi", "start", "end", "label", "fault").rows() == [
        (7, may(2, 10), may(2, 11, 30), "tow", None)
    ]


@pytest.mark.parametrize(
    ("lines", "spans"),
    [
        (["mmsi,timestamp,label", "7,2024-05-02 10:00,a"], [(may(2, 10), may(2, 10))]),
        (["mmsi,date,time,label", "7,2024-05-02,10:00,a"], [(may(2, 10), may(2, 10))]),
        (["mmsi,date,label", "7,2024-05-02,a"], [(may(2), may(2, 23, 59, 59))]),
        (["mmsi,start,end,label", "7,2024-05-02,2024-05-03,a"], [(may(2), may(3, 23, 59, 59))]),
        (
            ["mmsi,start,end,label", "7,2024-05-02,2024-05-03,a", "7,2024-05-03,2024-05-04,b"],
            [(may(2), may(3)), (may(3), may(4))],
        ),
        (["mmsi,start,end,label", "7,05/02/2024 10:00,05/13/2024 10:00,a"], [(may(2, 10), may(13, 10))]),
        (["mmsi,start,end,label", "7,2024-05-02 10:00,,a", "8,,,b"], [(may(2, 10), EVER[1]), EVER]),
    ],
)
def test_moments_days_and_open_ends(lines, spans, tmp_path):
    assert labels_of(lines, tmp_path).rows.select("start", "end").rows() == spans


def test_a_parquet_table_keeps_its_types(tmp_path):
    table = pl.DataFrame(
        {"mmsi": [7, 8], "start": [date(2024, 5, 2)] * 2, "end": [may(3, 8)] * 2, "label": [True, False]}
    )
    table.write_parquet(tmp_path / "a.parquet")
    rows = read_labels("a", ClassifierSettings(labels=str(tmp_path / "a.parquet"))).rows
    assert rows.select("start", "end", "label").rows() == [(may(2), may(3, 8), "true"), (may(2), may(3, 8), "false")]


def test_whole_ships_with_text_ids_and_uneven_spelling(tmp_path):
    lines = [
        "mmsi,start,end,label",
        "AR 1,,,Pots",
        "2,,,pots. ",
        "3,,,Pots",
        "4,,,none",
        "5,,,?",
        ",,,Pots",
        "2,,,POTS",
    ]
    labels = labels_of([*lines, "6,,,Pots", "6,,,none"], tmp_path)
    usable = labels.rows.filter(pl.col("fault").is_null()).select("mmsi", "label").rows()
    assert labels.whole_ships
    assert usable == [(ship_number("AR 1"), "Pots"), (2, "Pots"), (3, "Pots"), (4, "none"), (2, "Pots")]
    assert labels.rows["fault"].drop_nulls().to_list() == ["no label", "no ship", *["another label in another row"] * 2]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["mmsi,label"], "has no rows"),
        (["hull,a,label", "7,1,tow"], r"no column `mmsi`.*It has: hull"),
        (["mmsi,a,b", "7,1,tow"], "no column `label`"),
        (["mmsi,start,label", "7,2024-05-02 10:00,tow"], "no column `end`"),
        (["mmsi,von,bis,label", "7,10:00,11:00,a", "7,11:00,12:00,b"], r"ship 7 several labels.*start: von"),
        (["mmsi,timestamp,label", "7,01/02/2024 10:00,a"], "date_order"),
        (["mmsi,label", *(f"{number},name {number}" for number in range(1, 60))], "59 different labels"),
    ],
)
def test_a_table_that_cannot_be_understood_is_refused_with_its_cause(lines, cause, tmp_path):
    with pytest.raises(InputError, match=rf"classifiers\.gear\.labels.*{cause}"):
        labels_of(lines, tmp_path)


def test_the_shorter_stretch_holds_and_what_meets_nothing_is_named(tmp_path):
    parts = parts_of(pl.concat([ship(1, [0, 1, 2, 3, 4, 100, 200]), ship(2, [0, 1])]), tmp_path)
    stretches = [(1, 1, 2, "haul"), (1, 0, 3, "trip"), (1, 95, 95, "set"), (1, 150, 160, "lost"), (9, 0, 3, "trip")]
    lines = [f"{mmsi},{at(start)},{at(end)},{label}" for mmsi, start, end, label in [*stretches, (1, 4, 0, "back")]]
    labels = labels_of(["mmsi,start,end,label", *lines, f"1,soon,{at(4)},x"], tmp_path, otherwise="rest")
    (series,) = parts
    assert with_labels(series, labels)["label"].to_list() == [
        "trip",
        "haul",
        "haul",
        "trip",
        "rest",
        "set",
        "rest",
        None,
        None,
    ]
    rows = matched(labels, parts, parts.ships["mmsi"])
    faults = [None, None, None, NO_REPORT, NOT_HEARD, "an end before its start", "a time that cannot be read"]
    assert rows["fault"].to_list() == faults
    assert fault_sentences(rows)[0] == f'1 of 7 labels has {NO_REPORT}, such as "1, {at(150)} to {at(160)}, lost".'


def test_labels_that_all_miss_stop_the_run_and_point_at_the_zone(tmp_path):
    parts = parts_of(ship(1), tmp_path)
    with pytest.raises(InputError, match=r"no row that can be used.*timezone"):
        matched(labels_of(["mmsi,time,label", f"1,{at(-300)},a"], tmp_path), parts, parts.ships["mmsi"])
