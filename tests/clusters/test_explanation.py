import numpy as np
import polars as pl
import pytest

from tests.features.made_up import made_up_store
from wakescope.clusters.behaviour_map import fit_map
from wakescope.clusters.explanation import choose_explained, explain, feature_importance, kernel_shap
from wakescope.settings.clusters import ShapSettings


def test_shap_of_a_linear_model_is_each_features_own_term():
    random = np.random.default_rng(0)
    x, background, weights = random.normal(size=(6, 30)), random.normal(size=(2, 6, 30)), random.normal(size=(30, 2))
    valid = np.arange(6) < 4
    players = {f"pair {pair}": [2 * pair, 2 * pair + 1] for pair in range(15)}
    values, _ = kernel_shap(lambda x, _: x.sum(axis=1) @ weights, x * valid[:, None], valid, background, players, 200)
    terms = (x - background.mean(axis=0))[valid].sum(axis=0)[:, None] * weights
    assert values == pytest.approx(terms.reshape(15, 2, 2).sum(axis=1), abs=1e-6)


def test_shap_adds_up_to_the_membership_and_finds_the_planted_driver(tmp_path):
    made = made_up_store(tmp_path, days=3)
    store, rows = made.store, np.arange(len(made.store))
    columns = store.layout("full").columns
    weights = np.random.default_rng(0).normal(0, 0.03, (len(columns), 8))
    weights[columns.index("speed")] = 0.6

    def embed(x, valid):
        return np.tanh(x @ weights).sum(axis=1) / valid.sum(axis=1, keepdims=True)

    embeddings, fast = embed(*store.batch(rows, "full")), (made.statistics["speed_mean"] > 4.5).to_numpy().astype(int)
    behaviour_map, _ = fit_map(embeddings, fast, "euclidean", exemplars=40, softness=0.5)
    members = made.segments.select("segment_id", row=rows, cluster=pl.Series(fast, dtype=pl.Int32))
    members = members.with_columns(representation=pl.lit("learnt"), method=pl.lit("leiden"))
    settings = ShapSettings(per_cluster=3, background=2)
    picks = choose_explained(members, "leiden", settings)
    found = explain(embed, store, "full", picks, {"leiden": behaviour_map}, settings, seed=0)

    totals = found.group_by("segment_id", maintain_order=True).agg(total=pl.col("shap").sum() + pl.col("base").first())
    expected = behaviour_map.membership(embeddings)[picks["row"].to_numpy(), picks["cluster"].to_numpy()]
    assert totals["total"].to_numpy() == pytest.approx(expected, abs=1e-4)
    ranked = found.group_by("feature").agg(pl.col("shap").abs().mean()).sort("shap", descending=True)
    assert ranked["feature"][0] == "speed"
    assert ranked["shap"][0] > 3 * ranked["shap"][1]
    assert found.equals(explain(embed, store, "full", picks, {"leiden": behaviour_map}, settings, seed=0))


def test_a_short_budget_goes_to_one_segment_of_each_named_cluster_first():
    members = pl.DataFrame(
        {
            "row": [0, 1, 2, 3, 4] * 2,
            "method": ["finch"] * 5 + ["leiden"] * 5,
            "cluster": [-1, 0, 0, 1, 1, 0, 0, 0, 1, 2],
        }
    )
    picks = choose_explained(members, "leiden", ShapSettings(segments=3))
    assert picks.filter(method="leiden")["row", "cluster"].rows() == [(0, 0), (3, 1), (4, 2)]
    assert picks.filter(method="finch")["row"].to_list() == [3, 4]


def test_overall_importance_weights_each_cluster_by_its_size():
    keys = {"representation": "behaviour", "method": "leiden"}
    values = pl.DataFrame(keys | {"cluster": [0, 0, 1], "feature": "speed", "shap": [0.3, -0.1, 0.6]})
    found = feature_importance(values, pl.DataFrame(keys | {"cluster": [0, 0, 0, 1, -1]}))
    expected = [[0.2, 0.1, 0.3], [0.6, 0.6, 0.3]]
    np.testing.assert_allclose(found["importance", "effect", "overall_importance"].to_numpy(), expected)
