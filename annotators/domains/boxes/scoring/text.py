"""Recognised text against true text: edit distances, error rates and the share that is exactly right."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple

from annotators.core.metrics import Json, Measure, Metric, Option, Parameters, Table, Tallies, figure, rate
from annotators.core.report import Progress
from annotators.core.spreadsheets import csv_text
from annotators.domains.boxes.scoring import edit_distance, text_remarks
from annotators.domains.boxes.scoring.text_loading import load

_UNITS: Final[Mapping[str, Callable[[str], Sequence[str]]]] = {
    "code_points": str,
    "clusters": edit_distance.clusters,
    "words": str.split,
}
_CASES: Final = ("with_case", "without_case")


class Count(NamedTuple):
    edits: int
    # Of the truth.
    length: int


class Tally(NamedTuple):
    truth: str
    result: str
    # By case and unit.
    counts: Mapping[str, Mapping[str, Count]]


def _measure(truth: str, result: str | None, parameters: Parameters, progress: Progress) -> Tally:
    pair = edit_distance.prepared(truth, parameters), edit_distance.prepared(result or "", parameters)
    folded = pair[0].casefold(), pair[1].casefold()
    with_case = _counts(*pair, progress)
    without_case = with_case if folded == pair else _counts(*folded, progress)
    return Tally(*pair, dict(zip(_CASES, (with_case, without_case), strict=True)))


def _counts(truth: str, result: str, progress: Progress) -> dict[str, Count]:
    counts = {}
    for unit, split in _UNITS.items():
        progress.check()
        true = split(truth)
        counts[unit] = Count(edit_distance.distance(true, split(result)), len(true))
    return counts


def _pooled(counts: Sequence[Count]) -> Json:
    total, length = sum(count.edits for count in counts), sum(count.length for count in counts)
    return {
        "edits": total,
        "length": length,
        "rate": rate(total, length),
        "normalised_edits": sum(count.edits / max(count.length, 1) for count in counts),
    }


def _figures(tallies: Sequence[Tally]) -> Json:
    cases: Json = {}
    for case in _CASES:
        exact = sum(not tally.counts[case]["code_points"].edits for tally in tallies)
        units = {unit: _pooled([tally.counts[case][unit] for tally in tallies]) for unit in _UNITS}
        cases[case] = {"exact": exact, "crw": rate(exact, len(tallies)), **units}
    with_case, without_case = cases.values()
    return {
        "ted": without_case["code_points"]["edits"],
        "crw": without_case["crw"],
        "cer": with_case["code_points"]["rate"],
        "wer": with_case["words"]["rate"],
        "normalised_ted": without_case["code_points"]["normalised_edits"],
        "cluster_cer": with_case["clusters"]["rate"],
        **cases,
    }


def _describe(tally: Tally) -> Json:
    figures = {key: value for key, value in _figures([tally]).items() if key not in _CASES}
    return {**figures, "length": len(tally.truth)}


def _tables(summary: Json) -> list[Table]:
    cases = [summary[case] for case in _CASES]
    rows = [("CRW", *(figure(case["crw"]) for case in cases))]
    for title, key in (("TED", "edits"), ("Normalised TED", "normalised_edits"), ("CER", "rate")):
        for unit, name in (("code_points", "code point"), ("clusters", "cluster")):
            rows.append((f"{title} by {name}", *(figure(case[unit][key]) for case in cases)))
    rows.append(("WER", *(figure(case["words"]["rate"]) for case in cases)))
    return [Table(("Measure", "With case", "Without case"), rows)]


def _files(tallies: Tallies, parameters: Parameters) -> dict[str, str]:
    rows = [
        (name, tally.truth, tally.result, tally.counts["with_case"]["code_points"].edits)
        for name, tally in tallies.items()
        if tally.truth != tally.result
    ]
    return {"differences.csv": csv_text([("item", "truth", "result", "edits"), *rows])}


def _notes(parameters: Parameters) -> list[str]:
    import regex

    return [
        edit_distance.note(parameters),
        "The keys ted and crw fold case; cer and wer heed it. Both ted and cer count code points.",
        "TED is the sum of the edits. Normalised TED divides each item's by its truth's length, at least 1.",
        "CRW is the share of items that are exactly right. CER and WER divide all edits by all the truth.",
        f"Clusters are those of \\X in regex {regex.__version__}. A page is one text, in reading order.",
    ]


def _exact(tally: Tally) -> tuple[float, float]:
    return not tally.counts["without_case"]["code_points"].edits, 1


TEXT: Final = Metric(
    key="text",
    title="Text",
    version=1,
    about="Recognised words, lines or pages, by edit distance and error rates.",
    options=(
        *edit_distance.OPTIONS,
        Option(
            "plain", "Plain text", False, "Take each .txt file for one text, even if it looks like a list."
        ),
    ),
    load=load,
    measure=_measure,
    describe=_describe,
    summarise=lambda tallies, parameters: _figures(list(tallies.values())),
    measures=(
        Measure("cer", "CER", lambda tally: tally.counts["with_case"]["code_points"], False),
        Measure("cluster_cer", "CER by cluster", lambda tally: tally.counts["with_case"]["clusters"], False),
        Measure("wer", "WER", lambda tally: tally.counts["with_case"]["words"], False),
        Measure("crw", "CRW", _exact),
        Measure("ted", "TED", lambda tally: tally.counts["without_case"]["code_points"], False, "sum"),
    ),
    errors=lambda tally: tally.counts["with_case"]["code_points"].edits,
    errors_are="edits of code points, with case",
    remarks=text_remarks.remarks,
    confusions=text_remarks.confusions,
    result_suffix=".txt",
    notes=_notes,
    files=_files,
    tables=_tables,
    columns=(
        ("ted", "Edits of code points, without case"),
        ("cer", "Character error rate, by code point"),
        ("cluster_cer", "Character error rate, by cluster"),
        ("wer", "Word error rate"),
        ("length", "Code points in the truth"),
    ),
)
