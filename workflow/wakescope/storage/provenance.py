"""What a run was made from: versions and input checksums."""

import hashlib
import platform
import re
from collections.abc import Iterable
from importlib.metadata import distributions, requires
from pathlib import Path
from typing import Any

from wakescope.jobs import progress


def installed_versions() -> dict[str, str]:
    """Python, wakescope and its direct dependencies."""
    needed = [line for line in requires("wakescope") or [] if "extra ==" not in line]
    names = {"wakescope", *(_canonical(re.split(r"[^\w.-]", line)[0]) for line in needed)}
    found: dict[str, str] = {}
    for distribution in distributions():  # in import order, so the first is the one in use
        if (name := _canonical(distribution.name)) in names:
            found.setdefault(name, distribution.version)
    return {"python": platform.python_version(), **dict(sorted(found.items()))}


def checksums(paths: Iterable[str | Path], earlier: Iterable[dict[str, Any]] = ()) -> list[dict[str, Any]]:
    """Each file's SHA-256. A file whose size and time are as in `earlier` is not read again."""
    known = {(row["path"], row["bytes"], row["modified_ns"]): row["sha256"] for row in earlier}
    rows = []
    for path in progress(sorted(set(map(str, paths))), "checksums"):
        status = Path(path).stat()
        sha256 = known.get((path, status.st_size, status.st_mtime_ns))
        if sha256 is None:
            with Path(path).open("rb") as stream:
                sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        rows.append({"path": path, "bytes": status.st_size, "modified_ns": status.st_mtime_ns, "sha256": sha256})
    return rows


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
