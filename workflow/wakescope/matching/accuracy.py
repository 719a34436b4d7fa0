"""Accuracy per label: as the paper computes it, on held-out vessels, and each beside chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wakescope.matching.hungarian import Codes, count_hits, count_pairs, match, vessel_blocks

MAPPINGS = {"one_to_one": True, "many_to_one": False}
# With more vessels, one shuffle differs less from the next, so fewer give the same precision.
FEW_BLOCKS = 2000
FEWEST_SHUFFLES = 50  # for a p-value to fall well below 0.05
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class MappingSplit:
    """Clusters of all items. The mapping is fitted on some of them and scored on others, or on the same."""

    clusters: Codes
    fitted_on: Mask
    scored_on: Mask

    @classmethod
    def on_all(cls, clusters: Codes) -> Self:
        everything = np.ones(len(clusters), bool)
        return cls(clusters, everything, everything)


@dataclass(frozen=True)
class _Cells:
    """How many items each block has in each cluster: all that a shuffle of the blocks' labels needs."""

    clusters: Codes
    blocks: Codes
    items: Codes
    k: int

    def count(self, block_labels: Codes, labels: int) -> NDArray[np.float64]:
        return count_pairs(self.clusters, block_labels[self.blocks], (self.k, labels), self.items)


def encode(labels: pl.Series) -> tuple[list[str], Codes, Mask]:
    """The labels' names, the codes of the labelled items, and which items those are."""
    known = labels.drop_nulls()
    codes = known.rank("dense").cast(pl.Int64).to_numpy() - 1
    return known.unique().sort().to_list(), codes, labels.is_not_null().to_numpy()


def score_mappings(
    splits: Sequence[MappingSplit], labels: pl.Series, groups: Codes, shuffles: int, seed: int
) -> pl.DataFrame:
    """mapping, label, items, accuracy, chance, p_value. Hits are pooled, and each item is scored in one split.

    `p_value` is of a mapping's mean accuracy: the share of shuffles, with the true labels as one, that reach it.
    """
    names, codes, known = encode(labels)
    block, block_labels = vessel_blocks(codes, groups[known])
    block_sizes = np.bincount(block)
    cells = [
        tuple(_cells(split.clusters[known], block, mask[known]) for mask in (split.fitted_on, split.scored_on))
        for split in splits
    ]

    def accuracies(labels_of_blocks: Codes) -> NDArray[np.float64]:
        hits = np.zeros((len(MAPPINGS), len(names)))
        for fitted, scored in cells:
            costs, counts = fitted.count(labels_of_blocks, len(names)), scored.count(labels_of_blocks, len(names))
            hits += [count_hits(counts, match(costs, one_to_one=one_to_one)) for one_to_one in MAPPINGS.values()]
        return hits / np.bincount(labels_of_blocks, block_sizes)

    accuracy = accuracies(block_labels)
    by_chance = np.array([accuracies(shuffled) for shuffled in _shuffled(block_labels, shuffles, seed)])
    as_good = (by_chance.mean(axis=2) >= accuracy.mean(axis=1) - 1e-12).sum(axis=0)
    return pl.DataFrame(
        {
            "mapping": np.repeat(list(MAPPINGS), len(names)),
            "label": names * len(MAPPINGS),
            "items": np.tile(np.bincount(codes), len(MAPPINGS)),
            "accuracy": accuracy.ravel(),
            "chance": by_chance.mean(axis=0).ravel(),
            "p_value": np.repeat((as_good + 1) / (len(by_chance) + 1), len(names)),
        }
    )


def score_given(mapped: pl.Series, labels: pl.Series, groups: Codes, shuffles: int, seed: int) -> pl.DataFrame:
    """label, items, accuracy, chance, for labels that were `mapped` without a look at these items."""
    names, codes, known = encode(labels)
    given = mapped.filter(known).replace_strict(names, range(len(names)), default=-1, return_dtype=pl.Int64).to_numpy()
    block, block_labels = vessel_blocks(codes, groups[known])

    def accuracies(truth: Codes) -> NDArray[np.float64]:
        return np.bincount(truth, truth == given) / np.bincount(truth)

    chance = np.mean([accuracies(shuffled[block]) for shuffled in _shuffled(block_labels, shuffles, seed)], axis=0)
    return pl.DataFrame({"label": names, "items": np.bincount(codes), "accuracy": accuracies(codes), "chance": chance})


def _shuffled(block_labels: Codes, shuffles: int, seed: int) -> Iterator[Codes]:
    random = np.random.default_rng(seed)
    for _ in range(min(shuffles, max(FEWEST_SHUFFLES, shuffles * FEW_BLOCKS // len(block_labels)))):
        yield random.permutation(block_labels)


def _cells(clusters: Codes, block: Codes, among: Mask) -> _Cells:
    k = max(int(clusters.max()) + 1, 1)
    keys, items = np.unique((block * (k + 1) + clusters + 1)[among], return_counts=True)
    return _Cells(keys % (k + 1) - 1, keys // (k + 1), items, k)
