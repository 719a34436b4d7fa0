"""A made-up fleet. Every ship steams, then potters for an hour in turns; "fast" ships do both at twice the speed."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import polars as pl

from wakescope.classifiers.label_tables import read_labels
from wakescope.classifiers.learning import learn
from wakescope.classifiers.reports import ShipParts
from wakescope.settings.classifiers import ClassifierSettings

START = datetime(2024, 5, 1, 22, tzinfo=UTC)
MINUTES = 240


def at(minute):
    return f"{START + timedelta(minutes=minute):%Y-%m-%d %H:%M:%S}"


def ship(mmsi, minutes=None):
    random, minutes = np.random.default_rng(mmsi), np.arange(MINUTES) if minutes is None else np.asarray(minutes)
    potters = minutes // 60 % 2 == 1
    knots = np.where(potters, 2, 9) * (1 + mmsi % 2) * random.uniform(0.9, 1.1, len(minutes))
    course = random.uniform(0, 360) + (random.normal(size=len(minutes)) * np.where(potters, 40, 2)).cumsum()
    east, north = ((knots / 3600 * along(np.radians(course))).cumsum() for along in (np.sin, np.cos))
    return pl.DataFrame(
        {"mmsi": mmsi, "timestamp": [START + timedelta(minutes=float(minute)) for minute in minutes]}
        | {"lon": 10 + east, "lat": north, "sog": knots, "cog": course % 360, "heading": None},
        schema_overrides={"mmsi": pl.Int64, "heading": pl.Float32},
    )


def fleet(count):
    return pl.concat(ship(mmsi) for mmsi in range(1, count + 1))


def parts_of(positions, folder):
    days = positions.with_columns(day=pl.col("timestamp").dt.date()).partition_by("day")
    return ShipParts(days, Path(mkdtemp(dir=folder)))


def stretch_lines(ships):
    rows = (
        f"{mmsi},{at(60 * hour)},{at(60 * hour + 59)},{'fishing' if hour % 2 else 'steaming'}"
        for mmsi in ships
        for hour in range(MINUTES // 60)
    )
    return ["mmsi,start,end,label", *rows]


def ship_lines(ships):
    return ["mmsi,label", *(f"{mmsi},{'fast' if mmsi % 2 else 'slow'}" for mmsi in ships)]


def labels_of(lines, folder, **settings):
    (folder / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
    return read_labels("gear", ClassifierSettings(labels=str(folder / "labels.csv"), **settings))


def learnt_from(lines, positions, folder, embed=None, **settings):
    return learn(labels_of(lines, folder, **settings), parts_of(positions, folder), embed, seed=0)
