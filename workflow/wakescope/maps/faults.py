from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wakescope.errors import InputError


@contextmanager
def blamed_on(setting: str, path: str | Path) -> Iterator[None]:
    """Put the setting and the file before the message of any `InputError` from the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Setting `{setting}`, file {path}: {error}") from error
