import gzip
import io

import numpy as np
import polars as pl
import pytest
import rasterio
import shapely
import soundfile
from pyproj import Geod, Transformer
from scipy.signal import hilbert

from wakescope.readers.compression import zstd
from wakescope.settings.harbour import FIRST_NEW_DAY, HarbourSettings
from wakescope.settings.root import load_settings
from wakescope.simulate import chart
from wakescope.simulate.fleet import make_fleet
from wakescope.simulate.harbour import simulate_harbour
from wakescope.simulate.traffic import sail_day, true_voyages

TINY = {"days": 3, "traffic": 0.27, "new_days": 1, "anomalies": 2, "recordings": 3}
WGS84 = Geod(ellps="WGS84")


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run") / "results/harbour/simulated"
    simulate_harbour(HarbourSettings(**TINY), folder)
    return folder


def truth(harbour, table):
    return pl.read_parquet(harbour / f"truth/{table}.parquet")


@pytest.fixture(scope="module")
def csv_day(harbour):
    """The reports of the second day beside the true position, where one is known for that second."""
    rows = pl.read_csv(io.BytesIO(gzip.decompress((harbour / "ais/simulated-2022-05-02.csv.gz").read_bytes())))
    timestamp = pl.col("# Timestamp").str.to_datetime("%d/%m/%Y %H:%M:%S", time_zone="UTC")
    rows = rows.with_columns(timestamp=timestamp, mmsi="MMSI")
    return rows.join(truth(harbour, "positions/2022-05-02"), on=["mmsi", "timestamp"], how="left")


def test_the_config_names_exactly_the_files_that_are_written(harbour):
    settings, run = load_settings({"harbour": TINY}), harbour.parents[2]
    assert {run / file for source in settings.ais for file in source.files} == set((harbour / "ais").iterdir())
    assert (run / settings.vessels).exists() and (run / settings.hydrophones["fairway"].table).exists()


def test_adding_days_leaves_the_other_files_the_same(harbour, tmp_path):
    simulate_harbour(HarbourSettings(**TINY | {"days": 4}), tmp_path / "more")
    files = [path for path in harbour.rglob("*.*") if path.stem not in ("voyages", "faults")]
    assert len(files) > 20
    assert [p for p in files if p.read_bytes() != (tmp_path / "more" / p.relative_to(harbour)).read_bytes()] == []


def test_both_compressions_hold_the_same_text_and_the_seed_changes_it(harbour, tmp_path):
    usual = gzip.decompress((harbour / "ais/simulated-2022-05-01.nmea.gz").read_bytes())
    for seed in (0, 1):
        one_day = {"days": 1, "new_days": 0, "recordings": 1, "compression": "zst", "seed": seed}
        simulate_harbour(HarbourSettings(**TINY | one_day), tmp_path / "zst")
        text = zstd.decompress((tmp_path / "zst/ais/simulated-2022-05-01.nmea.zst").read_bytes())
        assert (text == usual) == (seed == 0)


def test_a_tiny_harbour_has_several_ships_in_every_group(harbour):
    sailed = truth(harbour, "voyages").filter(pl.col("start").dt.year() == 2022, pl.col("behaviour") != "moored")
    ships = truth(harbour, "vessels").join(sailed, on="mmsi", how="semi").filter("sends_static")
    counts = ships["ship_group"].value_counts()
    assert counts.height == 4 and counts["count"].min() >= 4


def test_anomalies_are_planted_only_outside_the_training_archive(harbour):
    planted = truth(harbour, "voyages").drop_nulls("anomaly")
    assert set(planted["start"].dt.date()) == set(HarbourSettings(**TINY).new_files())
    ships = dict(planted.group_by("anomaly").agg(pl.col("mmsi").n_unique()).rows())
    assert ships == {"wrong_way": 2, "loitering": 2, "drifting": 2, "false_type": 2}


def test_the_smallest_fleet_has_ships_for_the_most_anomalies():
    settings = HarbourSettings(traffic=0.1, vessels=0, anomalies=20)
    passages = sail_day(make_fleet(settings), FIRST_NEW_DAY, settings, np.random.default_rng(0), anomalies=20)
    ships = true_voyages(passages).drop_nulls("anomaly").group_by("anomaly").agg(pl.n_unique("mmsi"))
    assert ships["mmsi"].to_list() == [20] * 4


def test_loitering_and_drifting_stay_above_one_knot(harbour):
    slow = truth(harbour, "positions/2025-11-03").filter(pl.col("behaviour").is_in(["loitering", "drifting"]))
    for _, ship in slow.group_by("mmsi"):
        speed_kn = WGS84.line_lengths(ship["lon"].to_numpy(), ship["lat"].to_numpy()) / 5 * 3600 / 1852
        assert 1 < np.quantile(speed_kn, 0.05) < np.median(speed_kn) < 4.5


def test_only_wrong_way_transits_keep_to_port(harbour):
    wrong = truth(harbour, "voyages").filter(anomaly="wrong_way")["mmsi"].to_list()
    transits = truth(harbour, "positions/2025-11-03").filter(behaviour="transit")
    for (mmsi,), ship in transits.group_by("mmsi"):
        x_m, y_m = ((ship.select("lon", "lat").to_numpy() - chart.ORIGIN) * chart.METRES_PER_DEGREE).T
        to_starboard_m = np.median(x_m - chart.axis_x_m(y_m)) * np.sign(y_m[-1] - y_m[0])
        assert (to_starboard_m < 0) == (mmsi in wrong)


def test_ships_stay_on_the_water_where_the_depth_is_known(harbour):
    lon, lat = truth(harbour, "positions/*").filter(pl.col("lat") < chart.AREA[3]).select("lon", "lat").to_numpy().T
    land = shapely.from_geojson((harbour / "maps/land.geojson").read_text()).geoms[0]
    shapely.prepare(land)
    assert land.is_valid and shapely.count_coordinates(land) > 5000
    assert not shapely.contains_xy(land, lon, lat).any()
    with rasterio.open(harbour / "maps/depth.tif") as depth:
        east, north = Transformer.from_crs(4326, depth.crs, always_xy=True).transform(lon, lat)
        assert (
            depth.crs.is_projected and depth.read(1)[rasterio.transform.rowcol(depth.transform, east, north)].min() > 2
        )


def test_reports_lie_metres_from_the_truth_except_for_the_listed_jumps(harbour, csv_day):
    rows = csv_day.drop_nulls("lon").join(truth(harbour, "faults"), on=["mmsi", "timestamp"], how="left")
    off_m = WGS84.inv(*rows.select("lon", "lat", "Longitude", "Latitude").to_numpy().T)[2]
    assert 2 < np.median(off_m) < 5
    assert ((off_m > 30) == rows["fault"].eq_missing("jump").to_numpy()).all()


def test_duplicates_and_gaps_are_where_the_truth_lists_them(harbour, csv_day):
    faults = truth(harbour, "faults")
    assert set(faults["fault"]) == {"jump", "gap", "duplicate", "bad_checksum"}
    faults = faults.filter(pl.col("timestamp").dt.day() == 2)
    keys = csv_day.select("mmsi", "timestamp")
    assert set(keys.filter(keys.is_duplicated()).rows()) == set(faults.filter(fault="duplicate")[keys.columns].rows())
    near_gaps = faults.filter(fault="gap").join(keys, on="mmsi", suffix="_heard")
    assert near_gaps.height and near_gaps.filter(pl.col("timestamp_heard").is_between("timestamp", "end")).is_empty()


def test_report_rates_follow_the_class_and_the_speed(csv_day):
    rows = csv_day.with_columns(wait_s=pl.col("timestamp").diff().over("mmsi").dt.total_seconds())
    class_a, speed = pl.col("Type of mobile") == "Class A", pl.col("SOG")
    cases = [class_a & speed.is_between(3, 13), ~class_a & (speed > 3), pl.col("Navigational status") == "Moored"]
    assert [rows.filter(case)["wait_s"].median() for case in cases] == [10, 30, 180]


def test_a_recording_swells_at_the_blade_rate_and_fades_with_range(harbour):
    recordings = truth(harbour, "recordings")
    sounds = [soundfile.read(harbour / "recordings" / file)[0] for file in recordings["file"]]
    recordings = recordings.with_columns(rms=np.std(sounds, axis=1)).with_row_index()
    heard = recordings.filter(pl.col("shaft_hz") > 1, pl.col("range_m") < 400)
    assert heard.height >= 3 and heard["rms"].min() > 3 * recordings.filter(pl.col("mmsi").is_null())["rms"].max()
    for row in heard.iter_rows(named=True):
        spectrum = np.abs(np.fft.rfft(np.abs(hilbert(np.diff(sounds[row["index"]], prepend=0)))))
        hertz = np.arange(len(spectrum)) / 20
        peak_hz = hertz[np.where(hertz > 1, spectrum, 0).argmax()]
        assert min(abs(peak_hz / (row["shaft_hz"] * turns) - 1) for turns in (1, row["blades"])) < 0.06
