"""Encounters of real traffic: whole, thinned, and with a collision planted."""

from itertools import product

import numpy as np
import polars as pl

from wakescope.ais.read import read_traffic
from wakescope.encounters.listing import list_encounters
from wakescope.maps.shapes import Shapes
from wakescope.settings.ais import AisSource, IngestSettings
from wakescope.settings.features import EncounterSettings, RiskSettings
from wakescope.settings.tracks import TrackSettings
from wakescope.tracks.build import build_tracks

INTERVALS_S = (30, 70, 180, 360, 600)
FITTED = pl.col("timestamp").dt.date() <= pl.date(2016, 4, 4)  # the Seine's first three days
REGIONS = {
    "seine": ({"files": "seine/*.log.gz", "timezone": "Europe/Paris"}, (1.2, 48.95, 1.75, 49.3), None),
    "kiel": ({"files": "kiel/positions.csv.gz"}, None, "kiel/vessels.csv"),
    "newyork": ({"files": "newyork/positions.parquet"}, None, "newyork/vessels.csv"),
    "us": ({"files": "us/positions.parquet"}, None, None),
    "collision": ({"files": "incidents/collision.csv"}, None, None),
}


def read_region(data, name, area=None):
    source, own_area, register = REGIONS[name]
    source = AisSource(**source | {"files": f"{data}/{source['files']}"})
    return read_traffic([source], area or own_area, IngestSettings(), register and data / register)


def encounters_in(positions, vessels):
    built = build_tracks(positions.sort("mmsi", "timestamp"), Shapes.empty(), TrackSettings())
    return list_encounters(built.tracks, built.stops, vessels, EncounterSettings(), RiskSettings())


def thinned(positions, interval_s, seed):
    """Each ship's first report in each interval. Ships do not report in unison, so each has a phase of its own."""
    ships = positions["mmsi"].unique().sort()
    phase_s = pl.col("mmsi").replace_strict(ships, np.random.default_rng(seed).integers(interval_s, size=len(ships)))
    slot = (pl.col("timestamp").dt.epoch("s") + phase_s) // interval_s
    return positions.filter(pl.struct("mmsi", slot.alias("slot")).is_first_distinct())


def beside_truth(found, truth):
    """Each encounter with `true_m`, the least distance of the pair's true encounters that overlap it."""
    true = truth.select("mmsi", "mmsi_other", true_start="start", true_end="end", true_m="closest_m")
    return (
        found.join(true, ["mmsi", "mmsi_other"])
        .filter(pl.col("true_start") <= pl.col("end"), pl.col("true_end") >= pl.col("start"))
        .sort("true_m")
        .unique("rank", keep="first")
        .with_columns(covered=(pl.col("true_m") - pl.col("closest_m")).abs() <= pl.col("uncertainty_m"))
    )


def thinned_beside_truth(positions, vessels, seeds=4):
    """For each of `INTERVALS_S`. Every other thinning also loses speed, course and heading, as many archives do."""
    truth, found = encounters_in(positions, vessels), []
    bare = positions.with_columns(pl.lit(None, pl.Float32).alias(name) for name in ("sog", "cog", "heading"))
    for interval_s, seed in product(INTERVALS_S, range(seeds)):
        sparse = encounters_in(thinned(bare if seed % 2 else positions, interval_s, seed), vessels)
        found.append(beside_truth(sparse, truth).with_columns(interval_s=interval_s))
    return pl.concat(found)


def moved(collision, lon, lat, time, turn_deg=0):
    """The incident with the last report of the ship that falls silent at this place and time, in true shape."""
    impact = collision.sort("timestamp").group_by("mmsi").last().sort("timestamp").row(0, named=True)
    east = (collision["lon"].to_numpy() - impact["lon"]) * np.cos(np.radians(impact["lat"]))
    offset = (collision["lat"].to_numpy() - impact["lat"] + 1j * east) * np.exp(1j * np.radians(turn_deg))
    return collision.with_columns(
        pl.col("timestamp") + (time - impact["timestamp"]),
        lon=lon + offset.imag / np.cos(np.radians(lat)),
        lat=lat + offset.real,
    )


def planted(positions, collision, count, seed=0):
    """Copies of the incident, each on its own bearing where and when some ship was under way. MMSIs count from 0."""
    random = np.random.default_rng(seed)
    step_deg = (pl.col("lon").diff().abs() + pl.col("lat").diff().abs()).over("mmsi")
    in_time = (pl.col("timestamp").diff().over("mmsi").dt.total_seconds() < 120) & (step_deg > 0.001)
    places = positions.filter(in_time).sample(count, seed=seed).select("lon", "lat", "timestamp")
    numbered = collision.with_columns(pl.col("mmsi").rank("dense").cast(pl.Int64) - 1)
    return pl.concat(
        moved(numbered.with_columns(pl.col("mmsi") + 2 * copy), *place, random.uniform(0, 360))
        for copy, place in enumerate(places.rows())
    )


def ranks_of_planted(encounters, count):
    """The rank that each planted pair would have had without the other copies."""
    real = encounters.filter(pl.col("mmsi") >= 2 * count)["severity"].to_numpy()
    pairs = encounters.filter(pl.col("mmsi") < 2 * count, pl.col("mmsi") // 2 == pl.col("mmsi_other") // 2)
    severity = np.zeros(count)
    np.maximum.at(severity, pairs["mmsi"].to_numpy() // 2, pairs["severity"].to_numpy())
    return 1 + len(real) - np.searchsorted(np.sort(real), severity)
