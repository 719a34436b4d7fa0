"""The training and validation segments that every encoder and control shares. Test segments are not in here."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

ENVIRONMENTS = ("density4", "geo4", "densitygeo16", "densityhour16")
UNLABELLED = -1


@dataclass(frozen=True)
class Part:
    rows: np.ndarray  # in the segment store
    labels: np.ndarray  # places in `Examples.classes`
    vessels: np.ndarray
    environments: np.ndarray  # a column for each of ENVIRONMENTS

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, chosen: np.ndarray) -> "Part":
        return Part(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def labelled(self) -> "Part":
        return self.where(self.labels != UNLABELLED)

    def environment(self, scheme: str) -> np.ndarray:
        return self.environments[:, ENVIRONMENTS.index(scheme)]

    def of_some_vessels(self, percent: int, seed: int) -> "Part":
        """That share of each class's vessels, and at least one. A smaller share lies within a larger one."""
        random, kept = np.random.default_rng(seed), []
        for label in np.unique(self.labels):
            vessels = random.permutation(np.unique(self.vessels[self.labels == label]))
            kept.append(vessels[: max(1, round(len(vessels) * percent / 100))])
        return self.where(np.isin(self.vessels, np.concatenate(kept)))


@dataclass(frozen=True)
class Examples:
    train: Part
    validation: Part
    classes: list[str]  # empty if nothing can be scored
    notes: list[str]  # what was left unscored, and why

    def save(self, folder: str | Path) -> None:
        with atomic_folder(folder) as partial:
            np.savez(partial / "train.npz", **vars(self.train))
            np.savez(partial / "validation.npz", **vars(self.validation))
            write_record({"classes": self.classes, "notes": self.notes}, partial / "examples.json")

    @classmethod
    def load(cls, folder: str | Path) -> "Examples":
        record = read_record(Path(folder, "examples.json"))
        with np.load(Path(folder, "train.npz")) as train, np.load(Path(folder, "validation.npz")) as validation:
            return cls(Part(**train), Part(**validation), **record)


def window_weights(vessels: np.ndarray, labels: np.ndarray, *, balanced: bool) -> np.ndarray:
    """With a day of context a ship's windows are much alike, so a busy ship counts for less than their number."""
    _, vessel, windows = np.unique(vessels, return_inverse=True, return_counts=True)
    weights = 1 / np.sqrt(windows[vessel])
    return weights / np.bincount(labels, weights)[labels] if balanced else weights


def class_weights(labels: np.ndarray, classes: int, *, balanced: bool) -> np.ndarray:
    """They average 1 over the segments."""
    counts = np.bincount(labels, minlength=classes)
    return len(labels) / (np.count_nonzero(counts) * np.maximum(counts, 1)) if balanced else np.ones(classes)
