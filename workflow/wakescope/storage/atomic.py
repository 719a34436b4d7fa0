"""Outputs appear whole or not at all."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` when the block ends without an error."""
    path = Path(path)
    # A folder of its own keeps the file's name for writers that go by suffix, and hides it from `*.parquet`.
    with _scratch_beside(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def atomic_folder(path: str | Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `path` when the block ends without an error."""
    path = Path(path)
    with _scratch_beside(path) as scratch:
        (scratch / "new").mkdir()
        yield scratch / "new"
        if path.exists():
            path.rename(scratch / "old")
        (scratch / "new").rename(path)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    # Clear what killed tries left. The name is this try's own, so a survivor of one cannot publish our half.
    tries = path.with_name(f".{path.name}.partial")
    if tries.exists():
        shutil.rmtree(tries, ignore_errors=True)
    scratch = tries / uuid.uuid4().hex[:8]
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            tries.rmdir()
