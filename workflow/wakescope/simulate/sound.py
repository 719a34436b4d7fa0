"""Short hydrophone recordings of the ships that pass."""

from pathlib import Path

import numpy as np
import polars as pl
import soundfile
from scipy.signal import find_peaks

from wakescope.settings.harbour import HYDROPHONE_M
from wakescope.simulate.traffic import Passage, from_epoch

RATE_HZ, DURATION_S = 16_000, 20
NEAR_M, AUDIBLE_M = 600.0, 3000.0
SEA_NOISE_RMS = 0.0005
SLIP = 0.2
UNDER_SAIL = ("tacking", "running")


def record(passages: list[Passage], count: int, folder: Path, rng: np.random.Generator) -> pl.DataFrame:
    """Record up to `count` closest approaches, the loneliest first, and one quiet spell. Returns the truth."""
    midnight_s = passages[0].epoch_s[0] // 86_400 * 86_400
    ranges_m = [np.hypot(*(passage.xy_m - HYDROPHONE_M).T) for passage in passages]
    audible = np.zeros(86_400, int)
    for passage, range_m in zip(passages, ranges_m, strict=True):
        audible[passage.epoch_s - midnight_s] += range_m < AUDIBLE_M
    passes = [p.epoch_s[find_peaks(-r, -NEAR_M, distance=1200)[0]] for p, r in zip(passages, ranges_m, strict=True)]
    # A ship's passes stay together, so that some ships are heard twice.
    passes = sorted(filter(len, passes), key=lambda at_s: audible[at_s - midnight_s].min())
    middles_s = [at_s for of_ship in passes for at_s in of_ship][:count]
    quiet = np.convolve(audible[600:-600], np.ones(120, int), "same")
    middles_s.append(midnight_s + 600 + rng.choice(np.flatnonzero(quiet == quiet.min())))

    rows = []
    for start_s in np.unique(middles_s) - DURATION_S // 2:
        sound = _coloured_noise(500, rng) * SEA_NOISE_RMS
        heard = []
        for passage, range_m in zip(passages, ranges_m, strict=True):
            span = (passage.epoch_s >= start_s) & (passage.epoch_s <= start_s + DURATION_S)
            if span.sum() > DURATION_S and range_m[span].min() < AUDIBLE_M:
                shaft_hz = np.hypot(*passage.velocity_ms[span].T) / (passage.ship["pitch_m"] * (1 - SLIP))
                shaft_hz *= passage.legs[passage.leg[span][0]][2] not in UNDER_SAIL
                sound += _ship_sound(passage, shaft_hz, range_m[span], rng)
                heard.append((range_m[span].mean(), passage.ship["mmsi"], shaft_hz.mean(), passage.ship["blades"]))
        name = f"simulated-{np.datetime64(int(start_s), 's')}.flac".replace(":", "")
        soundfile.write(folder / name, np.tanh(sound), RATE_HZ)
        rows.append((name, int(start_s), *min(heard, default=(None,) * 4)))
    schema = {"file": str, "start": int, "range_m": float, "mmsi": int, "shaft_hz": float, "blades": int}
    return pl.DataFrame(rows, schema=schema, orient="row").with_columns(from_epoch("start"))


def _ship_sound(passage: Passage, shaft_hz: np.ndarray, range_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cavitation noise that swells with each turn and each blade, and the engine's firing tones."""
    ship = passage.ship
    at_s, seconds = np.arange(RATE_HZ * DURATION_S) / RATE_HZ, np.arange(len(range_m))
    angle = 2 * np.pi * np.interp(at_s, seconds, shaft_hz).cumsum() / RATE_HZ
    swell = 1 + 0.25 * np.cos(angle) + 0.12 * np.cos(2 * angle) + 0.4 * np.cos(ship["blades"] * angle)
    gear_ratio = max(1, round(60 / ship["length"] ** 0.75))
    firing = angle * gear_ratio * ship["cylinders"] / 2
    engine = sum(0.4 / harmonic * np.sin(harmonic * firing) for harmonic in range(1, 5))
    source = 0.5 * np.sqrt(ship["length"]) * np.tanh(shaft_hz * ship["pitch_m"] / 6)
    level = np.interp(at_s, seconds, source / np.hypot(range_m, 50))  # spherical spreading
    return level * (_coloured_noise(9000 / np.sqrt(ship["length"]), rng) * swell + engine)


def _coloured_noise(corner_hz: float, rng: np.random.Generator) -> np.ndarray:
    """Of unit power: flat up to the corner, and falling 6 dB an octave above it."""
    samples = RATE_HZ * DURATION_S
    shape = 1 / np.hypot(1, np.fft.rfftfreq(samples, 1 / RATE_HZ) / corner_hz)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(samples)) * shape)
    return noise / noise.std()
