"""Where a log keeps its time."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.ais.samples import NOON, NOON_S, checksummed, counts, fix, read, stamped, voyage, write
from wakescope.ais import streams
from wakescope.errors import InputError

BERLIN = ZoneInfo("Europe/Berlin")
IN_UTC = [
    f"\\s:STN,c:{NOON_S}*53\\{{}}",
    f"\\c:{NOON_S}000*00\\{{}}",
    f"\\g:1-1-7*00\\\\s:STN,c:{NOON_S}*00\\{{}}",
    checksummed("PGHP,1,2022,5,1,12,0,0,0,219,,2190067,1,62", "$") + "\n{}",
    f"{NOON_S}.000 {{}}",
    *(f"{NOON_S}{mark}{{}}" for mark in (" ", ",", "\t", "-", " - ", ";")),
    f"{{}},r003669987,{NOON_S}",
    f"{{}},s28089,d-103,T57.06,r003669987,{NOON_S}",
    f"{{}},{NOON_S}000",
    f'{NOON_S},"{{}}"',
    "2022-05-01T12:00:00Z {}",
    "2022-05-01T13:30:00+01:30 {}",
    "2022-05-01 12:00:00 UTC {}",
]
ON_THE_CLOCK = [
    *(f"2022-05-01 14:00:00{mark}{{}}" for mark in (" ", ",", ", ", "\t", "-", " - ")),
    "epoch,AIS_Sentences\n2022/05/01 14:00:00.000,{}",
    "[2022-05-01 14:00:00] {}",
    "20220501140000 {}",
    "01.05.2022 14:00:00 {}",
    "01/05/2022 2:00:00 PM {}",
    "{},2022-05-01 14:00:00",
    "{}\n!DATE-TIME, 14:00:00",
]


def times(traffic):
    return traffic.positions["timestamp"].to_list()


def paper_log(start, minutes):
    """The paper's receiver: a fix a minute, and a static report after the first."""
    lines = []
    for time in (start + timedelta(minutes=minute) for minute in range(minutes)):
        for line in (fix(), *(voyage(shipname="ALPHA") if time == start else ())):
            lines += [line, f"!DATE-TIME, {time:%H:%M:%S}"]
    return lines


@pytest.mark.parametrize("shape", IN_UTC + ON_THE_CLOCK)
def test_every_dialect_gives_the_same_instant(tmp_path, shape):
    path = write(tmp_path / "20220501.log", [shape.format(fix())])
    assert times(read(path, timezone="Europe/Berlin")) == [NOON]


def test_fractions_of_a_second_are_kept(tmp_path):
    path = write(tmp_path / "a", [f"{NOON_S}.938 {fix()}", f"{fix()},{NOON_S + 5}012"])
    assert times(read(path)) == [NOON + timedelta(seconds=0.938), NOON + timedelta(seconds=5.012)]


def test_the_papers_hourly_files_overlap_cross_midnight_and_may_be_empty(tmp_path):
    starts = [datetime(2022, 5, 1, 22, tzinfo=UTC) + timedelta(hours=hours) for hours in range(4)]
    for start in starts:
        write(tmp_path / f"{start:%Y%m%d-%H%M%S}.nmea.txt", paper_log(start, 61) if start != starts[-1] else [])
    traffic = read(tmp_path)
    assert times(traffic) == [starts[0] + timedelta(minutes=minute) for minute in range(181)]
    assert counts(traffic, "positions")["duplicate"] == 2
    assert counts(traffic, "files") == {"read": 4, "empty": 1, "kept": 3}
    assert traffic.vessels["name"].to_list() == ["ALPHA"]


def test_a_midnight_file_may_begin_just_before_midnight(tmp_path):
    start = datetime(2022, 5, 1, 23, 59, tzinfo=UTC)
    assert times(read(write(tmp_path / "20220502-000000.nmea.txt", paper_log(start, 3))))[0] == start


@pytest.mark.parametrize("block_bytes", [61, 256])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\n\n"])
def test_the_edges_of_blocks_change_nothing(tmp_path, monkeypatch, block_bytes, line_end):
    path = write(tmp_path / "20220501-120000.nmea.txt", paper_log(NOON, 4))
    whole = read(path)
    path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    monkeypatch.setattr(streams, "BLOCK_BYTES", block_bytes)
    in_blocks = read(path)
    assert [table.rows() for table in vars(in_blocks).values()] == [table.rows() for table in vars(whole).values()]


@pytest.mark.parametrize("night", [datetime(2022, 3, 26, 23, tzinfo=UTC), datetime(2022, 10, 29, 23, tzinfo=UTC)])
def test_local_time_survives_a_change_of_the_clocks(tmp_path, night):
    true = [night + timedelta(minutes=5 * step) for step in range(48)]
    path = write(tmp_path / "a", [f"{time.astimezone(BERLIN):%Y-%m-%d %H:%M:%S}, {fix()}" for time in true])
    assert times(read(path, timezone="Europe/Berlin")) == true


def test_a_sentence_without_a_time_does_not_borrow_one(tmp_path):
    traffic = read(write(tmp_path / "a", [*stamped(fix()), fix(), f"1970-01-01 00:00:05 {fix()}"]))
    assert counts(traffic) == {"read": 3, "no usable time": 2, "kept": 1}


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([fix()], "no usable time"),
        ([f"13/05/2022 12:00:00 +02:00 {fix()}"], "no usable time"),
        (paper_log(NOON, 1), "its name has to hold one"),
        ([f"01/05/2022 12:00:00 {fix()}"], "date_order"),
    ],
)
def test_a_log_whose_times_are_unknown_is_named_with_the_cause(tmp_path, lines, cause):
    with pytest.raises(InputError, match=rf"receiver\.log.*{cause}"):
        read(write(tmp_path / "receiver.log", lines))
