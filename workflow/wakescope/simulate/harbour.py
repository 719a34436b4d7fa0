"""Write the built-in harbour: raw files as a user would have them, and the truth behind them."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import polars as pl

from wakescope.jobs import progress
from wakescope.readers.compression import zstd
from wakescope.settings.harbour import HarbourSettings
from wakescope.simulate.chart import write_maps
from wakescope.simulate.dma import dma_csv
from wakescope.simulate.fleet import make_fleet
from wakescope.simulate.nmea import nmea_log
from wakescope.simulate.receiver import receive
from wakescope.simulate.sound import record
from wakescope.simulate.traffic import sail_day, true_positions, true_voyages
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.tables import read_table, scan_table, write_table

KNOWN_SHARE = 0.93
RECORDED_DAYS = 3


def simulate_harbour(settings: HarbourSettings, folder: str | Path) -> None:
    """Each day has a seed of its own, so its files do not depend on the other days."""
    fleet = make_fleet(settings)
    files = {**settings.archive_files(), **settings.new_files()}
    recorded = list(settings.archive_files())[:RECORDED_DAYS]
    with atomic_folder(folder) as out:
        write_maps(out / "maps")
        _write_register(fleet, settings.seed, out / "register.csv")
        write_table(fleet, out / "truth/vessels.parquet")
        (out / "recordings").mkdir()
        for day, name in progress(files.items(), "Simulating days"):
            rng = np.random.default_rng([settings.seed, day.toordinal()])
            anomalies = settings.anomalies if name.startswith("new/") else 0
            passages = sail_day(fleet, day, settings, rng, anomalies=anomalies)
            reports, faults = receive(passages, rng, has_checksums=".nmea" in name)
            _write_ais(reports.join(fleet, on="mmsi", maintain_order="left"), out / name)
            parts = {"faults": faults, "voyages": true_voyages(passages)}
            if day in recorded:
                parts["recordings"] = record(passages, settings.recordings, out / "recordings", rng)
            for table, part in parts.items():
                write_table(part, out / f"parts/{table}/{day}.parquet")
            if settings.true_positions:
                write_table(true_positions(passages), out / f"truth/positions/{day}.parquet")
        for table_parts in (out / "parts").iterdir():
            write_table(scan_table(sorted(table_parts.iterdir())), out / f"truth/{table_parts.name}.parquet")
        shutil.rmtree(out / "parts")
        recordings = read_table(out / "truth/recordings.parquet", ["file", "start"])
        recordings.write_csv(out / "recordings/recordings.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")


def _write_ais(reports: pl.DataFrame, path: Path) -> None:
    text = nmea_log(reports) if ".nmea" in path.name else dma_csv(reports)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(zstd.compress(text) if path.suffix == ".zst" else gzip.compress(text, 4, mtime=0))


def _write_register(fleet: pl.DataFrame, seed: int, path: Path) -> None:
    """Like a real one, it lacks some ships, types and tonnages, and writes an unknown length as 0."""
    listed, *known = np.random.default_rng([seed, 1]).random((4, fleet.height)) < KNOWN_SHARE
    has_type, has_length, has_dwt = (pl.when(pl.Series(mask)) for mask in known)
    length = has_length.then("length").otherwise(0)
    register = fleet.select("mmsi", "name", has_type.then("ship_type"), length, "width", has_dwt.then("dwt"))
    register.filter(listed).write_csv(path)
