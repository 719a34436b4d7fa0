"""LOFAR: the narrow lines of machinery, as a log spectrum minus its background."""

import numpy as np
from scipy import fft, ndimage, signal

from wakescope.acoustics.streams import Samples

# The first pass replaces what stands this far above the background, so that a line does not raise its neighbours'.
LINE_DB = 4.0
GAP_BINS = 5
# Below this, swell and the recorder's drift rise so steeply that they would pass for the strongest line.
LOWEST_HZ = 10


def lofar_spectra(windows: Samples, rate_hz: int, top_hz: float, background_hz: int) -> Samples:
    """A row per window: decibels above the background at each Hz from LOWEST_HZ to `top_hz`."""
    seconds = windows.reshape(len(windows), -1, rate_hz)
    taper = signal.get_window("hann", rate_hz).astype(np.float32)
    lines = fft.rfft((seconds - seconds.mean(axis=2, keepdims=True)) * taper)[..., LOWEST_HZ : int(top_hz) + 1]
    level_db = 10 * np.log10(np.mean(np.abs(lines) ** 2, axis=1) + np.finfo(np.float32).tiny)
    return level_db - split_window_background(level_db, background_hz)


def split_window_background(level_db: Samples, width_bins: int) -> Samples:
    """The two-pass split-window mean along the last axis."""
    side = np.ones(width_bins // 2)
    window = np.concatenate([side, np.zeros(GAP_BINS), side]) / (2 * len(side))
    first_pass = ndimage.convolve1d(level_db, window, mode="mirror")
    return ndimage.convolve1d(np.where(level_db > first_pass + LINE_DB, first_pass, level_db), window, mode="mirror")
