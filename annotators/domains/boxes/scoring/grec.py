"""Symbol recognition, as in the GREC contests."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Final, NamedTuple

from annotators.core.metrics import (
    Json,
    Measure,
    Metric,
    Parameters,
    Table,
    Tallies,
    confusion_csv,
    figure,
    percent,
    rate,
)
from annotators.core.remarks import NOTHING, Case, Remark, confusions_in, quoted
from annotators.core.report import Progress
from annotators.core.samples import Sample
from annotators.domains.boxes.formats.grec_files import SECOND, THIRD, TIME, label_of
from annotators.domains.boxes.scoring.grec_matching import best_first, check_counts, load, things_of
from annotators.domains.boxes.shapes import Shape, Thing

_NO_ANSWER: Final = "(no answer)"
_SAME_PLACE: Final = 0.5
_NOTES: Final = (
    "The recognition rate is the share of the true symbols with the right label. No answer is a wrong one.",
    "Labels are compared exactly, without a model file's extension such as .vec.",
    "The answer to an image of one symbol is its most confident result, or else the first. Among several "
    f"symbols, each takes the result that overlaps it best, by more than {_SAME_PLACE} of their union.",
    "Errors are means over the recognised symbols for which both sides state a value. Orientation is "
    "compared the short way round, whatever a symbol's symmetry; scale as |result - truth| / truth.",
    "Time is the mean over the images that state one, in the results' own unit.",
)


class Outcome(NamedTuple):
    true: str
    given: str | None = None
    # 1 to 3 for the candidate that was right, and 0 for none.
    rank: int = 0
    orientation_error: float | None = None
    scale_error: float | None = None


class Tally(NamedTuple):
    outcomes: Sequence[Outcome]
    # Results that answer no true symbol.
    extra: int
    time: float | None


def measure(truth: Sample, result: Sample | None, parameters: Parameters, progress: Progress) -> Tally:
    true, given = _sides(truth, result)
    outcomes = [_outcome(*pair) for pair in _pairs(true, given, progress)]
    stated = (thing.attributes.get(TIME) for thing in given)
    times = [time for time in stated if isinstance(time, int | float) and not isinstance(time, bool)]
    answered = sum(outcome.given is not None for outcome in outcomes)
    return Tally(outcomes, len(given) - answered, sum(times) if times else None)


def _sides(truth: Sample, result: Sample | None) -> tuple[list[Thing], list[Thing]]:
    true = [thing for thing in things_of(truth) if not thing.dont_care]
    return true, sorted(things_of(result), key=lambda t: math.inf if t.confidence is None else -t.confidence)


def _pairs(true: list[Thing], given: list[Thing], progress: Progress) -> Iterator[tuple[Thing, Thing | None]]:
    if len(true) == 1:
        yield true[0], given[0] if given else None
        return
    check_counts(len(true), len(given))
    placed, boxes = ([thing for thing in side if isinstance(thing, Shape)] for side in (true, given))
    matched = best_first(
        [t.bounds for t in placed], [b.bounds for b in boxes], "union", _SAME_PLACE, progress
    )
    for at, symbol in enumerate(placed):
        yield symbol, boxes[matched[at][0]] if at in matched else None
    # Symbols without a place get as many answers as they are, so that listing every label gains nothing.
    loose, taken = [t for t in true if not isinstance(t, Shape)], {boxes[at].id for at, _ in matched.values()}
    answers, unnamed = [thing for thing in given if thing.id not in taken][: len(loose)], []
    for thing in loose:
        progress.check()
        name = label_of(thing.label)
        if same := next((answer for answer in answers if label_of(answer.label) == name), None):
            answers.remove(same)
            yield thing, same
        else:
            unnamed.append(thing)
    for at, thing in enumerate(unnamed):
        yield thing, answers[at] if at < len(answers) else None


def remarks(case: Case) -> Iterator[Remark]:
    true, given = _sides(case.truth, case.result)
    for symbol, answer in _pairs(true, given, Progress()):
        outcome = _outcome(symbol, answer)
        name, ours = quoted(outcome.true), symbol.marks(case.document)
        if answer is None or outcome.given is None:
            yield Remark("missed", name, ours, (), symbol.id, (outcome.true, NOTHING))
            continue
        theirs, labels = answer.marks(case.document), (outcome.true, outcome.given)
        if outcome.rank == 1:
            yield Remark("right", name, ours, theirs, symbol.id, labels)
        else:
            later = f"; candidate {outcome.rank} was right" if outcome.rank else ""
            text = f"{name} taken for {quoted(outcome.given)}{later}"
            yield Remark("wrong", text, ours, theirs, symbol.id, labels)


def _outcome(true: Thing, given: Thing | None) -> Outcome:
    name = label_of(true.label)
    if given is None:
        return Outcome(name)
    candidates = [given.label, given.attributes.get(SECOND), given.attributes.get(THIRD)]
    labels = [None if one is None else label_of(str(one)) for one in candidates]
    rank = labels.index(name) + 1 if name in labels else 0
    turn = scale = None
    if rank == 1 and true.orientation_degrees is not None and given.orientation_degrees is not None:
        turn = abs((given.orientation_degrees - true.orientation_degrees + 180) % 360 - 180)
    if rank == 1 and true.scale and given.scale is not None:
        scale = abs(given.scale / true.scale - 1)
    return Outcome(name, labels[0], rank, turn, scale if scale is None or math.isfinite(scale) else None)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return rate(math.fsum(known), len(known))


def _figures(outcomes: Sequence[Outcome]) -> Json:
    first, second, third = (sum(0 < one.rank <= rank for one in outcomes) for rank in (1, 2, 3))
    return {
        "symbols": len(outcomes),
        "correct": first,
        "unanswered": sum(one.given is None for one in outcomes),
        "recognition_rate": rate(first, len(outcomes)),
        "rate_with_second_candidate": rate(second, len(outcomes)),
        "rate_with_third_candidate": rate(third, len(outcomes)),
        "orientation_error": _mean(one.orientation_error for one in outcomes),
        "scale_error": _mean(one.scale_error for one in outcomes),
    }


def describe(tally: Tally) -> Json:
    only = tally.outcomes[0] if len(tally.outcomes) == 1 else None
    labels = {"truth": only and only.true, "result": only and only.given}
    return {**labels, **_figures(tally.outcomes), "extra": tally.extra, "time": tally.time}


def summarise(tallies: Tallies, parameters: Parameters) -> Json:
    outcomes = [outcome for tally in tallies.values() for outcome in tally.outcomes]
    by_label: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        by_label.setdefault(outcome.true, []).append(outcome)
    return {
        "images": len(tallies),
        **_figures(outcomes),
        "extra": sum(tally.extra for tally in tallies.values()),
        "with_orientation": sum(one.orientation_error is not None for one in outcomes),
        "with_scale": sum(one.scale_error is not None for one in outcomes),
        "with_time": sum(tally.time is not None for tally in tallies.values()),
        "mean_time": _mean(tally.time for tally in tallies.values()),
        "labels": {name: _figures(by_label[name]) for name in sorted(by_label)},
    }


def tables(summary: Json) -> list[Table]:
    symbols = figure(summary["symbols"])
    whole = [
        ("Recognition rate", percent(summary["recognition_rate"]), symbols),
        ("With second candidates", percent(summary["rate_with_second_candidate"]), symbols),
        ("With third candidates", percent(summary["rate_with_third_candidate"]), symbols),
        ("Unanswered", figure(summary["unanswered"]), symbols),
        (
            "Orientation error, degrees",
            figure(summary["orientation_error"]),
            figure(summary["with_orientation"]),
        ),
        ("Scale error", percent(summary["scale_error"]), figure(summary["with_scale"])),
        ("Time per image", figure(summary["mean_time"]), figure(summary["with_time"])),
    ]
    labels = [
        (name, figure(part["symbols"]), figure(part["correct"]), percent(part["recognition_rate"]))
        for name, part in summary["labels"].items()
    ]
    return [Table(("Symbols", "Value", "Of"), whole), Table(("Label", "Symbols", "Correct", "Rate"), labels)]


def files(tallies: Tallies, parameters: Parameters) -> dict[str, str]:
    outcomes = (outcome for tally in tallies.values() for outcome in tally.outcomes)
    counts = Counter((one.true, _NO_ANSWER if one.given is None else one.given) for one in outcomes)
    return {"confusion.csv": confusion_csv(counts)}


def _within(rank: int, tally: Tally) -> tuple[float, float]:
    return sum(0 < one.rank <= rank for one in tally.outcomes), len(tally.outcomes)


def _errors(key: str, tally: Tally) -> tuple[float, float]:
    known = [error for one in tally.outcomes if (error := getattr(one, key)) is not None]
    return math.fsum(known), len(known)


GREC: Final = Metric(
    key="grec",
    title="Symbol recognition",
    version=1,
    about="The share of symbols that get the right label, as in the GREC contests.",
    load=load,
    measure=measure,
    describe=describe,
    summarise=summarise,
    measures=(
        Measure("recognition_rate", "Recognition rate", partial(_within, 1)),
        Measure("rate_with_second_candidate", "With second candidates", partial(_within, 2)),
        Measure("rate_with_third_candidate", "With third candidates", partial(_within, 3)),
        Measure(
            "orientation_error", "Orientation error", partial(_errors, "orientation_error"), False, "number"
        ),
        Measure("scale_error", "Scale error", partial(_errors, "scale_error"), False),
    ),
    notes=lambda parameters: _NOTES,
    errors=lambda tally: sum(one.rank != 1 for one in tally.outcomes),
    errors_are="symbols without the right label",
    remarks=remarks,
    confusions=lambda case: confusions_in("Labels", remarks(case)),
    suits=lambda labels: 3 * all(label.picture for label in labels) * bool(labels),
    files=files,
    tables=tables,
    columns=(
        ("truth", "The true label, if the image has one symbol"),
        ("result", "The label that it was given"),
        ("symbols", "True symbols"),
        ("correct", "Symbols with the right label"),
        ("orientation_error", "In degrees"),
        ("scale_error", "As a share of the true scale"),
        ("time", "In the result's own unit"),
    ),
)
