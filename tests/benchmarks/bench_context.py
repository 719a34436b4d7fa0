"""`context` against the context trees on NOAA's day in WAKESCOPE_REAL_DATA: seven ship types from motion alone.

Nothing is chosen here. The design, the stage that is the headline and the controls' settings were all fixed on
validation ships, which now join the training ships. It takes about a quarter of an hour on one core.
"""

import os
from collections import defaultdict
from functools import partial

import numpy as np
import polars as pl
import torch

from tests.benchmarks.measure import show, timed
from tests.benchmarks.us_protocol import Day, read_us, thinned
from wakescope.encoders.context.bank import Bank
from wakescope.encoders.context.network import DAY_SPAN_MIN, ContextEncoder
from wakescope.encoders.context.pretraining import pretrain, untrained_like
from wakescope.encoders.context.teaching import ENCODER_RATES, Lessons, teach
from wakescope.evaluation.boosting import boosted_log_probabilities, fit_boosted_trees
from wakescope.evaluation.bootstrap import VesselBootstrap
from wakescope.segments.context_statistics import context_statistics
from wakescope.segments.examples import window_weights
from wakescope.settings.encoders import ContextSettings
from wakescope.ship_types import SHIP_TYPES

SEEDS = (0, 1, 2)
FEW_SHIPS, DRAWS_A_SEED = 20, 2
THINNED_S = 180
HEADLINE = {"all labels": "finetune", "20 ships a type": "probe"}


class Trial:
    """Collects what each model predicts for the test windows, under each way of teaching it."""

    def __init__(self, day):
        self.timelines, windows = day.timelines(), day.windows()
        known = windows.filter(pl.col("part") != "test")
        self.bank = Bank.of(self.timelines, known, 0)
        self.train, self.test = known.filter("is_scored"), windows.filter("is_scored", part="test")
        self.statistics = [self.timelines.apply(context_statistics, part) for part in (self.train, self.test)]
        self.bootstrap = VesselBootstrap(*self.test["label", "mmsi"].to_numpy().T, len(SHIP_TYPES), 2000, 0)
        self.predicted, self.embeddings = defaultdict(list), {}

    def pretrained(self, seed):
        encoder = ContextEncoder(ContextSettings().plain(), seed)
        with timed() as took:
            pretrain(encoder, self.bank)
        show(f"Pretraining, seed {seed}", took.cpu_s, "CPU s", at_most=240)
        return encoder

    def run(self, teaching, labels, encoder, stages):
        """`labels` has one for each training window, and -1 where it is not taught."""
        is_taught, (mmsi, minute) = labels >= 0, self.train["mmsi", "minute"].to_numpy().T
        lessons = Lessons(mmsi, minute, labels, np.zeros((len(labels), 0), np.float32)).where(is_taught)
        weights = window_weights(lessons.mmsi, lessons.labels, balanced=True)
        trees = fit_boosted_trees(self.statistics[0][is_taught], lessons.labels, weights, encoder.seed)
        self.predicted[teaching, "trees"].append(boosted_log_probabilities(trees, self.statistics[1]).argmax(1))
        for stage in stages:
            start = encoder if stage in ("probe", "finetune") else untrained_like(encoder, self.bank)
            classifier = teach(start, self.bank, lessons, len(SHIP_TYPES), ENCODER_RATES[stage])
            if (taught := classifier.encoder) not in self.embeddings:
                embed = partial(taught.embed, spans_min=[DAY_SPAN_MIN])
                self.embeddings[taught] = self.timelines.apply(embed, self.test)
            logits = classifier.logits(self.embeddings[taught], lessons.surroundings)
            self.predicted[teaching, stage].append(logits.argmax(1))

    def labels(self, keep=None, shuffle=None):
        """All labels, those of a few ships of each type drawn by the seed `keep`, or those of other ships."""
        ships = self.train.select("mmsi", "label").unique(maintain_order=True)
        if keep is not None:
            ships = ships.filter(pl.int_range(pl.len()).shuffle(keep).over("label") < FEW_SHIPS)
        if shuffle is not None:
            ships = ships.with_columns(pl.col("label").shuffle(shuffle))
        return self.train["mmsi"].replace_strict(ships["mmsi"], ships["label"], default=-1).to_numpy()

    def draws(self, teaching, model):
        runs = [self.bootstrap.scores(predicted)["macro_f1"] for predicted in self.predicted[teaching, model]]
        return self.bootstrap.over_seeds(runs)

    def report(self, title, targets):
        print(f"{title}: {self.test.height:,} windows of {self.bootstrap.vessels:,} test ships, macro-F1")
        for teaching, model in sorted(self.predicted):
            score, low, high = self.bootstrap.interval(self.draws(teaching, model), 0.95)
            show(f"  {teaching}: {model} ({low:.3f} to {high:.3f})", score)
        for (teaching, control), target in targets.items():
            lead = self.draws(teaching, HEADLINE[teaching]) - self.draws(teaching, control)
            lead, low, high = self.bootstrap.interval(lead, 0.95)
            show(
                f"  {teaching}: {HEADLINE[teaching]} less {control} ({low:+.3f} to {high:+.3f})", lead, at_least=target
            )


def main():
    if not (folder := os.environ.get("WAKESCOPE_REAL_DATA")):
        print("Skipped: set WAKESCOPE_REAL_DATA to the folder that holds us/positions.parquet.")
        return
    torch.set_num_threads(1)
    traffic = read_us(folder)
    trial = Trial(Day.of(traffic.positions, traffic.vessels))
    for seed in SEEDS:
        encoder = trial.pretrained(seed)
        trial.run("all labels", trial.labels(), encoder, ENCODER_RATES)
        for draw in range(DRAWS_A_SEED):
            trial.run("20 ships a type", trial.labels(keep=DRAWS_A_SEED * seed + draw), encoder, ["probe", "scratch"])
        trial.run("shuffled labels", trial.labels(shuffle=seed), encoder, ["probe"])
    targets = {("all labels", "trees"): 0.03, ("all labels", "scratch"): None}
    trial.report("As received", targets | {("20 ships a type", "trees"): 0.06, ("20 ships a type", "scratch"): 0.06})
    guesses = np.random.default_rng(0).integers(len(SHIP_TYPES), size=trial.test.height)
    show("  Guessing at random", trial.bootstrap.scores(guesses)["macro_f1"][0])

    trial = Trial(Day.of(thinned(traffic.positions, THINNED_S), traffic.vessels))
    encoder = trial.pretrained(SEEDS[0])
    trial.run("all labels", trial.labels(), encoder, ["finetune"])
    for draw in range(3):
        trial.run("20 ships a type", trial.labels(keep=draw), encoder, ["probe"])
    title = f"A report every {THINNED_S} s and no heading, one seed"
    trial.report(title, dict.fromkeys([("all labels", "trees"), ("20 ships a type", "trees")]))


if __name__ == "__main__":
    main()
