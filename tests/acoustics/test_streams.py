import numpy as np
import pytest
import soxr

from tests.acoustics.sounds import RATE_HZ, analysed, noise, save, tone
from wakescope.acoustics.streams import Clip, stream


def test_blocks_join_to_the_whole_file_resampled_at_once(tmp_path):
    samples = noise(7.5, 52_734).astype(np.float32)
    blocks = list(stream(Clip(save(tmp_path / "a.wav", samples, 52_734, "FLOAT")), RATE_HZ, 3))
    assert [len(block) for block in blocks] == [48_000, 48_000, 24_000]
    np.testing.assert_allclose(np.concatenate(blocks), soxr.resample(samples, 52_734, RATE_HZ), atol=1e-5)


def test_a_clip_is_that_part_of_the_file(tmp_path):
    samples = noise(6).astype(np.float32)
    (block,) = stream(Clip(save(tmp_path / "a.wav", samples, subtype="FLOAT"), 2, 5), RATE_HZ, 30)
    np.testing.assert_allclose(block, samples[2 * RATE_HZ : 5 * RATE_HZ], atol=1e-6)


def test_the_recorder_does_not_show_in_the_features(tmp_path):
    sound = noise(5, 96_000) + tone(400, 5, 96_000)
    recorders = [("a.wav", 96_000, "FLOAT", 1), ("b.wav", 52_734, "PCM_24", 2), ("c.flac", 32_000, "PCM_16", 4)]
    paths = [
        save(tmp_path / name, np.tile(soxr.resample(sound, 96_000, rate_hz)[:, None], channels), rate_hz, subtype)
        for name, rate_hz, subtype, channels in recorders
    ]
    first, *others = analysed(*paths).windows.select("^.*_s[1-5]$").to_numpy()
    assert len(others) == 2
    for other in others:
        np.testing.assert_allclose(other, first, rtol=0.005, atol=0.02)


def test_all_recordings_are_brought_down_to_the_slowest_recorder(tmp_path):
    slow, fast = (
        save(tmp_path / "slow.wav", noise(5, 8000), 8000),
        save(tmp_path / "fast.wav", noise(5, 48_000), 48_000),
    )
    analysis = analysed(slow, fast)
    assert analysis.rate_hz == 8000
    assert analysis.windows["centroid_hz_s1"].to_list() == pytest.approx([1800, 1800], rel=0.03)


def test_each_unusable_file_is_named_and_the_others_go_on(tmp_path):
    (tmp_path / "text.wav").write_text("not sound")
    whole = save(tmp_path / "whole.flac", noise(10))
    (tmp_path / "cut.flac").write_bytes(whole.read_bytes()[:100_000])
    problems = {
        tmp_path / "missing.wav": "no such file",
        tmp_path / "text.wav": "cannot be read",
        tmp_path / "cut.flac": "cannot be read",
        save(tmp_path / "header.wav", np.empty(0)): "too short: 0.0 s",
        save(tmp_path / "short.wav", noise(4.9)): "too short: 4.9 s",
        save(tmp_path / "zeros.wav", np.zeros(5 * RATE_HZ)): "silent",
        save(tmp_path / "nan.wav", noise(5) * np.nan, subtype="FLOAT"): "holds samples that are not numbers",
    }
    analysis = analysed(*problems, whole)
    for found, expected in zip(analysis.recordings["problem"][:-1], problems.values(), strict=True):
        assert found.startswith(expected)
    assert analysis.windows.select("clip", "offset_s").rows() == [(7, 0), (7, 5)]


@pytest.mark.parametrize(("windows", "offsets_s"), [("all", [5, 10, 30]), ("first", [5]), ("middle", [10])])
def test_one_window_or_all_are_taken_from_those_that_are_not_silent(tmp_path, windows, offsets_s):
    samples = np.concatenate([np.zeros(5 * RATE_HZ), noise(10), np.zeros(15 * RATE_HZ), noise(7)])
    analysis = analysed(save(tmp_path / "a.wav", samples), windows=windows)
    assert analysis.windows["offset_s"].to_list() == offsets_s
    assert analysis.recordings["silent_windows"].item() == 4
