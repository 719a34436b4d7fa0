"""Memory on a day with 2,000 moving ships, and how time and memory grow with ships, pairs and days. All made up."""

import argparse
import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

import numpy as np
import polars as pl

from tests.benchmarks.measure import show, timed
from tests.benchmarks.stages import Stopwatch, positions_to_segments, tracks_to_encounters
from tests.features.made_up import vessels_of
from tests.running import snakemake_command
from wakescope.features.neighbours import pair_table
from wakescope.geo.frame import LocalFrame
from wakescope.maps.grids import Grids
from wakescope.maps.shapes import Shapes
from wakescope.settings.root import load_settings
from wakescope.storage.tables import TIMESTAMP, write_table
from wakescope.tracks.build import build_tracks

DAY = date(2024, 5, 6)
REPORT_S = 30
SETTINGS = load_settings({"name": "bench", "ais": [{"files": "unread"}]})
# Each run adds the jobs named, so that its peak is the largest of theirs.
RUNS = {
    "positions": ["positions"],
    "tracks and stops": ["tracks"],
    "encounters": ["encounters"],
    "split, density and features": [f"results/bench/work/batches/features/{DAY}_{DAY}.json"],
    "segments": ["features"],
    "GIS files": ["export_tracks", "export_encounters", "export_density"],
    "the report's sections": ["report_traffic", "report_encounters"],
}


def circling(ships, hours, neighbours=3, day=DAY):
    """Ships that never stop, on circles in a sea whose size gives each about this many others within 2 km."""
    random = np.random.default_rng(day.toordinal())
    side_m = 2000 * np.sqrt(np.pi * ships / neighbours)
    east_m, north_m = random.uniform(-side_m / 2, side_m / 2, (2, ships, 1))
    radius_m, speed_m_s, phase = random.uniform([1000, 2, 0], [3000, 8, 2 * np.pi], (ships, 1, 3)).transpose(2, 0, 1)
    time_s = np.arange(0, hours * 3600, REPORT_S) + random.integers(REPORT_S, size=(ships, 1))
    place_m = east_m + 1j * north_m + radius_m * np.exp(1j * (phase + speed_m_s * time_s / radius_m))
    lon, lat = LocalFrame((3, 56, 4, 57)).to_degrees(place_m.real.ravel(), place_m.imag.ravel())
    midnight_s = (day - date(1970, 1, 1)).days * 86_400
    return pl.DataFrame(
        {
            "mmsi": np.repeat(211_000_000 + np.arange(ships), time_s.shape[1]),
            "timestamp": pl.Series((midnight_s + time_s.ravel().astype(np.int64)) * 10**6).cast(TIMESTAMP),
            "lon": lon,
            "lat": lat,
        }
    )


def as_positions(reports):
    unsent = dict.fromkeys(["sog", "cog", "heading", "draught"], pl.lit(None, pl.Float32))
    return reports.with_columns(**unsent, status=pl.lit(0, pl.UInt8), after_exit=False, source=pl.lit("made up"))


def in_new_process(function, *arguments):
    """A process inherits its parent's peak memory, so this one has to stay small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_busy_day(path, hours):
    circling(2000, hours).with_columns(ship_type=70, length=120, width=20).write_parquet(path)


def busy_day(folder, hours):
    in_new_process(write_busy_day, folder / "day.parquet", hours)
    columns = {name: name for name in ("mmsi", "timestamp", "lon", "lat", "ship_type", "length", "width")}
    config = {"name": "bench", "ais": [{"files": "day.parquet", "columns": columns}], "split": {"by": "vessel"}}
    print(f"Peak memory of a job, with 2,000 ships under way for {hours:g} hours:")
    for jobs, targets in RUNS.items():
        with (folder / "log").open("w") as log:
            run = subprocess.Popen(snakemake_command(folder, config, *targets), stdout=log, stderr=log)
            _, status, used = os.wait4(run.pid, 0)
        assert status == 0, (folder / "log").read_text()[-3000:]
        what = f"  {jobs} ({used.ru_utime + used.ru_stime:,.0f} CPU s)"
        show(what, used.ru_maxrss * 1024 / 1e9, "GB", at_most=2)


def time_pairs(ships, neighbours):
    """The pairs in an hour, and the CPU seconds that it takes to find and measure them."""
    tracks = build_tracks(as_positions(circling(ships, 1, neighbours)), Shapes.empty(), SETTINGS.tracks).tracks
    with timed() as took:
        pairs = sum(part.height for part in pair_table(tracks.lazy(), vessels_of(), SETTINGS.features))
    return pairs, took.cpu_s


def growth_with_pairs():
    cases = {"500 ships": (500, 3), "4 times the ships, in 4 times the sea": (2000, 3), "500, crowded": (500, 15)}
    first_pairs, first_s = in_new_process(time_pairs, *cases.pop("500 ships"))
    print(f"Against 500 ships with {first_pairs:,} pairs, which take {first_s:.2f} CPU s:")
    for case, traffic in cases.items():
        pairs, cpu_s = in_new_process(time_pairs, *traffic)
        what = f"  {case}: {pairs / first_pairs:.1f} times the pairs, and per pair"
        show(what, cpu_s / pairs / (first_s / first_pairs), "times", at_most=1.5)


def time_days(folder, days):
    """CPU seconds and peak memory from positions to segments and encounters, with 40 ships for 3 hours a day."""
    settings = SETTINGS.model_copy(update={"area": (3.3, 56.39, 3.7, 56.61)})
    for day in (DAY + timedelta(number) for number in range(days)):
        write_table(as_positions(circling(40, 3, day=day)), folder / f"positions/{day}.parquet")
    build_tracks(as_positions(circling(1, 1)), Shapes.empty(), settings.tracks)  # loads the compiled kernels
    watch = Stopwatch()
    positions_to_segments(folder, vessels_of(), Shapes.empty(), Grids.empty(), settings, watch)
    tracks_to_encounters(folder, vessels_of(), settings, watch)
    return watch.total(), getrusage(RUSAGE_SELF).ru_maxrss / 1024


def growth_with_days(folder, days):
    (few_s, few_mb), (many_s, many_mb) = (in_new_process(time_days, folder / str(n), n) for n in (days, 10 * days))
    print(f"{10 * days} days against {days}, which take {few_s:.1f} CPU s and {few_mb:,.0f} MB:")
    show("  time", many_s / few_s, "times", at_most=11)
    show("  peak memory", many_mb / few_mb, "times", at_most=1.2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24, help="of the busy day; 24 needs 15 GB of disk, 0 skips it")
    parser.add_argument("--days", type=int, default=4, help="compared with ten times as many; 0 skips all growth")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.days:
            growth_with_pairs()
            growth_with_days(Path(folder), arguments.days)
        if arguments.hours:
            busy_day(Path(folder), arguments.hours)


if __name__ == "__main__":
    main()
