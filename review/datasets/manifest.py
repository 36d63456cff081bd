"""The manifest of an exported release: what it holds, how it is written, and how a stranger's is read."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Final, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_text, shortened
from annotators.core.labels import Label
from annotators.core.limits import MAX_ARCHIVE_BYTES
from annotators.core.report import Report

VERSION: Final = 1
CARD_FILE: Final = "README.md"
WITHDRAWN_FILE: Final = "WITHDRAWN.md"
# About 700,000 items.
MAX_MANIFEST_BYTES: Final = 500_000_000

Digest: TypeAlias = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Split: TypeAlias = Literal["train", "validation", "test", ""]


class File(Struct, frozen=True, gc=False):
    path: str
    size: Annotated[int, Meta(ge=0)]
    sha256: Digest


class Approval(Struct, frozen=True, gc=False):
    name: str
    time: str


class Made(Struct, frozen=True, omit_defaults=True):
    """The recipe of generated truth. A degraded copy also lists its original's authors and validators."""

    kind: Literal["generated", "degraded"]
    by: str
    steps: dict[str, Any]
    # The dataset and item that it was degraded from.
    original: tuple[str, str] | None = None


class Item(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    split: Split
    revision: int
    quorum: int
    authors: tuple[str, ...]
    validators: tuple[Approval, ...]
    submitted: str
    validated: str
    # Of the source file, before any conversion. Ink counts as it is once details or truth are taken out.
    source_sha256: Digest
    # The image or ink file that stands for it in the export, or its crops.
    images: tuple[str, ...]
    page: int = 0
    truth_withheld: bool = False
    # Those that it was validated under, where the release records them.
    guideline_version: int = 0
    label_set_version: int = 0
    recipe: Made | None = None


class Gap(Struct, frozen=True, gc=False):
    """An item of the release that the export lacks."""

    name: str
    split: Split
    cause: Literal["purge", "format"]
    reason: str


class Withdrawn(Struct, frozen=True):
    by: str
    time: str
    reason: str


class Superseded(Struct, frozen=True):
    release: str
    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[str, ...]


class Manifest(Struct, frozen=True, kw_only=True):
    """Times are ISO 8601, in UTC. Nothing here may depend on when, where or by whom it was exported."""

    manifest_version: int = VERSION
    dataset: str
    release: str
    withdrawn: Withdrawn | None
    domain: str
    format: str
    options: dict[str, bool | str]
    made_by: str
    made: str
    notes: str
    licence: str
    guideline: str
    language: str
    supersedes: Superseded | None
    # How many items the release has, gaps included.
    size: int
    # In class order, without their pictures.
    labels: tuple[Label, ...]
    gaps: tuple[Gap, ...]
    items: tuple[Item, ...]
    files: tuple[File, ...]


class _Versioned(Struct):
    manifest_version: int


def encoded(manifest: Manifest, files: Iterable[File]) -> Iterator[bytes]:
    """In parts. A line for each entry of a list, so that two manifests can be compared line by line."""
    write, values = msgspec.json.Encoder().encode, msgspec.structs.asdict(manifest) | {"files": iter(files)}
    for number, (key, value) in enumerate(values.items()):
        yield b"%b\n%b: " % (b"," if number else b"{", write(key))
        if isinstance(value, tuple | Iterator):
            at = -1
            for at, entry in enumerate(value):
                yield b"%b\n %b" % (b"," if at else b"[", write(entry))
            yield b"[]" if at < 0 else b"\n]"
        else:
            yield write(value)
    yield b"\n}\n"


def decode(data: bytes, report: Report) -> Manifest:
    where = names.MANIFEST_FILE
    # Decoding is for a file that an editor saved, and would double the memory for every other.
    text = data if data.startswith(b"{\n") else decode_text(data, where, report)
    try:
        version = msgspec.json.decode(text, type=_Versioned).manifest_version
        if version != VERSION:
            raise InputError(
                f"The manifest has version {shortened(version)}, and this Truthmark reads version {VERSION}. "
                "Use a newer Truthmark.",
                where,
            )
        manifest = msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        raise InputError(f"The manifest is damaged ({cause}). Get the export again.", where) from error
    for file in manifest.files:
        if "\\" in file.path or names.inside("", file.path) != names.tidy(file.path):
            raise InputError(f"“{shortened(file.path)}” is not a plain path inside the export.", where)
    if sum(file.size for file in manifest.files) > MAX_ARCHIVE_BYTES:
        raise InputError(f"It lists more than {MAX_ARCHIVE_BYTES:,} bytes, which is the limit.", where)
    return manifest


def split_lists(items: Iterable[Item]) -> dict[str, bytes]:
    """The plain lists by path, with an image on each line."""
    lines: dict[str, list[str]] = {}
    for item in items:
        if item.split:
            lines.setdefault(f"{names.SPLITS_FOLDER}/{item.split}.txt", []).extend(item.images)
    return {path: "".join(f"{image}\n" for image in lines[path]).encode() for path in sorted(lines)}
