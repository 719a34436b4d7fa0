"""Gather a run's fitted parts into a model, and fit and test the judges."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.features.density import Density
from wakescope.features.store import SegmentStore
from wakescope.jobs import progress
from wakescope.maps.geodesy import Box, bounds_of
from wakescope.scoring.archive import archive_rows
from wakescope.scoring.card import card_markdown, make_card
from wakescope.scoring.description import FEATURE_SET, describe
from wakescope.scoring.judges import Judges, Sample
from wakescope.scoring.manifest import check_manifest, write_manifest
from wakescope.scoring.measures import held_out_measures
from wakescope.scoring.model import SavedSettings
from wakescope.scoring.scores import Scores
from wakescope.settings.features import FeatureSettings
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.audit import AUDIT_SCHEMA
from wakescope.storage.records import read_record, write_record
from wakescope.storage.tables import read_table, write_table

ARCHIVE_ROWS = 20_000


@dataclass(frozen=True)
class RunFiles:
    segments: str
    store: str
    embeddings: str
    vessels: str
    density: str
    shapes: str
    grids: str
    encoder: str
    behaviours: str
    behaviours_encoder: str  # the one whose embeddings were clustered
    clusters: str


def build_model(run: RunFiles, given: dict[str, Any], folder: str | Path) -> Scores:
    """`given` are the fields of `SavedSettings`, whose area may be None. Returns the scores of the test traffic."""
    segments, store, vessels = read_table(run.segments), SegmentStore.open(run.store), read_table(run.vessels)
    archive = _archive(run, segments, store, vessels)
    settings = SavedSettings(**given | {"area": given["area"] or _reach(archive, FeatureSettings(**given["features"]))})
    training, validation, test = (_sample(archive, store, split, settings) for split in ("train", "validation", "test"))
    channels = store.layout(FEATURE_SET).mask_groups("levelB")
    judges = Judges.fit(training, validation, channels, settings.scoring, settings.seed)
    tested = judges.judge(*test)
    encoder = read_record(Path(run.encoder, "encoder.json"))["blueprint"]["name"]
    card = make_card(settings, segments, encoder, validation[0].height, held_out_measures(*tested))

    with atomic_folder(folder) as out:
        second_encoder = ["behaviours_encoder"] if run.behaviours_encoder != run.encoder else []
        for name in ("shapes", "grids", "encoder", "behaviours", *second_encoder):
            shutil.copytree(getattr(run, name), out / name, ignore=shutil.ignore_patterns(".*"))
        (out / "density").mkdir()
        Density.load(run.density).without_folds().save(out / "density")
        store.scaler.save(out / "scaler.json")
        judges.save(out / "judges")
        write_table(vessels, out / "vessels.parquet")
        write_table(archive, out / "archive.parquet")
        write_record(settings.plain(), out / "settings.json")
        write_record(card, out / "card.json")
        write_manifest(out)
        (out / "README.md").write_text(card_markdown(card, settings), encoding="utf-8")  # unlisted: free to add notes
    return Scores(*tested, AUDIT_SCHEMA.to_frame(), check_manifest(Path(folder)))


def _archive(run: RunFiles, segments: pl.DataFrame, store: SegmentStore, vessels: pl.DataFrame) -> pl.DataFrame:
    embedding, behaviours = read_table(run.embeddings)["embedding"], BehaviourMap.load(run.behaviours)
    assigned = segments.select("segment_id").join(read_table(run.clusters), "segment_id", maintain_order="left")
    clusters = assigned["cluster"].to_numpy()
    parts = []
    for start in progress(range(0, segments.height, ARCHIVE_ROWS), "Archiving segments"):
        rows = np.arange(start, min(start + ARCHIVE_ROWS, segments.height))
        parts.append(
            archive_rows(segments[rows], store, rows, embedding[rows].to_numpy(), clusters[rows], vessels, behaviours)
        )
    return pl.concat(parts).with_columns(segments["split"])


def _reach(archive: pl.DataFrame, features: FeatureSettings) -> Box:
    """The area of a run that set none: wherever it has segments, and their neighbours."""
    lon, lat = (archive[f"path_{axis}"].to_numpy().ravel() for axis in ("lon", "lat"))
    west, south, east, north = (
        round(edge, 4) for edge in bounds_of(lon, lat, features.neighbours.radius_m + features.density.margin_m)
    )
    return west, south, east, north


def _sample(archive: pl.DataFrame, store: SegmentStore, split: str, settings: SavedSettings) -> Sample:
    """Whole voyages, drawn at random up to the limit."""
    of_split = archive.select("traj_id", "split").with_row_index().filter(split=split)
    voyages = of_split.group_by("traj_id").len().sort("traj_id").sample(fraction=1, shuffle=True, seed=settings.seed)
    drawn = voyages.filter(pl.col("len").cum_sum() - pl.col("len") < settings.scoring.sample_segments)
    rows = of_split.join(drawn, "traj_id", "semi")["index"].sort().to_numpy()
    table = archive[rows].drop("split")
    return table, describe(store, rows, table["embedding"].to_numpy(), table["ship_group"])
