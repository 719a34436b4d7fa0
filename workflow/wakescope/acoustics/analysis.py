"""One pass over each recording: features per window, and spectra and propeller rates per recording."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from wakescope.acoustics.demon import ENVELOPE_HZ, demon_spectrum, envelope
from wakescope.acoustics.lofar import LOWEST_HZ, lofar_spectra
from wakescope.acoustics.propeller import estimate_propeller
from wakescope.acoustics.spectral import spectral_features, spectral_names
from wakescope.acoustics.streams import Clip, Samples, UnusableAudio, read_header, stream
from wakescope.jobs import progress
from wakescope.settings.labelling import SoundSettings

USUAL_RATE_HZ = 16000
BLOCK_S = 30
# The propeller's lines are read from a spectrum with this many bins per resolution cell.
OVERSAMPLING = 4
PROPELLER_COLUMNS = ("shaft_hz", "blades", "blade_hz", "confidence")
RECORDING_SCHEMA = pl.Schema(
    {
        "problem": pl.String(),
        "recorded_hz": pl.Int64(),
        "windows": pl.Int64(),
        "silent_windows": pl.Int64(),
        "shaft_hz": pl.Float64(),
        "blades": pl.Int64(),
        "blade_hz": pl.Float64(),
        "confidence": pl.Float64(),
        "lofar_db": pl.List(pl.Float32()),
        "demon_amplitude": pl.List(pl.Float32()),
    }
)


@dataclass(frozen=True)
class Analysis:
    windows: pl.DataFrame
    """`clip` (its place in the list), `offset_s` in the file, and every feature."""
    recordings: pl.DataFrame
    """A row per clip. LOFAR runs from 10 Hz in steps of 1 Hz, DEMON from 0 in steps of 1 / demon_segment_s."""
    rate_hz: int


def feature_names(sound: SoundSettings) -> dict[str, list[str]]:
    """The columns of each choice of `audio_features`."""
    bands = range(1, sound.bands + 1)
    return {
        "paper": spectral_names(sound.window_s, sound.mfccs),
        "lofar": [f"lofar_band{band}" for band in bands],
        "demon": [*(f"demon_band{band}" for band in bands), "demon_shaft_hz", "demon_blade_hz", "demon_confidence"],
    }


def analyse(clips: Sequence[Clip], sound: SoundSettings) -> Analysis:
    """A clip that cannot be used has no windows, and its `problem` says why."""
    rate_hz = sound.rate_hz or common_rate(clips, sound)
    names = ["offset_s", *(name for group in feature_names(sound).values() for name in group)]
    parts, recordings = [np.empty((0, len(names)), np.float32)], []
    for clip in progress(clips, "recordings"):
        try:
            windows, recording = _analyse_clip(clip, rate_hz, sound)
            parts.append(windows)
        except UnusableAudio as problem:
            recording = {"problem": str(problem), "windows": 0}
        recordings.append(pl.DataFrame([recording], schema=RECORDING_SCHEMA))
    table = pl.concat([RECORDING_SCHEMA.to_frame(), *recordings], rechunk=True)
    features = pl.DataFrame(np.concatenate(parts), schema=names, orient="row").fill_nan(None)
    clip_of_window = pl.Series("clip", np.repeat(np.arange(len(clips)), table["windows"].to_numpy()))
    return Analysis(features.insert_column(0, clip_of_window), table, rate_hz)


def common_rate(clips: Sequence[Clip], sound: SoundSettings) -> int:
    """The slowest recorder's rate, if below the usual: a band that only some recordings have would tell them apart."""
    rates_hz = [USUAL_RATE_HZ]
    for path in {clip.path for clip in clips}:
        with suppress(UnusableAudio):
            rate_hz, duration_s = read_header(path)
            if duration_s >= sound.window_s:
                rates_hz.append(rate_hz)
    return max(min(rates_hz), sound.lowest_rate_hz)


def _analyse_clip(clip: Clip, rate_hz: int, sound: SoundSettings) -> tuple[Samples, dict[str, Any]]:
    recorded_hz, duration_s = read_header(clip.path)
    window_size = sound.window_s * rate_hz
    rows, envelopes, windows_seen = [], [], 0
    lofar_sum_db = np.zeros(int(sound.lofar_top_hz) - LOWEST_HZ + 1)
    for block in stream(clip, rate_hz, sound.window_s * max(1, BLOCK_S // sound.window_s)):
        if len(block) >= rate_hz:
            envelopes.append(envelope(block[: len(block) // rate_hz * rate_hz], rate_hz, sound.demon_band_hz))
        count = len(block) // window_size
        windows = block[: count * window_size].reshape(count, window_size)
        heard = np.flatnonzero(np.ptp(windows, axis=1) > 0)
        if len(heard):
            lofar_db = lofar_spectra(windows[heard], rate_hz, sound.lofar_top_hz, sound.lofar_background_hz)
            lofar_sum_db += lofar_db.sum(axis=0)
            window_envelopes = envelopes[-1][: count * sound.window_s * ENVELOPE_HZ].reshape(count, -1)[heard]
            columns = [
                max(clip.from_s, 0) + (windows_seen + heard) * sound.window_s,
                spectral_features(windows[heard], rate_hz, sound.mfccs),
                _strongest_per_band(lofar_db, sound.bands),
                _demon_bands_db(window_envelopes, sound),
            ]
            rows.append(np.column_stack(columns).astype(np.float32))
        windows_seen += count
    if not windows_seen:
        seconds = max(0, min(duration_s, clip.to_s) - clip.from_s)
        raise UnusableAudio(f"too short: {seconds:.1f} s, and a window is {sound.window_s} s")
    if not rows:
        raise UnusableAudio("silent")

    features = np.concatenate(rows)
    recording = {
        "recorded_hz": recorded_hz,
        "silent_windows": windows_seen - len(features),
        "lofar_db": (lofar_sum_db / len(features)).tolist(),
        **_demon_reading(np.concatenate(envelopes), sound),
    }
    middle = len(features) // 2
    features = features[{"all": slice(None), "first": slice(1), "middle": slice(middle, middle + 1)}[sound.windows]]
    rates = np.array([recording["shaft_hz"], recording["blade_hz"], recording["confidence"]], np.float32)
    return np.hstack([features, np.tile(rates, (len(features), 1))]), {**recording, "windows": len(features)}


def _demon_reading(whole_envelope: Samples, sound: SoundSettings) -> dict[str, Any]:
    bins_per_hz = OVERSAMPLING * sound.demon_segment_s
    spectrum = demon_spectrum(whole_envelope, sound.demon_segment_s, sound.demon_top_hz, bins_per_hz=bins_per_hz)
    propeller = estimate_propeller(spectrum, sound.shaft_hz, sound.blades)
    reading = {name: getattr(propeller, name) for name in PROPELLER_COLUMNS}
    return {**reading, "demon_amplitude": np.sqrt(spectrum.power[::OVERSAMPLING]).tolist()}


def _demon_bands_db(window_envelopes: Samples, sound: SoundSettings) -> Samples:
    bins_per_hz = max(sound.window_s, 10)
    power = demon_spectrum(window_envelopes, sound.window_s, sound.demon_top_hz, bins_per_hz=bins_per_hz).power
    level_db = 10 * np.log10(power[:, 1:] + np.finfo(np.float32).tiny)
    return _strongest_per_band(level_db.astype(np.float32), sound.bands)


def _strongest_per_band(spectra: Samples, bands: int) -> Samples:
    return np.maximum.reduceat(spectra, np.arange(bands) * spectra.shape[1] // bands, axis=1)
