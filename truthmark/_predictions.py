"""A model's output, on its way into a dataset."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, SupportsFloat, TypeAlias

import msgspec

from annotators.core.document import Document
from annotators.core.document import Element as Stored
from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.files.gathering import Gathering, check_name
from annotators.core.formats import ReadOptions
from annotators.core.limits import MAX_COORDINATE
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from review.datasets.files import ReadRequest
from review.datasets.import_request import SKIPPED
from review.datasets.importing import ImportRequest, ImportResult, import_collection, run_import
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor
from truthmark._errors import Finding, findings_of
from truthmark._items import Item


@dataclass(frozen=True, slots=True)
class Prediction:
    """One element that a model found. Coordinates are those of `Element`; numpy's numbers will do.

    A "box", "node" or "ellipse" takes `bounds`; a "polygon" or "axis" `points`; a "symbol" `strokes`;
    an "edge" or "relation" `ends`. Anything else goes in `fields`, by its name in Truthmark XML.
    """

    kind: str
    label: str = ""
    confidence: SupportsFloat | None = field(default=None, kw_only=True)
    text: str = field(default="", kw_only=True)
    # Left, top, right, bottom.
    bounds: Sequence[SupportsFloat] | None = field(default=None, kw_only=True)
    points: Sequence[Sequence[SupportsFloat]] | None = field(default=None, kw_only=True)
    strokes: Sequence[str] | None = field(default=None, kw_only=True)
    # Needed only where another prediction of the item names it in its `ends` or as its `parent`.
    id: str = field(default="", kw_only=True)
    ends: Sequence[str] | None = field(default=None, kw_only=True)
    parent: str | None = field(default=None, kw_only=True)
    fields: Mapping[str, object] = field(default_factory=dict, kw_only=True, hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Attachment:
    """What `Dataset.attach` did, or would do."""

    # The names of the items that got a prediction, and of those that had this one already.
    attached: tuple[str, ...]
    unchanged: tuple[str, ...]
    # The others, each with the reason, such as that it holds human work.
    skipped: Mapping[str, str] = field(hash=False)
    elements: int
    # For their confidence or their label.
    left_out: int
    new_labels: tuple[str, ...]
    # The validators who can still judge the attached items, each with how many of them.
    judges: Mapping[str, int] = field(hash=False)
    findings: tuple[Finding, ...]


Predictions: TypeAlias = Mapping[str, Iterable[Prediction]] | Iterable[Item] | str | os.PathLike[str]


def attach(
    actor: Actor,
    dataset: Dataset,
    given: Predictions,
    request: ImportRequest,
    coco_ids: Path | None,
    report: Report,
) -> Attachment:
    result = ImportResult()
    if isinstance(given, str | os.PathLike):
        files = ReadRequest(Path(given), options=ReadOptions(coco_ids=coco_ids))
        run_import(actor, request, files, report, result)
    else:
        samples = _made(given, dataset.rules, report) if isinstance(given, Mapping) else _read(given, dataset)
        import_collection(actor, request, Collection(dataset.domain, samples), report, result)
    by_fate = {
        fate: tuple(f.item for f in result.files if f.fate == fate) for fate in ("annotated", "unchanged")
    }
    skipped = {f.item or f.name: f.detail for f in result.files if f.fate not in by_fate}
    return Attachment(
        attached=by_fate["annotated"],
        unchanged=by_fate["unchanged"],
        skipped=skipped,
        elements=result.elements,
        left_out=result.left_out,
        new_labels=tuple(result.new_labels),
        judges=dict(result.judging.judges),
        # In a loop it is the rule that items hold human work, and `skipped` lists them.
        findings=tuple(
            f for f in findings_of(report) if f.severity == "error" or not f.message.startswith(SKIPPED)
        ),
    )


def _read(items: Iterable[Item], dataset: Dataset) -> Iterator[Sample]:
    for item in items:
        if not isinstance(item, Item):
            raise InputError("Give a path, items from `read`, or a mapping from item names to Predictions.")
        if item._origin.domain != dataset.domain:
            raise InputError(f"This is {item._origin.domain}, and the dataset {dataset.domain}.", item.name)
        yield replace(item._sample, source=None)


def _made(given: Mapping[Any, Iterable[Prediction]], domain: Domain, report: Report) -> Iterator[Sample]:
    """An item is taken whole or not at all."""
    kinds = {str(kind.__struct_config__.tag): kind for kind in domain.element_types}
    for name, predicted in given.items():
        found, where = Gathering(str(name), report, 0, 0), str(name)
        try:
            check_name(where)
            for number, one in enumerate(predicted, start=1):
                where = f"{name}, prediction {number}"
                found.expect(number)
                found.add(_element(one, f"#{number}", kinds))
            where = str(name)
            document = _linked(found.document() or Document())
            domain.codec.encode_checked(document)
        except InputError as error:
            report.error(where, error.message)
        else:
            yield Sample(str(name), 0, 0, document, None)


def _linked(document: Document) -> Document:
    linkable = {element.id for element in document.elements if not element.ends}
    for end in (end for element in document.elements for end in element.ends if end not in linkable):
        raise InputError(f"No prediction that can be linked has the id “{end}”.")
    return document


def _element(one: Prediction, spare_id: str, kinds: Mapping[str, type[Stored]]) -> Stored:
    if not isinstance(one, Prediction):
        raise InputError(f"This is a {type(one).__name__}, not a truthmark.Prediction.")
    if one.kind not in kinds:
        raise InputError(f"This dataset has no kind “{one.kind}”, only {', '.join(kinds)}.")
    kind = kinds[one.kind]
    try:
        shared = {"id": one.id or spare_id, "label": one.label, "text": one.text, "parent": one.parent}
        values = _plain(shared | {"confidence": one.confidence} | _geometry(one) | dict(one.fields))
        if unknown := values.keys() - kind.__struct_fields__:
            raise InputError(f"A {one.kind} has no “{min(unknown)}”.")
        element = msgspec.convert(values, kind)
    except (TypeError, ValueError) as error:
        raise InputError(f"This is no sound {one.kind}: {error}") from error
    if kind.own_labels is not None and element.label not in (kind.own_labels or ("",)):
        raise InputError(
            f"The label of a {one.kind} is {' or '.join(kind.own_labels) or 'empty'}, not “{one.label}”."
        )
    return element


def _geometry(one: Prediction) -> dict[str, Any]:
    """What does not fit the kind keeps its name, and so is refused by that."""
    values: dict[str, Any] = {}
    if one.bounds is not None:
        x0, y0, x1, y1 = map(float, one.bounds)
        if x1 < x0 or y1 < y0:
            raise InputError("The bounds are left, top, right and bottom, not a corner and a size.")
        middle = ((x0 + x1) / 2, (y0 + y1) / 2)
        by_kind: dict[str, dict[str, Any]] = {
            "box": {"x0": x0, "y0": y0, "x1": x1, "y1": y1},
            "ellipse": {"centre": middle, "middle": middle, "semi_axes": ((x1 - x0) / 2, (y1 - y0) / 2)},
        }
        values |= by_kind.get(one.kind, {"bounds": (x0, y0, x1, y1)})
    if one.points is not None and one.kind == "axis":
        values["start"], values["end"] = one.points
    elif one.points is not None:
        values |= {"rings": [one.points]} if one.kind == "polygon" else {"points": one.points}
    if one.strokes is not None:
        values["strokes"] = [str(stroke) for stroke in _several(one.strokes)]
    if one.ends is not None:
        values["start"], values["end"] = _several(one.ends)
    return values


def _several(given: Sequence[str]) -> Sequence[str]:
    if isinstance(given, str):
        raise InputError(f"“{given}” is one text where a list of ids belongs.")
    return given


def _plain(value: Any, depth: int = 0) -> Any:
    """Without the numbers and arrays of numpy and its like."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if depth > 8:
        raise InputError("A field is nested more deeply than any element has it.")
    if isinstance(value, Mapping):
        return {key: _plain(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner, depth + 1) for inner in value]
    if isinstance(value, float | int) and not (abs(value) <= MAX_COORDINATE and math.isfinite(value)):
        raise InputError(f"A number is not finite, or beyond {MAX_COORDINATE:g}.")
    return value
