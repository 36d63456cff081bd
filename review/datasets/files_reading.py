"""Opens a file, folder or zip, finds its format and says what it left unread."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Samples
from annotators.core.files.decoding import JsonFile, parse_xml
from annotators.core.files.tree import Tree, open_tree
from annotators.core.formats import Format, ReadOptions
from annotators.core.images import VECTOR_SUFFIXES
from annotators.core.limits import MAX_LABELS
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains import domain_named
from review.datasets.files_formats import BARE_IMAGES, all_formats, format_named, formats_of, ink_format_keys

_DEFAULT_DOMAIN: Final = "boxes"
# Files of these formats often lie beside a set in another one, and do not change how that is read.
_GIVING_WAY: Final = frozenset({"page", "alto", "hocr", "icdar", "words", "cvat", "grec", "sesyd"})
_ANNOTATION_SUFFIXES: Final = frozenset(
    {".xml", ".json", ".jsonl", ".txt", ".csv", ".tsv", ".hocr", ".html", ".xhtml", ".box", ".alto", ".page"}
    | {".inkml", ".lg", ".mat", ".graphml", ".test"}
)
_OTHER_SOURCES: Final = frozenset(
    {".heic", ".heif", ".jxl", ".djvu", ".dcm", ".psd", ".dng", ".cr2", ".nef", ".zip"}
)
_PAPERWORK: Final = re.compile(r"(readme|licen[cs]e|copying|notice|citation|changelog)\b", re.IGNORECASE)


@dataclass(frozen=True)
class ReadRequest:
    path: Path
    format_key: str | None = None
    domain_key: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)


class AmbiguousFormat(InputError):
    def __init__(self, candidates: list[str], where: str = "") -> None:
        super().__init__(
            f"This holds several formats: {', '.join(candidates)}. Choose one with --format.", where
        )
        self.candidates = candidates


@contextmanager
def reading(request: ReadRequest, report: Report) -> Iterator[tuple[str, Collection]]:
    """Gives the format's key and the collection, whose samples and images can be read until it ends."""
    domain_key = domain_named(request.domain_key).key if request.domain_key else None
    ignore_annotations = request.format_key == BARE_IMAGES
    chosen = None
    if request.format_key and not ignore_annotations:
        chosen = format_named(request.format_key, domain_key)
        if chosen.read is None:
            raise InputError(f"{chosen.title} can be written, but not read.")
    with open_tree(request.path, report) as tree:
        if not request.format_key:
            chosen = _detect(tree, request, report)
        if chosen and chosen.read:
            collection = chosen.read(tree, request.options, report)
            if not tree.used.difference(tree.images):
                raise InputError(f"There are no {chosen.title} files here.", str(request.path))
        elif domain_key and domain_named(domain_key).source == "ink":
            raise _no_ink(tree, request)
        else:
            samples = Samples(tree, [], request.options, report)
            collection = Collection(domain_key or _DEFAULT_DOMAIN, samples, size=samples.size)
            if not samples.size:
                raise _nothing_to_read(tree, request)
        if domain_key and collection.domain not in ("", domain_key):
            raise InputError(
                f"This is ground truth for {collection.domain}, not {domain_key}.", str(request.path)
            )
        if len(collection.labels) > MAX_LABELS:
            raise InputError(f"A dataset can have at most {MAX_LABELS:,} labels.", str(request.path))
        domain = collection.domain or domain_key or _DEFAULT_DOMAIN
        if not ignore_annotations:
            _report_unread(tree, chosen, report)
        if domain_named(domain).source == "ink":
            for image in (
                file for file in tree.images if tree.only in (None, file) and file not in tree.used
            ):
                report.tally(image, "Not read: an image is no ink. Read the images with --format images.")
        collection = replace(collection, domain=domain, name=collection.name or tree.title)
        yield (chosen.key if chosen else BARE_IMAGES), collection


def _detect(tree: Tree, request: ReadRequest, report: Report) -> Format | None:
    formats = formats_of(request.domain_key) if request.domain_key else all_formats()
    found = [known for known in formats if known.detect(tree)]
    older = [known for known in found if known.key not in _GIVING_WAY]
    preferred = older if request.domain_key else _preferred(tree, older)
    preferred = preferred or [known for known in found if known.key in _GIVING_WAY]
    if len(preferred) > 1:
        raise AmbiguousFormat([known.key for known in found], str(request.path))
    if others := [known.key for known in found if known not in preferred]:
        key = preferred[0].key if preferred else BARE_IMAGES
        message = f"This was read as {key}, but also holds {', '.join(others)}. Choose with --format."
        report.warn(str(request.path), message)
    return preferred[0] if preferred else None


def _preferred(tree: Tree, found: list[Format]) -> list[Format]:
    """Stray files of another domain do not change how a set of images is read."""
    usual = {known.key for known in formats_of(_DEFAULT_DOMAIN)}
    if preferred := [known for known in found if known.key in usual]:
        return preferred
    of_ink = ink_format_keys()
    if tree.only or not any(known.key in of_ink for known in found):
        return found
    # An image with the stem of an ink file is taken for a picture of it.
    stems = [names.folded(names.stem_of(file)) for file in tree.with_suffix(".inkml", ".lg")]
    pictured = set(stems)
    others = sum(names.folded(names.stem_of(image)) not in pictured for image in tree.images)
    return found if others < len(stems) else [known for known in found if known.key not in of_ink]


def _no_ink(tree: Tree, request: ReadRequest) -> InputError:
    found = (
        "Images cannot be annotated as ink"
        if tree.images or tree.vectors or request.format_key
        else "Found no ink"
    )
    return InputError(f"{found}. The domain {request.domain_key} needs InkML files.", str(request.path))


def _syntax_error(tree: Tree, file: str) -> InputError | None:
    parse = parse_xml if names.suffix_of(file) == ".xml" else JsonFile
    try:
        parse(tree.read(file), file, Report())
    except InputError as error:
        return error
    return None


def _nothing_to_read(tree: Tree, request: ReadRequest) -> InputError:
    # A syntax error says more than that the format is unknown.
    for file in tree.with_suffix(".xml", ".json")[:1]:
        if error := _syntax_error(tree, file):
            return error
    formats = formats_of(request.domain_key) if request.domain_key else all_formats()
    keys = ", ".join(known.key for known in formats if known.read)
    scope = f" for {request.domain_key}" if request.domain_key else ""
    message = f"Found no images, and no annotations in a format that this version reads{scope} ({keys})."
    return InputError(message, str(request.path))


def _report_unread(tree: Tree, chosen: Format | None, report: Report) -> None:
    reason = f"not {chosen.title}" if chosen else "in no format that this version reads"
    for file in tree.with_suffix(*VECTOR_SUFFIXES):
        if not (file in tree.used or file in tree.bare_vectors):
            report.tally(file, "Not read: taken for a companion of the other files. Read it on its own.")
    for file in tree.with_suffix(*_OTHER_SOURCES):
        report.tally(
            file, f"Not read: this version does not open {names.suffix_of(file)} files within a set."
        )
    for file in tree.with_suffix(*_ANNOTATION_SUFFIXES):
        if file in tree.used or _PAPERWORK.match(names.base_of(file)):
            continue
        # A file too damaged to show its format is a failure, not just something unknown.
        nameless = names.suffix_of(file) in (".xml", ".json") and not tree.signs(file)
        if nameless and (error := _syntax_error(tree, file)):
            report.error(error.where, error.message)
        else:
            report.tally(file, f"Not read: the file may hold annotations, but is {reason}.")
