"""Shaft and blade rate: the comb of harmonics that best explains the lines of a DEMON spectrum."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal, special, stats

from wakescope.acoustics.demon import DemonSpectrum

Array = NDArray[np.float64]
BACKGROUND_HZ = 5.0
# What is assumed of lines: how many peaks are real, their power over the background, how many harmonics show.
LINE_SHARE, LINE_POWER, HARMONIC_SHOWS = 0.03, 10.0, 0.5
# The shaft's own line shows more often. Without that, half the true rate explains the lines just as well.
SHAFT_SHOWS = 0.8
# A line lies this far from its harmonic: a share of the resolution, and a share of its frequency as the shaft drifts.
BLUR, DRIFT = 0.25, 0.002
CANDIDATE_STEP = 0.001
SAME_RATE = 0.03


@dataclass(frozen=True)
class Propeller:
    shaft_hz: float
    blades: int | None
    confidence: float
    """The probability, under the assumptions above, that there is a comb and `shaft_hz` is within 3% of its rate."""

    @property
    def blade_hz(self) -> float | None:
        return self.blades and self.blades * self.shaft_hz


def estimate_propeller(spectrum: DemonSpectrum, shaft_hz: tuple[float, float], blades: tuple[int, int]) -> Propeller:
    """Needs a spectrum with about four bins per resolution cell."""
    line_hz, excess, is_real = _lines(spectrum, shaft_hz[0] / 2)
    spread_hz = np.hypot(BLUR * spectrum.resolution_hz, DRIFT * line_hz)
    nearness = np.exp(-0.5 * ((spectrum.hz[:, None] - line_hz) / spread_hz) ** 2) / (spread_hz * np.sqrt(2 * np.pi))
    lines_per_hz = max(is_real.sum(), 1) / spectrum.hz[-1]
    # How much likelier the lines are if a harmonic lies at this frequency than if they fall at random.
    likelier = (nearness @ is_real) / lines_per_hz

    rates_hz = np.exp(np.arange(np.log(shaft_hz[0]), np.log(shaft_hz[1]) + CANDIDATE_STEP / 2, CANDIDATE_STEP))
    harmonics = np.arange(1, blades[1] + 2)
    shows = np.where(harmonics == 1, SHAFT_SHOWS, HARMONIC_SHOWS)
    at_harmonics = np.interp(rates_hz[:, None] * harmonics, spectrum.hz, likelier, right=1)
    scores = np.log(1 - shows + shows * at_harmonics).sum(axis=1)
    rate_hz = float(rates_hz[scores.argmax()])
    no_comb = np.log(len(rates_hz))  # beforehand as likely as all rates together
    belief = special.softmax(np.append(scores, no_comb))[:-1]

    counts = np.arange(blades[0], blades[1] + 1)
    on_harmonic = (np.abs(counts[:, None] * rate_hz - line_hz) < 3 * spread_hz) & (is_real > 0.5)
    strength = (on_harmonic * excess).max(axis=1, initial=0)
    count = int(counts[strength.argmax()]) if strength.any() else None
    return Propeller(rate_hz, count, float(belief[np.abs(rates_hz / rate_hz - 1) <= SAME_RATE].sum()))


def _lines(spectrum: DemonSpectrum, lowest_hz: float) -> tuple[Array, Array, Array]:
    """Each peak's frequency, its power over the background, and the probability that it is not noise."""
    noise = stats.gamma(spectrum.averages, scale=1 / spectrum.averages)
    median = ndimage.median_filter(spectrum.power, round(BACKGROUND_HZ / spectrum.hz[1]) | 1, mode="mirror")
    excess = spectrum.power * noise.median() / np.maximum(median, np.finfo(np.float32).tiny)
    peaks = signal.find_peaks(excess, height=1, distance=max(1, 1.5 * spectrum.resolution_hz / spectrum.hz[1]))[0]
    peaks = peaks[spectrum.hz[peaks] >= lowest_hz]
    log_odds = stats.expon.logpdf(excess[peaks], scale=LINE_POWER) - noise.logpdf(excess[peaks])
    return spectrum.hz[peaks], excess[peaks], special.expit(log_odds + special.logit(LINE_SHARE))
