"""What a killed job needs to go on. It is kept outside the rule's outputs, which Snakemake deletes."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from wakescope.storage.atomic import atomic_file
from wakescope.storage.versions import FORMAT_VERSION, VERSION_KEY

History = list[dict[str, float]]


def fingerprint(*parts: Any) -> str:
    """A hash of arrays and of plain values."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else json.dumps(part, sort_keys=True).encode())
    return digest.hexdigest()[:24]


def folder_stamp(folder: str | Path) -> str:
    """Changes whenever a file in `folder` is written again, without reading gigabytes."""
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file() and not path.name.startswith("."))
    return fingerprint([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    context: str  # stands for the code and the data

    @classmethod
    def of_job(cls, folder: str, code_hash: str, store: str) -> "Checkpoints":
        return cls(Path(folder), code_hash + folder_stamp(store))

    def within(self, name: str) -> "Checkpoints":
        return Checkpoints(self.folder / name, self.context)

    def of(self, data: str) -> "Checkpoints":
        """For a job that has a fingerprint of its own data."""
        return Checkpoints(self.folder, self.context + data)

    def discard(self) -> None:
        """For a job that has finished, and whose checkpoints are large."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def save(self, key: str, tensors: dict[str, Tensor], history: History) -> None:
        metadata = {VERSION_KEY: str(FORMAT_VERSION), "key": self.context + key, "history": json.dumps(history)}
        copies = {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
        with atomic_file(self.folder / "last.safetensors") as partial:
            partial.write_bytes(save(copies, metadata))

    def load(self, key: str) -> tuple[dict[str, Tensor], History]:
        """Nothing, unless the last epoch was saved under this very key and context."""
        try:
            with safe_open(self.folder / "last.safetensors", "pt") as saved:
                if saved.metadata()["key"] == self.context + key:
                    names = saved.keys()
                    return {name: saved.get_tensor(name) for name in names}, json.loads(saved.metadata()["history"])
        except (FileNotFoundError, SafetensorError):
            pass
        return {}, []
