import numpy as np
import pytest

from tests.acoustics.sounds import RATE_HZ, analysed, noise, save, tone
from wakescope.acoustics.lofar import LOWEST_HZ, lofar_spectra, split_window_background


def test_tones_stand_out_of_steeply_falling_noise_and_drift():
    samples = np.cumsum(noise(20)) / 100 + tone(0.7, 20, amplitude=0.5) + tone(120, 20) + tone(613, 20, amplitude=0.01)
    (level_db,) = lofar_spectra(samples[None].astype(np.float32), RATE_HZ, 1000, 40)
    hz = np.arange(LOWEST_HZ, 1001)
    assert set(hz[level_db > 10]) == {119, 120, 121, 612, 613, 614}
    assert abs(np.median(level_db)) < 0.5


def test_a_line_hardly_raises_the_background_beside_it():
    level_db = np.zeros(200, np.float32)
    level_db[100] = 40
    assert split_window_background(level_db, 40).max() == pytest.approx(0, abs=0.01)


def test_a_tone_shows_in_the_feature_of_its_band(tmp_path):
    bands = analysed(save(tmp_path / "a.wav", noise(5) + tone(500, 5))).windows.select("^lofar_band.*$")
    assert bands.columns[bands.to_numpy().argmax()] == "lofar_band13"
