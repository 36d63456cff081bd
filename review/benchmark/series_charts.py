"""Degradation and scalability over a series: to compare methods, and to see which data is hard."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from annotators.core.charts import Chart, Line, round_range
from review.benchmark.series import Test
from review.benchmark.series_scoring import SeriesScores, Value, degradation_index, mean

# The degradation index, or the protocol's own measure.
Shown: TypeAlias = Literal["index", "figure"]
_Key: TypeAlias = tuple[tuple[str, float], ...]


class Family(NamedTuple):
    """Tests of one size that differ in the level of one kind. Those that are in none have no `kind`."""

    kind: str
    size: int
    # The other kinds, which stay the same.
    fixed: _Key
    tests: Sequence[Test]

    @property
    def setting(self) -> str:
        parts = [f"{kind} {level:g}" for kind, level in self.fixed]
        return ", ".join([*parts, *[f"{self.size:,} models"] * bool(self.size)])


class Scaling(NamedTuple):
    """Means over the same degradations at each size. None for a size that was not run."""

    # How many tests of each size are in a mean.
    tests: int
    figures: Mapping[int, Value | None]
    indices: Mapping[int, Value | None]
    seconds: Mapping[int, float | None]


def degradation_title(test: Test, scores: SeriesScores) -> str:
    """A kind that has only the level 1 goes without it."""
    graded = {kind for one in scores.series.tests for kind, level in one.degradation.items() if level != 1}
    parts = (f"{kind} {level:g}" if kind in graded else kind for kind, level in test.degradation.items())
    return " + ".join(parts) or "ideal"


def families(scores: SeriesScores) -> list[Family]:
    levels: dict[str, set[float]] = {}
    for test in scores.series.tests:
        for kind, level in test.degradation.items():
            levels.setdefault(kind, set()).add(level)
    groups: dict[tuple[str, int, _Key], list[Test]] = {}
    for test in (test for test in scores.series.tests if test is not scores.references[test.size]):
        kind = max(test.degradation, key=lambda kind: len(levels[kind]), default="")
        fixed = tuple(pair for pair in test.degradation.items() if pair[0] != kind)
        groups.setdefault((kind, test.size, fixed), []).append(test)
    found, rest = [], dict[int, list[Test]]()
    for (kind, size, fixed), tests in groups.items():
        if kind and 1 < len(tests) == len({test.degradation[kind] for test in tests}):
            found.append(Family(kind, size, fixed, sorted(tests, key=partial(_level, kind))))
        else:
            rest.setdefault(size, []).extend(tests)
    found += [Family("", size, (), tests) for size, tests in rest.items()]
    return sorted(
        found, key=lambda one: (not one.kind, len(one.fixed), -len(one.tests), -one.size, one.fixed)
    )


def scaling(scores: SeriesScores, methods: Sequence[str], tests: Iterable[Test]) -> Scaling:
    """Over those degradations that the methods ran at every size that they ran at all."""
    ran: dict[int, dict[_Key, Test]] = {}
    for test in tests:
        if all(test.name in scores.outcomes[method] for method in methods):
            ran.setdefault(test.size, {}).setdefault(tuple(test.degradation.items()), test)
    common = [key for key in next(iter(ran.values()), ()) if all(key in own for own in ran.values())]
    figures, seconds = dict[int, Value | None](), dict[int, float | None]()
    for size in scores.references:
        outcomes = [scores.outcomes[m][ran[size][key].name] for m in methods for key in common if size in ran]
        times = [one.seconds for one in outcomes if one.seconds is not None]
        figures[size] = mean([one.figure for one in outcomes])
        seconds[size] = math.fsum(times) / len(times) if times and len(times) == len(outcomes) else None
    smallest = figures[min(figures)]
    indices = {size: degradation_index(smallest, one, scores.measure) for size, one in figures.items()}
    if smallest:
        indices[min(figures)] = _exact(indices[min(figures)])
    return Scaling(len(common), figures, indices, seconds)


def by_method(scores: SeriesScores, shown: Shown) -> list[Chart]:
    """A line for each method."""
    charts = []
    for family in families(scores):
        tests = [scores.references[family.size], *family.tests]
        lines = {m: [value_of(scores, shown, m, test) for test in tests] for m in scores.outcomes}
        title = ", ".join(filter(None, (_kind_title(family.kind), family.setting)))
        steps = [_step(family.kind, test, scores) for test in tests]
        charts.append(_chart(scores, shown, title, _x_title(family.kind), steps, lines, bool(family.kind)))
    if len(scores.references) > 1:
        sizes = {method: scaling(scores, [method], scores.series.tests) for method in scores.outcomes}
        charts.insert(min(len(charts), 1), _of_sizes(scores, shown, sizes, "Models"))
        if times := {m: one.seconds for m, one in sizes.items() if any(one.seconds.values())}:
            charts.append(_of_times(times, [f"{size:,}" for size in scores.references], list(sizes)))
    return _on_one_scale(charts, shown)


def by_data(scores: SeriesScores, shown: Shown) -> list[Chart]:
    """A line for each kind of data. It is the mean of the methods that ran all of a chart's tests."""
    charts, every = [], families(scores)
    for kind in dict.fromkeys(family.kind for family in every):
        own = [family for family in every if family.kind == kind]
        tests = {family.setting or "All": [scores.references[family.size], *family.tests] for family in own}
        methods = fullest(scores, [test for listed in tests.values() for test in listed])
        ordered = sorted((t for listed in tests.values() for t in listed), key=partial(_level, kind))
        steps = list(dict.fromkeys(_step(kind, test, scores) for test in ordered))
        lines = {}
        for name, listed in tests.items():
            at = {
                _step(kind, t, scores): mean([value_of(scores, shown, m, t) for m in methods]) for t in listed
            }
            lines[name] = [at.get(step) for step in steps]
        x_title = f"{_x_title(kind)} ({_mean_of(methods)})"
        charts.append(_chart(scores, shown, _kind_title(kind), x_title, steps, lines, bool(kind)))
    kinds: dict[str, list[Test]] = {}
    for test in scores.series.tests:
        kinds.setdefault(" + ".join(test.degradation) or "ideal", []).append(test)
    kinds = {kind: tests for kind, tests in kinds.items() if len({test.size for test in tests}) > 1}
    if kinds:
        methods = fullest(scores, [test for tests in kinds.values() for test in tests])
        sizes = {kind: scaling(scores, methods, tests) for kind, tests in kinds.items()}
        charts.insert(min(len(charts), 1), _of_sizes(scores, shown, sizes, f"Models ({_mean_of(methods)})"))
    return _on_one_scale(charts, shown)


def fullest(scores: SeriesScores, tests: Sequence[Test]) -> list[str]:
    """The methods that ran all of these tests, or else the same most of them."""
    ran = {method: {t.name for t in tests if t.name in own} for method, own in scores.outcomes.items()}
    most = max(ran.values(), key=len)
    return [method for method, own in ran.items() if own == most]


def value_of(scores: SeriesScores, shown: Shown, method: str, test: Test) -> Value | None:
    if shown == "figure":
        return scores.figure(method, test)
    index = scores.index(method, test)
    return _exact(index) if test is scores.references[test.size] else index


def _exact(value: Value | None) -> Value | None:
    """A reference's own index is 0 by definition, and has no interval."""
    return value and value._replace(resampled=value.resampled[:0])


def _level(kind: str, test: Test) -> float:
    return test.degradation.get(kind, 0) if kind else bool(test.degradation)


def _step(kind: str, test: Test, scores: SeriesScores) -> str:
    if kind in test.degradation:
        return f"{test.degradation[kind]:g}"
    title = degradation_title(test, scores)
    alike = sum((one.size, one.degradation) == (test.size, test.degradation) for one in scores.series.tests)
    return title if alike == 1 or test is scores.references[test.size] else test.name


def _kind_title(kind: str) -> str:
    return kind.capitalize() or "Other degradations"


def _x_title(kind: str) -> str:
    return f"Level of {kind}" if kind else "Degradation"


def _mean_of(methods: Sequence[str]) -> str:
    return f"mean of {len(methods)} methods" if len(methods) > 1 else methods[0][:24]


def _of_sizes(scores: SeriesScores, shown: Shown, lines: Mapping[str, Scaling], x_title: str) -> Chart:
    values = {
        name: [*(one.indices if shown == "index" else one.figures).values()] for name, one in lines.items()
    }
    return _chart(
        scores, shown, "Scalability", x_title, [f"{size:,}" for size in scores.references], values, True
    )


def _of_times(times: Mapping[str, Mapping[int, float | None]], steps: list[str], methods: list[str]) -> Chart:
    def points(method: str) -> list[tuple[float, float]]:
        return [(at, math.nan if t is None else t) for at, t in enumerate(times.get(method, {}).values())]

    lines = [
        Line(method if method in times else f"{method} (not timed)", points(method)) for method in methods
    ]
    y_range = round_range(y for line in lines for _, y in line.points)
    return Chart("Time", "Models", "Seconds for each item", lines, steps, y_range=y_range)


def _chart(
    scores: SeriesScores,
    shown: Shown,
    title: str,
    x_title: str,
    steps: Sequence[str],
    lines: Mapping[str, Sequence[Value | None]],
    joined: bool,
) -> Chart:
    y_title = "Degradation index" if shown == "index" else scores.measure.title
    return Chart(
        title, x_title, y_title, [_line(name, values) for name, values in lines.items()], steps, joined
    )


def _line(name: str, values: Sequence[Value | None]) -> Line:
    points = [(at, one.value if one else math.nan) for at, one in enumerate(values)]
    estimates = ((at, one.estimate) for at, one in enumerate(values) if one)
    band = [(at, e.low, e.high) for at, e in estimates if e.low is not None and e.high is not None]
    # Its first point is the reference, which on its own says nothing about this chart.
    if not any(values[1:]):
        return Line(f"{name} (not run)", ())
    return Line(name if any(not math.isnan(y) for _, y in points) else f"{name} (n/a)", points, band=band)


def _on_one_scale(charts: Sequence[Chart], shown: Shown) -> list[Chart]:
    """So that the charts can be compared by eye."""
    alike = [chart for chart in charts if chart.title != "Time"]
    values = [y for chart in alike for line in chart.lines for _, y in line.points]
    y_range = round_range([*values, 1.0 if shown == "figure" else 0.1])
    return [chart._replace(y_range=y_range) if chart.title != "Time" else chart for chart in charts]
