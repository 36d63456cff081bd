"""Finding symbols in whole drawings, by the GREC evaluation framework."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple, TypeAlias

import numpy as np

from annotators.core.charts import Chart, Line
from annotators.core.errors import InputError
from annotators.core.geometry import Bounds
from annotators.core.metrics import (
    Json,
    Metric,
    Option,
    Parameters,
    Table,
    Tallies,
    detection_errors,
    detection_measures,
    figure,
    percent,
    rate,
)
from annotators.core.remarks import Case, Remark, confusions_in
from annotators.core.report import Progress
from annotators.core.samples import Sample
from annotators.core.spreadsheets import csv_text
from annotators.domains.boxes.formats.grec_files import label_of
from annotators.domains.boxes.scoring import grec_matching as matching
from annotators.domains.boxes.scoring.leftovers import Spot, remarks_on
from annotators.domains.boxes.shapes import Shape, Thing

_THRESHOLDS: Final = tuple(at / 10 for at in range(1, 10))
_COUNTS: Final = ("targets", "results", "exact")
_RATES: Final = ("precision", "recall", "score")


class Found(NamedTuple):
    """Of one label in one image."""

    targets: int
    results: int
    # Of the pairs, however small.
    overlaps: Sequence[float]


class Tally(NamedTuple):
    labels: Mapping[str, Found]
    threshold: float


_ByLabel: TypeAlias = defaultdict[str, list[Thing]]


def measure(truth: Sample, result: Sample | None, parameters: Parameters, progress: Progress) -> Tally:
    true, given = matching.things_of(truth), matching.things_of(result)
    if not all(isinstance(thing, Shape) or thing.dont_care for thing in true):
        raise InputError("A true symbol has no location. Isolated symbols are scored by the protocol grec.")
    matching.check_counts(len(true), len(given))
    targets, results = _sides(true, given, progress)
    labels = {}
    for name in sorted({*targets, *results}):
        sides = _boxes(targets[name]), _boxes(results[name])
        pairs = matching.best_first(*sides, parameters["overlap"], 0, progress)
        labels[name] = Found(len(targets[name]), len(results[name]), [share for _, share in pairs.values()])
    return Tally(labels, parameters["threshold"])


def remarks(case: Case) -> Iterator[Remark]:
    parameters, progress = case.parameters, Progress()
    targets, results = _sides(matching.things_of(case.truth), matching.things_of(case.result), progress)
    true, given, pairs = list[Spot](), list[Spot](), dict[int, int]()
    for name in sorted({*targets, *results}):
        sides = _boxes(targets[name]), _boxes(results[name])
        exact = matching.best_first(*sides, parameters["overlap"], parameters["threshold"], progress)
        pairs |= {len(true) + at: len(given) + other for at, (other, _) in exact.items()}
        true += [Spot(name, bounds, one.id) for one, bounds in zip(targets[name], sides[0], strict=True)]
        given += [Spot(name, bounds) for bounds in sides[1]]
        given += [Spot(name, None)] * (len(results[name]) - len(sides[1]))
    return remarks_on(true, given, pairs)


def _sides(true: list[Thing], given: list[Thing], progress: Progress) -> tuple[_ByLabel, _ByLabel]:
    targets = _by_label(thing for thing in true if not thing.dont_care)
    return targets, _by_label(_counted(given, _boxes(thing for thing in true if thing.dont_care), progress))


def _boxes(things: Iterable[Thing]) -> list[Bounds]:
    return [thing.bounds for thing in things if isinstance(thing, Shape)]


def _by_label(things: Iterable[Thing]) -> _ByLabel:
    groups: _ByLabel = defaultdict(list)
    for thing in things:
        groups[label_of(thing.label)].append(thing)
    return groups


def _counted(given: list[Thing], ignored: list[Bounds], progress: Progress) -> list[Thing]:
    shapes = [thing for thing in given if isinstance(thing, Shape)]
    boxes, aside = matching.as_array(_boxes(shapes)), set[str]()
    for region in ignored:
        progress.check()
        aside.update(shapes[at].id for at in np.flatnonzero(matching.overlaps(region, boxes, "result") > 0.5))
    return [thing for thing in given if thing.id not in aside]


def _figures(parts: Iterable[Found], threshold: float) -> Json:
    targets = results = exact = 0
    for part in parts:
        targets, results = targets + part.targets, results + part.results
        exact += sum(share > threshold for share in part.overlaps)
    return {
        "targets": targets,
        "results": results,
        "exact": exact,
        "precision": rate(exact, results),
        "recall": rate(exact, targets),
        "score": rate(2 * exact, targets + results),
    }


def _counts(tally: Tally) -> tuple[int, int, int]:
    figures = _figures(tally.labels.values(), tally.threshold)
    return figures["exact"], figures["targets"], figures["results"]


def summarise(tallies: Tallies, parameters: Parameters) -> Json:
    by_label = defaultdict(list)
    for tally in tallies.values():
        for name, found in tally.labels.items():
            by_label[name].append(found)
    every, chosen = [found for parts in by_label.values() for found in parts], parameters["threshold"]
    return {
        "images": len(tallies),
        "threshold": chosen,
        **_figures(every, chosen),
        "thresholds": [{"threshold": at, **_figures(every, at)} for at in sorted({*_THRESHOLDS, chosen})],
        "labels": {name: _figures(by_label[name], chosen) for name in sorted(by_label)},
    }


def tables(summary: Json) -> list[Table]:
    def table(title: str, parts: Iterable[tuple[str, Json]]) -> Table:
        rows = [
            (name, *(figure(part[key]) for key in _COUNTS), *(percent(part[key]) for key in _RATES))
            for name, part in parts
        ]
        return Table((title, *map(str.capitalize, (*_COUNTS, *_RATES))), rows)

    return [
        table("Symbols", [(f"Overlap above {summary['threshold']:g}", summary)]),
        table("Threshold", ((f"{part['threshold']:g}", part) for part in summary["thresholds"])),
        table("Label", summary["labels"].items()),
    ]


def files(tallies: Tallies, parameters: Parameters) -> dict[str, str]:
    summary, keys = summarise(tallies, parameters), (*_COUNTS, *_RATES)
    steps = ((part["threshold"], *map(part.get, keys)) for part in summary["thresholds"])
    labels = ((name, *map(part.get, keys)) for name, part in summary["labels"].items())
    return {
        "thresholds.csv": csv_text([("threshold", *keys), *steps]),
        "labels.csv": csv_text([("label", *keys), *labels]),
    }


def charts(summary: Json) -> dict[str, Chart]:
    lines = [
        Line(
            key.capitalize(),
            [(part["threshold"], part[key]) for part in summary["thresholds"]],
            (summary["threshold"], summary[key]),
        )
        for key in ("score", "precision", "recall")
        if summary[key] is not None
    ]
    return {"thresholds": Chart("Localisation against the threshold", "Overlap to exceed", "Rate", lines)}


def notes(parameters: Parameters) -> list[str]:
    return [
        "A result is exact if it has a target's label, and the area common to their upright boxes is more "
        f"than {parameters['threshold']:g} of {matching.OVERLAPS[parameters['overlap']]}.",
        "Pairs are one to one, the best overlap first. A second result on a target is wrong, as is one "
        "without a location. The published framework leaves the overlap, the threshold and the pairing open.",
        "The score is the harmonic mean of precision and recall, and 0 if no result is exact.",
        "Labels are compared exactly, without a model file's extension such as .vec.",
        "A result that lies more than half within a “don't care” region is not counted.",
    ]


GREC_LOCALISATION: Final = Metric(
    key="grec-localisation",
    title="Symbol localisation",
    version=1,
    about="Symbols found and labelled in whole drawings, by the GREC evaluation framework.",
    options=(
        Option("threshold", "Threshold", 0.5, "The overlap that a result must exceed.", minimum=0, maximum=1),
        Option(
            "overlap", "Overlap over", "union", "What the common area is divided by.", (*matching.OVERLAPS,)
        ),
    ),
    load=matching.load,
    measure=measure,
    describe=lambda tally: _figures(tally.labels.values(), tally.threshold),
    summarise=summarise,
    measures=detection_measures(_counts, "score", "Score"),
    notes=notes,
    errors=lambda tally: detection_errors(*_counts(tally)),
    errors_are="missed symbols and false results",
    remarks=remarks,
    confusions=lambda case: confusions_in("Labels", remarks(case)),
    files=files,
    charts=charts,
    tables=tables,
    columns=(
        ("targets", "True symbols"),
        ("results", "Symbols that the system reported"),
        ("exact", "Results with the right label and place"),
        ("precision", "Exact results over results"),
        ("recall", "Exact results over targets"),
        ("score", "The harmonic mean of the two"),
    ),
)
