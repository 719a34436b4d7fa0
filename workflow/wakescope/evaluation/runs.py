"""The records that stages leave beside their weights, and the choice of the winner from them."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from wakescope.encoders.config import CONTEXT, RECORD
from wakescope.storage.atomic import atomic_folder
from wakescope.storage.records import read_record, write_record

ENCODER_STAGES = ("probe", "finetune")


def read_run(folder: str | Path) -> dict[str, Any]:
    return read_record(Path(folder, RECORD))


def save_record(folder: str | Path, pretrained: str | Path, **notes: Any) -> None:
    """A stage without its weights. With no labels to learn, its `validation` is None, and the run goes on."""
    with atomic_folder(folder) as partial:
        write_record({"blueprint": read_run(pretrained)["blueprint"], **notes}, partial / RECORD)


def runs_in(jobs: Iterable[str]) -> list[Path]:
    """A job that trains classifiers leaves a folder for each."""
    return [record.parent for job in jobs for record in sorted(Path(job).glob(f"*/{RECORD}"))]


def pretrained_folders(candidates: list[str], winner: str | None) -> dict[str, str]:
    """By feature set. The winner is not known when jobs are planned, so its jobs are handed every encoder."""
    if winner and read_record(winner)["name"] == CONTEXT:
        return {}  # it has run its own extras
    configs = {folder: read_run(folder)["blueprint"] for folder in candidates}
    name = read_record(winner)["name"] if winner else configs[candidates[0]]["name"]
    return {config["feature_set"]: folder for folder, config in configs.items() if config["name"] == name}


def best_representation(candidates: list[str], winner: str) -> str:
    """`context` if it is a candidate and won, and otherwise the first."""
    return CONTEXT if CONTEXT in candidates and read_record(winner)["name"] == CONTEXT else candidates[0]


def choose_winner(runs: Iterable[dict[str, Any]], choose_by: str) -> dict[str, Any]:
    """The encoder with the best mean validation score over seeds; on a tie, or without scores, the first."""
    runs = list(runs)
    settings = {run["blueprint"]["name"]: run["blueprint"]["settings"] for run in runs}
    name = next(iter(settings))
    if runs[0]["validation"] is None:
        return {"name": name, "settings": settings[name], "stage": None, "validation": None}
    scores = {
        name: {
            stage: fmean(run["validation"] for run in runs if (run["blueprint"]["name"], run["stage"]) == (name, stage))
            for stage in ENCODER_STAGES
        }
        for name in settings
    }
    name = max(scores, key=lambda name: scores[name][choose_by])
    stage = max(ENCODER_STAGES, key=lambda stage: scores[name][stage])
    return {"name": name, "settings": settings[name], "stage": stage, "validation": scores}
