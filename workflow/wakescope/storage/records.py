"""Small JSON records: atomic and versioned."""

import json
from pathlib import Path
from typing import Any

from wakescope.errors import InputError
from wakescope.storage.atomic import atomic_file
from wakescope.storage.versions import FORMAT_VERSION, VERSION_KEY, check_version


def write_record(record: dict[str, Any], path: str | Path) -> None:
    with atomic_file(path) as partial:
        partial.write_text(json.dumps({VERSION_KEY: FORMAT_VERSION, **record}, indent=1) + "\n", encoding="utf-8")


def read_record(path: str | Path) -> dict[str, Any]:
    return {key: value for key, value in _checked(path).items() if key != VERSION_KEY}


def record_version(path: str | Path) -> int:
    """The format in which a record was written, for a reader that migrates it."""
    return int(_checked(path)[VERSION_KEY])


def _checked(path: str | Path) -> dict[str, Any]:
    try:
        record = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from error
    check_version(record.get(VERSION_KEY) if isinstance(record, dict) else None, path)
    return record
