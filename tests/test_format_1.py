"""What commit 19d748f stored still opens. The archive holds part of a very small simulated run, with its config."""

import shutil
import tarfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
from polars.testing import assert_frame_equal

from wakescope.api import Model, Scores, SegmentIndex, score, write_scoring_report
from wakescope.clusters.names import attach_names, read_names
from wakescope.encoders.saved import load_encoder
from wakescope.features.density import NO_FOLD, Density
from wakescope.features.store import SegmentStore, column_order
from wakescope.labels.saved import SavedCodebook
from wakescope.maps.grids import Grids
from wakescope.settings.features import PAPER_SEGMENT
from wakescope.settings.root import load_settings
from wakescope.storage.tables import read_table


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def results(stored):
    return stored / "results/format1"


def test_every_table_opens_whole(results):
    tables = sorted(results.rglob("*.parquet"))
    assert len(tables) == 34
    for path in tables:
        as_stored = pl.read_parquet(path)
        assert_frame_equal(read_table(path).select(as_stored.columns), as_stored)


def test_the_model_gives_new_traffic_the_scores_that_it_gave(results, tmp_path):
    model, before = Model(results / "model"), Scores.load(results / "scored")
    now = score(model, results / "simulated/new")
    assert now.model == before.model
    assert now.vessels["declared_type"].count() and not now.vessels["predicted_type"].count()
    assert {"pottering", "transit"} <= set(before.segments["behaviour"])
    for table, expected in ((now.segments, before.segments), (now.voyages, before.voyages)):
        assert_frame_equal(table.select(expected.columns), expected, rel_tol=1e-3, abs_tol=1e-3)
    write_scoring_report(model, before, tmp_path / "report.html")
    assert "pottering" in (tmp_path / "report.html").read_text()
    asked = before.segments.row(0, named=True)
    assert SegmentIndex.of(model, before).similar(asked["mmsi"], asked["start"], count=3).height == 4


@pytest.mark.parametrize("name", ["learnt", "behaviour"])
def test_the_encoders_embed_the_stored_segments_as_they_did(results, name):
    store, encoder = (
        SegmentStore.open(results / "work/segments"),
        load_encoder(results / "encoders/representations" / name),
    )
    embedding = encoder.embed(*store.batch(np.arange(len(store)), encoder.feature_set))
    expected = read_table(results / f"embeddings/{name}.parquet")["embedding"].to_numpy()
    np.testing.assert_allclose(embedding, expected, atol=1e-4)


def test_the_names_find_their_clusters(stored, results):
    clusters = read_table(results / "clusters/behaviours.parquet").select("segment_id", "cluster")
    segments = read_table(results / "segments.parquet").join(clusters, "segment_id")
    assert attach_names(read_names(stored / "names.csv"), segments) == ({0: "pottering", 1: "transit"}, [])


def test_the_config_and_the_codebook_open(stored, results):
    assert load_settings(yaml.safe_load((stored / "config.yaml").read_text())).name == "format1"
    assert SavedCodebook.load(results / "labels/register/codebook.json", "codebook").costs.height > 0


def test_density_and_grids_give_the_stored_features(results):
    features = read_table(results / "features/2022-05-01.parquet")
    lon, lat = features["lon"].to_numpy(), features["lat"].to_numpy()
    found = pl.DataFrame(Grids.load(results / "model/grids").features(lon, lat), nan_to_null=True)
    assert_frame_equal(found, features.select("water_depth", "dist_to_land"), check_exact=True)

    density, stored = Density.load(results / "work/density"), features.select("^density_.*$")
    by_fold = {fold: pl.DataFrame(density.features(lon, lat, np.full(len(lon), fold))) for fold in range(NO_FOLD, 5)}
    assert stored["density_all"].max() > 0
    for ship in features["mmsi"].unique():
        own = features["mmsi"] == ship
        assert any(values.filter(own).equals(stored.filter(own)) for values in by_fold.values())
    assert pl.DataFrame(Density.load(results / "model/density").features(lon, lat)).equals(by_fold[NO_FOLD])


@pytest.mark.parametrize("step_s", [5, 7])
def test_a_store_shows_its_step(results, tmp_path, step_s):
    folder = shutil.copytree(results / "work/segments", tmp_path / "segments")
    store = SegmentStore.open(folder)
    if step_s != 5:  # as `tracks.step_s` would have left the clock
        values = store.arrays.take_values(np.arange(len(store)), slice(None))
        values[:, column_order(2)[0].index("hour_of_day")] = 23 + np.arange(store.steps) * step_s / 3600
        values.tofile(folder / "values.bin")
    assert SegmentStore.open(folder).step_s == step_s


def test_the_model_opens_with_the_papers_rules(results):
    settings = Model(results / "model").settings
    assert (settings.ingest.method, settings.tracks.method) == ("paper", "paper")
    assert settings.features.segments.shape(settings.tracks.step_s) == PAPER_SEGMENT
