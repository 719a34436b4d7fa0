"""Scoring speed on simulated data and, given WAKESCOPE_REAL_DATA, false alarms on real Kattegat vessels."""

import os
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from tests.benchmarks.measure import show, timed
from tests.running import run_workflow
from wakescope.features.store import SegmentStore
from wakescope.scoring.anomaly import ALARM_PERCENTILE, fit_anomaly, rate_anomaly
from wakescope.scoring.description import describe
from wakescope.scoring.similar import SegmentIndex
from wakescope.settings.harbour import HarbourSettings
from wakescope.settings.scoring import AnomalySettings
from wakescope.ship_types import SHIP_GROUPS
from wakescope.simulate.harbour import simulate_harbour

# The time to score does not depend on how well the model was trained, but it does on the encoder's size.
PAPER_SIZE = {"patch_steps": 1, "encoder_layers": 3, "width": 128, "feedforward_width": 256, "heads": 4}
CONFIG = {
    "name": "bench",
    "harbour": {"days": 3, "new_days": 0, "recordings": 1},
    "encoders": ["gmae_rex"],
    "models": {"gmae_rex": PAPER_SIZE},
    "training": {"max_steps": 1},
    "evaluation": {"extras_for": "none"},
    "clustering": {"representations": ["behaviour"], "methods": ["leiden"]},
}
SEGMENTS, WIDTH, QUERIES = 500_000, 128, 5
SPLITS = 20


def bench_day(model, folder):
    simulate_harbour(HarbourSettings(days=1, traffic=3.3, new_days=0, recordings=1, seed=1), folder / "day")
    command = [Path(sys.executable).with_name("wakescope"), "score", model, folder / "day/ais", "--out", folder / "out"]
    with timed() as took:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    segments = pl.read_parquet(folder / "out/segments.parquet").height
    show(f"wakescope score, raw NMEA to report, {segments:,} segments", took.wall_s, "s", at_most=30)
    show("  the same in CPU time", took.cpu_s, "CPU s")


def bench_similar():
    rng, noon = np.random.default_rng(0), datetime(2022, 5, 1, 12, tzinfo=UTC)
    voyage = np.arange(SEGMENTS) // 10
    embedding = rng.standard_normal((SEGMENTS, WIDTH), np.float32)
    table = pl.DataFrame({"traj_id": voyage, "mmsi": voyage, "embedding": embedding}).with_columns(start=noon, end=noon)
    index = SegmentIndex(table.with_columns(source=pl.lit("archive")))
    with timed() as took:
        for mmsi in range(QUERIES):
            index.similar(mmsi, noon)
    show(f"similarity query over {SEGMENTS:,} segments of {WIDTH} dimensions", took.wall_s / QUERIES, "s", at_most=1)
    show("  the same in CPU time", took.cpu_s / QUERIES, "CPU s")


def bench_kattegat(data, folder):
    """One split has too few vessels to tell 1% from 3%. `route` needs no encoder, so it can be fitted to many."""
    columns = {
        "mmsi": "id",
        "timestamp": "time",
        "lon": "longitude_deg",
        "lat": "latitude_deg",
        "ship_type": "type_code",
    }
    config = {
        "name": "kattegat",
        "area": [10.5, 57.1, 12.0, 57.6],
        "ais": [{"files": str(data / "kattegat/positions.parquet"), "columns": columns}],
        "maps": {"land": str(data / "kattegat/land.geojson")},
        "split": {"by": "vessel"},
    }
    run_workflow(folder, config, "--", "features")
    segments = pl.read_parquet(folder / "results/kattegat/segments.parquet")
    store, rows = SegmentStore.open(folder / "results/kattegat/work/segments"), np.arange(segments.height)
    traffic = describe(store, rows, segments.with_columns(embedding=np.zeros((segments.height, 1), np.float32)))
    vessels, vessel = np.unique(segments["mmsi"], return_inverse=True)
    settings, shares = AnomalySettings(trees=1), []
    for seed in range(SPLITS):
        part = np.digitize(np.random.default_rng(seed).permutation(len(vessels))[vessel] / len(vessels), [0.7, 0.9])
        training, validation, test = (traffic.take(part == number) for number in range(3))
        fitted = fit_anomaly(training, validation, settings, seed)
        cargo = test.take(test.declared == SHIP_GROUPS.index("cargo"))
        slowed = replace(cargo, states=cargo.states * [1, 1, 0.15, 0.15])
        turned = replace(cargo, states=cargo.states[..., [0, 1, 3, 2]] * [1, 1, 1, -1])
        rated = (rate_anomaly(fitted, some, {}, settings)["anomaly"] for some in (test, slowed, turned))
        shares.append([100 * (anomaly > ALARM_PERCENTILE).mean() for anomaly in rated])
    as_heard, slowed, turned = np.transpose(shares)
    show(f"Kattegat, held-out vessels' segments above 99, mean of {SPLITS} splits", as_heard.mean(), "%")
    show("  the median split", np.median(as_heard), "%")
    show("  the lowest split", as_heard.min(), "%")
    show("  the highest split", as_heard.max(), "%")
    show("  cargo segments with their speed set to 15%, mean", slowed.mean(), "%")
    show("  cargo segments with their course turned by 90 degrees, mean", turned.mean(), "%")


if __name__ == "__main__":
    bench_similar()
    with TemporaryDirectory() as scratch:
        run_workflow(scratch, CONFIG, "--", "model")
        bench_day(Path(scratch, "results/bench/model"), Path(scratch))
        if real_data := os.environ.get("WAKESCOPE_REAL_DATA"):
            bench_kattegat(Path(real_data).resolve(), Path(scratch))
