"""Hints for validators: what is unusual for its dataset. They are never stored, and block nothing."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median_high
from typing import Final

from annotators.core.checks import finding_on
from annotators.core.document import Document
from annotators.core.report import Finding
from review.workflow import sizes
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace
from storage import figures, flags
from storage.records import Item

_LEAST_MEASURED: Final = 30
# This share of a label's shapes, at either end, lies outside its usual sizes.
_TAIL: Final = 0.05
_TIMES_RARER: Final = 20
_MOST_TWINS: Final = 3


@dataclass(frozen=True, slots=True)
class Norms:
    """What is usual in a dataset."""

    # How often each rare label is used.
    rare: Mapping[str, int] = field(default_factory=dict)
    # For each label with enough shapes, the lowest and highest of its usual size steps.
    usual: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    # The summary rows that are not usual, for `Filter.flagged`.
    odd_rows: tuple[tuple[str, str], ...] = ()


def norms(workspace: Workspace, dataset: Dataset) -> Norms:
    with workspace.store.reading() as tx:
        labels, sized = figures.amounts(tx, dataset.id, "label"), figures.amounts(tx, dataset.id, "size")
    return norms_from(labels, sized, dataset.labels.renames)


def norms_from(labels: Mapping[str, int], sized: Mapping[str, int], renames: Mapping[str, str]) -> Norms:
    uses = under_current_names(labels, renames)
    typical, total = median_high(uses.values() or [0]), uses.total()
    rare = {
        name: count
        for name, count in uses.items()
        if count * _TIMES_RARER <= typical and (count <= 2 or count * 1000 < total)
    }
    places = {
        stored: (renames.get(found[0], found[0]), found[1])
        for stored in sized
        if (found := sizes.parsed(stored))
    }
    steps = defaultdict[str, Counter[int]](Counter)
    for stored, (name, step) in places.items():
        steps[name][step] += sized[stored]
    usual = {name: _usual(counts) for name, counts in steps.items() if counts.total() >= _LEAST_MEASURED}
    odd = [("label", stored) for stored in labels if renames.get(stored, stored) in rare]
    odd += [("size", stored) for stored, (name, step) in places.items() if _oddity(usual.get(name), step)]
    return Norms(rare, usual, tuple(sorted(odd)))


def under_current_names(labels: Mapping[str, int], renames: Mapping[str, str]) -> Counter[str]:
    uses = Counter[str]()
    for stored, count in labels.items():
        uses[renames.get(stored, stored)] += count
    return uses


def on_item(workspace: Workspace, item: Item, document: Document, usual: Norms) -> list[Finding]:
    twins = workspace.store.at_once(lambda tx: flags.twins(tx, item, _MOST_TWINS + 1))
    names = ", ".join(twins[:_MOST_TWINS]) + " and more" * (len(twins) > _MOST_TWINS)
    twin = Finding("warning", f"The same source is also here as {names}.", code="same-source")
    return [twin] * bool(twins) + on_document(document, usual)


def on_document(document: Document, usual: Norms) -> list[Finding]:
    found = []
    for element, step in sizes.measured(document):
        if oddity := _oddity(usual.usual.get(sizes.group(element)), step):
            low, high = usual.usual[sizes.group(element)]
            problem = f"is unusually {oddity}: most measure {2**low:,} to {2 ** (high + 1):,} across."
            found.append(finding_on(element, "warning", "odd-size", problem))
    for element in document.elements:
        if count := usual.rare.get(element.label):
            problem = f"has a rare label, used {'once' if count == 1 else f'{count:,} times'} in the dataset."
            found.append(finding_on(element, "warning", "rare-label", problem))
    return found


def _usual(counts: Counter[int]) -> tuple[int, int]:
    def edge(steps: list[int]) -> int:
        passed = 0
        for step in steps:
            passed += counts[step]
            if passed > counts.total() * _TAIL:
                break
        return step

    return edge(sorted(counts)), edge(sorted(counts, reverse=True))


def _oddity(usual: tuple[int, int] | None, step: int) -> str:
    """A whole step must lie between, so that a flagged shape is off by a factor of two at least."""
    if usual is None:
        return ""
    return "small" if step < usual[0] - 1 else "large" if step > usual[1] + 1 else ""
