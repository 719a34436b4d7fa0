"""Whole days: the simulator's, whose truth is known, and real ones."""

from types import SimpleNamespace

import polars as pl
import pytest

from tests.tracks.sailing import WGS84
from wakescope.ais.read import read_traffic
from wakescope.maps.layers import read_shapes
from wakescope.maps.shapes import Shapes
from wakescope.settings.ais import AisSource, IngestSettings
from wakescope.settings.harbour import HarbourSettings, harbour_inputs
from wakescope.settings.root import load_settings
from wakescope.settings.tracks import TrackSettings
from wakescope.simulate.harbour import simulate_harbour
from wakescope.storage.tables import read_table
from wakescope.tracks.build import build_tracks


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbour") / "simulated"
    simulated = HarbourSettings(days=1, new_days=0, recordings=1)
    simulate_harbour(simulated, folder)
    settings = load_settings({"name": "harbour", **harbour_inputs(simulated, str(folder))})
    positions = read_traffic(settings.ais, settings.area, settings.ingest).positions
    return SimpleNamespace(
        positions=positions,
        day=build_tracks(positions, read_shapes(settings.maps, settings.area), settings.tracks),
        truth=read_table(sorted((folder / "truth/positions").iterdir())),
        faults=read_table(folder / "truth/faults.parquet"),
    )


def with_error_m(table, truth):
    both = table.join(truth, on=["mmsi", "timestamp"], suffix="_true")
    return both.with_columns(error_m=WGS84.inv(*both["lon", "lat", "lon_true", "lat_true"].to_numpy().T)[2])


def test_smoothed_positions_are_closer_to_the_truth_than_the_reports_they_came_from(harbour):
    raw, smoothed = with_error_m(harbour.positions, harbour.truth), with_error_m(harbour.day.tracks, harbour.truth)
    both = raw.join(smoothed, on=["mmsi", "timestamp"], suffix="_smoothed")
    assert both.height > 1000
    assert both["error_m_smoothed"].median() < 0.9 * both["error_m"].median()


def test_planted_jumps_and_long_gaps_are_in_no_track(harbour):
    jumps = harbour.positions.join(harbour.faults.filter(fault="jump"), on=["mmsi", "timestamp"])
    assert jumps.height > 3
    assert with_error_m(harbour.day.tracks, harbour.truth)["error_m"].max() < 300  # the smallest jump is 1,500 m
    assert harbour.day.audit.filter(stage="tracks", reason="jump")["rows"].item() <= jumps.height
    gaps = harbour.faults.filter(pl.col("end") - pl.col("timestamp") > pl.duration(minutes=5), fault="gap")
    in_gap = pl.col("timestamp").is_between("timestamp_right", "end")
    assert gaps.height > 0
    assert harbour.day.tracks.join(gaps, on="mmsi").filter(in_gap).is_empty()


def test_tracks_hold_the_time_under_way_and_not_the_time_at_rest(harbour):
    at_rest = pl.col("behaviour").is_in(["moored", "anchored"])
    marked = harbour.truth.join(harbour.day.tracks, on=["mmsi", "timestamp"], how="left")
    in_track = dict(marked.group_by(at_rest).agg(pl.col("traj_id").is_not_null().mean()).iter_rows())
    assert in_track[False] > 0.85
    assert in_track[True] < 0.02


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "source", "fastest_kn"),
    [
        ("seine/*.log.gz", {"timezone": "Europe/Paris"}, 20),
        ("kiel/positions.csv.gz", {}, 40),
        (
            "kattegat/positions.parquet",
            {"columns": {"mmsi": "id", "timestamp": "time", "lon": "longitude_deg", "lat": "latitude_deg"}},
            40,
        ),
    ],
)
def test_real_traffic_gives_plausible_tracks_close_to_its_reports(real_data, files, source, fastest_kn):
    positions = read_traffic([AisSource(files=str(real_data / files), **source)], None, IngestSettings()).positions
    days = positions.group_by(pl.col("timestamp").dt.date(), maintain_order=True)
    built = [build_tracks(day, Shapes.empty(), TrackSettings()) for _, day in days]
    tracks = pl.concat(day.tracks for day in built)
    rows = dict(
        pl.concat(day.audit for day in built).filter(stage="tracks").group_by("reason").agg(pl.sum("rows")).rows()
    )
    assert rows["read"] == positions.height
    assert rows["kept"] + rows["stopped"] > 0.9 * positions.height
    assert tracks["speed"].max() * 3600 / 1852 < fastest_kn
    assert with_error_m(tracks, positions)["error_m"].quantile(0.99) < 15
