"""Text detection and end-to-end reading, by the rules of the Robust Reading competitions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

from annotators.core.charts import Chart, Line
from annotators.core.curves import CERTAIN, sweep
from annotators.core.metrics import (
    Json,
    Measure,
    Metric,
    Option,
    Parameters,
    Table,
    Tallies,
    detection_measures,
    figure,
    rate,
)
from annotators.core.remarks import NOTHING, Case, Confusions, Remark, quoted
from annotators.core.report import Progress
from annotators.core.spreadsheets import csv_text
from annotators.domains.boxes.scoring import edit_distance, overlaps
from annotators.domains.boxes.scoring.regions import Region, load
from annotators.domains.boxes.scoring.text_remarks import CHARACTERS, character_pairs
from annotators.domains.boxes.shapes import LEVELS

_TITLES: Final = {
    "precision": "Precision",
    "recall": "Recall",
    "hmean": "Hmean",
    "ap": "AP",
    "ted": "TED",
    "crw": "CRW",
    "one_minus_ned": "1 - NED",
    "matches": "Matches",
    "located": "Pairs, whatever their text",
    "targets": "Targets",
    "detections": "Detections that count",
    "dont_care": "“Don't care” regions",
    "set_aside": "Detections set aside",
    "repaired": "Outlines that cross themselves or enclose nothing",
}


class Tally(NamedTuple):
    # The confidence of each detection that counts, and whether it is right.
    detections: list[tuple[float, bool]]
    targets: int
    located: int
    dont_care: int
    set_aside: int
    repaired: int
    # Of each pair, lone target and lone detection: the edits and the cost in NED. None unless texts count.
    costs: list[tuple[int, float]] | None = None
    # Of each pair, the target's and the detection's.
    texts: Sequence[tuple[str, str]] = ()


def _confidence(region: Region) -> float:
    return CERTAIN if region.shape.confidence is None else region.shape.confidence


def _paired(
    truth: list[Region], result: list[Region] | None, parameters: Parameters, progress: Progress
) -> tuple[list[Region], list[Region], overlaps.Pairing]:
    targets, found = [region for region in truth if not region.dont_care], result or []
    if parameters["order"] == "2015":
        found = sorted(found, key=_confidence, reverse=True)
    hidden = [region.shape for region in truth if region.dont_care]
    pairing = overlaps.pair(
        [one.shape for one in targets], hidden, [one.shape for one in found], parameters["iou"], progress
    )
    return targets, found, pairing


def _measure(
    truth: list[Region], result: list[Region] | None, parameters: Parameters, progress: Progress
) -> Tally:
    targets, found, pairing = _paired(truth, result, parameters, progress)
    counted = [at for at in range(len(found)) if at not in pairing.set_aside]
    right, costs = set(pairing.targets), None
    if "match_case" in parameters:
        costs = []
        for at in counted:
            progress.check()
            true = targets[pairing.targets[at]].text if at in pairing.targets else None
            costs.append(_cost(true, found[at].text, parameters))
            right -= {at} if costs[-1][0] else set()
        claimed = set(pairing.targets.values())
        costs += [_cost(one.text, None, parameters) for at, one in enumerate(targets) if at not in claimed]
    detections = [(_confidence(found[at]), at in right) for at in counted]
    counts = (
        len(targets),
        len(pairing.targets),
        len(truth) - len(targets),
        len(pairing.set_aside),
        pairing.repaired,
    )
    texts = [(targets[to].text, found[at].text) for at, to in pairing.targets.items()] if costs else []
    return Tally(detections, *counts, costs, texts)


def _remarks(case: Case) -> Iterator[Remark]:
    targets, found, pairing = _paired(case.truth, case.result, case.parameters, Progress())
    partners, level = {target: found[at] for at, target in pairing.targets.items()}, case.parameters["level"]

    def name(region: Region) -> str:
        return quoted(region.text) if region.text.strip() else f"A {level}"

    for at, target in enumerate(targets):
        other, ours, own = partners.get(at), target.shape.outlines, target.shape.id
        if other is None:
            yield Remark("missed", name(target), ours, (), own)
        elif "match_case" in case.parameters and _cost(target.text, other.text, case.parameters)[0]:
            text = f"{name(target)} read as {quoted(other.text)}"
            yield Remark("wrong", text, ours, other.shape.outlines, own)
        else:
            yield Remark("right", name(target), ours, other.shape.outlines, own)
    for at, one in enumerate(found):
        if at in pairing.set_aside:
            yield Remark("ignored", f"{name(one)}, in a “don't care” region", (), one.shape.outlines)
        elif at not in pairing.targets:
            yield Remark("false", name(one), (), one.shape.outlines)


def _confusions(case: Case) -> Confusions:
    tally, level = case.tally, case.parameters["level"]
    missed, false = tally.targets - tally.located, len(tally.detections) - tally.located
    return {"Detections": {(level, level): tally.located, (level, NOTHING): missed, (NOTHING, level): false}}


def _with_characters(case: Case) -> Confusions:
    pairs = Counter[tuple[str, str]]()
    for texts in case.tally.texts:
        pairs.update(character_pairs(*_compared(texts[0], texts[1], case.parameters)))
    return {f"{CHARACTERS} of what was found": pairs, **_confusions(case)}


def _compared(truth: str | None, result: str | None, parameters: Parameters) -> tuple[str, str]:
    first, second = (edit_distance.prepared(text or "", parameters) for text in (truth, result))
    return (first, second) if parameters["match_case"] else (first.upper(), second.upper())


def _cost(truth: str | None, result: str | None, parameters: Parameters) -> tuple[int, float]:
    first, second = _compared(truth, result, parameters)
    distance = edit_distance.distance(first, second)
    return distance, 1.0 if None in (truth, result) else distance / max(len(first), len(second), 1)


def _average_precision(detections: Sequence[tuple[float, bool]], targets: int) -> float | None:
    if any(confidence == CERTAIN for confidence, _ in detections):
        return None
    ranked = sorted(detections, key=lambda detection: -detection[0])
    places = [place for place, (_, right) in enumerate(ranked, start=1) if right]
    return rate(sum(hits / place for hits, place in enumerate(places, start=1)), targets)


def _figures(tallies: Sequence[Tally]) -> Json:
    detections = [detection for tally in tallies for detection in tally.detections]
    matches, targets = sum(right for _, right in detections), sum(tally.targets for tally in tallies)
    figures: Json = {
        "precision": rate(matches, len(detections)),
        "recall": rate(matches, targets),
        "hmean": rate(2 * matches, targets + len(detections)),
        "ap": _average_precision(detections, targets),
        "matches": matches,
        "targets": targets,
        "detections": len(detections),
    }
    for key in ("dont_care", "set_aside", "repaired"):
        figures[key] = sum(getattr(tally, key) for tally in tallies)
    if tallies[0].costs is not None:
        costs = [cost for tally in tallies for cost in tally.costs or ()]
        figures["ted"] = sum(distance for distance, _ in costs)
        figures["crw"] = figures["recall"]
        figures["one_minus_ned"] = rate(sum(1 - share for _, share in costs), len(costs))
        figures["located"] = sum(tally.located for tally in tallies)
    return figures


def _counts(tally: Tally) -> tuple[int, int, int]:
    return sum(right for _, right in tally.detections), tally.targets, len(tally.detections)


def _errors(tally: Tally) -> float:
    """A pair with a wrong text is one error, not a missed target and a false detection."""
    return tally.targets + len(tally.detections) - tally.located - _counts(tally)[0]


def _edits(tally: Tally) -> tuple[float, float]:
    return sum(distance for distance, _ in tally.costs or ()), 1


def _likeness(tally: Tally) -> tuple[float, float]:
    return sum(1 - share for _, share in tally.costs or ()), len(tally.costs or ())


def _curve(tallies: Tallies) -> list[Json]:
    detections = [detection for tally in tallies.values() for detection in tally.detections]
    hits, false = ([value for value, right in detections if right == kind] for kind in (True, False))
    return [step.figures for step in sweep(hits, false, sum(tally.targets for tally in tallies.values()))]


def _files(tallies: Tallies, parameters: Parameters) -> dict[str, str]:
    curve = _curve(tallies)
    return {"curve.csv": csv_text([curve[0], *(step.values() for step in curve)])} if curve else {}


def _charts(summary: Json) -> Mapping[str, Chart]:
    points = [(step["recall"], step["precision"]) for step in summary["curve"] if step["recall"] is not None]
    chart = Chart("Precision and recall by confidence", "Recall", "Precision", [Line("All", points)])
    return {"precision-recall": chart} if len(points) > 1 else {}


def _tables(summary: Json) -> list[Table]:
    rows = [(title, figure(summary[key])) for key, title in _TITLES.items() if key in summary]
    return [Table(("Measure", "Value"), rows)]


def _on_geometry(parameters: Parameters) -> list[str]:
    order = "by falling confidence" if parameters["order"] == "2015" else "in the file's order"
    return [
        f"Scored by {parameters['level']}. Of a truth or result without levels, all shapes count.",
        f"A detection is set aside if more than {overlaps.DONT_CARE_SHARE:.0%} of it lies in one "
        "“don't care” region.",
        f"Each target in turn takes the first free detection, {order}, whose polygon has an IoU above "
        f"{parameters['iou']:g}.",
        "An outline that crosses itself counts as all that it encloses. One without area matches nothing.",
        "AP is not interpolated, and needs a confidence for every detection. Equal confidences keep the "
        "order of the items, then that of the file.",
    ]


def _on_reading(parameters: Parameters) -> list[str]:
    case = "with case" if parameters["match_case"] else "in upper case"
    return [
        *_on_geometry(parameters),
        f"A pair is a match only if its texts are equal {case}. A wrong text still uses up both.",
        edit_distance.note(parameters),
        "TED sums the edits of code points, comparing a lone target or detection with empty text. "
        "CRW is matches over targets.",
        "In 1 - NED a pair costs its edits over the longer length, and a lone target or detection costs 1.",
    ]


ROBUST_READING: Final = Metric(
    key="robust-reading",
    title="Text detection",
    version=1,
    about="Where words, lines or blocks were found, by the Robust Reading IoU protocol.",
    options=(
        Option("level", "Level", "word", "Which shapes of a page to score.", ("block", "line", "word")),
        Option("iou", "IoU", 0.5, "The overlap that a pair must exceed.", minimum=0, maximum=1),
        Option(
            "order",
            "Order",
            "mlt",
            "Detections are tried in the file's order (mlt) or by falling confidence (2015).",
            ("mlt", "2015"),
        ),
    ),
    load=load,
    measure=_measure,
    describe=lambda tally: _figures([tally]),
    summarise=lambda tallies, parameters: {**_figures(list(tallies.values())), "curve": _curve(tallies)},
    measures=(*detection_measures(_counts, "hmean", "Hmean"), Measure("ap", "AP")),
    errors=_errors,
    errors_are="missed targets and false detections",
    remarks=_remarks,
    confusions=_confusions,
    result_suffix=".txt",
    notes=_on_geometry,
    files=_files,
    charts=_charts,
    tables=_tables,
    columns=tuple((key, _TITLES[key]) for key in ("hmean", "matches", "targets", "detections", "set_aside")),
)
END_TO_END: Final = replace(
    ROBUST_READING,
    key="end-to-end",
    title="End-to-end reading",
    version=1,
    about="Words, lines or blocks that were both found and read, as in task 4 of ICDAR MLT.",
    options=(
        *ROBUST_READING.options,
        Option("match_case", "Match case", False, "Texts must agree in letter case too."),
        *edit_distance.OPTIONS,
    ),
    measures=(
        *ROBUST_READING.measures,
        Measure("one_minus_ned", "1 - NED", _likeness),
        Measure("ted", "TED", _edits, False, "sum"),
    ),
    errors_are="missed targets, false detections and wrong texts",
    confusions=_with_characters,
    suits=lambda labels: 2 * any(label.has_text and label.name.lower() in LEVELS for label in labels),
    notes=_on_reading,
    columns=(*ROBUST_READING.columns, ("ted", "Edits of code points")),
)
