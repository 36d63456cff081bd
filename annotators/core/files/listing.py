"""Lists a folder or a zip, and follows nothing that leads outside."""

import os
import re
import zipfile
from pathlib import Path
from typing import Final, TypeVar

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.archives import cause, files_in, stated_name
from annotators.core.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_FILES,
    MAX_NESTING,
)
from annotators.core.report import Report

_DARKNET_FOLDER: Final = re.compile(r"obj_\w+_data")
_File = TypeVar("_File")


def list_folder(root: Path, report: Report, *, usual_only: bool = False) -> dict[str, str]:
    files: dict[str, str] = {}
    pending = [(str(root), "", False)]
    while pending:
        path, folder, linked = pending.pop()
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            if not folder:
                raise InputError(f"The folder cannot be read ({cause(error)}).", path) from error
            report.error(folder, f"The folder cannot be read ({cause(error)}).")
            continue
        for entry in entries:
            report.progress.check()
            if names.is_clutter(entry.name):
                continue
            name: str | None = names.under(folder, entry.name)
            if "\\" in entry.name or not entry.name.isascii():
                name = names.inside(folder, entry.name)
            if name is None or (entry.is_symlink() and not leads_inside(entry.path, root)):
                where = name or names.tidy(entry.name)
                report.error(where, "This leads out of the folder or nowhere, so it was not followed.")
            elif entry.is_file():
                _add(files, name, entry.path, report)
            elif not entry.is_dir() or (usual_only and not folder and not _is_usual(name)):
                continue
            elif name.count("/") >= MAX_NESTING:
                report.error(name, f"Folders are nested more than {MAX_NESTING} deep, which is the limit.")
            # A link to a folder above, or a link within a linked folder, could go round for ever.
            elif not (entry.is_symlink() and (linked or Path(path).is_relative_to(Path(entry).resolve()))):
                pending.append((entry.path, name, linked or entry.is_symlink()))
    return files


def holds_annotations(folder: str) -> bool:
    return folder.lower() in names.ANNOTATION_FOLDERS or bool(_DARKNET_FOLDER.fullmatch(folder))


def _is_usual(folder: str) -> bool:
    return folder.lower() in names.IMAGE_FOLDERS or holds_annotations(folder) or bool(names.subset_of(folder))


def leads_inside(link: str, root: Path) -> bool:
    try:
        return Path(link).resolve(strict=True).is_relative_to(root)
    except (OSError, RuntimeError):
        return False


def list_archive(archive: zipfile.ZipFile, report: Report) -> dict[str, zipfile.ZipInfo]:
    if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
        limit = f"The zip unpacks to more than {MAX_ARCHIVE_BYTES:,} bytes, which is the limit."
        raise InputError(limit, str(archive.filename))
    members: list[tuple[str, zipfile.ZipInfo]] = []
    for name, member in files_in(archive, report.progress):
        if name is None:
            report.error(
                stated_name(member), "This entry is a link or leads out of the zip, so it was not read."
            )
        elif not any(map(names.is_clutter, name.split("/"))):
            members.append((name, member))
    # Zipping a folder wraps everything in that folder's name.
    tops = {name[: name.find("/") + 1] for name, _ in members}
    wrapper = len(top) if len(tops) == 1 and not _is_usual((top := tops.pop())[:-1]) else 0
    files: dict[str, zipfile.ZipInfo] = {}
    for name, member in members:
        _add(files, name[wrapper:], member, report)
    return files


def _add(files: dict[str, _File], name: str, file: _File, report: Report) -> None:
    if name in files:
        report.error(name, "Two files have this name; only the first was read.")
    elif len(files) >= MAX_FILES:
        raise InputError(f"There are more than {MAX_FILES:,} files, which is the limit.")
    elif not name.endswith(names.REPORT_FILE):
        files[name] = file
