"""From predictions to the tables of scores, with intervals and paired comparisons."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from wakescope.encoders.metrics import METRICS, confusion
from wakescope.evaluation.bootstrap import VesselBootstrap
from wakescope.evaluation.predictions import KEY, Predictions, Run
from wakescope.evaluation.runs import ENCODER_STAGES
from wakescope.segments.examples import ENVIRONMENTS, Part

Row = dict[str, Any]
ENDS = ("", "_low", "_high")
SEED_KEY = KEY | {"seed": pl.Int64, "split": pl.String}
FIGURES = {
    **{metric + end: pl.Float64 for metric in METRICS for end in ENDS},
    **{f"unseen_{metric}{end}": pl.Float64 for metric in METRICS for end in ENDS},
    **dict.fromkeys(["density_variance", "worst_density_accuracy"], pl.Float64),
    **dict.fromkeys(["segments", "vessels", "unseen_segments", "unseen_vessels"], pl.Int64),
}
GAINS = {f"{metric}_gain{end}": pl.Float64 for metric in METRICS for end in ENDS}
SCHEMAS: dict[str, dict[str, Any]] = {
    "scores": SEED_KEY | FIGURES | {"control": pl.Boolean},
    "summary": KEY | {"seeds": pl.Int64, "split": pl.String} | FIGURES | {"control": pl.Boolean},
    "label_curve": KEY | {"percent": pl.Int64, "seeds": pl.Int64, "split": pl.String} | FIGURES | GAINS,
    "confusion": SEED_KEY | {"true": pl.String, "predicted": pl.String, "segments": pl.Int64},
    "environments": SEED_KEY
    | {"scheme": pl.String, "environment": pl.Int64, "segments": pl.Int64, "accuracy": pl.Float64},
    "comparisons": KEY
    | {"control": pl.String, "on": pl.String, "vessels": pl.Int64, "metric": pl.String}
    | dict.fromkeys(["score", "control_score", *(f"difference{end}" for end in ENDS)], pl.Float64),
}


class HeldOut:
    """The labelled segments of one split."""

    def __init__(self, part: Part, seen_vessels: np.ndarray, classes: list[str], bootstrap: dict[str, Any]) -> None:
        self.part, self.classes, self.confidence = part, classes, bootstrap["confidence"]
        subsets = {"": np.ones(len(part), bool), "unseen_": ~np.isin(part.vessels, seen_vessels)}
        self.subsets = {prefix: chosen for prefix, chosen in subsets.items() if chosen.any()}
        self.bootstraps = {
            prefix: VesselBootstrap(
                part.labels[chosen], part.vessels[chosen], len(classes), bootstrap["bootstrap_draws"], bootstrap["seed"]
            )
            for prefix, chosen in self.subsets.items()
        }

    def draws(self, seeds: list[np.ndarray], prefix: str) -> dict[str, np.ndarray]:
        bootstrap = self.bootstraps[prefix]
        runs = [bootstrap.scores(predicted[self.subsets[prefix]]) for predicted in seeds]
        return {metric: bootstrap.over_seeds([run[metric] for run in runs]) for metric in METRICS}

    def figures(self, seeds: list[np.ndarray]) -> Row:
        """The mean over the predictions of one or more seeds."""
        row: Row = {"unseen_segments": 0, "unseen_vessels": 0}
        for prefix, bootstrap in self.bootstraps.items():
            row |= {f"{prefix}segments": len(bootstrap.truth), f"{prefix}vessels": bootstrap.vessels}
            for metric, draws in self.draws(seeds, prefix).items():
                row |= _with_ends(prefix + metric, bootstrap.interval(draws, self.confidence))
        density = np.array([self.by_environment(predicted, "density4")[2] for predicted in seeds])
        return row | {"density_variance": density.var(1).mean(), "worst_density_accuracy": density.min(1).mean()}

    def by_environment(self, predicted: np.ndarray, scheme: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The environments that occur, their segments and their accuracy."""
        codes, places, counts = np.unique(self.part.environment(scheme), return_inverse=True, return_counts=True)
        return codes, counts, np.bincount(places, predicted == self.part.labels) / counts

    def environment_rows(self, predicted: np.ndarray) -> Iterator[Row]:
        for scheme in ENVIRONMENTS:
            for code, count, accuracy in zip(*self.by_environment(predicted, scheme), strict=True):
                yield {"scheme": scheme, "environment": int(code), "segments": int(count), "accuracy": accuracy}

    def confusion_rows(self, predicted: np.ndarray) -> Iterator[Row]:
        for (true, guess), count in np.ndenumerate(confusion(self.part.labels, predicted, len(self.classes))):
            yield {"true": self.classes[true], "predicted": self.classes[guess], "segments": int(count)}

    def gains(self, pretrained: list[np.ndarray], scratch: list[np.ndarray]) -> Row:
        return {
            f"{row['metric']}_gain{end}": row[f"difference{end}"]
            for row in self.compare(pretrained, scratch)
            for end in ENDS
            if row["on"] == "all"
        }

    def compare(self, encoder: list[np.ndarray], control: list[np.ndarray]) -> Iterator[Row]:
        """Paired: both are scored on the same draw of vessels."""
        for prefix, bootstrap in self.bootstraps.items():
            ours, theirs = self.draws(encoder, prefix), self.draws(control, prefix)
            for metric in METRICS:
                yield {
                    "on": "unseen" if prefix else "all",
                    "vessels": bootstrap.vessels,
                    "metric": metric,
                    "score": ours[metric][0],
                    "control_score": theirs[metric][0],
                    **_with_ends("difference", bootstrap.interval(ours[metric] - theirs[metric], self.confidence)),
                }


def score_tables(
    predictions: Predictions, splits: dict[str, HeldOut], winner: dict[str, Any]
) -> dict[str, pl.DataFrame]:
    """Each prediction covers the segments of `splits`, one after the other."""
    rows: dict[str, list[Row]] = {name: [] for name in SCHEMAS}
    end = 0
    for split, held in splits.items():
        start, end = end, end + len(held.part)
        if start == end:
            continue
        groups: dict[Run, dict[int, np.ndarray]] = defaultdict(dict)
        for run, predicted in sorted(predictions.items()):
            groups[run._replace(seed=0)][run.seed] = predicted[start:end]
        for run, seeds in groups.items():
            key = run._asdict() | {"split": split, "seeds": len(seeds), "control": run.stage not in ENCODER_STAGES}
            summary = key | held.figures(list(seeds.values()))
            scratch = groups.get(run._replace(stage="scratch"))
            if scratch and run.stage in ("finetune", "scratch") and run.feature_set == "debiased":
                gains = held.gains(list(seeds.values()), list(scratch.values())) if run.stage == "finetune" else {}
                rows["label_curve"].append(summary | gains)
            if run.percent < 100:
                continue
            rows["summary"].append(summary)
            for seed, predicted in seeds.items():
                key = key | {"seed": seed}
                rows["scores"].append(key | held.figures([predicted]))
                rows["confusion"] += [key | row for row in held.confusion_rows(predicted)]
                rows["environments"] += [key | row for row in held.environment_rows(predicted)]
        if split == "test":
            rows["comparisons"] += _against_controls(groups, held, winner)
    return {name: pl.DataFrame(rows[name], schema=schema) for name, schema in SCHEMAS.items()}


def class_notes(splits: dict[str, HeldOut], min_vessels: int) -> list[str]:
    """Where a score rests on a class that is missing or tiny."""
    parts = {}
    for split, held in splits.items():
        parts[f"The {split} data"] = held.part
        if "unseen_" in held.subsets and not (unseen := held.subsets["unseen_"]).all():
            parts[f"The unseen part of the {split} data"] = held.part.where(unseen)
    notes, classes = [], next(iter(splits.values())).classes
    for name, part in parts.items():
        vessels = {group: len(np.unique(part.vessels[part.labels == label])) for label, group in enumerate(classes)}
        if missing := [group for group, count in vessels.items() if count == 0]:
            notes.append(f"{name} has no vessel of: {', '.join(missing)}. Its macro-F1 is over the others.")
        if tiny := [f"{group} ({count})" for group, count in vessels.items() if 0 < count < min_vessels]:
            notes.append(f"{name} has very few vessels of: {', '.join(tiny)}. Its scores are unreliable.")
    return notes


def _against_controls(groups: dict[Run, dict[int, np.ndarray]], held: HeldOut, winner: dict[str, Any]) -> Iterator[Row]:
    for control, seeds in groups.items():
        best = Run(winner["name"], control.feature_set, winner["stage"], 100, 0)
        is_control = control.stage == "control" or (control.model == best.model and control.stage not in ENCODER_STAGES)
        if is_control and control.percent == 100:
            name = control.model if control.stage == "control" else control.stage
            for row in held.compare(list(groups[best].values()), list(seeds.values())):
                yield best._asdict() | {"control": name} | row


def _with_ends(name: str, values: tuple[float, float | None, float | None]) -> Row:
    return {name + end: value for end, value in zip(ENDS, values, strict=True)}
