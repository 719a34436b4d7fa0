"""The paper's features: for each second, five spectral and level measures and the MFCCs."""

import librosa
import numpy as np

from wakescope.acoustics.streams import Samples

MEASURES = ("centroid_hz", "rolloff_hz", "bandwidth_hz", "zero_crossing_rate", "rms")
# Near the Nyquist frequency a spectrum shows the recorder's or the resampler's filter, not the ship.
USABLE_BAND = 0.9
FRAME_S = 0.128
SILENCE_POWER = 1e-14


def spectral_names(window_s: int, mfccs: int) -> list[str]:
    per_second = [*MEASURES, *(f"mfcc{number}" for number in range(1, mfccs + 1))]
    return [f"{name}_s{second}" for second in range(1, window_s + 1) for name in per_second]


def spectral_features(windows: Samples, rate_hz: int, mfccs: int) -> Samples:
    """A row per window, in the order of `spectral_names`. Each value depends on its own second alone."""
    seconds = windows.reshape(-1, rate_hz)
    seconds = seconds - seconds.mean(axis=1, keepdims=True)
    frame = max(1024, 2 ** round(np.log2(FRAME_S * rate_hz)))
    top_hz = USABLE_BAND * rate_hz / 2
    magnitude = np.abs(librosa.stft(seconds, n_fft=frame, hop_length=frame // 2, center=False))
    magnitude[:, librosa.fft_frequencies(sr=rate_hz, n_fft=frame) > top_hz] = 0
    mel = librosa.filters.mel(sr=rate_hz, n_fft=frame, fmax=top_hz) @ magnitude**2
    centroid = librosa.feature.spectral_centroid(S=magnitude, sr=rate_hz)
    per_frame = [
        centroid,
        librosa.feature.spectral_rolloff(S=magnitude, sr=rate_hz),
        librosa.feature.spectral_bandwidth(S=magnitude, sr=rate_hz, centroid=centroid),
        librosa.feature.zero_crossing_rate(seconds, frame_length=rate_hz, hop_length=rate_hz, center=False),
        librosa.feature.rms(y=seconds, frame_length=rate_hz, hop_length=rate_hz, center=False),
        # librosa's default floor follows the loudest frame of the whole block.
        librosa.feature.mfcc(S=librosa.power_to_db(mel, amin=SILENCE_POWER, top_db=None), n_mfcc=mfccs),
    ]
    per_second = np.concatenate([values.mean(axis=-1) for values in per_frame], axis=1)
    return per_second.reshape(len(windows), -1).astype(np.float32)
