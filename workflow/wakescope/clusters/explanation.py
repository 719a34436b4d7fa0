"""Kernel SHAP of soft cluster membership, through the encoder, with whole features as players."""

from collections.abc import Callable

import numpy as np
import polars as pl
import shap

from wakescope.clusters.behaviour_map import NOISE, BehaviourMap
from wakescope.clusters.tables import KEYS
from wakescope.features.store import SegmentStore
from wakescope.jobs import progress
from wakescope.settings.clusters import ShapSettings

Model = Callable[[np.ndarray, np.ndarray], np.ndarray]
SCHEMA = pl.Schema(
    {
        **dict.fromkeys(KEYS, pl.String()),
        **{"cluster": pl.Int32(), "segment_id": pl.Int64(), "feature": pl.String()},
        **dict.fromkeys(["shap", "base", "membership"], pl.Float64()),
    }
)


def kernel_shap(
    model: Model,
    x: np.ndarray,
    valid: np.ndarray,
    background: np.ndarray,
    players: dict[str, list[int]],
    coalitions: int,
) -> tuple[np.ndarray, np.ndarray]:
    """SHAP values [players, outputs] of one segment [steps, width], and the outputs with every feature absent.

    An absent feature takes its whole course over time from each of the `background` segments in turn.
    """
    background = background * valid[:, None]
    owns = np.zeros((len(players), x.shape[1]), bool)
    for player, channels in enumerate(players.values()):
        owns[player, channels] = True
    # A feature that equals its stand-ins has no effect; leaving it out keeps sampling noise off it.
    active = np.flatnonzero(owns @ (background != x).any(axis=(0, 1)))

    def play(present: np.ndarray) -> np.ndarray:
        own = (present.astype(bool) @ owns[active])[:, None]
        steps = np.broadcast_to(valid, (len(present), len(valid)))
        return np.array([model(np.where(own, x, other), steps) for other in background], np.float64).mean(axis=0)

    nobody = np.zeros((1, len(active)))
    base = play(nobody)[0]
    values = np.zeros((len(players), len(base)))
    if len(active):
        # shap's default would keep only ten features.
        found = shap.KernelExplainer(play, nobody).shap_values(
            nobody + 1, nsamples=coalitions, l1_reg=False, silent=True
        )
        values[active] = np.reshape(found, (len(active), len(base)))
    return values, base


def choose_explained(members: pl.DataFrame, first_method: str, settings: ShapSettings) -> pl.DataFrame:
    """The first members of each cluster in the pool's random order, which all methods share.

    When the budget is short, every cluster gets one before any gets two; `first_method` and large clusters go first.
    """
    picks = (
        members.filter(pl.col("cluster") != NOISE)
        .with_columns(turn=pl.int_range(pl.len()).over("method", "cluster"))
        .filter(pl.col("turn") < settings.per_cluster)
        .sort("turn", pl.col("method") != first_method, "cluster", "method")
    )
    return picks.filter(pl.col("row").is_in(picks["row"].unique(maintain_order=True).head(settings.segments).implode()))


def explain(
    embed: Model,
    store: SegmentStore,
    feature_set: str,
    picks: pl.DataFrame,
    maps: dict[str, BehaviourMap],
    settings: ShapSettings,
    seed: int,
) -> pl.DataFrame:
    """For each pick, a row for each feature: its part in the segment's membership of its own cluster."""
    players, random = store.layout(feature_set).players, np.random.default_rng(seed)
    np.random.seed(seed)  # noqa: NPY002 (shap draws from the global generator)
    lengths = np.asarray(store.arrays.lengths)
    whole = np.flatnonzero(lengths == lengths.max())  # a short stand-in would show its padding
    parts = [pl.DataFrame(schema=SCHEMA)]
    for own in progress(picks.partition_by("row", maintain_order=True), "SHAP"):
        x, valid = store.batch([own["row"][0]], feature_set)
        others = whole[whole != own["row"][0]] if len(whole) > 1 else whole
        background = store.batch(random.choice(others, settings.background), feature_set)[0]
        model = _membership(embed, [(maps[method], cluster) for method, cluster in own["method", "cluster"].rows()])
        values, base = kernel_shap(model, x[0], valid[0], background, players, settings.coalitions)
        found = own.with_columns(
            feature=pl.Series([list(players)] * own.height),
            shap=values.T,
            base=base,
            membership=model(x, valid)[0].astype(np.float64),
        )
        parts.append(found.with_columns(pl.col("shap").arr.to_list()).explode("feature", "shap").select(*SCHEMA))
    return pl.concat(parts)


def feature_importance(values: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """From `explain`'s values, for each cluster and feature: `importance`, their mean size, and `effect`, their mean.

    Clusters are explained about equally often, so `overall_importance` weights each by its `members` in the pool.
    """
    keys, size = [*KEYS, "cluster"], pl.col("len")
    overall = (pl.col("importance") * size).sum() / size.sum()
    return (
        values.group_by(*keys, "feature", maintain_order=True)
        .agg(importance=pl.col("shap").abs().mean(), effect=pl.col("shap").mean())
        .join(members.group_by(keys).len(), keys, maintain_order="left")
        .with_columns(overall_importance=overall.over(*KEYS, "feature"))
        .drop("len")
    )


def _membership(embed: Model, clusters: list[tuple[BehaviourMap, int]]) -> Model:
    def model(x: np.ndarray, valid: np.ndarray) -> np.ndarray:
        embeddings = embed(x, valid)
        return np.hstack([one.membership(embeddings)[:, one.clusters == cluster] for one, cluster in clusters])

    return model
