"""Audio features of an hour-long recording, and a labelling job on 100,000 ships. All data is simulated."""

import multiprocessing
import os
import resource
from pathlib import Path
from tempfile import TemporaryDirectory

import librosa
import numpy as np
import polars as pl
import soundfile

from tests.acoustics.sounds import RATE_HZ, analysed, noise, propeller, save
from tests.benchmarks.measure import show, timed
from tests.running import run_workflow
from wakescope.acoustics.spectral import spectral_features

SHIPSEAR_HZ, HOUR_S, SHIPS = 52_734, 3600, 100_000


def analyse_hour(path):
    analysed(save(path.with_name("warm-up.wav"), noise(5)))
    with timed() as took:
        windows = analysed(path).windows.height
    show(
        f"an hour at {SHIPSEAR_HZ:,} Hz, {windows} windows, with LOFAR and DEMON",
        HOUR_S / took.cpu_s,
        "x real",
        at_least=200,
    )
    show("  peak memory of the process", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB", at_most=1000)


def bench_hour(folder):
    minute = propeller(3.2, 4, 60, SHIPSEAR_HZ)
    with soundfile.SoundFile(folder / "hour.wav", "w", SHIPSEAR_HZ, 1, "PCM_24") as file:
        for _ in range(HOUR_S // 60):
            file.write(minute)
    # A process of its own, so that the peak is that of the analysis.
    process = multiprocessing.get_context("spawn").Process(target=analyse_hour, args=[folder / "hour.wav"])
    process.start()
    process.join()
    assert process.exitcode == 0


def bench_against_plain_librosa():
    windows = noise(120).astype(np.float32).reshape(-1, 5 * RATE_HZ)
    spectral_features(windows[:1], RATE_HZ, 20)
    feature = librosa.feature
    with timed() as plain:
        for second in windows.reshape(-1, RATE_HZ):
            for measure in (
                feature.spectral_centroid,
                feature.spectral_rolloff,
                feature.spectral_bandwidth,
                feature.mfcc,
            ):
                measure(y=second, sr=RATE_HZ)
            feature.zero_crossing_rate(second)
            feature.rms(y=second)
    with timed() as ours:
        spectral_features(windows, RATE_HZ, 20)
    show("the paper's features alone, over a librosa call for each feature and second", plain.cpu_s / ours.cpu_s, "x")


def bench_register(folder):
    random = np.random.default_rng(0)
    kind = random.integers(0, 6, SHIPS)
    length = np.array([12, 22, 28, 90, 140, 190])[kind] * random.lognormal(0, 0.3, SHIPS)
    register = pl.DataFrame(
        {
            "mmsi": 200_000_000 + 7 * np.arange(SHIPS),
            "ship_type": np.array([36, 30, 52, 60, 70, 80])[kind],
            "length": np.where(random.random(SHIPS) < 0.02, 0, length.round()),
            "width": (length**0.7 * random.lognormal(0, 0.1, SHIPS)).round(1),
            "dwt": (length**3 / 150 * random.lognormal(0, 0.4, SHIPS)).round() + 1,
            "rpm": (6000 / length**0.5 * random.lognormal(0, 0.3, SHIPS)).round(),
            "power_kw": (length**2 / 3 * random.lognormal(0, 0.4, SHIPS)).round(),
        }
    )
    register.write_csv(folder / "ships.csv")
    config = {"name": "bench", "labelling": {"fleet": {"table": "ships.csv", "labels": ["ais_type", "shipsear"]}}}
    with timed() as took:
        run_workflow(folder, config)
    show(f"{SHIPS:,} ships from CSV to report: five methods, two schemes, held out", took.wall_s, "s", at_most=120)
    show("  the same in CPU time", took.cpu_s, "CPU s")


if __name__ == "__main__":
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
    with TemporaryDirectory() as scratch:
        bench_hour(Path(scratch))
        bench_against_plain_librosa()
        bench_register(Path(scratch))
