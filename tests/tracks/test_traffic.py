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
    shapes = read_shapes(settings.maps, settings.area)
    return SimpleNamespace(
        positions=positions,
        day=build_tracks(positions, shapes, settings.tracks),
        by_the_paper=build_tracks(positions, shapes, TrackSettings(method="paper")),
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


def test_the_timeline_holds_more_than_the_papers_rules_with_no_greater_errors(harbour):
    truth = harbour.truth.sort("mmsi", "timestamp")
    around = [truth["lon", "lat"].shift(shift).fill_null(0).to_numpy().T for shift in (1, -1)]
    truth = truth.with_columns(speed=WGS84.inv(*around[0], *around[1])[2] / 10)
    truth = truth.filter(pl.col("timestamp").diff(2).shift(-1).over("mmsi").dt.total_seconds() == 10)
    ours, papers = (
        with_error_m(day.tracks, truth).select("error_m", error_m_s=(pl.col("speed") - pl.col("speed_true")).abs())
        for day in (harbour.day, harbour.by_the_paper)
    )
    assert ours.height > papers.height
    for name in ours.columns:
        print(name, [(errors[name].mean(), errors[name].quantile(0.99)) for errors in (ours, papers)])
        assert ours[name].mean() <= papers[name].mean()
        assert ours[name].quantile(0.99) <= papers[name].quantile(0.99)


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
@pytest.mark.parametrize("method", ["timeline", "paper"])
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
def test_real_traffic_gives_plausible_tracks_close_to_its_reports(real_data, files, source, fastest_kn, method):
    positions = read_traffic([AisSource(files=str(real_data / files), **source)], None, IngestSettings()).positions
    built = build_tracks(positions, Shapes.empty(), TrackSettings(method=method))
    tracks, rows = built.tracks, dict(built.audit.filter(stage="tracks").group_by("reason").agg(pl.sum("rows")).rows())
    assert rows["read"] == positions.height
    assert rows["kept"] + rows["stopped"] > 0.9 * positions.height
    assert tracks["speed"].quantile(0.999 if method == "timeline" else 1) * 3600 / 1852 < fastest_kn
    errors = with_error_m(tracks, positions)
    if built.audit.filter(stage="stamps").is_empty():
        assert errors["error_m"].quantile(0.99) < 15
    else:  # a mended report lies within the minute of its stamp
        assert (errors["error_m"] / errors["speed"].clip(1)).quantile(0.99) < 60
