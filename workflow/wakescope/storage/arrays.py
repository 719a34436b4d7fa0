"""NumPy arrays on disk, for memory-mapping."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np


def save_array(path: Path, array: np.ndarray) -> None:
    """Given a real file, numpy writes past Python, and misses a disk that fills up in the last block."""
    with path.open("wb") as file:
        np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)
