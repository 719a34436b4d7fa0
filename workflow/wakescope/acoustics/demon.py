"""DEMON: the rhythm that a propeller gives to broadband noise, as the spectrum of that noise's envelope."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

from wakescope.acoustics.streams import Samples

ENVELOPE_HZ = 500
# Welch's method holds the spectra of all its segments: gigabytes for a day's recording.
SEGMENTS_AT_ONCE = 64


@dataclass(frozen=True)
class DemonSpectrum:
    hz: NDArray[np.float64]
    power: NDArray[np.float64]
    """Of the envelope over its mean, per Hz: the recording's level does not matter."""
    resolution_hz: float
    averages: float
    """How many independent spectra went into it."""


def envelope(samples: Samples, rate_hz: int, band_hz: tuple[float, float]) -> Samples:
    """The Hilbert envelope of one band, at ENVELOPE_HZ. `samples` holds whole seconds."""
    seconds = len(samples) // rate_hz
    band = fft.rfft(samples)[round(band_hz[0] * seconds) : round(band_hz[1] * seconds) + 1]
    # Moving the band down to 0 Hz leaves its envelope as it is, and needs fewer samples.
    factor = fft.next_fast_len(2 * len(band) // (ENVELOPE_HZ * seconds) + 1)
    magnitude = np.abs(fft.ifft(band, factor * ENVELOPE_HZ * seconds, norm="forward")) * 2 / len(samples)
    return signal.resample_poly(magnitude, 1, factor, padtype="mean").astype(np.float32)


def demon_spectrum(envelopes: Samples, segment_s: float, top_hz: float, *, bins_per_hz: int) -> DemonSpectrum:
    """Welch's spectrum along the last axis, from 0 to `top_hz`."""
    length = envelopes.shape[-1]
    segment = min(length, round(segment_s * ENVELOPE_HZ))
    level = np.maximum(envelopes.mean(axis=-1, keepdims=True), np.finfo(np.float32).tiny)
    hop = segment - segment // 2
    segments = (length - segment) // hop + 1
    hz = np.arange(round(top_hz * bins_per_hz) + 1) / bins_per_hz
    power = np.zeros((*envelopes.shape[:-1], len(hz)))
    for first in range(0, segments, SEGMENTS_AT_ONCE):
        count = min(SEGMENTS_AT_ONCE, segments - first)
        part = envelopes[..., first * hop : (first + count - 1) * hop + segment] / level
        mean = signal.welch(part, ENVELOPE_HZ, nperseg=segment, nfft=bins_per_hz * ENVELOPE_HZ)[1]
        power += mean[..., : len(hz)] * count / segments
    # Segments that overlap by half are not quite independent (Welch 1967).
    return DemonSpectrum(hz, power, ENVELOPE_HZ / segment, max(1.0, segments * 9 / 11))
