"""Prepares what an import has read: maps its labels, drops what is too doubtful, and marks predictions."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import Final

import msgspec

from annotators.core import edits
from annotators.core.document import Document, Element
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.core.suggestions import as_predicted
from review.datasets.import_request import FoundLabel, ImportRequest, ImportResult
from review.workflow.datasets import label_name

# The number that an export of this format gives the dataset's first label.
_FIRST_CLASS: Final = {"yolo": 0, "coco": 1}


class Shaper:
    def __init__(self, request: ImportRequest, known: LabelSet, result: ImportResult, report: Report) -> None:
        self._request, self._known, self._result, self._report = request, known, result, report
        self._mapping = {old: new.strip() and label_name(new) for old, new in request.labels.items()}
        self._first_class = _FIRST_CLASS.get(result.format) if request.model else None
        self._numbered = self._first_class is not None
        self._composed = {unicodedata.normalize("NFC", one.name): one.name for one in known}

    def shaped(self, collection: Collection) -> Collection:
        """Its samples can be gone through once."""
        if self._first_class and collection.labels.get("0"):
            # No export of ours has this id, so the numbers are someone else's.
            self._first_class = None
        declared = collection.labels
        if self._request.model:
            # A model's vocabulary is no reason to grow the dataset's.
            declared = declared.holding(())
        elif self._mapping or any(self._spelt(one.name) != one.name for one in declared):
            renamed = {self._mapping.get(one.name, self._spelt(one.name)): one for one in declared}
            declared = declared.holding(
                one if name == one.name else msgspec.structs.replace(one, name=name, former_names=())
                for name, one in renamed.items()
                if name
            )
        return replace(collection, labels=declared, samples=self._samples(collection))

    def _samples(self, collection: Collection) -> Iterator[Sample]:
        for sample in collection.samples:
            if sample.document is not None:
                yield replace(sample, document=self._document(sample.document, sample.name))
            elif self._request.model:
                self._report.progress.step()
            else:
                yield sample
        for unused in sorted(self._mapping.keys() - self._result.labels.keys()):
            self._report.warn("", f"The label “{unused}” is mapped, but no element has it.")

    def _document(self, document: Document, where: str) -> Document | None:
        """Where everything is left out, that does not say that nothing is there."""
        least, gone, changed = self._request.min_confidence, set(), []
        for element in document.elements:
            label = self._label(element, where)
            if least is not None and element.confidence is None:
                self._report.tally(where, "An element states no confidence, and was kept.")
            if label is None or (
                least is not None and element.confidence is not None and element.confidence < least
            ):
                gone.add(element.id)
            elif label != element.label:
                changed.append(element.with_own_label(label))
        kept = document.put(*changed) if changed else document
        kept = edits.deleted(kept, gone) if gone else kept
        self._result.left_out += len(document.elements) - len(kept.elements)
        if self._request.model:
            return as_predicted(kept, self._request.model) if kept.elements else Document()
        return None if gone and not kept.elements else kept

    def _label(self, element: Element, where: str) -> str | None:
        """None leaves the element out. A kind that has no labels goes by its own name."""
        name = element.kind if element.own_labels == () else element.label
        if not name:
            return element.label
        found = self._result.labels.get(name) or FoundLabel(0, self._target(name, where))
        self._result.labels[name] = FoundLabel(found.elements + 1, found.becomes)
        if not found.becomes:
            return None
        if found.becomes == name:
            return element.label
        if element.own_labels is not None and found.becomes not in element.own_labels:
            self._report.tally(where, f"Not mapped: a {element.kind} cannot be “{found.becomes}”.")
            return element.label
        return found.becomes

    def _spelt(self, name: str) -> str:
        """An accent may be one character or two. Both look alike, and must not become two labels."""
        composed = unicodedata.normalize("NFC", name)
        return name if self._known.get(name) else self._composed.get(composed, composed)

    def _target(self, name: str, where: str) -> str:
        if name in self._mapping:
            return self._mapping[name]
        if not (self._numbered and name.isdecimal() and len(name) < 9) or self._known.get(name):
            return self._spelt(name)
        if self._first_class is not None and 0 <= (at := int(name) - self._first_class) < len(self._known):
            label = self._known.labels[at].name
            self._report.warn(
                where, f"Class {name} has no name. It was taken for “{label}”, as in an export."
            )
            return label
        message = (
            f"Class {name} has no name, so its elements were left out. Map it (--map-label {name}=LABEL)."
        )
        self._report.error(where, message)
        return ""
