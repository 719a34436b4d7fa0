"""A file's content as blocks of whole lines, unpacked on the way. Nothing is ever extracted to disk."""

import codecs
import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from wakescope.ais.files import NOT_DATA
from wakescope.errors import InputError
from wakescope.readers.compression import zstd
from wakescope.settings.ais import IngestSettings

BLOCK_BYTES = 16 << 20
GZIP, ZSTD, ZIP, PARQUET = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PK", b"PAR1"
DAMAGE = (OSError, EOFError, zlib.error, zstd.ZstdError, zipfile.BadZipFile, NotImplementedError, RuntimeError)


@dataclass
class Member:
    """A plain file, or one file in an archive."""

    where: str  # for messages
    name: str
    head: bytes
    blocks: Iterator[bytes]  # all of the content, the head too


def members(path: Path, limits: IngestSettings) -> Iterator[Member]:
    """Each member has to be read before the next is asked for."""
    with naming_damage(str(path)), path.open("rb") as raw:
        if not zipfile.is_zipfile(raw) or _magic(raw)[:2] != ZIP:
            if _magic(raw).startswith(b"PK\x03\x04"):
                raise zipfile.BadZipFile("the zip has no end")
            yield _member(raw, str(path), path.name, _Expansion(raw, limits), limits)
            return
        with zipfile.ZipFile(raw) as archive:
            expansion = _Expansion(raw, limits)
            expansion.check(sum(entry.file_size for entry in archive.infolist()), path.stat().st_size, str(path))
            for entry in archive.infolist():
                if not entry.is_dir() and not NOT_DATA.search(entry.filename):
                    with archive.open(entry) as stream:
                        name = PurePosixPath(entry.filename).name
                        yield _member(stream, f"{path} ({entry.filename})", name, expansion, limits)


def zip_names(path: Path) -> list[str]:
    """Empty for a file that is no zip."""
    with naming_damage(str(path)), path.open("rb") as raw:
        return zipfile.ZipFile(raw).namelist() if _magic(raw)[:2] == ZIP and zipfile.is_zipfile(raw) else []


def whole(member: Member) -> IO[bytes]:
    """For formats that cannot be streamed."""
    return BytesIO(b"".join(member.blocks))


class _Expansion:
    """Holds what has come out of a file against what has been read of it."""

    def __init__(self, raw: IO[bytes], limits: IngestSettings) -> None:
        self.raw, self.limit, self.unpacked_bytes = raw, limits.max_expansion, 0

    def check(self, unpacked_bytes: int, packed_bytes: int, where: str) -> None:
        if unpacked_bytes > max(self.limit * packed_bytes, BLOCK_BYTES):
            raise InputError(
                f"{where} expands to more than {self.limit:g} times its size, and real AIS to about 10 times."
                " If the file is sound, raise `ingest.max_expansion`."
            )

    def watch(self, stream: Any, where: str) -> Iterator[bytes]:
        with naming_damage(where):
            for block in iter(partial(stream.read, BLOCK_BYTES), b""):
                self.unpacked_bytes += len(block)
                self.check(self.unpacked_bytes, self.raw.tell(), where)
                yield block


def _member(stream: IO[bytes], where: str, name: str, expansion: _Expansion, limits: IngestSettings) -> Member:
    magic = _magic(stream)
    unpacked = (
        gzip.GzipFile(fileobj=stream) if magic[:2] == GZIP else zstd.ZstdFile(stream) if magic == ZSTD else stream
    )
    blocks = expansion.watch(unpacked, where)
    head = next(blocks, b"")
    if head[257:262] == b"ustar" or head.startswith((b"PK\x03\x04", GZIP, ZSTD, b"7z\xbc", b"Rar!", b"BZh", b"\xfd7z")):
        raise InputError(f"{where} is an archive of a kind that is not read. Unpack it; gz, zst and zip are read.")
    if head.startswith(PARQUET):
        return Member(where, name, head, chain([head], blocks))
    blocks = chain([head.removeprefix(codecs.BOM_UTF8)], blocks)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell and Excel write "Unicode"
        blocks = (text.encode() for text in codecs.iterdecode(blocks, "utf-16", "replace"))
    if head.count(b"\r", 0, 10_000) > 3 * head.count(b"\n", 0, 10_000):
        blocks = (block.replace(b"\r", b"\n") for block in blocks)
    blocks = _whole_lines(blocks, where, limits.max_line_bytes)
    first = list(islice(blocks, 2))  # a small file's last line may come as a block of its own
    is_small = sum(map(len, first)) < BLOCK_BYTES
    return Member(where, name, b"".join(first) if is_small else first[0], chain(first, blocks))


def _whole_lines(blocks: Iterator[bytes], where: str, max_line_bytes: int) -> Iterator[bytes]:
    """Only the last block may lack its final line break."""
    rest = b""
    for block in blocks:
        end = block.rfind(b"\n") + 1
        lines = b"" if not end else rest + memoryview(block)[:end] if rest else block[:end]  # one copy at most
        rest = block[end:] if end else rest + block
        start = 0
        while len(lines) - start > max_line_bytes or len(rest) > max_line_bytes:
            start = lines.rfind(b"\n", start, start + max_line_bytes + 1) + 1
            if not start:
                raise InputError(
                    f"{where} has a line of more than {max_line_bytes:,} bytes, so it is no AIS log or table."
                    " If it is one, raise `ingest.max_line_bytes`."
                )
        if lines:
            yield lines
    if rest:
        yield rest


def _magic(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    magic = stream.read(4)
    stream.seek(0)
    return magic


@contextmanager
def naming_damage(where: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, ValueError) as error:
        raise InputError(f"{where} cannot be read: it is missing, damaged or cut short ({error}).") from error
