"""The uncertainty's coverage, a planted collision's rank, and the cost, on the real data in WAKESCOPE_REAL_DATA."""

import os
from datetime import timedelta
from pathlib import Path

import polars as pl

from tests.benchmarks.measure import show, timed
from tests.encounters import real
from wakescope.encounters.joining import join_days, with_rank
from wakescope.encounters.meetings import find_fragments
from wakescope.maps.shapes import Shapes
from wakescope.settings.features import EncounterSettings, RiskSettings
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.build import build_tracks

COPIES = 40
SETTINGS = EncounterSettings()


def coverage(data):
    seine, kiel = real.read_region(data, "seine"), real.read_region(data, "kiel")
    for name, positions, vessels in (
        ("Seine, fitted", seine.positions.filter(real.FITTED), seine.vessels),
        ("Seine, other days", seine.positions.filter(~real.FITTED), seine.vessels),
        ("Kiel", kiel.positions, kiel.vessels),
    ):
        checked = real.thinned_beside_truth(positions, vessels)
        show(f"{name}: within the uncertainty, of {checked.height:,}", checked["covered"].mean(), at_least=0.9)
        show("  of those closer than 100 m", checked.filter(pl.col("closest_m") < 100)["covered"].mean())
        for (interval_s,), rows in checked.group_by("interval_s", maintain_order=True):
            median_m = rows["uncertainty_m"].median()
            show(f"  thinned to {interval_s} s, with a median uncertainty of {median_m:.0f} m", rows["covered"].mean())


def planted_ranks(data):
    collision = real.read_region(data, "collision").positions
    for region in ("newyork", "us"):
        traffic = real.read_region(data, region)
        copies = real.planted(traffic.positions, collision, 2 * COPIES)
        dense = pl.col("mmsi") < 2 * COPIES
        parts = traffic.positions, copies.filter(dense), real.thinned(copies.filter(~dense), 70, 0)
        in_three = real.ranks_of_planted(real.encounters_in(pl.concat(parts), traffic.vessels), 2 * COPIES) <= 3
        show(f"{region}: planted collisions in the first three", in_three[:COPIES].mean(), at_least=0.9)
        show("  the same with a report every 70 s", in_three[COPIES:].mean())


def joining(data):
    kiel = real.read_region(data, "kiel")
    built = build_tracks(kiel.positions, Shapes.empty(), TrackSettings())
    day = built.tracks["timestamp"].min().date()
    with timed() as finding:
        found = find_fragments(day, built.tracks.lazy(), built.stops, kiel.vessels, SETTINGS, RiskSettings())
        fragments = pl.concat(found)
    shifts = [timedelta(days=days) for days in range(1000)]
    days = [(day + shift, fragments.with_columns(pl.col(pl.Datetime) + shift)) for shift in shifts]
    cpu_s = {}
    for count in (100, 1000):
        with timed() as took:
            pl.concat(with_rank(pl.concat(join_days(days[:count], SETTINGS)).lazy()))
        cpu_s[count] = took.cpu_s
    show("joining and ranking Kiel's day 1,000 times over", cpu_s[1000], "s")
    show("  against 100 times", cpu_s[1000] / cpu_s[100], "times", at_most=12)
    show("  as a share of finding the meetings", cpu_s[1000] / 1000 / finding.cpu_s)


if __name__ == "__main__":
    if folder := os.environ.get("WAKESCOPE_REAL_DATA"):
        for measure in (coverage, planted_ranks, joining):
            measure(Path(folder))
    else:
        print("Skipped: WAKESCOPE_REAL_DATA does not name the folder of real data.")
