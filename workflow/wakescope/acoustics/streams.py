"""Recordings of any rate, depth and channel count, as blocks of mono samples at one rate."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]
READ_FRAMES = 2**17


class UnusableAudio(Exception):
    """Why one recording is left out. The others go on."""


@dataclass(frozen=True)
class Clip:
    """A recording, or the part of it from `from_s` to `to_s`."""

    path: Path
    from_s: float = 0.0
    to_s: float = float("inf")


def read_header(path: Path) -> tuple[int, float]:
    """The sample rate in Hz and the duration in seconds."""
    with _opened(path) as sound:
        return sound.samplerate, sound.frames / sound.samplerate


def stream(clip: Clip, rate_hz: int, block_s: int) -> Iterator[Samples]:
    """Blocks of `block_s` seconds; the last is shorter."""
    block_size = block_s * rate_hz
    waiting = np.empty(0, np.float32)
    for piece in _resampled(clip, rate_hz):
        waiting = np.concatenate([waiting, piece])
        while len(waiting) >= block_size:
            yield waiting[:block_size]
            waiting = waiting[block_size:]
    if len(waiting):
        yield waiting


def _resampled(clip: Clip, rate_hz: int) -> Iterator[Samples]:
    with _opened(clip.path) as sound:
        first, last = (round(min(max(at_s * sound.samplerate, 0), sound.frames)) for at_s in (clip.from_s, clip.to_s))
        if last <= first:
            return
        sound.seek(first)
        resampler = soxr.ResampleStream(sound.samplerate, rate_hz, 1)
        for frames in sound.blocks(READ_FRAMES, frames=last - first, dtype="float32", always_2d=True):
            if not np.isfinite(frames).all():
                raise UnusableAudio("holds samples that are not numbers")
            yield resampler.resample_chunk(frames.mean(axis=1))
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile]:
    if not path.is_file():
        raise UnusableAudio("no such file")
    try:
        with soundfile.SoundFile(path) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise UnusableAudio(f"cannot be read: {error.error_string}") from error
