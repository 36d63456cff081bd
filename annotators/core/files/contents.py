"""Reads files of a folder or zip by name, within the limits. A helper process has this in place of a tree."""

import io
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, Final, TypeAlias

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.archives import READ_ERRORS, cause, identity_of, open_member, reopened
from annotators.core.files.decoding import NO_MEMORY, decode_start
from annotators.core.limits import (
    MAX_DRAWING_BYTES,
    MAX_FILE_BYTES,
    MAX_INK_BYTES,
    MAX_PACKING,
    PACKED_FREELY_BYTES,
)
from annotators.core.report import Progress

# A path on the disk, or a member of the zip.
Place: TypeAlias = str | zipfile.ZipInfo

IMAGE_START: Final = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP"
    rb"|BM....\0\0\0\0|....jP  |....ftypavif",
    re.DOTALL,
)
_PNM_START: Final = re.compile(rb"P[1-6]\s")
_MOST_BYTES: Final = {".inkml": MAX_INK_BYTES, ".svg": MAX_DRAWING_BYTES, ".vec": MAX_DRAWING_BYTES}
_START_BYTES: Final = 16_384


class Contents:
    def __init__(
        self,
        files: Mapping[str, Place],
        progress: Progress,
        archive: zipfile.ZipFile | None,
        only: str | None,
    ) -> None:
        # The one file that was asked for; the others are then only its companions.
        self.only = only
        self.progress = progress
        self._files, self._archive = dict(files), archive

    def places_of(self, files: tuple[str, ...]) -> dict[str, Place]:
        return {name: self._files[name] for name in files if name in self._files}

    def admit(self, places: Mapping[str, Place]) -> None:
        self._files.update(places)

    def packed(self) -> tuple[Any, ...]:
        """For pickling. The copy has no files until they are admitted, since all would be too many."""
        return _unpacked, (self._archive and identity_of(self._archive), self.only)

    def read(self, name: str, most: int | None = None) -> bytes:
        """`most` is a format's own limit, where that is lower than the one on every file."""
        with self._stream(name, most or _MOST_BYTES.get(names.suffix_of(name))) as stream:
            file = self._files[name]
            if isinstance(file, str):
                return stream.read()
            self._check_packing(name, file)
            return stream.read(file.file_size + 1)

    def _check_packing(self, name: str, member: zipfile.ZipInfo) -> None:
        """Only a blank picture packs this well."""
        if member.file_size > max(PACKED_FREELY_BYTES, MAX_PACKING * member.compress_size):
            start = self.first_bytes(name, 16)
            if not (IMAGE_START.match(start) or _PNM_START.match(start)):
                message = f"The file unpacks to more than {MAX_PACKING} times its size, which is the limit."
                raise InputError(f"{message} If you trust the zip, unpack it first.", name)

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """For reading here and there, which a packed stream does badly."""
        if self._archive:
            yield io.BytesIO(self.read(name))
        else:
            with self._stream(name, _MOST_BYTES.get(names.suffix_of(name))) as stream:
                yield stream

    def start(self, name: str) -> str:
        """The beginning of a text file; empty if it cannot be read."""
        return decode_start(self.first_bytes(name, _START_BYTES))

    def first_bytes(self, name: str, count: int) -> bytes:
        self.progress.check()
        try:
            with self._stream(name) as stream:
                return stream.read(count)
        except InputError:
            return b""

    @contextmanager
    def _stream(self, name: str, most: int | None = None) -> Iterator[IO[bytes]]:
        file, most = self._files[name], most or MAX_FILE_BYTES
        try:
            # Making a Path costs as much as reading a small file.
            size = os.stat(file).st_size if isinstance(file, str) else file.file_size  # noqa: PTH116
            if size > most:
                raise InputError(f"The file has {size:,} bytes; the limit is {most:,}.", name)
            if isinstance(file, str):
                with open(file, "rb", io.DEFAULT_BUFFER_SIZE) as stream:  # noqa: PTH123
                    yield stream
            elif file.flag_bits & 1:
                raise InputError("The file is locked with a password. Unpack the zip first.", name)
            else:
                assert self._archive
                with open_member(self._archive, file) as member:
                    yield member
        except READ_ERRORS as error:
            raise InputError(f"The file cannot be read ({cause(error)}).", name) from error
        except MemoryError as error:
            raise InputError(NO_MEMORY, name) from error


def _unpacked(archive: tuple[str, tuple[int, ...]] | None, only: str | None) -> Contents:
    return Contents({}, Progress(), reopened(*archive) if archive else None, only)
