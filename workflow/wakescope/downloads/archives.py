"""Is a compressed download whole, and within the limit on expansion?"""

import zipfile
import zlib
from pathlib import Path

from wakescope.downloads.transfer import DamagedError
from wakescope.errors import InputError
from wakescope.readers.compression import zstd

ALWAYS_ALLOWED_BYTES = 10_000_000
STEP_BYTES = 1 << 20


def verify_zip(path: Path, max_expansion: float) -> None:
    """Check every member's checksum. zipfile reads no more of a member than its stated size."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_expansion(path, sum(member.file_size for member in archive.infolist()), max_expansion)
            if not archive.namelist():
                raise DamagedError("the archive is empty")
            if damaged := archive.testzip():
                raise DamagedError(f"{damaged} fails its checksum")
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DamagedError(str(error)) from error
    except RuntimeError as error:
        raise InputError(f"{path} cannot be unpacked ({error}). Unpack it with 7-Zip and use `ais.files`.") from error


def verify_zstd(path: Path, max_expansion: float) -> None:
    expanded_bytes = 0
    try:
        with zstd.open(path) as stream:
            while step := stream.read(STEP_BYTES):
                expanded_bytes += len(step)
                _check_expansion(path, expanded_bytes, max_expansion)
    except (zstd.ZstdError, EOFError) as error:
        raise DamagedError(str(error)) from error


def _check_expansion(path: Path, expanded_bytes: int, max_expansion: float) -> None:
    if expanded_bytes > ALWAYS_ALLOWED_BYTES and expanded_bytes > max_expansion * path.stat().st_size:
        raise InputError(
            f"The download {path} expands more than {max_expansion:g} times, which no real AIS file does. "
            "If you trust it, raise `ingest.max_expansion`."
        )
