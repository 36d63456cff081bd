"""How often the proposed relations and groups are right: python -m benchmarks.ink_layout FOLDER_OF_INKML

A hash of each file's name puts it in one of two halves. The rules were tuned on the first only.
"""

import argparse
import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from annotators.core.document import Document
from annotators.core.ink import Ink
from annotators.core.inkml import read_ink
from annotators.core.report import Report
from annotators.domains.ink.classes import CLASSES
from annotators.domains.ink.elements import KEPT_LAYOUT, Relation, Symbol
from annotators.domains.ink.layout import guess, propose
from annotators.domains.ink.segmenting import next_group
from review.datasets.files_reading import ReadRequest, reading

Expression = tuple[Ink, Document]
# Right, and of how many.
Share = tuple[int, int]


@dataclass(frozen=True)
class LayoutFigures:
    relations: Share
    expressions: Share
    guesses: Share


def halves(folder: Path) -> tuple[list[Expression], list[Expression]]:
    """The tuning half and the held-out half of the files that have symbols and are not matrices."""
    both: tuple[list[Expression], list[Expression]] = ([], [])
    with reading(ReadRequest(folder, "inkml", "ink"), Report()) as (_, collection):
        for sample in collection.samples:
            document = sample.document
            if sample.source and document and _symbols(document) and KEPT_LAYOUT not in document.properties:
                half = hashlib.sha256(PurePosixPath(sample.name).stem.encode()).digest()[0] % 2
                both[half].append((read_ink(sample.source.load()), document))
    return both


def layout_figures(expressions: Sequence[Expression]) -> LayoutFigures:
    """Over the files that have relations, so a lone symbol is not counted as a success."""
    right = total = whole = files = guessed = 0
    for _, document in expressions:
        symbols = {symbol.id: symbol for symbol in _symbols(document)}
        truth = {(relation.start, relation.end, relation.label) for relation in document.of_kind(Relation)}
        if truth:
            listed = list(symbols.values())
            proposed = set(propose(listed))
            right, total = right + len(proposed & truth), total + len(truth)
            whole, files = whole + (proposed == truth), files + 1
            guessed += sum(guess(symbols[a], symbols[b], listed) == label for a, b, label in truth)
    return LayoutFigures((right, total), (whole, files), (guessed, total))


def grouping_figure(expressions: Sequence[Expression], hint: Callable[[Symbol], str]) -> Share:
    """Each true symbol is asked for in turn, with those before it grouped and stray strokes left out."""
    right = total = 0
    for ink, document in expressions:
        left = [symbol for symbol in _symbols(document) if symbol.bounds]
        left.sort(key=lambda symbol: ink.positions[ink.pick(symbol.strokes)[0].id])
        for at, symbol in enumerate(left):
            free = [stroke.id for stroke in ink.pick(key for later in left[at:] for key in later.strokes)]
            right += set(free[: next_group(ink, free, hint(symbol))]) == set(symbol.strokes)
            total += 1
    return right, total


def _symbols(document: Document) -> list[Symbol]:
    return list(document.of_kind(Symbol))


def _wrong_class(symbol: Symbol) -> str:
    others = [name for name in CLASSES if name != symbol.label]
    return others[hashlib.sha256(repr(symbol.bounds).encode()).digest()[0] % len(others)]


def _show(title: str, share: Share) -> None:
    print(f"  {title:<28}{share[0] / max(share[1], 1):7.1%}  {share[0]} of {share[1]}")


def _speed() -> None:
    row = [
        Symbol((), (12.0 * at, at % 3, 12.0 * at + 9, 10 + at % 3), id=str(at), label="x+2-"[at % 4])
        for at in range(2000)
    ]
    for title, work in (("propose", lambda: propose(row)), ("guess", lambda: guess(row[0], row[1], row))):
        began = time.process_time()
        work()
        print(f"{title}, 2,000 symbols: {(time.process_time() - began) * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true", help="leave the held-out half unseen")
    options = parser.parse_args()
    titles = ("Tuning half",) if options.tuning else ("Tuning half", "Held-out half")
    for title, half in zip(titles, halves(options.folder), strict=False):
        print(title)
        figures = layout_figures(half)
        _show("relations", figures.relations)
        _show("whole expressions", figures.expressions)
        _show("guess on true pairs", figures.guesses)
        began = time.process_time()
        alone = grouping_figure(half, lambda _: "")
        each = (time.process_time() - began) * 1000 / max(alone[1], 1)
        _show("groups", alone)
        _show("groups, given the class", grouping_figure(half, lambda symbol: symbol.label))
        _show("groups, given a wrong class", grouping_figure(half, _wrong_class))
        print(f"  {each:.1f} ms a group")
    _speed()


if __name__ == "__main__":
    main()
