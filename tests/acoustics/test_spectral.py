import librosa
import numpy as np
import pytest

from tests.acoustics.sounds import RATE_HZ, noise, tone
from wakescope.acoustics.spectral import spectral_features, spectral_names


def features_of(samples):
    values = spectral_features(samples[None].astype(np.float32), RATE_HZ, 20)[0]
    return dict(zip(spectral_names(5, 20), values, strict=True))


def test_five_seconds_give_the_papers_125_values_each_from_its_own_second():
    pitches_hz = [500, 1000, 1500, 2000, 2500]
    features = features_of(np.concatenate([tone(hz, 1, amplitude=hz / 10_000) for hz in pitches_hz]))
    assert len(features) == 125
    for second, hz in enumerate(pitches_hz, 1):
        assert features[f"centroid_hz_s{second}"] == pytest.approx(hz, rel=0.01)
        assert features[f"rolloff_hz_s{second}"] == pytest.approx(hz, abs=16)
        assert features[f"bandwidth_hz_s{second}"] < 20
        assert features[f"zero_crossing_rate_s{second}"] == pytest.approx(2 * hz / RATE_HZ, rel=0.01)
        assert features[f"rms_s{second}"] == pytest.approx(hz / 10_000 / np.sqrt(2), rel=1e-3)


def test_mfccs_are_librosas_from_the_samples():
    samples = (noise(5) + tone(300, 5)).astype(np.float32)
    features = features_of(samples)
    third = samples[2 * RATE_HZ : 3 * RATE_HZ]
    expected = librosa.feature.mfcc(y=third - third.mean(), sr=RATE_HZ, hop_length=1024, center=False, fmax=7200)
    np.testing.assert_allclose([features[f"mfcc{n}_s3"] for n in range(1, 21)], expected.mean(axis=1), atol=0.01)


def test_a_window_depends_neither_on_a_loud_neighbour_nor_on_an_offset():
    quiet, loud = noise(5) / 1e4, tone(700, 5, amplitude=0.9)
    together = spectral_features(np.stack([quiet + 1e-4, loud]).astype(np.float32), RATE_HZ, 20)
    np.testing.assert_allclose(together[0], list(features_of(quiet).values()), rtol=1e-3, atol=0.01)
