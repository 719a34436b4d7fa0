import numpy as np
import polars as pl
import pytest
import soundfile
from scipy import signal

from tests.acoustics.sounds import RATE_HZ, analysed, noise, propeller, save, tone
from wakescope.acoustics.demon import ENVELOPE_HZ, demon_spectrum, envelope


def test_the_envelope_is_that_of_the_band_alone():
    inside = tone(1000, 4) * (1 + tone(3, 4, amplitude=0.5))
    outside = tone(7000, 4) * (1 + tone(11, 4, amplitude=0.9))
    found = envelope((inside + outside).astype(np.float32), RATE_HZ, (50, 5000))
    np.testing.assert_allclose(found[20:-20], 0.1 * (1 + tone(3, 4, ENVELOPE_HZ, 0.5))[20:-20], atol=1e-3)


def test_a_long_spectrum_made_in_parts_is_scipys_welch():
    swell = (1 + noise(301, ENVELOPE_HZ)).astype(np.float32)
    hz, power = signal.welch(swell / swell.mean(), ENVELOPE_HZ, nperseg=2 * ENVELOPE_HZ)
    spectrum = demon_spectrum(swell, 2, 50, bins_per_hz=2)
    np.testing.assert_allclose(spectrum.hz, hz[:101])
    np.testing.assert_allclose(spectrum.power, power[:101], rtol=1e-3)


@pytest.mark.parametrize(("shaft_hz", "blades"), [(1.37, 6), (2.1, 4), (3.33, 3), (5.8, 5), (11.2, 4)])
def test_a_synthetic_shaft_and_blade_rate_are_recovered(tmp_path, shaft_hz, blades):
    path = save(tmp_path / "a.wav", propeller(shaft_hz, blades, 20, 22_050), 22_050)
    found = analysed(path).recordings.row(0, named=True)
    assert found["shaft_hz"] == pytest.approx(shaft_hz, rel=0.01)
    assert found["blade_hz"] == pytest.approx(blades * shaft_hz, rel=0.01)
    assert found["confidence"] > 0.5


def test_noise_without_a_rhythm_gets_no_confidence(tmp_path):
    paths = [save(tmp_path / f"{seed}.wav", noise(20, seed=seed)) for seed in range(8)]
    assert analysed(*paths).recordings["confidence"].max() < 0.5


@pytest.mark.slow
def test_deepship_spectra_and_shaft_rates_agree_with_the_published_ones(real_data):
    folder = real_data / "deepship"
    published, reference = pl.read_csv(folder / "recordings.csv"), pl.read_parquet(folder / "reference_demon.parquet")
    published = published.filter(
        pl.Series([soundfile.info(folder / file).duration >= 10 for file in published["file"]])
    )
    found = analysed(*(folder / file for file in published["file"])).recordings
    spectra = [
        (ours[:499], reference[file]) for file, ours in zip(published["file"], found["demon_amplitude"], strict=True)
    ]
    # The reference is set to 0 in its first five bins.
    whole, from_half_hz = (np.median([np.corrcoef(a[start:], b[start:])[0, 1] for a, b in spectra]) for start in (0, 5))
    agrees = ((found["shaft_hz"] / published["shaft_hz"] - 1).abs() <= 0.03).drop_nulls()
    print(f"{len(spectra)} spectra: {whole:.3f}, from 0.5 Hz {from_half_hz:.3f}; {agrees.sum()} of {len(agrees)} agree")
    assert min(whole, from_half_hz) >= 0.85
    assert agrees.sum() >= 5
