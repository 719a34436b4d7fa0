import polars as pl
import pytest

from tests.ais.samples import NOON_S, read, track, write
from wakescope.clusters.names import read_names
from wakescope.readers.ship_ids import HASHED, ship_number, ship_numbers

HASH = "2a00bed9560759a329b0277f87efc9daf0077026bdace055691576a09d927eb1"


@pytest.mark.parametrize(
    ("written", "number"),
    [("211000001", 211000001), ("-2140000001.00000000000", -2140000001), ("211 000 001", 211000001)]
    + [
        ("211000001.000", 211000001),
        ("2.11000001E+08", 211000001),
        ("\uff17", 7),
        ("#REF!", None),
        ("211.000.000", 211000000),
        (" '007' ", 7),
    ]
    + [(no_id, None) for no_id in ("0", "-1", "-9999", "", "N/A", "Unknown", "2.11E+08", "2,11E+08", "2E+08")],
)
def test_a_number_stands_for_itself_and_a_placeholder_for_no_ship(written, number):
    assert ship_number(written) == number


def test_each_text_id_has_a_number_of_its_own_whatever_stands_beside_it():
    ids = ["italy:VE_00001", "italy:VE_00002", "a1", "A1", "12e45", "Æ 1", HASH, "1" * 30, "1.5"]
    numbers = ship_numbers(pl.Series(ids)).to_list()
    assert len(set(numbers)) == len(ids) and all(number in HASHED for number in numbers)
    assert numbers == [ship_number(f" {text} ") for text in ids] == [ship_number(number) for number in numbers]
    assert ship_numbers(pl.Series(["5", ids[0], None], dtype=pl.Categorical)).to_list() == [5, numbers[0], None]
    assert ship_numbers(pl.Series([2**64 - 1, 5], dtype=pl.UInt64)).to_list() == [ship_number(2**64 - 1), 5]
    assert numbers[0] == 830463243451832  # saved models and users' tables hold these numbers


def test_text_ids_are_kept_shown_and_found_in_the_register(tmp_path):
    rows = [row for ship in (HASH, "AR 1", -77, 211000001) for row in track([0, 10], mmsi=ship)]
    register = write(tmp_path / "register.csv", ["vessel id,name,type", "AR 1,Morven,30", "-77,,52"])
    traffic = read(write(tmp_path / "a.csv", ["vessel_id,time,lon,lat", *rows]), register=register)
    assert traffic.positions.height == 8
    assert set(traffic.vessels.select("mmsi", "ship_id", "name", "ship_type").rows()) == {
        (ship_number(HASH), HASH, HASH, None),
        (ship_number("AR 1"), "AR 1", "Morven, AR 1", 30),
        (-77, None, None, 52),
        (211000001, None, None, None),
    }


def test_only_ships_with_text_ids_may_have_dates_from_before_ais(tmp_path):
    rows = [f"{ship},{time},10,54" for ship in ("VE_1", 5) for time in (NOON_S, 300_000_000)]
    positions = read(write(tmp_path / "a.csv", ["mmsi,time,lon,lat", *rows])).positions
    assert positions.filter(pl.col("timestamp").dt.year() == 1979)["mmsi"].to_list() == [ship_number("VE_1")]


def test_the_names_of_behaviours_take_text_ids(tmp_path):
    path = write(tmp_path / "names.csv", ["name,example_1,example_2", "tow,AR 1 at 2024-06-01 10:05,-77 at 2024-06-02"])
    assert [ship for ship, _ in read_names(path)[0].examples] == [ship_number("AR 1"), -77]
