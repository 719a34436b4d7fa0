"""Jobs on audio: tables of recordings, the public sets' folders, and identification."""

import numpy as np
import polars as pl
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from tests.acoustics.sounds import noise, save, tone
from tests.labels.jobs import mean_scores, run, saved
from wakescope.errors import InputError
from wakescope.labels.identification import identification_score, nearest_recordings
from wakescope.labels.public_sets import list_recordings
from wakescope.labels.sources import read_source
from wakescope.settings.labelling import LabellingJob


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    """A folder for each of two classes, and a file that is no sound."""
    folder = tmp_path_factory.mktemp("classes")
    for number in range(8):
        label, hz = ("low", 200) if number < 4 else ("high", 900)
        save(folder / label / f"{number}.flac", noise(10, seed=number) / 10 + tone(hz, 10))
    (folder / "low/broken.wav").write_text("not sound")
    return folder


def origins(recordings, vessels, passages=None):
    columns = {"recording": recordings, "vessel": vessels, "passage": passages or [None] * len(vessels)}
    return pl.DataFrame(columns).cast(pl.String)


def test_a_folder_of_classes_is_a_job_and_its_unreadable_file_is_named(classes, tmp_path):
    result = run(classes, audio_to=tmp_path / "audio", k=2)
    assert (result.summary["items"], len(result.summary["audio_features"])) == (16, 125)
    assert mean_scores(result)["held_out"] == 1
    assert (
        pl.read_parquet(tmp_path / "audio/recordings.parquet").drop_nulls("problem")["file"].item() == "low/broken.wav"
    )


def test_table_and_audio_features_join_on_the_right_rows(classes, tmp_path):
    files = [str(classes / name).replace("/", "\\") for name in ("high/4.flac", "gone.wav", "low/0.flac", "low/1.flac")]
    path = saved(pl.DataFrame({"File": files, "length": [90, 50, 20, 22]}), tmp_path)
    result = run(path, audio="file", audio_features=["lofar", "demon"], audio_to=tmp_path / "audio", k=2)
    assert (result.summary["table_features"], len(result.summary["audio_features"])) == (["length"], 25 + 28)
    assert result.tables["items"]["length", "offset_s"].rows() == [(m, s) for m in (90, 20, 22) for s in (0, 5)]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"From_s": 5, "TO S": 9}, (5, 9)),
        ({"from_s": 5}, (5, np.inf)),
        ({"to_s": 9}, (0, 9)),
        ({"gain": 1}, (0, np.inf)),
    ],
)
def test_part_of_a_file_is_selected_by_either_column_in_any_spelling(tmp_path, columns, expected):
    path = saved(pl.DataFrame({"file": "a.wav", **columns}), tmp_path)
    (clip,) = read_source("job", LabellingJob(table=str(path), audio="file"), path).clips()
    assert (clip.from_s, clip.to_s) == expected


def test_a_part_that_is_not_given_in_seconds_is_refused(tmp_path):
    path = saved(pl.DataFrame({"file": "a.wav", "from_s": "01:30", "to_s": "02:00"}), tmp_path)
    with pytest.raises(InputError, match="`from_s` holds '01:30'"):
        read_source("job", LabellingJob(table=str(path), audio="file"), path).clips()


def test_a_folder_loses_no_recording_behind_a_link_or_in_another_format(classes, tmp_path):
    (tmp_path / "high").symlink_to(classes / "high")
    (tmp_path / "low").mkdir()
    (tmp_path / "low/up").symlink_to(tmp_path)
    for name in ("a.AIF", "b.mp3", "b.wav", "c.m4a", "notes.txt"):
        (tmp_path / "low" / name).touch()
    linked = [f"high/{number}.flac" for number in range(4, 8)]
    assert list_recordings(tmp_path, "")["file"].to_list() == [*linked, "low/a.AIF", "low/b.wav", "low/c.m4a"]


def test_a_codebook_refuses_audio_that_was_analysed_in_another_way(classes, tmp_path):
    codebook = run(classes / "low", audio_to=tmp_path / "audio", k=2).codebook
    with pytest.raises(InputError, match=r"sound.rate_hz.*fitted with 16000"):
        run(classes / "high", audio_to=tmp_path / "audio", sound={"rate_hz": 8000}, borrowed=codebook)


def test_a_table_without_a_usable_recording_names_the_first(tmp_path):
    with pytest.raises(InputError, match=r"none of its 2 recordings.*a.wav: no such file"):
        run(saved(pl.DataFrame({"file": ["a.wav", "b.wav"]}), tmp_path), audio="file", audio_to=tmp_path / "audio")


def test_deepships_vessels_go_by_duration_and_date_never_by_id(tmp_path):
    for name, seconds in {"Tug/1.wav": 7, "Tug/2.wav": 6, "Tug/20170102-3/3.wav": 6, "Cargo/1.wav": 7}.items():
        save(tmp_path / "DeepShip-main" / name, np.zeros(seconds * 100), 100)
    rows = [
        "1,52,ALPHA ,20170101,120000,6,100-200,",
        "2,52, BRAVO,20170101,130000,7,1-2, \t",
        "2,31,ECHO,20170102,0,6,1-2",
    ]
    (tmp_path / "DeepShip-main/Tug/tug-metafile").write_text("\n".join(rows))
    (tmp_path / "DeepShip-main/Tug/._1.wav").write_text("macOS")
    found = list_recordings(tmp_path, "").select("label", "vessel").rows()
    assert found == [("Cargo", None), ("Tug", "BRAVO"), ("Tug", None), ("Tug", "ECHO")]


def test_shipsears_classes_come_from_its_file_names(tmp_path):
    for name in ("11__10_07_13_minhoUno_Entra.wav", "41__19_07_13_MinoUno_Entra.wav", "85__E__1L.wav"):
        (tmp_path / name).touch()
    expected = [("C", "Minho Uno"), ("C", "Minho Uno"), ("E", None)]
    assert list_recordings(tmp_path, "").select("label", "vessel").rows() == expected


def test_nearest_recordings_are_sklearns_with_the_query_left_out():
    values = np.random.default_rng(0).normal(size=(12, 4)) * [1, 10, 100, 1000]
    nearest = nearest_recordings(values, origins(range(12), [number // 2 for number in range(12)]), 3)
    for query in range(12):
        others = np.delete(np.arange(12), query)
        scaler = StandardScaler().fit(values[others])
        search = NearestNeighbors(n_neighbors=3).fit(scaler.transform(values[others]))
        (distances,), (places,) = search.kneighbors(scaler.transform(values[[query]]))
        found = nearest.filter(recording=str(query))
        assert found["other_recording"].cast(int).to_list() == others[places].tolist()
        np.testing.assert_allclose(found["distance"], distances)
    assert identification_score(nearest)["chance"] == pytest.approx(1 / 11)


def test_a_ship_is_not_identified_by_its_own_recording_passage_or_length():
    sound = [0.0, 0.0, 0.1, 5.0, 1.0, 6.0]
    items = origins(list("aabcde"), list("XXXXYY"), [1, 1, 1, 2, 3, 4])
    nearest = nearest_recordings(np.column_stack([sound, [20, 20, 20, 20, 90, 90]]), items, 1)
    assert nearest["other_recording"].to_list() == list("ddebc")
    assert identification_score(nearest)["accuracy"] == 0


@pytest.mark.slow
def test_the_public_sets_folders_agree_with_their_published_tables(real_data, tmp_path):
    shipsear = pl.read_csv(real_data / "shipsear/recordings.csv").rename({"filename": "file"})
    for file in shipsear["file"]:
        (tmp_path / file).touch()
    found = list_recordings(tmp_path, "").join(shipsear, on="file")
    assert (found["label"] == found["class"]).sum() == 90

    deepship = pl.read_csv(real_data / "deepship/recordings.csv")
    found = list_recordings(real_data / "deepship", "").join(deepship, on="file")
    assert (found["label"] == found["label_right"]).sum() == 16
    named = found.drop_nulls("vessel")
    print(f"{named.height} of 16 DeepShip recordings get a vessel")
    assert named["vessel"].to_list() == named["vessel_right"].to_list()
