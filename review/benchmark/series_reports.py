"""The scores of a series as tables, JSON and text, and as a folder with one HTML report."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from annotators.core.charts import Chart
from annotators.core.metrics import Json
from annotators.core.report import Finding, counted
from review.benchmark import html_report as html
from review.benchmark.comparison_reports import chart_json, write_report
from review.benchmark.reports import protocol_notes
from review.benchmark.series import Test
from review.benchmark.series_charts import Shown, by_data, by_method, degradation_title, scaling, value_of
from review.benchmark.series_scoring import SeriesScores, Value, mean
from review.benchmark.sheets import NOT_RUN, Cell, Column, Sheet, as_text, estimate_json

# How many of the hardest tests are printed.
_HARDEST: Final = 10
_VIEWS: Final = {"method": by_method, "data": by_data}
_SHOWN: Final[tuple[Shown, ...]] = ("index", "figure")


def headline(scores: SeriesScores) -> str:
    methods, tests = len(scores.outcomes), len(scores.series.tests)
    counts = f"{counted(methods, 'method')} over {counted(tests, 'test')}"
    return f"{scores.series.protocol.metric.title}: {counts} of {scores.series.name}."


def notes(scores: SeriesScores) -> list[str]:
    measure = scores.measure
    rate = f"“{measure.title}”" if measure.higher_is_better else f"1 less “{measure.title}”"
    return [
        f"The degradation index is (r0 - r) / r0, where r is {rate} and r0 is that of the easiest test with "
        "as many models. 0 is no loss and 1 is total. It is n/a without an r0 above 0.",
        "A test that a method did not run is left out of every line and mean. It never counts as 0.",
        "Scalability takes a method's mean over the degradations that it ran at each of its sizes, and the "
        "smallest size for r0. Methods that ran other tests have means of other tests.",
        scores.bootstrap.note,
        *protocol_notes(scores.series.protocol.metric, scores.series.parameters),
    ]


def tests_sheet(scores: SeriesScores, shown: Shown) -> Sheet:
    """A column for each method."""
    worded = scores.measure.shown if shown == "figure" else Column("").shown
    columns = [*_test_columns(scores), *(Column(method, worded) for method in scores.outcomes)]
    rows = [
        [*_test_cells(scores, test), *(_cell(value_of(scores, shown, m, test)) for m in scores.outcomes)]
        for test in scores.series.tests
    ]
    if shown == "figure":
        return Sheet("by-method", f"{scores.measure.title}, by method", columns, rows)
    return Sheet("degradation-index", "Degradation index, by method", columns, rows)


def data_sheet(scores: SeriesScores) -> Sheet:
    """The hardest test first."""
    rows, sign = [], 1 if scores.measure.higher_is_better else -1
    for test in scores.series.tests:
        ran = [method for method, own in scores.outcomes.items() if test.name in own]
        figure = mean([scores.figure(method, test) for method in ran])
        indices = (value_of(scores, "index", method, test) for method in ran)
        index = mean([one for one in indices if one and not math.isnan(one.value)])
        cells = [
            *_test_cells(scores, test),
            len(ran),
            _cell(figure),
            None if ran and not index else _cell(index),
        ]
        rows.append((sign * figure.value if figure and not math.isnan(figure.value) else math.inf, cells))
    means = Column(f"{scores.measure.title}, mean", scores.measure.shown), Column("Degradation index, mean")
    columns = [*_test_columns(scores), Column("Methods that ran it"), *means]
    hardest = [cells for _, cells in sorted(rows, key=lambda row: row[0])]
    return Sheet("by-data", "Tests, from hardest to easiest", columns, hardest)


def scalability_sheet(scores: SeriesScores) -> Sheet:
    rows: list[list[Cell]] = []
    for method in scores.outcomes if len(scores.references) > 1 else ():
        found = scaling(scores, [method], scores.series.tests)
        for size, figure in found.figures.items():
            tests = found.tests if figure else 0
            rows.append([method, size, tests, _cell(figure), _cell(found.indices[size]), found.seconds[size]])
    columns = [
        *(Column("Method", None), Column("Models"), Column("Tests")),
        Column(f"{scores.measure.title}, mean", scores.measure.shown),
        *(Column("Degradation index"), Column("Seconds per item")),
    ]
    return Sheet("scalability", "Scalability", columns, rows)


def sheets(scores: SeriesScores) -> list[Sheet]:
    every = (*(tests_sheet(scores, shown) for shown in _SHOWN), data_sheet(scores), scalability_sheet(scores))
    return [sheet for sheet in every if sheet.rows]


def series_json(scores: SeriesScores, findings: Sequence[Finding]) -> Json:
    series = scores.series

    def result(method: str, test: Test) -> Json | None:
        if (outcome := scores.outcomes[method].get(test.name)) is None:
            return None
        return {
            "figure": _json(outcome.figure),
            "index": _json(value_of(scores, "index", method, test)),
            "items": outcome.items,
            "missing": outcome.missing,
            "seconds_per_item": outcome.seconds,
        }

    def sizes(method: str) -> list[Json]:
        found = scaling(scores, [method], series.tests)
        return [
            {
                "size": size,
                "tests": found.tests if figure else 0,
                "figure": _json(figure),
                "index": _json(found.indices[size]),
                "seconds_per_item": found.seconds[size],
            }
            for size, figure in found.figures.items()
        ]

    return {
        "series": series.name,
        "protocol": series.protocol.metric.key,
        "version": series.protocol.metric.version,
        "parameters": dict(series.parameters),
        "measure": scores.measure.key,
        "resamples": scores.bootstrap.resamples,
        "seed": scores.bootstrap.seed,
        "methods": list(scores.outcomes),
        "tests": [
            {
                "name": test.name,
                "size": test.size,
                "degradation": dict(test.degradation),
                "reference": scores.references[test.size].name,
                "results": {method: result(method, test) for method in scores.outcomes},
            }
            for test in series.tests
        ],
        "scalability": {method: sizes(method) for method in scores.outcomes if len(scores.references) > 1},
        "charts": {key: [chart_json(one) for one in view(scores, "index")] for key, view in _VIEWS.items()},
        "notes": notes(scores),
        "findings": [one.as_json() for one in findings],
    }


def series_text(scores: SeriesScores) -> str:
    shown = (
        one._replace(rows=one.rows[:_HARDEST]) if one.key == "by-data" else one for one in sheets(scores)
    )
    tables = map(as_text, shown)
    return "\n\n".join([headline(scores), *tables, "\n".join(notes(scores))])


def write_series(scores: SeriesScores, findings: Sequence[Finding], out: Path) -> list[str]:
    """To a new or empty folder, or a zip. Returns the files' names."""
    parts, files, tables = list[str](), dict[str, Chart](), sheets(scores)
    for key, view in _VIEWS.items():
        for shown in _SHOWN:
            if charts := view(scores, shown):
                title = "Degradation index" if shown == "index" else scores.measure.title
                parts += [html.heading(f"{title}, by {key}"), html.charts(charts)]
                files |= {f"{shown}-by-{key}-{at}": chart for at, chart in enumerate(charts, start=1)}
    for sheet in tables:
        parts += [html.heading(f"Table: {sheet.title}"), html.table(sheet)]
    page = html.page(scores.series.name, headline(scores), [*parts, html.notes(notes(scores), findings)])
    return write_report(out, page, series_json(scores, findings), tables, files)


def _cell(value: Value | None) -> Cell:
    return value.estimate if value else NOT_RUN


def _json(value: Value | None) -> Json | None:
    return estimate_json(value.estimate if value else None)


def _test_columns(scores: SeriesScores) -> list[Column]:
    return [Column("Test", None), Column("Degradation", None), *[Column("Models")] * any(scores.references)]


def _test_cells(scores: SeriesScores, test: Test) -> list[Cell]:
    return [test.name, degradation_title(test, scores), *[test.size] * any(scores.references)]
