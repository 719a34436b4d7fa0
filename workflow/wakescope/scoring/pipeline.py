"""The workflow's stages, chained with a model's settings and fitted parts."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from wakescope.clusters.behaviour_map import BehaviourMap
from wakescope.encoders.inference import embed
from wakescope.encoders.saved import load_network
from wakescope.features.compute import feature_slices
from wakescope.features.density import Density
from wakescope.features.layout import Layout, Scaler
from wakescope.features.store import SegmentStore
from wakescope.maps.grids import Grids
from wakescope.maps.shapes import Shapes
from wakescope.scoring.description import FEATURE_SET, archive_rows, describe
from wakescope.scoring.detectors import Detectors
from wakescope.scoring.manifest import has_part
from wakescope.segments.cutting import Segments, cut_segments
from wakescope.settings.scoring import SavedSettings
from wakescope.ship_types.codes import ship_group
from wakescope.storage.audit import audit_rows
from wakescope.storage.parts import write_parts
from wakescope.storage.tables import read_table, scan_table
from wakescope.tracks.build import TrackBuilder

Scored = tuple[pl.DataFrame, pl.DataFrame]  # segments and voyages
SIZES = ("length", "width", "to_bow", "to_stern", "to_port", "to_starboard")


class Pipeline:
    def __init__(self, folder: Path, settings: SavedSettings, shapes: Shapes, behaviours: BehaviourMap) -> None:
        self.settings, self.shapes, self.behaviours = settings, shapes, behaviours
        self.vessels = read_table(folder / "vessels.parquet")
        self.grids, self.density = Grids.load(folder / "grids"), Density.load(folder / "density")
        self.scaler = Scaler.load(folder / "scaler.json")
        self.encoder = load_network(folder / "encoder")
        second = "behaviours_encoder"
        self.behaviours_encoder = load_network(folder / second) if has_part(folder, second) else None
        channels = Layout(self.scaler, FEATURE_SET).mask_groups("levelB")
        self.detectors = Detectors.load(folder, channels, self.settings.scoring)

    def vessel_facts(self, heard: pl.DataFrame) -> pl.DataFrame:
        """What a ship declares now is what gets checked. Its size is the one that training used, if any."""
        both = heard.join(self.vessels, "mmsi", "left", suffix="_saved")
        return both.select(
            "mmsi",
            *(pl.coalesce(name, f"{name}_saved") for name in ("name", "ship_type")),
            *(pl.coalesce(f"{name}_saved", name).alias(name) for name in SIZES),
        ).with_columns(ship_group=ship_group(pl.col("ship_type")))

    def score_day(self, positions: pl.DataFrame, vessels: pl.DataFrame) -> tuple[pl.DataFrame, list[Scored]]:
        """One UTC day's audit, and its voyages some at a time. Each stage waits on disk: a busy day is gigabytes."""
        builder, settings = TrackBuilder(self.shapes, self.settings.tracks), self.settings.features
        with TemporaryDirectory() as scratch:
            tracks, features = Path(scratch, "tracks.parquet"), Path(scratch, "features.parquet")
            write_parts(builder.batches(positions.lazy()), tracks)
            write_parts(feature_slices(scan_table(tracks), vessels, self.grids, self.density, settings), features)
            scored, read, kept, short = [], 0, 0, 0
            for part in cut_segments(scan_table(features), self.scaler.origin, settings):
                scored += [self._score(part, vessels)] if part.table.height else []
                read, kept = read + part.points_read, kept + int(part.arrays.lengths.sum())
                short += part.points_in_short_tails
        day, dropped = positions["timestamp"][0].date(), {"too_short_for_a_segment": short}
        cutting = audit_rows("segments", "all", day, read=read, kept=kept, dropped=dropped)
        return pl.concat([builder.audit(), cutting]), scored

    def _score(self, segments: Segments, vessels: pl.DataFrame) -> Scored:
        table, store = segments.table, SegmentStore(segments.arrays, self.scaler)
        rows = np.arange(table.height)
        embedding = embed(self.encoder, store, rows)
        clusters = self.behaviours.assign(
            embed(self.behaviours_encoder, store, rows) if self.behaviours_encoder else embedding
        )
        archived = archive_rows(table, store, rows, embedding, clusters, vessels, self.behaviours)
        return self.detectors.score(archived, describe(store, rows, archived))
