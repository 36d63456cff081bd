"""Checks an exported release against its manifest. It needs no workspace, and trusts nothing in the files."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal, TypeAlias

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.report import Report
from review.datasets import manifest as manifests
from review.datasets.manifest import File, Item, Manifest
from review.datasets.verifying_files import Present, key_of, present_in
from storage.records import folded

Kind: TypeAlias = Literal[
    "digest", "changed", "missing", "extra", "quorum", "author", "repeated", "split", "manifest"
]

_DIGEST: Final = re.compile(r"(?:sha-?256[:= ] *)?([0-9a-f]{64})")
# Not every hidden file: a training script may well pick up ".extra.png".
_LEFT_BY_TOOLS: Final = re.compile(
    r"(^|/)(__MACOSX|@eaDir|\$RECYCLE\.BIN|\.(git|Spotlight-V100|Trashes|fseventsd))/"
    r"|(^|/)(\.DS_Store|\._[^/]*|\.directory|\.gitattributes|(eh)?Thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Fault:
    kind: Kind
    # A file or an item.
    where: str
    message: str


@dataclass(frozen=True, slots=True)
class Verification:
    # The manifest's SHA-256.
    digest: str
    dataset: str
    release: str
    format: str
    items: int
    files: int
    # The reason, if the release was withdrawn before it was exported.
    withdrawn: str | None
    # The items that the manifest declares to be lacking.
    gaps: tuple[str, ...]
    faults: tuple[Fault, ...]
    # How many of the items have a recipe, and were not validated themselves.
    generated: int = 0

    @property
    def ok(self) -> bool:
        return not self.faults


def plain_digest(cited: str) -> str:
    if match := _DIGEST.fullmatch(cited.strip().lower()):
        return match[1]
    raise InputError("A digest is the 64 hexadecimal digits of a SHA-256. Give all of them.")


def verify(path: Path, report: Report, *, digest: str | None = None) -> Verification:
    """Each fault is also an error in the report. Raises InputError if there is no manifest to go by."""
    cited = None if digest is None else plain_digest(digest)
    report.progress.begin("Listing files")
    with present_in(path, report.progress) as present:
        top = _top_folder(present, path)
        manifest, actual = _read(present, top + names.MANIFEST_FILE, report)
        faults = []
        if cited not in (None, actual):
            message = f"Its SHA-256 is {actual}, not the cited {cited}. This is another export."
            faults.append(Fault("digest", names.MANIFEST_FILE, message))
        faults += _file_faults(manifest, present, top, report)
    listed = {file.path: file for file in manifest.files}
    report.progress.begin("Checking items", len(manifest.items))
    for item in manifest.items:
        report.progress.step()
        faults += _item_faults(item)
    faults += (*_split_faults(manifest, listed, report), *_contradictions(manifest, listed))
    for fault in faults:
        report.error(fault.where, fault.message)
    if gone := manifest.withdrawn:
        report.warn(manifest.release, f"This release was WITHDRAWN on {gone.time[:10]}: {gone.reason}")
    for gap in manifest.gaps:
        report.tally(gap.name, f"The manifest declares a gap: {gap.reason}")
    return Verification(
        *(actual, manifest.dataset, manifest.release, manifest.format),
        items=len(manifest.items),
        files=len(manifest.files),
        withdrawn=gone.reason if gone else None,
        gaps=tuple(gap.name for gap in manifest.gaps),
        faults=tuple(faults),
        generated=sum(item.recipe is not None for item in manifest.items),
    )


def _top_folder(present: Present, path: Path) -> str:
    """Zipping or unpacking often wraps everything in a folder. Its name ends in "/"."""
    found = [name for name in present.files if names.base_of(name) == names.MANIFEST_FILE]
    if not found:
        raise InputError(
            f"There is no {names.MANIFEST_FILE} here. Only the export of a release (--release) has one.",
            str(path),
        )
    first, *others = sorted(found, key=lambda name: (name.count("/"), name))
    if others and others[0].count("/") == first.count("/"):
        raise InputError(f"This holds several exports ({first}, {others[0]}). Name one.", str(path))
    return first.removesuffix(names.MANIFEST_FILE)


def _read(present: Present, name: str, report: Report) -> tuple[Manifest, str]:
    if (size := present.size(name)) > manifests.MAX_MANIFEST_BYTES:
        limit = f"the limit is {manifests.MAX_MANIFEST_BYTES:,}"
        raise InputError(f"The manifest has {size:,} bytes; {limit}.", name)
    data = present.read(name)
    return manifests.decode(data, report), hashlib.sha256(data).hexdigest()


def _file_faults(manifest: Manifest, present: Present, top: str, report: Report) -> Iterator[Fault]:
    expected = {top + names.MANIFEST_FILE}
    report.progress.begin("Checking files", len(manifest.files))
    for file in manifest.files:
        report.progress.step()
        name = top + key_of(file.path)
        if name in expected:
            yield Fault("manifest", file.path, "The manifest lists this file twice.")
        elif name not in present.files:
            yield Fault("missing", file.path, "This file is missing.")
        elif difference := _difference(file, name, present):
            yield Fault("changed", file.path, difference)
        expected.add(name)
    for name in sorted({*(name for name in present.files if name not in expected), *present.odd}):
        where = name.removeprefix(top)
        if name in present.files and name not in expected and _LEFT_BY_TOOLS.search(name):
            report.tally(where, "Left by a file manager or Git. It is no part of the export, and no fault.")
        else:
            yield Fault("extra", where, present.odd.get(name, "This file is extra: the manifest lacks it."))


def _difference(file: File, name: str, present: Present) -> str:
    try:
        if (size := present.size(name)) != file.size:
            return f"This file has changed: it has {size:,} bytes, not {file.size:,}."
        return "" if present.sha256(name) == file.sha256 else "This file has changed: its SHA-256 differs."
    except InputError as error:
        return error.message


def _item_faults(item: Item) -> Iterator[Fault]:
    if item.recipe and not item.recipe.steps and not item.truth_withheld:
        yield Fault("manifest", item.name, "It is marked as generated, but its recipe is empty.")
    if item.recipe and item.recipe.kind == "generated":
        if item.validators or item.validated:
            yield Fault("manifest", item.name, "It was generated from models, and cannot have validators.")
        return
    authors = {folded(author.strip()) for author in item.authors} - {""}
    spelt = {folded(approval.name.strip()): approval.name for approval in item.validators}
    approvals = Counter(folded(approval.name.strip()) for approval in item.validators)
    for name, times in approvals.items():
        if name in authors:
            yield Fault("author", item.name, f"“{spelt[name]}” is both an author and a validator.")
        if times > 1:
            yield Fault("repeated", item.name, f"“{spelt[name]}” is listed {times:,} times as a validator.")
    counted = len(approvals.keys() - authors - {""})
    if item.quorum < 1:
        yield Fault("quorum", item.name, f"Its quorum is {item.quorum}, and must be at least 1.")
    elif counted < item.quorum:
        message = f"It missed its quorum of {item.quorum:,}. Approvals that count: {counted:,}."
        yield Fault("quorum", item.name, message)
    if not authors:
        yield Fault("manifest", item.name, "It has no author, so its validators may be its authors.")


def _split_faults(manifest: Manifest, listed: Mapping[str, File], report: Report) -> Iterator[Fault]:
    sources = {item.source_sha256 for item in manifest.items}
    first: dict[tuple[str, int], Item] = {}
    for item in (item for item in manifest.items if item.split):
        keys = [(item.source_sha256, item.page)]
        keys += [(listed[image].sha256, 0) for image in item.images if image in listed]
        for key in keys:
            if (other := first.setdefault(key, item)).split == item.split:
                continue
            if key[0] in sources:
                message = f"It is in {item.split}, and its image is identical to that of {other.name}"
                yield Fault("split", item.name, f"{message} in {other.split}.")
            else:
                # Such as the empty pages of two files: a release cannot know of these.
                report.tally(item.name, "A converted image or a crop is the same as one in another split.")
            break


def _contradictions(manifest: Manifest, listed: Mapping[str, File]) -> Iterator[Fault]:
    """Where the manifest disagrees with itself, as after a careless edit."""
    counts = Counter([*(item.name for item in manifest.items), *(gap.name for gap in manifest.gaps)])
    for name in (name for name, times in counts.items() if times > 1):
        yield Fault("manifest", name, "The manifest lists this item more than once.")
    if counts.total() != manifest.size:
        message = f"It accounts for {counts.total():,} items, but the release has {manifest.size:,}."
        yield Fault("manifest", names.MANIFEST_FILE, message)
    for item in manifest.items if manifest.options.get("images") else ():
        for image in item.images:
            if image not in listed and image.removesuffix(f"#{item.page}") not in listed:
                yield Fault("missing", image, f"The manifest has no checksum for this image of {item.name}.")
    for path, lines in manifests.split_lists(manifest.items).items():
        if path not in listed or listed[path].sha256 != hashlib.sha256(lines).hexdigest():
            yield Fault("split", path, "This list disagrees with the items' splits in the manifest.")
