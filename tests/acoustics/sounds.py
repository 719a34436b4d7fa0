"""Sounds whose content is known."""

import numpy as np
import soundfile

from wakescope.acoustics.analysis import analyse
from wakescope.acoustics.streams import Clip
from wakescope.settings.labelling import SoundSettings

RATE_HZ = 16000


def noise(seconds, rate_hz=RATE_HZ, seed=0):
    return 0.05 * np.random.default_rng(seed).standard_normal(round(seconds * rate_hz))


def tone(hz, seconds, rate_hz=RATE_HZ, amplitude=0.1):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate_hz)) / rate_hz)


def propeller(shaft_hz, blades, seconds, rate_hz=RATE_HZ, seed=0):
    """Noise that swells with each turn and each blade."""
    harmonics = ((1, 0.15), (2, 0.08), (blades, 0.3))
    swell = 1 + sum(tone(number * shaft_hz, seconds, rate_hz, depth) for number, depth in harmonics)
    return noise(seconds, rate_hz, seed) * swell


def save(path, samples, rate_hz=RATE_HZ, subtype=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz, subtype)
    return path


def analysed(*paths, **settings):
    return analyse([Clip(path) for path in paths], SoundSettings(**settings))
