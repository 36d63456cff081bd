"""Reading and writing annotation files."""

import os
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from annotators.core.files.names import natural_key
from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.limits import DEFAULT_DPI
from annotators.core.report import Report
from annotators.core.samples import Source
from review.datasets.files import ReadRequest, reading, write_collection
from truthmark._errors import Error, Finding, findings_of, raise_errors, translated, warn_of
from truthmark._items import Item, Label, loading_through, public_labels


@dataclass(frozen=True, slots=True, kw_only=True)
class Collection:
    """What `read` found. Iterating over it gives its items."""

    format: str
    domain: str
    # In class order.
    labels: tuple[Label, ...]
    items: tuple[Item, ...] = field(repr=False)
    findings: tuple[Finding, ...]

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


class _OpenFiles:
    """Keeps a zip open for as long as any of its items is alive, since images are read on demand."""

    def __init__(self, held: ExitStack) -> None:
        weakref.finalize(self, held.close)

    def load(self, source: Source) -> bytes:
        return source.load()


def read(
    path: str | os.PathLike[str], format: str | None = None, *, strict: bool = True, dpi: int = DEFAULT_DPI
) -> Collection:
    """Reads a file, folder or zip. Without `format`, that is told from the content.

    Raises Error if any part cannot be read. With `strict=False` the rest is returned instead.
    Every finding that is not raised is issued as a FindingWarning.
    `dpi` is the resolution of PDF pages whose annotations state no size.
    """
    report = Report()
    with translated(report), ExitStack() as held:
        request = ReadRequest(Path(path), format, options=ReadOptions(dpi=dpi))
        key, found = held.enter_context(reading(request, report))
        samples = list(found.samples)
        findings = findings_of(report)
        if strict:
            raise_errors(findings, "Pass strict=False to read the rest.")
        files = _OpenFiles(held.pop_all())
    warn_of(findings)
    origin = replace(found, samples=())
    used = {e.label: e for sample in samples if sample.document for e in sample.document.elements}
    # Labels that the files do not declare go by name, as they do when written.
    labels = found.labels.covering(used[name] for name in sorted(used, key=natural_key))
    return Collection(
        format=key,
        domain=found.domain,
        labels=public_labels(labels),
        items=tuple(Item(loading_through(files.load, sample), origin) for sample in samples),
        findings=findings,
    )


def write(
    items: Iterable[Item],
    out: str | os.PathLike[str],
    format: str,
    *,
    images: bool = True,
    anonymous: bool = False,
    strict_tree: bool = False,
    positions: bool = True,
    level: Literal["block", "line", "word", "glyph"] | None = None,
    variant: Literal["2013", "2015", "mlt"] | None = None,
) -> tuple[Finding, ...]:
    """Writes items to a new or empty folder, or a .zip. The format "xml" loses nothing.

    What another format loses is returned, and issued as FindingWarnings. For ink, `anonymous` leaves
    the writers' details out, and `strict_tree` the second Inside edge of label graphs. Without
    `positions`, CLEF-IP text has no centres, as in 2012. `level` chooses what "icdar" and "words" write,
    and `variant` the kind of ICDAR files.
    """
    if level not in (None, "block", "line", "word", "glyph") or variant not in (None, "2013", "2015", "mlt"):
        raise Error('`level` is "block", "line", "word" or "glyph", and `variant` "2013", "2015" or "mlt".')
    listed = list(items)
    if not listed:
        raise Error("There is nothing to write.")
    origins = list({id(item._origin): item._origin for item in listed}.values())
    if len({origin.domain for origin in origins}) > 1:
        raise Error("Items of different domains cannot be written together.")
    name, times = Counter(item.name for item in listed).most_common(1)[0]
    if times > 1:
        raise Error(f"{name}: {times} items have this name, and a set can hold only one of them.")
    labels = origins[0].labels
    for origin in origins[1:]:
        labels = labels.merged(origin.labels)
    collection = replace(origins[0], samples=[i._sample for i in listed], labels=labels, size=len(listed))
    report = Report()
    options = WriteOptions(
        images,
        anonymous=anonymous,
        strict_tree=strict_tree,
        no_positions=not positions,
        level=level,
        to_variant=variant,
    )
    with translated(report):
        write_collection(collection, Path(out), format, options, report)
    findings = findings_of(report)
    raise_errors(findings, f"The rest was written to {os.fspath(out)}.")
    warn_of(findings)
    return findings
