"""The files that a reader may see: a folder, a zip, or one file with its companions."""

import re
import stat
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.archives import READ_ERRORS, cause, open_zip
from annotators.core.files.companions import LATTICE_FILES, around, with_image_beside
from annotators.core.files.contents import IMAGE_START, Contents, Place
from annotators.core.files.decoding import json_keys, root_tag
from annotators.core.files.listing import list_archive, list_folder
from annotators.core.files.sharing import looked_at
from annotators.core.images import IMAGE_SUFFIXES, VECTOR_SUFFIXES, vector_kind
from annotators.core.report import Report

# Files that stand for the whole folder they lie in.
_INDEX_FILE: Final = re.compile(r".*\.(ya?ml|names|data)|classes\.txt|truthmark-dataset\.xml", re.IGNORECASE)
_TEXT_SUFFIXES: Final = frozenset({".inkml", ".lg", ".xml", ".json", ".txt", ".yaml", ".yml", ".md", ".csv"})
_PAPERWORK: Final = re.compile(r"(readme|licen[cs]e|copying|notice|citation|changelog)\.pdf", re.IGNORECASE)


class Tree(Contents):
    """Names are relative to the root, with "/", in natural order. Nothing outside the root can be read."""

    def __init__(
        self,
        title: str,
        files: Mapping[str, Place],
        report: Report,
        *,
        archive: zipfile.ZipFile | None = None,
        root: Path | None = None,
        only: str | None = None,
    ) -> None:
        super().__init__(files, report.progress, archive, only)
        self.title = title
        self.names = sorted(filterfalse(names.is_about_export, files), key=names.natural_key)
        # A release's manifest and split lists, which no format's reader is to see.
        self.about_export = sorted(filter(names.is_about_export, files))
        # What the reader has dealt with, so that the rest can be reported as not read.
        self.used: set[str] = set()
        # The vector files that became items without annotations.
        self.bare_vectors: set[str] = set()
        self._root = root
        self._signs: dict[str, frozenset[str]] = {}
        self._distinct_signs: dict[frozenset[str], frozenset[str]] = {}

    def with_suffix(self, *suffixes: str) -> list[str]:
        """Of the files that were asked for."""
        return [name for name in self.asked_for if name.lower().endswith(suffixes)]

    @property
    def asked_for(self) -> list[str]:
        return [self.only] if self.only else self.names

    @cached_property
    def images(self) -> list[str]:
        """The raster images."""
        return [name for name in self.names if self._is_raster(name)]

    @cached_property
    def vectors(self) -> list[str]:
        """The PDF, SVG and VEC files, but for those that are another form of a raster image."""
        found = [name for name in self.names if self._is_vector(name)]
        pictured = set(map(names.place_of, self.images)) if found else set()
        return [
            name
            for name in found
            if name == self.only
            or not (names.place_of(name) in pictured or _PAPERWORK.fullmatch(names.base_of(name)))
        ]

    def find(self, name: str | None) -> str | None:
        """The file of this name, or the only one that differs from it in letter case alone."""
        if name is None or name in self._files:
            return name
        alike = self._by_folded_name.get(names.folded(name), [])
        if not alike and self.only and self._root:
            # Around a single file only the usual folders were listed.
            with suppress(OSError, ValueError, RuntimeError):
                path = (self._root / name).resolve()
                if path.is_relative_to(self._root) and path.is_file():
                    self._files[name] = str(path)
                    return name
        return alike[0] if len(alike) == 1 else None

    def signs(self, name: str) -> frozenset[str]:
        """What tells formats apart: an XML file's root tag, or the first keys of a JSON file."""
        if name not in self._signs:
            self._note_signs(name, _signs_in(self, name))
        return self._signs[name]

    def _note_signs(self, name: str, signs: frozenset[str]) -> None:
        self._signs[name] = self._distinct_signs.setdefault(signs, signs)

    def holds(self, suffix: str, test: Callable[[frozenset[str]], bool]) -> bool:
        files = self.with_suffix(suffix)
        if any(test(self._signs[name]) for name in files if name in self._signs):
            return True
        with closing(looked_at(self, [name for name in files if name not in self._signs], _signs_in)) as new:
            for name, signs in new:
                self._note_signs(name, signs)
                if test(signs):
                    return True
        return False

    def claim(self, suffix: str, test: Callable[[frozenset[str]], bool]) -> list[str]:
        """A format's files, and those too damaged to be anyone's, so that they get a proper error."""
        # This looks at them all, on all cores.
        self.holds(suffix, lambda _: False)
        own = [
            name
            for name in self.with_suffix(suffix)
            if name == self.only or not self.signs(name) or test(self.signs(name))
        ]
        self.used.update(own)
        return own

    @cached_property
    def _by_folded_name(self) -> Mapping[str, list[str]]:
        index = defaultdict(list)
        for name in self.names:
            index[names.folded(name)].append(name)
        return index

    def is_image(self, name: str) -> bool:
        """Raster or vector."""
        return self._is_raster(name) or self._is_vector(name)

    def _is_vector(self, name: str) -> bool:
        suffix = names.suffix_of(name)
        if suffix not in VECTOR_SUFFIXES or self._is_raster(name):
            return False
        # Word vectors and OpenCV's samples end in .vec too.
        return suffix != ".vec" or name == self.only or bool(vector_kind(self.first_bytes(name, 256)))

    def _is_raster(self, name: str) -> bool:
        suffix = names.suffix_of(name)
        if suffix in IMAGE_SUFFIXES or suffix in _TEXT_SUFFIXES:
            return suffix in IMAGE_SUFFIXES
        return bool(IMAGE_START.match(self.first_bytes(name, 16)))


def _signs_in(contents: Contents, name: str) -> frozenset[str]:
    start = contents.start(name)
    return frozenset({root_tag(start)} - {""}) if names.suffix_of(name) == ".xml" else json_keys(start)


@contextmanager
def open_tree(path: Path, report: Report) -> Iterator[Tree]:
    try:
        mode = path.stat().st_mode
        is_zip = stat.S_ISREG(mode) and (path.suffix.lower() == ".zip" or _starts_like_zip(path))
        archive = open_zip(path) if is_zip else None
    except FileNotFoundError as error:
        raise InputError("There is no such file or folder.", str(path)) from error
    except zipfile.BadZipFile as error:
        raise InputError("This zip is damaged or incomplete.", str(path)) from error
    except READ_ERRORS as error:
        raise InputError(f"This cannot be opened ({cause(error)}).", str(path)) from error
    if archive:
        with archive:
            yield Tree(names.tidy(path.stem), list_archive(archive, report), report, archive=archive)
    elif stat.S_ISDIR(mode) or _INDEX_FILE.fullmatch(path.name) or path.name.lower() in LATTICE_FILES:
        root = (path if stat.S_ISDIR(mode) else path.parent).resolve()
        yield Tree(names.tidy(root.name), with_image_beside(root, list_folder(root, report)), report)
    elif stat.S_ISREG(mode):
        file = path.parent.resolve() / path.name
        root, files = around(file, report)
        only = names.tidy(file.relative_to(root).as_posix())
        yield Tree(names.tidy(file.stem), {**files, only: str(file)}, report, root=root, only=only)
    else:
        raise InputError("This is neither a file nor a folder.", str(path))


def _starts_like_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"
