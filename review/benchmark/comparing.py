"""Several systems' results against one truth: their figures, their curves and their worst items."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Final, NamedTuple

from annotators.core.charts import Chart, Line
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files.names import folded, natural_key
from annotators.core.ink import Ink
from annotators.core.metrics import Measure, Metric, OptionError
from annotators.core.remarks import ERRORS, Case, Confusions, Remark
from annotators.core.report import Progress, Report
from review.benchmark.intervals import Bootstrap, Estimate, Matrix, estimate, pooled_matrix, resample
from review.benchmark.pairing import item_name
from review.benchmark.scoring import Scores, score_against
from review.benchmark.truths import Truth

MAX_SYSTEMS: Final = 30


class Results(NamedTuple):
    """Where one system's results are."""

    name: str
    path: Path
    format_key: str | None = None
    # Whether ICDAR lines hold confidences. None decides from the files.
    confidences: bool | None = None

    def scored(self, truth: Truth, report: Report, *, keep: bool = False) -> Scores:
        return score_against(
            truth, self.path, report, result_format=self.format_key, confidences=self.confidences, keep=keep
        )


@dataclass(frozen=True)
class System:
    name: str
    scores: Scores
    # By item. They are counted once, when they are first needed.
    confusions: dict[str, Confusions] = field(default_factory=dict)

    @property
    def mean_seconds(self) -> float | None:
        times = self.scores.seconds.values()
        return math.fsum(times) / len(times) if times else None


class Standing(NamedTuple):
    """How the systems did on one item. Each has None where it could not be scored."""

    name: str
    # By the measure that ranks, where an item has that.
    figures: tuple[float | None, ...]
    errors: tuple[float | None, ...]

    @property
    def failed_by_all(self) -> bool:
        return all(self.errors)


@dataclass(frozen=True)
class Comparison:
    truth: Truth
    systems: Sequence[System]

    @property
    def metric(self) -> Metric:
        return self.truth.protocol.metric

    @cached_property
    def names(self) -> list[str]:
        return sorted({name for one in self.systems for name in one.scores.tallies}, key=natural_key)

    @cached_property
    def standings(self) -> list[Standing]:
        """Without the items that the member is drawing blind."""
        found, main = [], self.metric.measures[0]
        for name in (name for name in self.names if name not in self.truth.hidden):
            tallies = [one.scores.tallies.get(name) for one in self.systems]
            errors = tuple(None if one is None else self.metric.errors(one) for one in tallies)
            found.append(Standing(name, tuple(_of_item(main, one) for one in tallies), errors))
        return found

    def worst_first(self, system: int | None = None) -> list[Standing]:
        """By the ranking measure, then by errors; of one system or else the mean of all."""
        sign = 1 if self.metric.measures[0].higher_is_better else -1

        def badness(one: Standing) -> tuple[bool, float, float]:
            figure, errors = (mean_of(side, system) for side in (one.figures, one.errors))
            undefined = -math.inf if errors else math.inf
            return not errors, undefined if figure is None else sign * figure, -(errors or 0)

        return sorted(self.standings, key=badness)

    def named(self, item: str) -> str:
        """As scores name it. The folders may be left out where only one item fits."""
        wanted = {folded(name) for name in (item, item_name(item.replace("\\", "/")))}
        listed = [one.name for one in self.standings]
        found = [name for name in listed if folded(name) in wanted]
        found = found or [name for name in listed if folded(name.rpartition("/")[2]) in wanted]
        if item in found or len(found) == 1:
            return item if item in found else found[0]
        raise InputError(
            "Several items fit. Give the whole name." if found else "No such item was scored.", item
        )

    def case(self, system: System, name: str, ink: Ink | None = None) -> Case:
        scores, sample = system.scores, self.truth.samples.get(name)
        values = self.truth.named[name].value, scores.results.get(name), scores.tallies[name]
        return Case(*values, scores.parameters, (sample and sample.document) or Document(), ink)

    def remarks(self, name: str, ink: Ink | None = None) -> list[list[Remark]]:
        """Each system's, with the errors first."""
        found = (
            self.metric.remarks(self.case(one, name, ink)) if name in one.scores.tallies else ()
            for one in self.systems
        )
        return [sorted(remarks, key=lambda remark: remark.kind not in ERRORS) for remarks in found]


def failed_by_all(remarks: Sequence[Sequence[Remark]]) -> set[str]:
    """The ids of the truth's elements that every system has wrong."""
    wrong = [{one.element_id for one in own if one.kind in ERRORS} for own in remarks]
    return set.intersection(*wrong) - {""} if len(wrong) > 1 else set()


def mean_of(values: Sequence[float | None], only: int | None = None) -> float | None:
    known = [value for value in (values if only is None else values[only : only + 1]) if value is not None]
    return sum(known) / len(known) if known else None


def _of_item(measure: Measure, tally: Any) -> float | None:
    part, whole = measure.parts(tally) if measure.parts and tally is not None else (0, 0)
    return part / whole if whole else None


def results_named(given: Iterable[str]) -> list[Results]:
    """Each is a path, or a name, "=" and a path."""
    found: list[Results] = []
    for text in given:
        name, _, path = text.partition("=")
        if not (name.strip() and path) or Path(text).exists():
            name, path = unused_name(name_for(Path(text)), [one.name for one in found]), text
        found.append(Results(name.strip(), Path(path)))
    return found


def name_for(path: Path) -> str:
    whole = path.absolute() if path.name not in ("", "..") else path.resolve()
    return (whole.name if whole.is_dir() else whole.stem) or "results"


def unused_name(wanted: str, taken: Sequence[str]) -> str:
    numbered = (f"{wanted} {number}" if number > 1 else wanted for number in range(1, len(taken) + 2))
    return next(name for name in numbered if name not in taken)


def check_results(given: Sequence[Results]) -> None:
    if not 0 < len(given) <= MAX_SYSTEMS:
        raise OptionError(f"Give the results of 1 to {MAX_SYSTEMS} systems.")
    for at, one in enumerate(given):
        if any(other.name == one.name for other in given[:at]):
            raise OptionError(f"Two systems have the name “{one.name}”.")


def pass_on(own: Report, whose: str, report: Report) -> None:
    for finding in own.findings:
        report.repeat(finding, f"{whose}: {finding.where}" if finding.where else whose)


def compare(truth: Truth, given: Sequence[Results], report: Report) -> Comparison:
    """Results that cannot be read are an error in `report`, and the others are compared."""
    check_results(given)
    systems = []
    for results in given:
        own = Report(report.progress)
        try:
            scores = results.scored(truth, own, keep=True)
            systems.append(System(results.name, scores))
        except OptionError:
            raise
        except InputError as error:
            own.error(error.where, error.message)
        pass_on(own, results.name, report)
    if not systems:
        raise InputError("None of the results could be scored.", truth.title)
    made = Comparison(truth, systems)
    # Here, and not later on the window's thread.
    _ = made.standings
    return made


class Figures(NamedTuple):
    """Of one system."""

    system: System
    # Equal figures share a rank. None if the measure is undefined.
    rank: int | None
    estimates: Mapping[str, Estimate]
    # Its ranking measure less that of the best, on the same resamples. None for the best itself.
    behind: Estimate | None
    matrices: Sequence[Matrix]


@dataclass(frozen=True)
class Analysis:
    comparison: Comparison
    bootstrap: Bootstrap
    # The best first.
    ranking: Sequence[Figures]
    charts: Sequence[Chart]

    @property
    def measures(self) -> list[Measure]:
        """Without those that no system has."""
        main, *rest = self.comparison.metric.measures
        return [main, *(m for m in rest if any(f.estimates[m.key].value is not None for f in self.ranking))]


def analyse(comparison: Comparison, bootstrap: Bootstrap, progress: Progress) -> Analysis:
    metric, names, systems = comparison.metric, comparison.names, comparison.systems
    main, resampled, matrices = metric.measures[0], [], []
    progress.begin("Computing intervals" if bootstrap.resamples else "Counting confusions", len(systems))
    for one in systems:
        resampled.append(resample(one.scores, names, metric.measures, bootstrap, progress, curves=True))
        matrices.append(_matrices(comparison, one, bootstrap, progress))
        progress.step()
    values = [main.of(one.scores.summary) for one in systems]
    merits = [math.inf if value is None else -value if main.higher_is_better else value for value in values]
    order, ranking = sorted(range(len(systems)), key=merits.__getitem__), []
    for at in order:
        figures, best, value = resampled[at].figures, values[order[0]], values[at]
        behind = None
        if at != order[0] and value is not None and best is not None:
            behind = estimate(value - best, figures[main.key] - resampled[order[0]].figures[main.key])
        estimates = {key: estimate(one, figures[key]) for key, one in systems[at].scores.figures.items()}
        rank = None if value is None else 1 + sum(merit < merits[at] for merit in merits)
        ranking.append(Figures(systems[at], rank, estimates, behind, matrices[at]))
    return Analysis(comparison, bootstrap, ranking, _charts(systems, [one.bands for one in resampled]))


def _matrices(
    comparison: Comparison, system: System, bootstrap: Bootstrap, progress: Progress
) -> list[Matrix]:
    items = []
    for name in comparison.names:
        progress.check()
        if name in system.scores.tallies and name not in system.confusions:
            system.confusions[name] = comparison.metric.confusions(comparison.case(system, name))
        items.append(system.confusions.get(name, {}))
    titles = dict.fromkeys(title for item in items for title in item)
    pooled = (pooled_matrix(t, [item.get(t, {}) for item in items], bootstrap, progress) for t in titles)
    return [matrix for matrix in pooled if matrix.counts]


def _charts(
    systems: Sequence[System], bands: Sequence[Mapping[tuple[str, str], list[tuple[float, float, float]]]]
) -> list[Chart]:
    """One system has the protocol's own charts. Several have a chart for each line of those."""
    found: dict[tuple[str, str], tuple[Chart, dict[str, Any]]] = {}
    alone = len(systems) == 1
    for system, own in zip(systems, bands, strict=True):
        for key, chart in system.scores.metric.charts(system.scores.summary).items():
            for line in chart.lines:
                plain = alone or line.name == "All"
                titled = chart if plain else chart._replace(title=f"{chart.title}: {line.name}")
                lines = found.setdefault((key, "" if alone else line.name), (titled, {}))[1]
                lines[line.name if alone else system.name] = line._replace(band=own.get((key, line.name), ()))
    charts = []
    for chart, lines in found.values():
        # Every system keeps its place, and with it its colour, also in a chart where it has no curve.
        names = list(lines) if alone else [system.name for system in systems]
        charts.append(chart._replace(lines=[lines.get(n, Line(n, ()))._replace(name=n) for n in names]))
    return charts
