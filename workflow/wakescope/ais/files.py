"""Which files a source stands for, and which of them are decoded together. Light enough to plan with."""

import glob
import os.path
import re
from collections.abc import Iterable
from pathlib import Path

from wakescope.errors import InputError

MONTH_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])")
# What comes with the data in a folder or an archive.
NOT_DATA = re.compile(
    r"(^|/)(__macosx/|\.[^./]|~\$|(readme[^/.]*|licen[cs]e)(\.txt)?$|thumbs\.db)|\.(xml|pdf|md|html?|docx?)$", re.I
)


def find_files(patterns: Iterable[str], setting: str, made_later: str | None = None) -> list[str]:
    """Sorted, and each once. A path that starts with `made_later` is a rule's output and need not exist yet."""
    found: set[str] = set()
    for given in patterns:
        pattern = os.path.normpath(Path(given).expanduser())
        is_glob = glob.has_magic(pattern)
        if Path(pattern).is_file() or (made_later and pattern.startswith(made_later) and not is_glob):
            found.add(pattern)
            continue
        if is_folder := Path(pattern).is_dir():
            pattern, is_glob = f"{glob.escape(pattern)}/**", True
        matches = {path for path in glob.iglob(pattern, recursive=True) if Path(path).is_file()}  # noqa: PTH207
        matches -= {path for path in matches if is_folder and NOT_DATA.search(Path(path).name)}
        if not matches:
            fault = "no file matches" if is_glob else "there is no file"
            raise InputError(f"Setting `{setting}`: {fault} {given} (paths start at {Path.cwd()}).")
        found |= matches
    return sorted(found)


def by_month(paths: Iterable[str]) -> dict[str, list[str]]:
    """The month in a file's name only chooses the job that decodes it; its days come from its content."""
    months: dict[str, list[str]] = {}
    for path in paths:
        found = MONTH_IN_NAME.search(path.rpartition("/")[2])
        months.setdefault("-".join(found.groups()) if found else "undated", []).append(path)
    return months


def signature(path: str | Path) -> str:
    """Changes when the file does."""
    status = Path(path).stat()
    return f"{path}:{status.st_size}:{status.st_mtime_ns}"
