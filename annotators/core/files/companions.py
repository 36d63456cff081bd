"""The files that belong with one that a user names: its images, its ink, the rest of its set."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.listing import holds_annotations, leads_inside, list_folder
from annotators.core.images import IMAGE_SUFFIXES, VECTOR_SUFFIXES
from annotators.core.report import Report

LATTICE_FILES: Final = ("pts_x.csv", "pts_y.csv", "is_good.csv")
# Transkribus and others keep a page's file in such a folder, just below the images.
_PAGE_FOLDERS: Final = frozenset({"page", "alto", "hocr"})
_INK_FOLDER: Final = re.compile(r"inkml|^inks?$", re.IGNORECASE)
_GRAPH_FOLDER: Final = re.compile(r"lg|graph|truth|gt|label|annotation", re.IGNORECASE)


def around(file: Path, report: Report) -> tuple[Path, dict[str, str]]:
    """The root and the companions of one file. Its folder may be huge, so only usual subfolders count."""
    root, files = file.parent, dict[str, str]()
    if file.suffix.lower() not in IMAGE_SUFFIXES | VECTOR_SUFFIXES:
        root = next((up.parent for up in file.parents[:2] if holds_annotations(up.name)), root)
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
            found = [file for one in folders for file in ink_in(one / below) if leads_inside(str(file), root)]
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
            if is_twin and file.is_file() and leads_inside(str(file), folder.parent):
                images[names.tidy(file.name)] = str(file)
    below = names.tidy(folder.name) if images else ""
    return images | {names.under(below, name): file for name, file in files.items()}
