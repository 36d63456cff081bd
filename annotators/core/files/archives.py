"""Opens zips and their members without trusting the sizes that they state."""

import bz2
import copy
import io
import lzma
import os
import stat
import struct
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Final, cast

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.limits import MAX_FILES
from annotators.core.report import Progress

# What a damaged file, in a zip or not, can raise.
READ_ERRORS: Final = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
_UTF8_FLAG: Final = 0x800
# Zip64's last record and its locator, up to the count of entries and with room for the longest comment.
_END_RECORD: Final = struct.Struct("<4s28xQ16x4s")
_END_BYTES: Final = 66_000
_EMPTY_ZIP: Final = b"PK\5\6" + bytes(18)


def cause(error: Exception) -> str:
    """Of one of READ_ERRORS, in a few words."""
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or "it ends too early"


def open_zip(path: Path) -> zipfile.ZipFile:
    """Raises one of READ_ERRORS if it is damaged."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - _END_BYTES, 0))
        end = file.read()
    # Listing millions of entries would itself take gigabytes.
    with suppress(ValueError, struct.error):
        _, count, locator = _END_RECORD.unpack_from(end, end.rindex(b"PK\6\6"))
        if locator == b"PK\6\7" and count > MAX_FILES:
            raise InputError(f"There are more than {MAX_FILES:,} files, which is the limit.", str(path))
    archive = zipfile.ZipFile(path)
    if sum(member.compress_size for member in archive.infolist()) > size:
        archive.close()
        raise InputError("This zip is damaged: its files overlap, or end beyond it.", str(path))
    return archive


def identity_of(archive: zipfile.ZipFile) -> tuple[str, tuple[int, ...]]:
    """Its path, and what tells it from a file that has taken its place."""
    assert archive.fp
    assert archive.filename
    found = os.fstat(archive.fp.fileno())
    return str(Path(archive.filename).absolute()), (found.st_ino, found.st_size, found.st_mtime_ns)


def reopened(path: str, identity: tuple[int, ...]) -> zipfile.ZipFile:
    """For members that are known already. Reading the directory again would take 50 MB for 100,000."""
    archive = zipfile.ZipFile(io.BytesIO(_EMPTY_ZIP))
    archive.filename, archive.fp = path, Path(path).open("rb")  # noqa: SIM115
    weakref.finalize(archive, archive.fp.close)
    if identity_of(archive)[1] != identity:
        raise zipfile.BadZipFile("it has been replaced")
    return archive


def files_in(archive: zipfile.ZipFile, progress: Progress) -> Iterator[tuple[str | None, zipfile.ZipInfo]]:
    """Each with its name, which is None if it is a link or leads out of the zip."""
    for member in archive.infolist():
        progress.check()
        if not (stated := stated_name(member)).endswith(("/", "\\")):
            yield None if stat.S_ISLNK(member.external_attr >> 16) else names.inside("", stated), member


def stated_name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & _UTF8_FLAG:
        # macOS and many Linux tools write UTF-8 without saying so.
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


@contextmanager
def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    """Give `read` a count: no more than that is then unpacked."""
    if member.compress_type not in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        with archive.open(member) as stream:
            yield stream
        return
    # zipfile unpacks these without a bound, and a few hundred bytes of bzip2 can hold gigabytes.
    raw: Any = copy.copy(member)
    raw.compress_type, raw.file_size, raw.CRC = zipfile.ZIP_STORED, member.compress_size, None
    with archive.open(raw) as packed:
        is_bzip2 = member.compress_type == zipfile.ZIP_BZIP2
        with bz2.BZ2File(packed) if is_bzip2 else _lzma(packed, member.file_size) as unpacked:
            yield cast(IO[bytes], _Checked(unpacked, member))


def _lzma(packed: IO[bytes], size: int) -> lzma.LZMAFile:
    bits, window = struct.unpack("<4xBI", packed.read(9))
    options = {"lc": bits % 9, "lp": bits // 9 % 5, "pb": bits // 45, "dict_size": min(window, size + 4096)}
    return lzma.LZMAFile(packed, format=lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA1, **options}])


class _Checked(io.RawIOBase):
    """Ends at the member's stated size, where its checksum must be right."""

    def __init__(self, stream: io.BufferedIOBase, member: zipfile.ZipInfo) -> None:
        self._stream, self._left, self._stated, self._sum = stream, member.file_size, member.CRC, 0

    def read(self, size: int = -1) -> bytes:
        wanted = self._left if size < 0 else min(size, self._left)
        data = self._stream.read(wanted)
        self._left, self._sum = self._left - wanted, zlib.crc32(data, self._sum)
        if len(data) < wanted or (not self._left and self._sum != self._stated):
            raise zipfile.BadZipFile("its checksum is wrong")
        return data
