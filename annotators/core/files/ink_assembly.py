"""Joins what a reader found with the InkML files, into a stream of samples."""

from annotators.core.errors import InputError
from annotators.core.files.assembly import Samples
from annotators.core.files.gathering import Gathering
from annotators.core.files.joining import Entry, Joined, Joiner
from annotators.core.files.tree import Tree
from annotators.core.inkml import INK_SUFFIX, InkFile, open_ink
from annotators.core.report import Report


def ink_files(tree: Tree) -> list[str]:
    """Also those that are only companions of the file that was asked for."""
    return [name for name in tree.names if name.lower().endswith(INK_SUFFIX)]


class _InkJoiner(Joiner):
    def bare(self, image: str, report: Report) -> list[Joined]:
        file = self._opened(image, report)
        if file is None:
            return []
        if file.root.find(".//{*}traceView") is not None:
            message = "Only the strokes were read. For the file's own symbols, read it with --format inkml."
            report.tally(image, message)
        return [Joined(image, *file.ink.size, None, image, 0)]

    def annotated(self, entry: Entry, report: Report) -> list[Joined]:
        name = entry.image.name if entry.image else ""
        file = self._opened(name, report) if name else None
        if file is None and name == entry.where:
            return []
        if not name:
            if self._options.wants_images:
                report.tally(entry.where, "The InkML file was not found.")
        elif file and entry.sha256 and self._digest(name) != entry.sha256.lower():
            report.warn(entry.where, f"{name} has changed since it was annotated (its SHA-256).")
        width, height = file.ink.size if file else entry.size or (0, 0)
        found = Gathering(entry.where, report, width, height, ink_file=file)
        document = self._gathered(entry, found)
        if file is None and found.partial and document is None:
            return []
        return [Joined.of(entry.item, width, height, document, name, 0 if file else None, found)]

    def _opened(self, name: str, report: Report) -> InkFile | None:
        try:
            file = open_ink(self._tree.read(name), name, report)
            if not file.ink.strokes:
                raise InputError("The file holds no strokes.")
        except InputError as error:
            report.error(error.where or name, error.message)
            return None
        return file


class InkSamples(Samples):
    """An entry's `image` is its InkML file."""

    _JOINER = _InkJoiner

    def _unclaimed(self, claimed: set[str]) -> list[str]:
        files = self._tree.with_suffix(INK_SUFFIX)
        self._tree.used.update(files)
        return [file for file in files if file not in claimed and file not in self._entries]
