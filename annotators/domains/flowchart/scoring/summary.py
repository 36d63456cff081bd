"""The distances as JSON and for people. One that is not proven always comes with its interval."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Final

from annotators.core.metrics import Json, Measure, Parameters, Table, Tallies, figure
from annotators.core.report import counted
from annotators.domains.flowchart.scoring.graphs import LEVELS, Level
from annotators.domains.flowchart.scoring.measuring import Tally


def _distance(level: Level, tally: Tally) -> tuple[float, float]:
    return tally.levels[level].interval[1], 1


MEASURES: Final = tuple(
    Measure(level, f"{level.capitalize()} distance", partial(_distance, level), False, "number")
    for level in LEVELS
)


def describe(tally: Tally) -> Json:
    levels = tally.levels
    return {
        **_distances({level: levels[level].interval for level in LEVELS}),
        "truth_size": levels["basic"].truth_size,
        "result_size": levels["basic"].result_size,
        "common": {level: levels[level].common for level in LEVELS},
        "maps": dict(tally.maps),
    }


def summarise(tallies: Tallies, parameters: Parameters) -> Json:
    found = {level: [tally.levels[level] for tally in tallies.values()] for level in LEVELS}
    means: dict[str, Sequence[float]] = {
        level: [fmean(one.interval[end] for one in found[level]) for end in (0, 1)] for level in LEVELS
    }
    return {
        **_distances(means),
        "not_proven": {level: sum(not one.proven for one in found[level]) for level in LEVELS},
    }


def _distances(intervals: Mapping[str, Sequence[float]]) -> Json:
    return {
        **{level: high for level, (_, high) in intervals.items()},
        "proven": all(low == high for low, high in intervals.values()),
        "intervals": {level: list(interval) for level, interval in intervals.items()},
    }


def tables(summary: Json) -> Sequence[Table]:
    rows = []
    for level in LEVELS:
        (low, high), count = summary["intervals"][level], summary["not_proven"][level]
        if count:
            proof = f"not proven for {counted(count, 'item')}"
            rows.append((level.capitalize(), f"{figure(low)} to {figure(high)}", proof))
        else:
            rows.append((level.capitalize(), figure(high), "proven"))
    return [Table(("Level", "Mean distance", "Proof"), rows)]


def notes(parameters: Parameters) -> Sequence[str]:
    direction = (
        "Every edge counts as undirected."
        if parameters["ignore_direction"]
        else "A directed edge matches only one of the same direction."
    )
    case = "is ignored" if parameters["ignore_case"] else "counts"
    return (
        "Distance = 1 - common / (truth + result - common), counting nodes and edges. 0 is perfect.",
        f"Basic compares structure, intermediate also types, and complete also text. {direction}",
        f"Text is compared in Unicode NFC with its white space collapsed. Letter case {case}.",
        "No official scorer was available to compare with, so these scores are not comparable with "
        "published ones.",
    )
