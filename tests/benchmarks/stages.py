"""The library calls of the rules from tracks to segments, in one process, with the files that the rules write."""

from collections import Counter
from contextlib import contextmanager
from datetime import date, timedelta

import polars as pl

from tests.benchmarks.measure import timed
from wakescope.encounters.joining import join_days, with_rank
from wakescope.encounters.meetings import find_fragments
from wakescope.features.compute import feature_slices
from wakescope.features.density_fit import fit_density
from wakescope.features.split import choose_split, ship_days, training_bounds
from wakescope.features.step import choose_step_s, day_on_step
from wakescope.segments.building import build_store
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table, write_table
from wakescope.tracks.build import TrackBuilder


class Stopwatch(Counter):
    """CPU seconds by stage."""

    @contextmanager
    def stage(self, name):
        with timed() as took:
            yield
        self[name] += took.cpu_s


def daily(folder, table):
    return {date.fromisoformat(path.stem): path for path in sorted((folder / table).glob("*.parquet"))}


def positions_to_segments(folder, vessels, shapes, grids, settings, watch):
    """Reads `folder`/positions."""
    with watch.stage("tracks"):
        builder = TrackBuilder(shapes, settings.tracks)
        days = {day: scan_table(path) for day, path in daily(folder, "positions").items()}
        for day, positions in days.items():
            before, after = ([days[near]] if (near := day + timedelta(offset)) in days else [] for offset in (-1, 1))
            write_parts(builder.batches(positions, before, after), folder / f"tracks/{day}.parquet")
            write_table(builder.stops(), folder / f"stops/{day}.parquet")
    tracks = daily(folder, "tracks")
    with watch.stage("split and density"):
        scans = {day: scan_table(path) for day, path in tracks.items()}
        step_s = choose_step_s(scans.values(), settings.tracks.step_s, settings.features.segments)
        traffic = pl.concat(ship_days(day, settings.features.segments.shape(step_s)) for day in scans.values())
        split = choose_split(traffic, vessels, list(tracks), settings.split)
        bounds = settings.area or training_bounds(split, settings.features.density.margin_m)
        density = fit_density(lambda day: scan_table(tracks[day]), split, bounds, settings.features.density)
        (folder / "density").mkdir()
        density.save(folder / "density")
    with watch.stage("features"):
        for day in scans:
            with day_on_step(scans, day, step_s) as points:
                slices = feature_slices(points, vessels, grids, density, settings.features, split.filter(day=day))
                write_parts(slices, folder / f"features/{day}.parquet")
    with watch.stage("segments"):
        (folder / "segments").mkdir()
        features = {day: scan_table(path) for day, path in daily(folder, "features").items()}
        segments, _ = build_store(folder / "segments", features, split, bounds, step_s, settings.features)
        write_table(segments, folder / "segments.parquet")


def tracks_to_encounters(folder, vessels, settings, watch):
    with watch.stage("encounters"):
        for day, path in daily(folder, "tracks").items():
            stops = read_table(folder / f"stops/{day}.parquet")
            fragments = find_fragments(
                day, scan_table(path), stops, vessels, settings.encounters, settings.features.risk
            )
            write_parts(fragments, folder / f"meetings/{day}.parquet")
        days = ((day, read_table(path)) for day, path in daily(folder, "meetings").items())
        write_parts(join_days(days, settings.encounters), folder / "unranked.parquet")
        write_parts(with_rank(scan_table(folder / "unranked.parquet")), folder / "encounters.parquet")
