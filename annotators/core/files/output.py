"""Where a writer puts its files: a new or empty folder, or a zip, that appears whole or not at all."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.scratch import clear_abandoned, scratch_in
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.spool import Spool

# Packing these again costs time and gains nothing.
_PACKED: Final = IMAGE_SUFFIXES - {".bmp", ".tif", ".tiff", ".pbm", ".pgm", ".ppm", ".pnm"}
# What a file manager drops into a folder that somebody merely looked at.
_HARMLESS: Final = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})
# A zip names the system that made it, and would differ on Windows.
_UNIX: Final = 3
_PIECE_BYTES: Final = 1 << 18


class Checksum(bytes):
    """A file's SHA-256 and size in one object, since an export may have a million."""

    __slots__ = ()

    @property
    def sha256(self) -> str:
        return self[:32].hex()

    @property
    def size(self) -> int:
        return int.from_bytes(self[32:])


class Output:
    def __init__(self, target: Path | zipfile.ZipFile) -> None:
        self._target, self._folders = target, set[str]()
        # Both go into the export's report, as (item, file) and (item, reason).
        self.renamed: list[tuple[str, str]] = []
        self.left_out: list[tuple[str, str]] = []
        # For a manifest: (item, file) for each image, ink file or crop that the annotations name.
        self.shown: list[tuple[str, str]] = []
        # Each file's size and SHA-256, if a manifest wants them.
        self.checksums: dict[str, Checksum] | None = None

    def write(self, name: str, data: bytes) -> None:
        self._write(name, [data], len(data))

    def write_parts(self, name: str, parts: Iterable[bytes]) -> None:
        """For a file that may be too large to hold."""
        spool, size = Spool(), 0
        for piece in _gathered(parts):
            size += len(piece)
            spool.add(piece)
        self._write(name, spool, size)

    def _write(self, name: str, pieces: Iterable[bytes], size: int) -> None:
        if names.inside("", name) is None or ".." in name.split("/"):
            raise InputError("This name leads out of the export.", name)
        if self.checksums is not None:
            if name in self.checksums:
                raise InputError("Two files of the export would have this name.", name)
            digest = hashlib.sha256()
            for piece in pieces:
                digest.update(piece)
            self.checksums[name] = Checksum(digest.digest() + size.to_bytes(8))
        with self._new_file(name, size) as file:
            for piece in pieces:
                file.write(piece)

    def _new_file(self, name: str, size: int) -> IO[bytes]:
        if isinstance(self._target, zipfile.ZipFile):
            # The default date makes equal exports equal files.
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr, member.file_size = _UNIX, 0o100644 << 16, size
            packed = names.suffix_of(name) in _PACKED
            member.compress_type = zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED
            return self._target.open(member, "w")
        path = self._target / name
        if (folder := names.folder_of(name)) not in self._folders:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        return path.open("xb")


def _gathered(parts: Iterable[bytes]) -> Iterator[bytes]:
    piece = bytearray()
    for part in parts:
        piece += part
        if len(piece) >= _PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def check_free(out: Path) -> None:
    """What a killed export has left there does not count, and goes."""
    clear_abandoned(out.parent, spilled=False)
    clear_abandoned(out, spilled=True)
    try:
        if out.is_dir():
            if any(entry.name not in _HARMLESS for entry in out.iterdir()):
                raise InputError("This folder is not empty. Choose a new or empty one.", str(out))
        elif out.exists() or out.is_symlink():
            raise InputError("This file exists already. Choose a new name.", str(out))
    except OSError as error:
        raise InputError(f"This cannot be written ({error.strerror or error}).", str(out)) from error


@contextmanager
def open_output(out: Path) -> Iterator[Output]:
    check_free(out)
    try:
        with ExitStack() as undo:
            for folder in reversed([folder for folder in out.parents if not folder.exists()]):
                folder.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, folder)
            # A folder that exists may be a mount point or somebody's working folder, so it is kept.
            exists = out.is_dir()
            with scratch_in(out if exists else out.parent) as scratch:
                if out.suffix.lower() == ".zip" and not exists:
                    with zipfile.ZipFile(scratch.path, "x") as archive:
                        yield Output(archive)
                else:
                    scratch.path.mkdir()
                    yield Output(scratch.path)
                if exists:
                    scratch.spill()
                else:
                    check_free(out)
                    scratch.path.rename(out)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"Nothing was written ({error.strerror or error}).", str(out)) from error


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
