import polars as pl

from tests.features.made_up import made_up_traffic, run_features


def test_only_the_full_set_sees_the_own_type_and_size(tmp_path):
    # Two ships, so that the order of neighbours, which follows the risk between hulls, cannot differ.
    tracks, vessels = made_up_traffic(days=9, ships=2, points=600)
    before = run_features(tmp_path / "before", tracks, vessels)
    yacht = vessels["mmsi"][0]
    tanker = vessels.head(1).with_columns(ship_type=80, ship_group=pl.lit("cargo"), length=300.0, width=50.0)
    after = run_features(tmp_path / "after", tracks, vessels.update(tanker, "mmsi"))
    rows = before.segments["mmsi"].eq(yacht).arg_true()
    assert before.statistics[rows]["dcpa_0_mean"].sum() > after.statistics[rows]["dcpa_0_mean"].sum()
    for feature_set in ("full", "debiased", "behaviour", "motion"):
        seen = []
        for run in (before, after):
            x, names = run.store.batch(rows, feature_set)[0], run.store.layout(feature_set).columns
            channels = {name: x[..., place].tobytes() for place, name in enumerate(names) if x[..., place].any()}
            seen.append(channels)
        assert (seen[0] == seen[1]) == (feature_set != "full")
