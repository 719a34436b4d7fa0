"""The fitted anomaly detectors and type classifier, and the two tables that they give."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from safetensors.numpy import load, save

from wakescope.scoring.anomaly import fit_anomaly, rate_anomaly
from wakescope.scoring.anomaly_methods import DETECTORS, Arrays, Channels
from wakescope.scoring.description import Description
from wakescope.scoring.voyage_type import Votes, calibrate, fit_voyage_type, predict_voyage_type, vote
from wakescope.settings.scoring import ScoringSettings
from wakescope.ship_types import SHIP_GROUPS

FOLDER = "judges"  # in a saved model
Sample = tuple[pl.DataFrame, Description]  # rows of an archive, and the same segments described


@dataclass(frozen=True)
class Detectors:
    anomaly: dict[str, Arrays]
    classifier: Arrays
    channels: Channels
    settings: ScoringSettings

    @classmethod
    def fit(
        cls, training: Sample, validation: Sample, channels: Channels, settings: ScoringSettings, seed: int
    ) -> Self:
        """Fitted on `training`, and calibrated on `validation`."""
        anomaly = fit_anomaly(training[1], validation[1], settings.anomaly, seed)
        classifier = fit_voyage_type(training[1], training[0]["mmsi"].to_numpy(), settings.voyage_type, seed)
        classifier = calibrate(classifier, validation[1])
        return cls(anomaly, classifier, channels, settings)

    @property
    def groups(self) -> list[str]:
        """Those that the classifier can predict."""
        return [SHIP_GROUPS[group] for group in self.classifier.get("groups", [])]

    def score(self, parts: Iterable[Sample]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The segments and the voyages. There must be a part; a voyage may lie in several."""
        rated, votes = [], []
        for table, description in parts:
            rated.append(table.hstack(rate_anomaly(self.anomaly, description, self.channels, self.settings.anomaly)))
            votes.append(vote(self.classifier, description))
        segments, all_votes = pl.concat(rated), Votes(*map(np.concatenate, zip(*votes, strict=True)))
        peak = pl.col("anomaly_score").arg_max()
        voyages = segments.group_by("traj_id").agg(
            pl.first("mmsi", "name"),
            pl.min("start"),
            pl.max("end"),
            segments=pl.len(),
            behaviour=pl.col("behaviour").mode().min(),
            peak_anomaly=pl.max("anomaly"),
            peak_score=pl.max("anomaly_score"),
            peak_at=pl.col("start").get(peak),
            drivers=pl.col("drivers").get(peak),
        )
        types = predict_voyage_type(self.classifier, all_votes, self.settings.voyage_type)
        return segments, voyages.join(types, "traj_id").sort("traj_id")

    def save(self, model: Path) -> None:
        folder = model / FOLDER
        folder.mkdir()
        for name, arrays in {**self.anomaly, "voyage_type": self.classifier}.items():
            # safetensors would write a strided array's memory as it lies.
            (folder / f"{name}.safetensors").write_bytes(save({key: array.copy("C") for key, array in arrays.items()}))

    @classmethod
    def load(cls, model: Path, channels: Channels, settings: ScoringSettings) -> Self:
        def arrays(name: str) -> Arrays:
            return load((model / FOLDER / f"{name}.safetensors").read_bytes())

        return cls({name: arrays(name) for name in DETECTORS}, arrays("voyage_type"), channels, settings)
