"""Classifiers on real traffic, scored on ships that they were never taught. WAKESCOPE_REAL_DATA names the data.

Give any of `us`, `longliners` and `small_boats` to run only those.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import polars as pl

from tests.benchmarks.measure import show, timed
from tests.benchmarks.us_protocol import Day, part_of, read_us
from wakescope.ais.read import read_traffic
from wakescope.classifiers.applying import units
from wakescope.classifiers.classifier import DEFAULT
from wakescope.classifiers.embedding import MinuteParts
from wakescope.classifiers.examples import Examples, day_examples
from wakescope.classifiers.label_tables import Labels, read_labels
from wakescope.classifiers.learning import learn
from wakescope.classifiers.matching import with_labels
from wakescope.classifiers.models import CONTROL
from wakescope.classifiers.reports import ShipParts
from wakescope.classifiers.scores import CONFIDENCE, calibration_table, drawn_scores, outcomes
from wakescope.classifiers.teaching import teach
from wakescope.encoders.context.bank import Bank
from wakescope.encoders.context.network import ContextEncoder
from wakescope.encoders.context.pretraining import pretrain
from wakescope.settings.ais import AisSource, IngestSettings
from wakescope.settings.classifiers import ClassifierSettings
from wakescope.settings.encoders import ContextSettings

SEEDS = (0, 1, 2)
SHUFFLED_SHIPS = 1500


def show_scores(title, runs, at_least=None, no_worse=False):
    """`runs` are each seed's outcomes on the same ships. Intervals draw ships and seeds."""
    # One table, so that every seed and model gets the same draws of ships.
    numbered = (run.with_columns(pl.format("{} {}", "model", pl.lit(seed))) for seed, run in enumerate(runs))
    drawn = drawn_scores(pl.concat(numbered), seed=0)
    bootstrap = drawn[f"{DEFAULT} 0"][0]
    means = {
        model: bootstrap.over_seeds([drawn[f"{model} {seed}"][1]["macro_f1"] for seed in range(len(runs))])
        for model in runs[0]["model"].unique(maintain_order=True)
    }
    print(f"{title}, {bootstrap.vessels:,} ships: macro-F1")
    means[f"{DEFAULT} less {CONTROL}"] = means[DEFAULT] - means[CONTROL]
    targets = {DEFAULT: at_least, f"{DEFAULT} less {CONTROL}": 0 if no_worse else None}
    for model, scores in means.items():
        mean, low, high = bootstrap.interval(scores, CONFIDENCE)
        show(f"  {model} ({low:.3f} to {high:.3f})", mean, at_least=targets.get(model))
    bins = calibration_table(pl.concat(runs))
    error = (bins["stated"] - bins["right"]).abs().dot(bins["count"]) / bins["count"].sum()
    show("  stated probabilities are off by", error)


def show_shuffled(run):
    """Chance is what a model's own answers score when they are dealt to the cases at random."""
    print("  with shuffled labels: macro-F1 less chance")
    for (model,), said in run.group_by("model", maintain_order=True):
        bootstrap, scores = drawn_scores(said, seed=0)[model]
        given, predicted = (said.group_by(label=name).agg(pl.sum("count")) for name in ("label", "predicted"))
        both = given.join(predicted, "label", "left").fill_null(0)
        one, other = (both[name].to_numpy() / given["count"].sum() for name in ("count", "count_right"))
        mean, low, high = bootstrap.interval(scores["macro_f1"] - (2 * one * other / (one + other)).mean(), CONFIDENCE)
        show(f"    {model}: {mean:.3f}, with an interval up to {high:.3f} and from", low, at_most=0)


def bench_us(data, scratch):
    """The encoder is pretrained once, without the test ships. The seeds are the classifier's."""
    traffic = read_us(data)
    day = Day.of(traffic.positions, traffic.vessels)
    windows, timelines = day.windows(), day.timelines()
    encoder = ContextEncoder(ContextSettings().plain(), seed=0)
    pretrain(encoder, Bank.of(timelines, windows.filter(pl.col("part") != "test"), seed=0))

    labels = Labels.of_ship_types(traffic.vessels)
    with timed() as reading:
        parts = ShipParts([traffic.positions], scratch)
        embed = MinuteParts(timelines, parts, scratch).embedder(encoder)
        examples = Examples.joined(
            [day_examples(with_labels(part, labels).drop_nulls("label"), embed) for part in parts]
        )
    examples = replace(examples, rows=examples.rows.with_columns(weight=1.0))
    is_test = np.array([part_of(mmsi) == "test" for mmsi in examples.rows["mmsi"]])
    taught, tested = examples.take(~is_test), examples.take(is_test)

    def scored(taught, tested, seed):
        classifier = teach(taught, whole_ships=True, cases=taught.rows.height, seed=seed).final
        return outcomes(units(tested, whole_ships=True), classifier.predict(tested), classifier.labels)

    with timed() as teaching:
        runs = [scored(taught, tested, seed) for seed in SEEDS]
    moving = windows.filter("is_scored")
    show_scores("us, per ship with a moving window", [run.join(moving, "mmsi", "semi") for run in runs], at_least=0.75)
    show_scores("us, per ship, those at rest all day too", runs)
    show("  CPU to describe every labelled ship", reading.cpu_s, "s")
    show("  CPU to teach 70% of them", teaching.cpu_s / len(SEEDS), "s")

    shuffled = replace(examples, rows=examples.rows.with_columns(pl.col("label").shuffle(seed=0)))
    some = ~is_test & (np.random.default_rng(0).random(len(is_test)) < SHUFFLED_SHIPS / (~is_test).sum())
    show_shuffled(scored(shuffled.take(some), shuffled.take(is_test), seed=0))


def bench_fishing(name, data, scratch):
    """As a run does it: so few ships get no encoder. Each seed deals other folds."""
    traffic = read_traffic([AisSource(files=f"{data}/fishing/{name}.parquet")], None, IngestSettings())
    parts = ShipParts([traffic.positions], scratch)
    labels = read_labels("fishing", ClassifierSettings(labels=f"{data}/fishing/{name}_labels.csv"))
    runs = [learn(labels, parts, None, seed).outcomes for seed in SEEDS]
    show_scores(f"{name}, per report, five folds", runs, at_least=0.85, no_worse=True)
    shuffled = replace(labels, rows=labels.rows.with_columns(pl.col("label").shuffle(seed=0)))
    show_shuffled(learn(shuffled, parts, None, seed=0).outcomes)


def main():
    if not (data := os.environ.get("WAKESCOPE_REAL_DATA")):
        print("Skipped: WAKESCOPE_REAL_DATA does not name the folder of real data.")
        return
    with TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ("us", "longliners", "small_boats"):
            scratch = Path(mkdtemp(dir=folder))
            bench_us(data, scratch) if name == "us" else bench_fishing(name, data, scratch)


if __name__ == "__main__":
    main()
