"""CROHME's label graph files, in the object style and the primitive style."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry
from annotators.core.files.decoding import decode_text
from annotators.core.files.gathering import Gathering
from annotators.core.files.ink_assembly import InkSamples, ink_files
from annotators.core.files.lookup import Match
from annotators.core.files.output import Output
from annotators.core.files.tree import Tree
from annotators.core.formats import Format, ReadOptions, WriteOptions
from annotators.core.ink_sources import ink_of
from annotators.core.inkml import INK_SUFFIX
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.ink.elements import KEPT_LAYOUT, Symbol, ungrouped
from annotators.domains.ink.formats.placing import InkPlacer, note_extras
from annotators.domains.ink.labelgraph import (
    LabelGraph,
    document_of,
    graph_of,
    object_text,
    parse_lg,
    primitive_text,
)

_SUFFIX: Final = ".lg"
_LINE: Final = re.compile(r"""(?:^|\r)[ \t"]*([ON])[ \t"]*,""", re.MULTILINE | re.IGNORECASE)
# Either reader reads both styles, so a few files are enough to name the set's.
_SAMPLED: Final = 50


def _style(tree: Tree) -> str | None:
    files = tree.with_suffix(_SUFFIX)
    kinds = {kind.upper() for file in files[:_SAMPLED] for kind in _LINE.findall(tree.start(file))}
    return None if not files else "lg-primitive" if kinds == {"N"} else "lg"


def _read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = tree.with_suffix(_SUFFIX)
    tree.used.update(files)
    by_stem = defaultdict(list)
    for ink in ink_files(tree):
        by_stem[names.folded(names.stem_of(ink))].append(ink)
    entries = []
    for file in files:
        report.progress.check()
        stem = names.graph_stem(file)
        match = _ink_for(stem, by_stem.get(names.folded(names.base_of(stem)), []), file, report)
        entries.append(Entry(file, match, stem + INK_SUFFIX, partial(_gather, tree, options.results)))
    samples = InkSamples(tree, entries, options, report, apart=True)
    return Collection("ink", samples, size=samples.size)


def _ink_for(stem: str, alike: list[str], file: str, report: Report) -> Match | None:
    """Beside it; else the only one of its stem; else the only one in a folder tree that mirrors its own."""
    beside = [ink for ink in alike if names.folder_of(ink) == names.folder_of(stem)]
    if beside:
        return Match(next((ink for ink in beside if names.without_suffix(ink) == stem), beside[0]))
    folders = stem.split("/")[:-1]
    mirrored = [ink for ink in alike if _differ_in_one(ink.split("/")[:-1], folders)]
    for candidates in (alike, mirrored):
        if len(candidates) == 1:
            return Match(candidates[0], sure=False)
    if alike:
        report.tally(file, "Several InkML files have this file's stem. Put it beside its own.")
    return None


def _differ_in_one(first: list[str], second: list[str]) -> bool:
    return len(first) == len(second) and sum(a != b for a, b in zip(first, second, strict=True)) == 1


def _gather(tree: Tree, weighted: bool, found: Gathering) -> None:
    where, report = found.where, found.report
    text = decode_text(tree.read(where), where, report)
    if not text.strip():
        raise InputError("The file is empty.", where)
    weights: dict[tuple[str, ...], float] = {}
    graph = parse_lg(text, where, report, weights=weights if weighted else None)
    document = document_of(graph, found.ink_file.ink if found.ink_file else None, where, report)
    if graph.nodes and not document.elements:
        raise InputError("None of its strokes is in the InkML file of its name.", where)
    found.take(_with_confidences(document, weights) if weights else document)


def _with_confidences(document: Document, weights: Mapping[tuple[str, ...], float]) -> Document:
    """Each element gets the lowest weight among its strokes."""
    owner = {stroke: symbol.id for symbol in document.of_kind(Symbol) for stroke in symbol.strokes}
    lowest: dict[tuple[str | None, ...], float] = {}
    for strokes, weight in weights.items():
        key = tuple(dict.fromkeys(map(owner.get, strokes)))
        lowest[key] = min(weight, lowest.get(key, weight))
    return document.put(*(replace(e, confidence=lowest.get(e.ends or (e.id,))) for e in document.elements))


def _write(
    text_of: Callable[[LabelGraph, str], str],
    collection: Collection,
    output: Output,
    options: WriteOptions,
    report: Report,
) -> None:
    placer = InkPlacer(collection, output, options, report)
    for sample in collection.samples:
        document = sample.document
        if document is None and not (options.images and sample.source):
            output.left_out.append((sample.name, "it has no symbols."))
            continue
        try:
            graph = graph_of(document, second_inside=not options.strict_tree) if document else None
        except InputError as error:
            report.error(sample.name, error.message)
            output.left_out.append((sample.name, "its graph is too large."))
            continue
        stem = placer.place_with_source(sample)
        if graph is not None:
            output.write(stem + _SUFFIX, text_of(graph, _noted_name(sample, report)).encode(errors="replace"))
        report.wrote(len(document.elements) if document else 0)


def _noted_name(sample: Sample, report: Report) -> str:
    """Reports what the graph lacks, and gives the identifier for its first line."""
    document, ink = sample.document, ink_of(sample)
    assert document
    if ink and document.answer != "nothing" and (loose := ungrouped(document, ink)):
        report.tally(sample.name, "A stroke that belongs to no symbol was left out.", len(loose))
    if KEPT_LAYOUT in document.properties:
        report.tally(sample.name, "The layout kept from the file, such as a matrix, is not in the graph.")
    if nameless := sum(not symbol.label.strip() for symbol in document.of_kind(Symbol)):
        report.tally(sample.name, "A symbol without a class was written as UNNAMED.", nameless)
    note_extras(sample, "A label graph", report)
    return (ink.notes.get("UI") if ink else "") or names.stem_of(sample.name)


def _format(key: str, title: str, summary: str, text_of: Callable[[LabelGraph, str], str]) -> Format:
    return Format(
        key=key,
        title=title,
        summary=summary,
        detect=lambda tree: _style(tree) == key,
        read=_read,
        write=partial(_write, text_of),
        write_options=("anonymous", "strict_tree"),
        takes_unlabelled=True,
    )


LG = _format(
    "lg",
    "Label graph",
    "CROHME's label graphs, a line for each symbol and relation. No matrices or ungrouped strokes.",
    object_text,
)
LG_PRIMITIVE = _format(
    "lg-primitive",
    "Label graph (primitive)",
    "CROHME's label graphs, a line for each stroke and pair of strokes. No matrices or ungrouped strokes.",
    primitive_text,
)
