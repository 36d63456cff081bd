"""Lists a folder, a zip or the companions of one file, and follows nothing that leads outside."""

import os
import re
import stat
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Final, TypeVar

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.archives import stated_name
from annotators.core.images import IMAGE_SUFFIXES, VECTOR_SUFFIXES
from annotators.core.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_FILES,
    MAX_NESTING,
)
from annotators.core.report import Report

LATTICE_FILES: Final = ("pts_x.csv", "pts_y.csv", "is_good.csv")
_DARKNET_FOLDER: Final = re.compile(r"obj_\w+_data")
# Transkribus and others keep a page's file in such a folder, just below the images.
_PAGE_FOLDERS: Final = frozenset({"page", "alto", "hocr"})
_INK_FOLDER: Final = re.compile(r"inkml|^inks?$", re.IGNORECASE)
_GRAPH_FOLDER: Final = re.compile(r"lg|graph|truth|gt|label|annotation", re.IGNORECASE)
_File = TypeVar("_File")


def around(file: Path, report: Report) -> tuple[Path, dict[str, str]]:
    """The root and the companions of one file. Its folder may be huge, so only usual subfolders count."""
    root, files = file.parent, dict[str, str]()
    if file.suffix.lower() not in IMAGE_SUFFIXES | VECTOR_SUFFIXES:
        root = next((up.parent for up in file.parents[:2] if _holds_annotations(up.name)), root)
        in_subset = root != file.parent and names.subset_of(root.name)
        if in_subset or (root == file.parent and _lies_below_its_images(root)):
            root = root.parent
        with suppress(InputError):
            files = list_folder(root, Report(report.progress), usual_only=True)
    if file.suffix.lower() == ".lg":
        root, files = _with_ink(file, report) or (root, files)
    return root, files


def _lies_below_its_images(folder: Path) -> bool:
    if folder.name.lower() in _PAGE_FOLDERS:
        with suppress(OSError):
            suffixes = {one.suffix.lower() for one in folder.iterdir()}
            return suffixes.isdisjoint(IMAGE_SUFFIXES | VECTOR_SUFFIXES)
    return False


def _with_ink(graph: Path, report: Report) -> tuple[Path, dict[str, str]] | None:
    """For lg/a/b.lg without InkML beside it: the folder that also holds inkml/a/b.inkml, and that file."""
    wanted = names.folded(f"{names.graph_stem(graph.name)}.inkml")

    def ink_in(folder: Path) -> list[Path]:
        files = folder.iterdir() if folder.is_dir() else ()
        return [file for file in files if names.folded(file.name) == wanted and file.is_file()]

    with suppress(OSError):
        for up in () if ink_in(graph.parent) else graph.parents[:3]:
            report.progress.check()
            if not _GRAPH_FOLDER.search(up.name):
                continue
            root, below = up.parent, graph.parent.relative_to(up)
            folders = (one for one in root.iterdir() if _INK_FOLDER.search(one.name) and one != up)
            found = [
                file for one in folders for file in ink_in(one / below) if _leads_inside(str(file), root)
            ]
            if len(found) == 1:
                return root, {names.tidy(found[0].relative_to(root).as_posix()): str(found[0])}
    return None


def with_image_beside(folder: Path, files: dict[str, str]) -> dict[str, str]:
    """A folder of lattice matrices belongs to the image of its name, so it is seen from one level up."""
    if not all(name in files for name in LATTICE_FILES):
        return files
    images = {}
    with suppress(OSError):
        for file in folder.parent.iterdir():
            is_twin = file.stem == folder.name and file.suffix.lower() in IMAGE_SUFFIXES
            if is_twin and file.is_file() and _leads_inside(str(file), folder.parent):
                images[names.tidy(file.name)] = str(file)
    below = names.tidy(folder.name) if images else ""
    return images | {names.under(below, name): file for name, file in files.items()}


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
            if name is None or (entry.is_symlink() and not _leads_inside(entry.path, root)):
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


def _holds_annotations(folder: str) -> bool:
    return folder.lower() in names.ANNOTATION_FOLDERS or bool(_DARKNET_FOLDER.fullmatch(folder))


def _is_usual(folder: str) -> bool:
    return (
        folder.lower() in names.IMAGE_FOLDERS or _holds_annotations(folder) or bool(names.subset_of(folder))
    )


def _leads_inside(link: str, root: Path) -> bool:
    try:
        return Path(link).resolve(strict=True).is_relative_to(root)
    except (OSError, RuntimeError):
        return False


def list_archive(archive: zipfile.ZipFile, report: Report) -> dict[str, zipfile.ZipInfo]:
    if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
        limit = f"The zip unpacks to more than {MAX_ARCHIVE_BYTES:,} bytes, which is the limit."
        raise InputError(limit, str(archive.filename))
    members: list[tuple[str, zipfile.ZipInfo]] = []
    for member in archive.infolist():
        report.progress.check()
        stated = stated_name(member)
        if stated.endswith(("/", "\\")):
            continue
        name = names.inside("", stated)
        if name is None or stat.S_ISLNK(member.external_attr >> 16):
            report.error(stated, "This entry is a link or leads out of the zip, so it was not read.")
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


def cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or "it ends too early"
