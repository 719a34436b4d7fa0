"""Cleaning and smoothing beside MovingPandas, on the Seine days in WAKESCOPE_REAL_DATA."""

import argparse
import os
import warnings
from datetime import timedelta
from pathlib import Path

import polars as pl

from tests.benchmarks.measure import show, timed
from wakescope.ais.read import read_traffic
from wakescope.maps.shapes import Shapes
from wakescope.settings.ais import AisSource, IngestSettings
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.build import build_tracks

SEINE = (1.2, 48.95, 1.75, 49.3)
SETTINGS = TrackSettings()
PAPER = TrackSettings(method="paper")  # MovingPandas takes fixed limits
REPEATS = 5


def with_movingpandas(positions):
    """Outliers, gaps, stops and the smoother: wakescope also interpolates, validates and derives the motion."""
    import movingpandas as mpd
    import pandas as pd

    columns = {name: positions[name].to_numpy() for name in ("mmsi", "timestamp", "lon", "lat")}
    tracks = mpd.TrajectoryCollection(pd.DataFrame(columns), "mmsi", t="timestamp", x="lon", y="lat", crs="EPSG:4326")
    tracks = mpd.OutlierCleaner(tracks).clean(v_max=PAPER.max_speed_kn, units=("nm", "h"))
    tracks = mpd.ObservationGapSplitter(tracks).split(gap=timedelta(seconds=PAPER.straight_gap_s))
    stop = {"max_diameter": PAPER.stop_radius_m, "min_duration": timedelta(seconds=PAPER.stop_duration_s)}
    tracks = mpd.StopSplitter(tracks).split(**stop)
    tracks = mpd.KalmanSmootherCV(tracks).smooth(SETTINGS.acceleration_noise_m_s2, SETTINGS.position_noise_m)
    return sum(len(track.df) for track in tracks)


def with_wakescope(positions):
    audit = build_tracks(positions, Shapes.empty(), SETTINGS).audit
    return audit.filter(stage="tracks", reason="kept")["rows"].item()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=5, help="use one in this many ships: MovingPandas takes minutes")
    arguments = parser.parse_args()
    if not (folder := os.environ.get("WAKESCOPE_REAL_DATA")):
        print("Skipped: WAKESCOPE_REAL_DATA does not name the folder of real data.")
        return
    files = sorted(map(str, Path(folder, "seine").glob("*.log.gz")))
    positions = read_traffic([AisSource(files=files, timezone="Europe/Paris")], SEINE, IngestSettings()).positions
    positions = positions.filter(pl.col("mmsi").rank("dense") % arguments.every == 0)
    days = positions.with_columns(day=pl.col("timestamp").dt.date()).partition_by("day", include_key=False)

    warnings.simplefilter("ignore")
    for warm_up in with_wakescope, with_movingpandas:
        warm_up(max(days, key=len).head(300))
    with timed() as ours:
        for _ in range(REPEATS):
            our_kept = sum(map(with_wakescope, days))
    with timed() as theirs:
        their_kept = sum(map(with_movingpandas, days))
    print(f"Both clean the same {positions.height:,} positions, of one in {arguments.every} ships on all five days.")
    print(f"In tracks: wakescope {our_kept:,}, MovingPandas {their_kept:,}")
    show("wakescope", REPEATS * positions.height / ours.cpu_s, "per CPU s")
    show("MovingPandas", positions.height / theirs.cpu_s, "per CPU s")
    show("wakescope against MovingPandas", REPEATS * theirs.cpu_s / ours.cpu_s, "times", at_least=200)


if __name__ == "__main__":
    main()
