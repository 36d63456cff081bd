"""A comparison as tables, JSON and text, and as a folder with one HTML report."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Final

from annotators.core.charts import Chart, chart_svg
from annotators.core.files.encoding import json_bytes
from annotators.core.files.output import open_output
from annotators.core.geometry import enclose
from annotators.core.metrics import Json, figure, percent
from annotators.core.remarks import ERRORS
from annotators.core.report import Finding, Progress, counted
from review.benchmark import html_report as html
from review.benchmark import reports
from review.benchmark.comparing import Analysis, Comparison, Standing, mean_of
from review.benchmark.intervals import Matrix
from review.benchmark.pictures import Examined, examine, points_of
from review.benchmark.sheets import Cell, Column, Sheet, as_csv, as_latex, as_text, estimate_json

REPORT_FILE: Final = "report.html"
PICTURES: Final = 12
MAX_PICTURES: Final = 500

_MOST_LISTED: Final = 100
_MOST_CONFUSIONS: Final = 10


def headline(comparison: Comparison) -> str:
    items, systems = len(comparison.names), len(comparison.systems)
    counts = f"{counted(systems, 'system')} on {counted(items, 'item')}"
    return f"{comparison.metric.title}: {counts} of {comparison.truth.title}."


def notes(analysis: Analysis) -> list[str]:
    metric = analysis.comparison.metric
    return [
        analysis.bootstrap.note,
        f"An item's errors are its {metric.errors_are}. A system fails an item that has any.",
        *reports.protocol_notes(metric, analysis.comparison.truth.parameters),
    ]


def summary_sheet(analysis: Analysis) -> Sheet:
    measures, ranking = analysis.measures, analysis.ranking
    columns: list[tuple[Column, Sequence[Cell]]] = [
        (Column("Rank"), [one.rank for one in ranking]),
        (Column("System", None), [one.system.name for one in ranking]),
        *((Column(m.title, m.shown), [one.estimates[m.key] for one in ranking]) for m in measures),
    ]
    if len(ranking) > 1:
        behind: list[Cell] = ["" if one is ranking[0] else one.behind for one in ranking]
        columns.insert(3, (Column("Gap to the best", measures[0].shown), behind))
    if any(one.system.scores.missing for one in ranking):
        columns.append((Column("No result"), [len(one.system.scores.missing) for one in ranking]))
    if any(one.system.scores.seconds for one in ranking):
        columns.append((Column("Seconds per item"), [one.system.mean_seconds for one in ranking]))
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    return Sheet("summary", "Summary", [column for column, _ in columns], rows)


def items_sheet(comparison: Comparison, standings: Sequence[Standing], key: str, title: str) -> Sheet:
    main, several = comparison.metric.measures[0], len(comparison.systems) > 1
    figured = [Column(f"{main.title}{', mean' * several}", main.shown)] if main.parts else []
    errors = [Column(f"Errors of {one.name}" if several else "Errors") for one in comparison.systems]
    rows = [[one.name, *[mean_of(one.figures)] * len(figured), *one.errors] for one in standings]
    return Sheet(key, title, [Column("Item", None), *figured, *errors], rows)


def confusion_rows(matrix: Matrix) -> list[list[Cell]]:
    """The commonest confusions first, and what is right last."""
    cells = sorted(matrix.counts, key=lambda cell: (cell[0] == cell[1], -matrix.counts[cell], cell))
    return [[*cell, matrix.counts[cell], matrix.shares[cell]] for cell in cells]


CONFUSION_COLUMNS: Final = (
    Column("Truth", None),
    Column("Result", None),
    Column("Count"),
    Column("Share of that truth", percent),
)


def comparison_json(analysis: Analysis, findings: Sequence[Finding]) -> Json:
    comparison, metric = analysis.comparison, analysis.comparison.metric
    worst, names = comparison.worst_first(), [one.name for one in comparison.systems]
    return {
        "truth": comparison.truth.title,
        "protocol": metric.key,
        "version": metric.version,
        "parameters": dict(comparison.truth.parameters),
        "resamples": analysis.bootstrap.resamples,
        "seed": analysis.bootstrap.seed,
        "ranked_by": metric.measures[0].key,
        "systems": [
            {
                "name": one.system.name,
                "rank": one.rank,
                "measures": {key: estimate_json(value) for key, value in one.estimates.items()},
                "gap_to_best": estimate_json(one.behind),
                "seconds_per_item": one.system.mean_seconds,
                "summary": one.system.scores.summary,
                "missing": list(one.system.scores.missing),
                "confusions": {matrix.title: _matrix_json(matrix) for matrix in one.matrices},
            }
            for one in analysis.ranking
        ],
        "charts": [chart_json(chart) for chart in analysis.charts],
        "items": [{"name": one.name, "errors": dict(zip(names, one.errors, strict=True))} for one in worst],
        "failed_by_all": [one.name for one in worst if one.failed_by_all],
        "notes": notes(analysis),
        "findings": [one.as_json() for one in findings],
    }


def chart_json(chart: Chart) -> Json:
    lines = [
        {
            "name": line.name,
            # NaN, which stands for a gap, is the one number that differs from itself.
            "points": [[x, y if y == y else None] for x, y in line.points],
            "intervals": [list(one) for one in line.band],
        }
        for line in chart.lines
    ]
    return {
        "title": chart.title,
        "x": chart.x_title,
        "y": chart.y_title,
        "steps": [*chart.steps],
        "lines": lines,
    }


def _matrix_json(matrix: Matrix) -> list[Json]:
    return [
        {"truth": true, "result": given, "count": count, "share": estimate_json(matrix.shares[true, given])}
        for (true, given), count in sorted(matrix.counts.items())
    ]


def errors_json(comparison: Comparison, item: Examined) -> Json:
    return {
        system.name: [
            {
                "kind": one.kind,
                "text": one.text,
                "element": one.element_id or None,
                "bounds": list(enclose(points)) if (points := points_of(one)) else None,
                "every_system": one.element_id in item.suspect,
            }
            for one in remarks
            if one.kind in ERRORS
        ]
        for system, remarks in zip(comparison.systems, item.remarks, strict=True)
    }


def errors_text(comparison: Comparison, item: Examined) -> str:
    rows = [
        [system, one["kind"], one["text"] + " (every system)" * one["every_system"]]
        for system, errors in errors_json(comparison, item).items()
        for one in errors
    ]
    columns = [Column(title, None) for title in ("System", "Error", "What")]
    return (
        as_text(Sheet("", f"Errors in {item.name}", columns, rows)) if rows else f"No errors in {item.name}."
    )


def comparison_text(analysis: Analysis, worst: int) -> str:
    comparison = analysis.comparison
    parts = [headline(comparison), as_text(summary_sheet(analysis))]
    for sheet in _item_sheets(comparison) if worst else ():
        title = f"{sheet.title} ({min(worst, len(sheet.rows)):,} of {len(sheet.rows):,})"
        parts += [as_text(sheet._replace(title=title, rows=sheet.rows[:worst]))] if sheet.rows else []
    return "\n\n".join([*parts, "\n".join(notes(analysis))])


def write_comparison(
    analysis: Analysis, findings: Sequence[Finding], out: Path, progress: Progress, pictures: int = PICTURES
) -> list[str]:
    """To a new or empty folder, or a zip. Returns the files' names."""
    comparison, summary = analysis.comparison, summary_sheet(analysis)
    rows = [
        [one.system.name, matrix.title, *row]
        for one in analysis.ranking
        for matrix in one.matrices
        for row in confusion_rows(matrix)
    ]
    columns = (Column("System", None), Column("Matrix", None), *CONFUSION_COLUMNS)
    sheets = [summary, *_item_sheets(comparison), Sheet("confusions", "Confusions", columns, rows)]
    parts = list(_parts(analysis, findings, progress, pictures))
    page = html.page(comparison.truth.title, headline(comparison), parts)
    charts = {f"curve-{at}": chart for at, chart in enumerate(analysis.charts, start=1)}
    return write_report(out, page, comparison_json(analysis, findings), sheets, charts)


def write_report(
    out: Path, page: str, whole: Json, sheets: Sequence[Sheet], charts: Mapping[str, Chart]
) -> list[str]:
    texts = {
        REPORT_FILE: page,
        **{f"{sheet.key}.csv": as_csv(sheet) for sheet in sheets},
        **{f"{sheet.key}.tex": as_latex(sheet) for sheet in sheets},
        **{f"charts/{name}.svg": chart_svg(chart) for name, chart in charts.items()},
    }
    with open_output(out) as output:
        for name, text in texts.items():
            output.write(name, text.encode(errors="replace"))
        output.write("report.json", json_bytes(whole))
    return [*texts, "report.json"]


def _item_sheets(comparison: Comparison) -> list[Sheet]:
    worst = comparison.worst_first()
    sheets = [items_sheet(comparison, worst, "items", "Items, from worst to best")]
    if len(comparison.systems) > 1:
        failed = [one for one in worst if one.failed_by_all]
        sheets.append(items_sheet(comparison, failed, "failed-by-all", "Items that every system fails"))
    return sheets


def _parts(
    analysis: Analysis, findings: Sequence[Finding], progress: Progress, pictures: int
) -> Iterator[str]:
    comparison = analysis.comparison
    yield from (html.heading("Summary"), html.table(summary_sheet(analysis)))
    if analysis.charts:
        yield from (html.heading("Curves"), html.charts(analysis.charts))
    for sheet in _item_sheets(comparison):
        yield html.heading(sheet.title)
        yield (
            html.table(sheet._replace(rows=sheet.rows[:_MOST_LISTED]))
            if sheet.rows
            else html.paragraph("None.")
        )
        if len(sheet.rows) > _MOST_LISTED:
            yield html.paragraph(f"The first {_MOST_LISTED} of {len(sheet.rows):,}. The CSV table has all.")
    if drawn := [one for one in comparison.worst_first()[:pictures] if any(one.errors)]:
        yield html.heading("The errors of the worst items")
        yield html.paragraph("The truth is solid and a result is dashed. Thin green lines are what is right.")
    progress.begin("Drawing the worst items", len(drawn))
    for at, one in enumerate(drawn):
        yield html.item(examine(comparison, one.name), [system.name for system in comparison.systems], at)
        progress.step()
    for figures in analysis.ranking:
        yield html.heading(f"In detail: {figures.system.name}")
        for table in reports.summary_tables(figures.system.scores):
            columns = [Column(title, figure if at else None) for at, title in enumerate(table.head)]
            yield html.table(Sheet("", "", columns, table.rows)) + "<br>"
        for matrix in figures.matrices:
            yield html.heading(f"Confusions: {matrix.title}", 3) + html.confusion(matrix)
            if rows := [row for row in confusion_rows(matrix)[:_MOST_CONFUSIONS] if row[0] != row[1]]:
                yield "<br>" + html.table(Sheet("", "", CONFUSION_COLUMNS, rows))
    yield html.notes(notes(analysis), findings)
