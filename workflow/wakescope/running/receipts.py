"""What made each result. A run's folder holds its own receipts, so that it knows wherever it is copied to."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

FOLDER = "work/receipts"


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


class Receipts:
    """A receipt is torn up before a result is touched and written once it is whole, so none outlives a killed job."""

    def __init__(self, results: str | Path) -> None:
        self.prefix = f"{results}/"

    def covers(self, path: str | Path) -> bool:
        return str(path).startswith(self.prefix)

    def stamp(self, path: str | Path) -> str:
        """Changes whenever a result is made anew, and whenever any other file changes, even to an older one."""
        if receipt := self._read(path):
            return receipt["stamp"]
        try:
            status = Path(path).stat()
        except OSError:
            return "missing"
        return f"{status.st_size} bytes, modified {status.st_mtime_ns}"

    def why_stale(self, output: str | Path, made_from: Mapping[str, str]) -> str | None:
        """`made_from` holds a stamp for each input and param. None if `output` is whole and was made from these."""
        if not (receipt := self._read(output)):
            return f"{output} has no receipt"
        before = receipt["made_from"]
        if changed := sorted(name for name in {*before, *made_from} if before.get(name) != made_from.get(name)):
            return f"{changed[0]} has changed" + f", and {len(changed) - 1} more" * (len(changed) > 1)
        return next((f"{file} is missing" for file in receipt["files"] if not Path(file).exists()), None)

    def write(self, output: str | Path, made_from: Mapping[str, str], files: Iterable[str | Path] = ()) -> None:
        """`files` are those that belong to `output`: without any one of them it is not whole."""
        receipt = {"stamp": uuid.uuid4().hex, "made_from": dict(made_from), "files": list(map(str, [output, *files]))}
        self._path(output).parent.mkdir(parents=True, exist_ok=True)
        self._path(output).write_text(json.dumps(receipt), encoding="utf-8")

    def exist_for(self, path: str | Path) -> bool:
        """Whether the workflow made this file or folder, or anything in it."""
        return self._path(path).exists() or self._path(path).with_suffix("").is_dir()

    def tear_up(self, path: str | Path) -> None:
        """The receipt of this file, or of this folder and of all in it."""
        self._path(path).unlink(missing_ok=True)
        shutil.rmtree(self._path(path).with_suffix(""), ignore_errors=True)

    def _path(self, path: str | Path) -> Path:
        return Path(self.prefix, FOLDER, f"{str(path).removeprefix(self.prefix)}.receipt")

    def _read(self, path: str | Path) -> dict[str, Any] | None:
        try:
            return json.loads(self._path(path).read_bytes()) if self.covers(path) else None
        except (OSError, ValueError):
            return None
