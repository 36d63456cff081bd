"""Opens a file, folder or zip, finds its format and says what it left unread."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
from annotators.domains import all_domains, domain_named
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
_FILES_LOOKED_AT: Final = 20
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
                cause = _other_domain(tree, domain_key) or _near_miss(tree, domain_key)
                raise InputError(
                    f"There are no {chosen.title} files here. {cause}".strip(), str(request.path)
                )
        elif domain_key and domain_named(domain_key).source == "ink":
            raise _no_ink(tree, request)
        else:
            samples = Samples(tree, [], request.options, report)
            collection = Collection(domain_key or _DEFAULT_DOMAIN, samples, size=samples.size)
            if not samples.size:
                raise _nothing_to_read(tree, request)
            # Whoever wants no images came for the annotations, and would get a score of nothing.
            wanted = not (ignore_annotations or request.options.wants_images)
            if wanted and (cause := _other_domain(tree, domain_key)):
                raise InputError(cause, str(request.path))
        if domain_key and collection.domain not in ("", domain_key):
            raise InputError(
                f"This is ground truth for {collection.domain}, not {domain_key}.", str(request.path)
            )
        if len(collection.labels) > MAX_LABELS:
            raise InputError(f"A dataset can have at most {MAX_LABELS:,} labels.", str(request.path))
        domain = collection.domain or domain_key or _DEFAULT_DOMAIN
        if not ignore_annotations:
            _report_unread(tree, chosen, domain_key, report)
        if domain_named(domain).source == "ink":
            for image in (
                file for file in tree.images if tree.only in (None, file) and file not in tree.used
            ):
                report.tally(image, "Not read: an image is no ink. Read the images with --format images.")
        collection = replace(collection, domain=domain, name=collection.name or tree.title)
        yield (chosen.key if chosen else BARE_IMAGES), collection


def wrong_domain(path: Path, domain_key: str) -> InputError | None:
    """For whoever read the files without `reading`, and found nothing."""
    with suppress(InputError), open_tree(path, Report()) as tree:
        if cause := _other_domain(tree, domain_key):
            return InputError(cause, str(path))
    return None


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


def _other_domain(tree: Tree, domain_key: str | None) -> str:
    """Says what the files are, if they are only of other domains' formats."""
    # An empty file passes for several formats.
    filled = (file for file in tree.with_suffix(*_ANNOTATION_SUFFIXES) if tree.first_bytes(file, 64).strip())
    if not (domain_key and any(filled)) or any(known.detect(tree) for known in formats_of(domain_key)):
        return ""
    found = [
        f"{known.title} files, which are for {key}"
        for key, domain in all_domains().items()
        for known in domain.formats()
        if known.detect(tree)
    ]
    keys = ", ".join(known.key for known in formats_of(domain_key) if known.read)
    return f"Found {', and '.join(found)}, but expected files for {domain_key} ({keys})." if found else ""


def _near_miss(tree: Tree, domain_key: str | None) -> str:
    for file in tree.with_suffix(*_ANNOTATION_SUFFIXES)[:_FILES_LOOKED_AT]:
        if cause := _nearly(tree, file, domain_key):
            return f"{file}: {cause}"
    return ""


def _nearly(tree: Tree, file: str, domain_key: str | None) -> str:
    asked = (known.near_miss for known in formats_of(domain_key or _DEFAULT_DOMAIN) if known.near_miss)
    return next(filter(None, (near_miss(tree, file) for near_miss in asked)), "")


def _no_ink(tree: Tree, request: ReadRequest) -> InputError:
    if cause := _other_domain(tree, request.domain_key):
        return InputError(cause, str(request.path))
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
    if cause := _other_domain(tree, request.domain_key) or _near_miss(tree, request.domain_key):
        return InputError(cause, str(request.path))
    # A syntax error says more than that the format is unknown.
    for file in tree.with_suffix(".xml", ".json")[:1]:
        if error := _syntax_error(tree, file):
            return error
    formats = formats_of(request.domain_key) if request.domain_key else all_formats()
    keys = ", ".join(known.key for known in formats if known.read)
    scope = f" for {request.domain_key}" if request.domain_key else ""
    message = f"Found no images, and no annotations in a format that this version reads{scope} ({keys})."
    return InputError(message, str(request.path))


def _report_unread(tree: Tree, chosen: Format | None, domain_key: str | None, report: Report) -> None:
    reason = f"not {chosen.title}" if chosen else "in no format that this version reads"
    elsewhere = "" if chosen else _other_domain(tree, domain_key)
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
        elif cause := elsewhere or (not chosen and _nearly(tree, file, domain_key)):
            report.tally(file, f"Not read. {cause}")
        else:
            report.tally(file, f"Not read: the file may hold annotations, but is {reason}.")
