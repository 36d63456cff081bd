"""Where a writer puts its files: a new or empty folder, or a zip, that appears whole or not at all."""

import hashlib
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.images import IMAGE_SUFFIXES

# Packing these again costs time and gains nothing.
_PACKED: Final = IMAGE_SUFFIXES - {".bmp", ".tif", ".tiff", ".pbm", ".pgm", ".ppm", ".pnm"}
# What a file manager drops into a folder that somebody merely looked at.
_HARMLESS: Final = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})
# A zip names the system that made it, and would differ on Windows.
_UNIX: Final = 3


class Output:
    def __init__(self, target: Path | zipfile.ZipFile) -> None:
        self._target = target
        # Both go into the export's report, as (item, file) and (item, reason).
        self.renamed: list[tuple[str, str]] = []
        self.left_out: list[tuple[str, str]] = []
        # For a manifest: (item, file) for each image, ink file or crop that the annotations name.
        self.shown: list[tuple[str, str]] = []
        # Each file's size and SHA-256, if a manifest wants them.
        self.checksums: dict[str, tuple[int, bytes]] | None = None

    def write(self, name: str, data: bytes) -> None:
        if names.inside("", name) is None or ".." in name.split("/"):
            raise InputError("This name leads out of the export.", name)
        if self.checksums is not None:
            if name in self.checksums:
                raise InputError("Two files of the export would have this name.", name)
            self.checksums[name] = len(data), hashlib.sha256(data).digest()
        if isinstance(self._target, zipfile.ZipFile):
            # The default date makes equal exports equal files.
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = _UNIX, 0o100644 << 16
            packing = zipfile.ZIP_STORED if names.suffix_of(name) in _PACKED else zipfile.ZIP_DEFLATED
            self._target.writestr(member, data, packing)
            return
        path = self._target / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)


def check_free(out: Path) -> None:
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
            scratch = (out if exists else out.parent) / f".truthmark-{secrets.token_hex(4)}.partial"
            undo.callback(_remove, scratch)
            if out.suffix.lower() == ".zip" and not exists:
                with zipfile.ZipFile(scratch, "x") as archive:
                    yield Output(archive)
            else:
                scratch.mkdir()
                yield Output(scratch)
            if exists:
                for entry in list(scratch.iterdir()):
                    undo.callback(_remove, entry.rename(out / entry.name))
                scratch.rmdir()
            else:
                check_free(out)
                scratch.rename(out)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"Nothing was written ({error.strerror or error}).", str(out)) from error


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
