"""The folder that keeps downloads for all runs.

Rules only link to it. Snakemake deletes a rule's outputs before it runs the rule again, and must not delete these.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from filelock import FileLock

STORE = Path("resources/downloads")
NATIONAL_SUFFIXES = (".zip", ".csv.zst")


def area_name(area: Sequence[float]) -> str:
    return "_".join(str(float(edge)) for edge in area)


def locked(folder: Path, name: str) -> FileLock:
    """Keeps other jobs and other runs from fetching the same thing at the same time."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f".{name}.lock")


def link(stored: Path, output: str | Path) -> None:
    """A relative link, so that the working directory can move."""
    Path(output).symlink_to(os.path.relpath(stored.resolve(), Path(output).parent.resolve()))


@dataclass(frozen=True)
class DayStore:
    """One service's files, one a day. With `cut`, a national file is cut to the area and then deleted."""

    folder: Path
    area: Sequence[float] | None = None
    cut: Callable[[Path, Path], None] | None = None

    def national(self, day: date, suffix: str) -> Path:
        return self.folder / f"{day}{suffix}"

    def find(self, day: date) -> Path | None:
        """The file to read for `day`, if it has been fetched."""
        national = next((path for suffix in NATIONAL_SUFFIXES if (path := self.national(day, suffix)).exists()), None)
        if self.area is None:
            return national
        small = self.folder / f"area_{area_name(self.area)}" / f"{day}.ais"
        if national and self.cut:
            if not small.exists():
                self.cut(national, small)
            national.unlink()
        return small if small.exists() else national
