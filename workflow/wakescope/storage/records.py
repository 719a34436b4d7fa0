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
    try:
        record = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from error
    check_version(record.pop(VERSION_KEY, None) if isinstance(record, dict) else None, path)
    return record
