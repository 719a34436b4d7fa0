from datetime import date

import numpy as np
import polars as pl
import pytest
from pyais.stream import IterMessages

from wakescope.settings.harbour import HarbourSettings
from wakescope.simulate.fleet import make_fleet
from wakescope.simulate.nmea import nmea_log
from wakescope.simulate.receiver import receive
from wakescope.simulate.traffic import sail_day


@pytest.fixture(scope="module")
def reports():
    harbour, rng = HarbourSettings(traffic=0.3), np.random.default_rng(0)
    fleet = make_fleet(harbour)
    heard, _ = receive(sail_day(fleet, date(2022, 5, 1), harbour, rng, anomalies=0), rng, has_checksums=True)
    # Half of the ships move to the south-west, where both coordinates are negative.
    sign = 1 - 2 * (pl.col("mmsi") % 2)
    return heard.join(fleet, on="mmsi").with_columns(pl.col("lon", "lat") * sign).sort("epoch_s", "mmsi")


@pytest.fixture(scope="module")
def decoded(reports):
    rows = []
    for sentence in IterMessages(nmea_log(reports).splitlines()):
        sentence.tag_block.init()
        assert sentence.tag_block.is_valid
        stamp = {"epoch_s": int(sentence.tag_block.receiver_timestamp), "valid": sentence.is_valid}
        rows.append(sentence.decode().asdict(enum_as_int=True) | stamp)
    return rows


def test_pyais_reads_back_every_position_report(reports, decoded):
    names = ["msg_type", "mmsi", "epoch_s", "valid", "lon", "lat", "speed", "course", "heading", "status"]
    rows = [{name: row.get(name) for name in names} for row in decoded if row["msg_type"] in (1, 18)]
    read = pl.DataFrame(rows, infer_schema_length=None).sort("epoch_s", "mmsi")
    assert read.select("epoch_s", "mmsi").equals(reports.select("epoch_s", "mmsi"))
    for theirs, ours in [("lon", "lon"), ("lat", "lat"), ("speed", "sog"), ("course", "cog")]:
        np.testing.assert_allclose(read[theirs], reports[ours], rtol=0, atol=1.5e-6)
    class_a = reports["class_a"]
    assert 0 < class_a.mean() < 1 and ((read["msg_type"] == 1) == class_a).all()
    assert read.filter(class_a).select("heading", "status").equals(reports.filter(class_a).select("heading", "status"))
    assert not read["valid"].all() and (read["valid"] == reports["fault"].ne_missing("bad_checksum")).all()


def test_pyais_reads_back_names_types_and_sizes(reports, decoded):
    ships = reports.unique("mmsi").filter("sends_static").rename({"name": "shipname"})
    facts = {}
    for row in decoded:
        if row["msg_type"] in (5, 24):
            assert row["valid"]
            facts.setdefault(row["mmsi"], {}).update(row)
    assert set(facts) == set(ships["mmsi"])
    for ship in ships.iter_rows(named=True):
        names = ["shipname", "ship_type", "to_bow", "to_stern", "to_port", "to_starboard"] + ["draught"] * ship[
            "class_a"
        ]
        assert [facts[ship["mmsi"]][name] for name in names] == [ship[name] for name in names]
