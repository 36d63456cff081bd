"""Which image an annotation belongs to. Stated paths are often stale, so names and layout count too."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.tree import Tree
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.report import Report


class Match(NamedTuple):
    name: str
    # A guess from the file name alone gives way to any other claim on the image.
    sure: bool = True


class ImageFinder:
    def __init__(self, tree: Tree, report: Report) -> None:
        self._tree, self._report = tree, report

    def twins(self, annotation: str) -> list[str]:
        """The images with the annotation file's stem, beside it or in the matching images folder."""
        return self._by_place.get(names.place_of(annotation), [])

    def twin(self, annotation: str, stated: str = "") -> Match | None:
        base, stem = _stated_base(stated), names.stem_of(annotation)
        twins = self.twins(annotation)
        if (
            names.suffix_of(base) in IMAGE_SUFFIXES
            and names.folded(names.stem_of(base)) in self._raster_stems
        ):
            # The image that the file names lies elsewhere; a PDF of that name is only where it came from.
            twins = [image for image in twins if image not in self._vectors]
        twins = _best(
            twins,
            lambda image: (
                _layout(image) == _layout(annotation),
                names.base_of(image) == base,
                names.folded(names.base_of(image)) == names.folded(base),
                names.folder_of(image) == names.folder_of(annotation),
                names.stem_of(image) == stem,
            ),
        )
        if len(twins) > 1:
            raise InputError(f"This file could belong to {' or '.join(twins[:3])}. Rename one.", annotation)
        return Match(twins[0]) if twins else None

    def for_file(self, annotation: str, stated: str = "") -> Match | None:
        """For a file that annotates one image. Renaming a pair of files leaves the stated name stale."""
        twin, base = self.twin(annotation, stated), _stated_base(stated)
        if twin is None:
            found = self.for_path(annotation, stated) if base else None
            if found and found.name != names.inside(names.folder_of(annotation), stated):
                found = found._replace(sure=found.sure and base != names.tidy(stated))
            return found or self._guess(
                annotation, self._by_stem.get(names.folded(names.stem_of(annotation)), [])
            )
        if base and names.folded(names.stem_of(twin.name)) not in (
            names.folded(names.stem_of(base)),
            names.folded(base),
        ):
            message = "The file names another image than the one with its own name, which was used."
            self._report.tally(annotation, message)
        return twin

    def for_path(self, annotation: str, stated: str) -> Match | None:
        """For an image that is known only by a stated path, whose starting folder nobody says."""
        # instances_val2017.json goes with val2017/ or images/val2017/.
        subset = names.stem_of(annotation).rpartition("_")[2]
        for folder in names.folders_above(annotation):
            for below in ("", f"images/{subset}", subset, "images", "JPEGImages"):
                start = names.under(folder, below).rstrip("/")
                found = self._tree.find(names.inside(start, stated))
                if found and self._tree.is_image(found):
                    return Match(found)
        base = names.folded(_stated_base(stated))
        alike = self._by_stem.get(names.without_suffix(base), []) or self._by_stem.get(base, [])
        same = [image for image in alike if names.folded(names.base_of(image)) == base]
        return self._guess(f"{names.folder_of(names.tidy(stated))}/{annotation}", same or alike)

    def _guess(self, context: str, images: list[str]) -> Match | None:
        words = _words(context)
        subsets = _subsets(words)
        possible = [
            image
            for image in images
            if not (subsets and (own := _subsets(_words(names.folder_of(image)))) and not own & subsets)
        ]
        best = _best(possible, lambda image: (len(words & _words(names.folder_of(image))),))
        return Match(best[0], sure=False) if len(best) == 1 else None

    @cached_property
    def _images(self) -> list[str]:
        """Without those that the reader has set aside, such as masks."""
        return [image for image in self._tree.images if image not in self._tree.used]

    @cached_property
    def _by_place(self) -> Mapping[str, list[str]]:
        return _index([*self._images, *self._vectors], names.place_of)

    @cached_property
    def _by_stem(self) -> Mapping[str, list[str]]:
        return {**_index(self._vectors, _stem), **self._raster_stems}

    @cached_property
    def _raster_stems(self) -> Mapping[str, list[str]]:
        return _index(self._images, _stem)

    @cached_property
    def _vectors(self) -> dict[str, None]:
        return dict.fromkeys(file for file in self._tree.vectors if file not in self._tree.used)


def expected_image(annotation: str, stated: str, images_folder: str) -> str:
    """The name for an item whose image is missing: where the image would lie."""
    folders = annotation.split("/")[:-1]
    for at, folder in enumerate(folders):
        if folder.lower() in names.ANNOTATION_FOLDERS:
            folders[at] = images_folder or folder
            break
    base = names.inside("", _stated_base(stated))
    if base is None or names.suffix_of(base) in ("", names.suffix_of(annotation)):
        base = f"{names.stem_of(annotation)}.jpg"
    return "/".join([*folders, base])


def _stated_base(stated: str) -> str:
    return names.base_of(names.tidy(stated))


def _stem(name: str) -> str:
    return names.folded(names.stem_of(name))


def _layout(name: str) -> list[str]:
    return ["" if folder.lower() in names.LAYOUT_FOLDERS else folder for folder in name.split("/")[:-1]]


def _words(path: str) -> set[str]:
    return set(re.split(r"[/_. -]+", names.folded(path))) - {""}


def _subsets(words: set[str]) -> set[str]:
    return {subset for word in words if (subset := names.subset_of(word))}


def _best(images: list[str], rank: Callable[[str], tuple[int, ...]]) -> list[str]:
    if len(images) < 2:
        return images
    top = max(map(rank, images))
    return [image for image in images if rank(image) == top]


def _index(images: Iterable[str], key: Callable[[str], str]) -> Mapping[str, list[str]]:
    index = defaultdict(list)
    for image in images:
        index[key(image)].append(image)
    return index
