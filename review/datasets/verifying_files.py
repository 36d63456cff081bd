"""Every file of a folder or zip, also those that readers pass over, for checking against a manifest."""

import hashlib
import os
import pickle
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.archives import READ_ERRORS, cause, files_in, open_member, open_zip, stated_name
from annotators.core.limits import MAX_FILES
from annotators.core.report import Progress
from annotators.core.spool import Spool

_CHUNK: Final = 1 << 20
_MEMBER_FIELDS: Final[tuple[str, ...]] = vars(zipfile.ZipInfo)["__slots__"]


def key_of(name: str) -> str:
    """The same whichever system has unpacked or packed the file."""
    return unicodedata.normalize("NFC", names.tidy(name))


@dataclass
class Present:
    progress: Progress
    archive: zipfile.ZipFile | None = None
    # Each one's path, or its position among the members.
    files: dict[str, str | int] = field(default_factory=dict)
    # What is there but no plain file of the export, each with the reason.
    odd: dict[str, str] = field(default_factory=dict)
    # In memory, a zip's directory would take as much as the manifest does.
    _members: Spool = field(default_factory=Spool)

    def add(self, name: str, file: str | zipfile.ZipInfo) -> None:
        if len(self.files) >= MAX_FILES:
            raise InputError(f"There are more than {MAX_FILES:,} files, which is the limit.")
        if (key := key_of(name)) in self.files:
            self.odd[key] = "Two files have this name."
        elif isinstance(file, str):
            self.files[key] = file
        else:
            values = [getattr(file, one, None) for one in _MEMBER_FIELDS]
            self.files[key] = self._members.add(pickle.dumps(values))

    def _place(self, name: str) -> str | zipfile.ZipInfo:
        if isinstance(file := self.files[name], str):
            return file
        member = zipfile.ZipInfo.__new__(zipfile.ZipInfo)
        for one, value in zip(_MEMBER_FIELDS, pickle.loads(self._members[file]), strict=True):
            setattr(member, one, value)
        return member

    def size(self, name: str) -> int:
        file = self._place(name)
        with _explained(name):
            return Path(file).stat().st_size if isinstance(file, str) else file.file_size

    def read(self, name: str) -> bytes:
        with _explained(name), self._open(name) as stream:
            return stream.read(self.size(name))

    def sha256(self, name: str) -> str:
        digest = hashlib.sha256()
        with _explained(name), self._open(name) as stream:
            while chunk := stream.read(_CHUNK):
                self.progress.check()
                digest.update(chunk)
        return digest.hexdigest()

    def _open(self, name: str) -> AbstractContextManager[IO[bytes]]:
        file = self._place(name)
        if isinstance(file, str):
            return Path(file).open("rb")
        if file.flag_bits & 1:
            raise InputError("The file is locked with a password. Unpack the zip first.", name)
        assert self.archive
        return open_member(self.archive, file)


@contextmanager
def present_in(path: Path, progress: Progress) -> Iterator[Present]:
    """The manifest's own path stands for its folder."""
    with _explained(str(path)):
        if not path.exists():
            raise InputError("There is no such file or folder.", str(path))
        folder = path if path.is_dir() else path.parent if path.name == names.MANIFEST_FILE else None
        if not folder and not (path.is_file() and zipfile.is_zipfile(path)):
            raise InputError("This is neither a folder nor a whole zip.", str(path))
        archive = None if folder else open_zip(path)
    present = Present(progress, archive)
    if archive:
        with archive:
            _list_archive(archive, present)
            yield present
    elif folder:
        _list_folder(folder.resolve(), present)
        yield present


def _list_folder(root: Path, present: Present) -> None:
    pending = [(str(root), "")]
    while pending:
        path, folder = pending.pop()
        with _explained(folder or path), os.scandir(path) as entries:
            for entry in entries:
                present.progress.check()
                name = names.under(folder, entry.name)
                if entry.is_dir(follow_symlinks=False):
                    pending.append((entry.path, name))
                elif entry.is_file(follow_symlinks=False) or _links_to_file_in(root, entry.path):
                    present.add(name, entry.path)
                else:
                    present.odd[key_of(name)] = "This is a link or a special file, and was not read."


def _links_to_file_in(root: Path, link: str) -> bool:
    with suppress(OSError, RuntimeError):
        target = Path(link).resolve(strict=True)
        return target.is_relative_to(root) and target.is_file()
    return False


def _list_archive(archive: zipfile.ZipFile, present: Present) -> None:
    for name, member in files_in(archive, present.progress):
        if name is None:
            present.odd[key_of(stated_name(member))] = (
                "This entry is a link or leads out of the zip, and was not read."
            )
        else:
            present.add(name, member)
    archive.filelist.clear()
    archive.NameToInfo.clear()


@contextmanager
def _explained(where: str) -> Iterator[None]:
    try:
        yield
    except READ_ERRORS as error:
        raise InputError(f"This cannot be read ({cause(error)}).", where) from error
