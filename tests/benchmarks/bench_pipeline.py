"""Raw NMEA to finished features and segments, on simulated traffic like Appendix K of Al-Falouji et al."""

import argparse
import tempfile
from pathlib import Path

import polars as pl
import shapely

from tests.benchmarks.measure import show, timed
from tests.benchmarks.stages import Stopwatch, daily, positions_to_segments, tracks_to_encounters
from tests.running import run_workflow
from wakescope.ais.read import read_traffic
from wakescope.maps.depth_files import depth_raster, open_depth_files
from wakescope.maps.grids import Grids
from wakescope.maps.layers import read_shapes
from wakescope.settings.harbour import HarbourSettings, harbour_inputs
from wakescope.settings.root import load_settings
from wakescope.simulate.harbour import simulate_harbour
from wakescope.storage.tables import read_table, scan_table, write_table
from wakescope.tracks.pair_search import close_pairs
from wakescope.tracks.scene import Scene

PAPER_MS = 811
SEGMENT_S = 600
# Every other simulated day is NMEA, and only those are read.
HARBOUR = HarbourSettings(days=7, traffic=4.05, new_days=0, recordings=1, true_positions=False)


def nmea_config(simulated):
    inputs = harbour_inputs(HARBOUR, str(simulated))
    nmea = [{"files": str(simulated / "ais/*.nmea.gz")}]
    return {"name": "bench", "area": list(inputs["area"]), "ais": nmea, "maps": inputs["maps"]}


def in_one_process(folder, settings):
    watch, maps = Stopwatch(), settings.maps
    with watch.stage("decoding and positions"):
        traffic = read_traffic(settings.ais, settings.area, settings.ingest)
        for (day,), positions in traffic.positions.group_by(pl.col("timestamp").dt.date()):
            write_table(positions, folder / f"positions/{day}.parquet")
    with watch.stage("reading the maps"):
        shapes = read_shapes(maps, settings.area)
        with open_depth_files(maps.depth, [depth.file for depth in maps.depth]) as files:
            grids = Grids.build(shapes, depth_raster(files, settings.area, maps.depth_cell_m, maps.max_depth_cells))
    positions_to_segments(folder, traffic.vessels, shapes, grids, settings, watch)
    return watch, traffic.vessels, shapes


def count_traffic(folder, vessels, settings):
    """Hours of track, and ordered pairs of points within the neighbours' radius."""
    days = [scan_table(path) for path in daily(folder, "features").values()]  # the tracks, on one step
    scenes = [Scene(day, vessels) for day in days]
    pairs = sum(len(part.own) for scene in scenes for part in close_pairs(scene, settings.features.neighbours.radius_m))
    return pl.concat(days).select(pl.sum("step_s")).collect().item() / 3600, pairs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-snakemake", action="store_true", help="measure the warm process alone")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        simulate_harbour(HARBOUR, folder / "simulated")
        config = nmea_config(folder / "simulated")
        settings = load_settings(config)
        in_one_process(folder / "warm_up", settings)
        watch, vessels, shapes = in_one_process(folder / "warm", settings)

        hours, pairs = count_traffic(folder / "warm", vessels, settings)
        segments = hours * 3600 / SEGMENT_S  # as the paper counts them
        stored = read_table(folder / "warm/segments.parquet")
        print(
            f"Simulated: {hours:,.0f} hours of track ({segments:,.0f} times ten minutes, {stored.height:,} stored "
            f"segments), {pairs:,} pairs, a coast of {shapely.get_num_coordinates(shapes.geometry('land')):,} vertices"
        )
        for stage, cpu_s in watch.items():
            show(f"  {stage}", 1000 * cpu_s / segments, "ms")
        warm_ms = 1000 * watch.total() / segments
        show("CPU per segment, in one warm process", warm_ms, "ms", at_most=2)
        show(f"against the paper's {PAPER_MS} ms", PAPER_MS / warm_ms, "times", at_least=400)
        tracks_to_encounters(folder / "warm", vessels, settings, watch)
        show("listing the encounters as well adds", 1000 * watch["encounters"] / segments, "ms")
        if arguments.no_snakemake:
            return
        with timed() as took:
            run_workflow(folder, config, "features")
        assert read_table(folder / "results/bench/segments.parquet").equals(stored)
        show("CPU per segment, through Snakemake with every start-up", 1000 * took.cpu_s / segments, "ms", at_most=12)


if __name__ == "__main__":
    main()
