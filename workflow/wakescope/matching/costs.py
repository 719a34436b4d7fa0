"""A scheme's cost matrix with its assignments, and the cross-walk between schemes that share clusters."""

import numpy as np
import polars as pl

from wakescope.matching.accuracy import MAPPINGS, encode
from wakescope.matching.hungarian import Codes, count_pairs, match

COST_SCHEMA = pl.Schema(
    {
        "method": pl.String(),
        "scheme": pl.String(),
        "cluster": pl.Int64(),
        "label": pl.String(),
        "items": pl.Int64(),
        **dict.fromkeys(MAPPINGS, pl.Boolean()),
    }
)


def cost_matrix(method: str, clusters: Codes, k: int, labels: pl.Series) -> pl.DataFrame:
    """A row per cluster and label: the items that they share, and whether each mapping pairs them."""
    names, codes, known = encode(labels)
    if not (names and k):
        return COST_SCHEMA.to_frame()
    counts = count_pairs(clusters[known], codes, (k, len(names)))
    pairs = {
        mapping: (match(counts, one_to_one=one_to_one)[:, None] == np.arange(len(names))).ravel()
        for mapping, one_to_one in MAPPINGS.items()
    }
    cells = {"cluster": np.repeat(np.arange(k), len(names)), "label": names * k, "items": counts.ravel()}
    return pl.DataFrame({"method": method, "scheme": labels.name, **cells, **pairs}, schema=COST_SCHEMA)


def mapped_labels(costs: pl.DataFrame, scheme: str, mapping: str, clusters: Codes) -> pl.Series:
    """Null for noise and for a cluster without a label. `costs` is of one method."""
    pairs = costs.filter(pl.col("scheme") == scheme, mapping)
    named = pl.Series(f"{scheme}_{mapping}", clusters)
    return named.replace_strict(pairs["cluster"], pairs["label"], default=None, return_dtype=pl.String)


def crosswalk(costs: pl.DataFrame) -> pl.DataFrame:
    """The share of a label that goes to another scheme's: P(cluster | from) P(to | cluster), summed over clusters."""
    shared, items = costs.filter(pl.col("items") > 0), pl.col("items")
    into = shared.select(
        "cluster", from_scheme="scheme", from_label="label", into=items / items.sum().over("scheme", "label")
    )
    out_of = shared.select(
        "cluster", to_scheme="scheme", to_label="label", out_of=items / items.sum().over("scheme", "cluster")
    )
    keys = ["from_scheme", "to_scheme", "from_label", "to_label"]
    return (
        into.join(out_of, on="cluster", maintain_order="left_right")
        .filter(pl.col("from_scheme") != pl.col("to_scheme"))
        .group_by(keys)
        .agg(share=(pl.col("into") * pl.col("out_of")).sum().round(12))
        .sort(*keys[:3], -pl.col("share"), "to_label")
    )
