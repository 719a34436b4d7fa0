"""The one format version of everything that wakescope stores."""

from pathlib import Path

from wakescope.errors import InputError

FORMAT_VERSION = 2
VERSION_KEY = "wakescope_format"


def check_version(stored: object, path: str | Path) -> None:
    if not str(stored).isdecimal():
        raise InputError(f"{path} has no wakescope format version: it is damaged, or wakescope did not write it.")
    if int(str(stored)) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {stored}, and this wakescope reads up to {FORMAT_VERSION}. Upgrade wakescope."
        )
