"""The timeline on real traffic, with no settings."""

import json
from functools import cache

import numpy as np
import polars as pl
import pytest
import shapely

from tests.tracks.sailing import WGS84
from wakescope.ais.read import read_traffic
from wakescope.geo.earth import KNOT_M_S
from wakescope.maps.shapes import Shapes
from wakescope.settings.ais import AisSource, IngestSettings
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.build import build_tracks

pytestmark = pytest.mark.slow
SOURCES = {
    "newyork": {"files": "newyork/positions.parquet"},
    "seine": {"files": "seine/*.log.gz", "timezone": "Europe/Paris"},
    "us": {"files": "us/positions.parquet"},
    "tanker": {"files": "incidents/drifting_tanker.ais.gz"},
    "longliners": {"files": "fishing/longliners.parquet"},
}


@cache
def read(folder, name):
    source = AisSource(**SOURCES[name] | {"files": str(folder / SOURCES[name]["files"])})
    return read_traffic([source], None, IngestSettings()).positions


def build(positions):
    return build_tracks(positions, Shapes.empty(), TrackSettings())


def spans_of(tracks):
    return tracks.group_by("traj_id", "mmsi").agg(start=pl.min("timestamp"), end=pl.max("timestamp"))


def seconds_covered(moments, spans):
    """For each row, the time that its ship has spent in `spans` until then."""
    length_s = (pl.col("end") - pl.col("start")).dt.total_seconds(fractional=True)
    spans = spans.sort("mmsi", "start").with_columns(
        length_s=length_s, earlier_s=length_s.cum_sum().over("mmsi") - length_s
    )
    found = moments.join_asof(spans, left_on="timestamp", right_on="start", by="mmsi", check_sortedness=False)
    within_s = (pl.col("timestamp") - pl.col("start")).dt.total_seconds(fractional=True).clip(0, "length_s")
    return found.select((pl.col("earlier_s") + within_s).fill_null(0)).to_series().to_numpy()


def share_held(positions, tracks):
    """Of the straight lines between reports up to 15 minutes apart at 1 to 40 kn, by the time that tracks cover."""
    reports = positions.select("mmsi", "timestamp", "lon", "lat").sort("mmsi", "timestamp")
    lon, lat = reports["lon"].to_numpy(), reports["lat"].to_numpy()
    metres = WGS84.inv(lon[:-1], lat[:-1], lon[1:], lat[1:])[2]
    seconds = np.diff(reports["timestamp"].dt.epoch("us").to_numpy()) / 1e6
    counts = (np.diff(reports["mmsi"].to_numpy()) == 0) & (seconds > 0) & (seconds <= 900)
    counts &= (metres >= KNOT_M_S * seconds) & (metres <= 40 * KNOT_M_S * seconds)
    covered_s = np.diff(seconds_covered(reports, spans_of(tracks)))
    return np.average(np.clip(covered_s[counts] / seconds[counts], 0, 1), weights=metres[counts])


def share_in(positions, spans):
    reports = positions.select("mmsi", "timestamp").sort("mmsi", "timestamp")
    found = reports.join_asof(
        spans.sort("mmsi", "start"), left_on="timestamp", right_on="start", by="mmsi", check_sortedness=False
    )
    return (found["timestamp"] <= found["end"]).fill_null(False).mean()


@pytest.mark.parametrize("name", ["newyork", "seine", "us"])
def test_tracks_hold_the_distance_under_way_also_of_one_report_in_ten_minutes(real_data, name):
    positions = read(real_data, name)
    thinned = positions.filter(pl.struct("mmsi", pl.col("timestamp").dt.truncate("10m")).is_first_distinct())
    whole, sparse = (share_held(reports, build(reports).tracks) for reports in (positions, thinned))
    print(f"{name}: {whole:.2%}, thinned {sparse:.2%}")
    assert whole >= 0.97
    assert sparse >= 0.95


def test_new_yorks_tracks_cross_its_gates_as_often_as_its_reports(real_data):
    tracks = build(read(real_data, "newyork")).tracks
    lon_lat, follows = tracks["lon", "lat"].to_numpy(), np.diff(tracks["traj_id"].to_numpy()) == 0
    steps = shapely.linestrings(np.stack([lon_lat[:-1], lon_lat[1:]], axis=1)[follows])
    gates = json.loads((real_data / "newyork/gates.geojson").read_bytes())["features"]
    crossings = {
        gate["properties"]["name"]: shapely.intersects(shapely.geometry.shape(gate["geometry"]), steps).sum()
        for gate in gates
    }
    assert crossings == pytest.approx({"East River": 1339, "Hudson": 215, "Narrows": 321}, rel=0.03)


def test_the_drifting_tanker_is_one_movement(real_data):
    tanker = build(read(real_data, "tanker"))
    assert (tanker.tracks["traj_id"].n_unique(), tanker.stops.height) == (1, 0)
    assert tanker.tracks.filter(pl.col("speed") < 1.5 * KNOT_M_S)["step_s"].sum() > 12 * 3600


def test_labelled_fishing_of_small_boats_is_in_tracks(real_data):
    boats = pl.read_parquet(real_data / "fishing/small_boats.parquet").with_columns(
        pl.col("timestamp").dt.cast_time_unit("us")
    )
    labels = pl.read_csv(real_data / "fishing/small_boats_labels.csv", try_parse_dates=True).filter(label="fishing")
    labels = labels.with_columns(pl.col("start", "end").dt.replace_time_zone("UTC"))
    boats = boats.with_columns(boat="mmsi", mmsi=pl.col("mmsi").rank("dense").cast(pl.Int64)).sort("mmsi", "timestamp")
    unsent = {
        "heading": pl.lit(None, pl.Float32),
        "status": pl.lit(None, pl.UInt8),
        "draught": pl.lit(None, pl.Float32),
    }
    spans = spans_of(build(boats.with_columns(**unsent, source=pl.lit("boats"), after_exit=False)).tracks)
    fishing = boats.join(labels, left_on="boat", right_on="mmsi").filter(pl.col("timestamp").is_between("start", "end"))
    shares = {
        country: share_in(rows, spans) for (country,), rows in fishing.group_by(pl.col("boat").str.extract(r"(\w+):"))
    }
    print(shares)
    assert len(shares) == 4
    assert min(shares.values()) > 0.97


def test_satellite_bursts_are_joined_into_tracks_at_a_longliners_speed(real_data):
    positions = read(real_data, "longliners")
    positions = positions.filter(pl.col("mmsi").rank("dense") % 4 == 1)
    built = build(positions)
    rows = dict(built.audit.filter(stage="tracks").group_by("reason").agg(pl.sum("rows")).rows())
    print(rows, built.tracks["speed"].quantile(0.999) / KNOT_M_S)
    assert rows["kept"] + rows["stopped"] > 0.9 * rows["read"]
    assert built.tracks["speed"].quantile(0.999) < 15 * KNOT_M_S
    assert 3600 < built.tracks["report_gap_s"].median() < built.tracks["report_gap_s"].max() <= 3 * 3600
