"""Scores as JSON, as tables and text for people, and as a folder of files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from annotators.core.charts import chart_svg
from annotators.core.files.output import open_output
from annotators.core.metrics import Json, Metric, Parameters, Table, figure
from annotators.core.report import Finding, counted
from annotators.core.spreadsheets import csv_text
from review.benchmark.scoring import Scores


def scores_json(scores: Scores, findings: Sequence[Finding]) -> Json:
    return {
        "protocol": scores.metric.key,
        "version": scores.metric.version,
        "parameters": dict(scores.parameters),
        "notes": list(scores.notes),
        "summary": scores.summary,
        "items": scores.items,
        "missing": list(scores.missing),
        "findings": [one.as_json() for one in findings],
    }


def headline(scores: Scores) -> str:
    count = len(scores.items)
    missing = f", {len(scores.missing):,} without a result" if scores.missing else ""
    return f"{scores.metric.title}: {counted(count, 'item')}{missing}."


def protocol_notes(metric: Metric, parameters: Parameters) -> list[str]:
    settings = "".join(f", {name} {figure(value)}" for name, value in parameters.items() if value != "")
    return [f"Protocol {metric.key}, version {metric.version}{settings}.", *metric.notes(parameters)]


def summary_tables(scores: Scores) -> Sequence[Table]:
    if scores.metric.tables:
        return scores.metric.tables(scores.summary)
    return [Table(("Measure", "Value"), [(key, figure(value)) for key, value in _flat(scores.summary)])]


def item_rows(scores: Scores, keys: Sequence[str] = ()) -> tuple[list[str], list[list[Any]]]:
    """The keys, which by default are all that hold one figure, and each item's name and values."""

    def flat(item: Json) -> Json:
        return dict(_flat(item)) | _open_intervals(item)

    chosen = list(keys or dict.fromkeys(key for item in scores.items.values() for key in flat(item)))
    return chosen, [[name, *map(flat(item).get, chosen)] for name, item in scores.items.items()]


def scores_text(scores: Scores) -> str:
    notes = protocol_notes(scores.metric, scores.parameters)
    return "\n\n".join([headline(scores), *map(_table_text, summary_tables(scores)), "\n".join(notes)])


def write_scores(scores: Scores, findings: Sequence[Finding], out: Path) -> list[str]:
    """To a new or empty folder, or a zip. Returns the files' names."""
    keys, rows = item_rows(scores)
    texts = {
        "summary.txt": scores_text(scores) + "\n",
        "items.csv": csv_text([["item", *keys], *rows]),
        **scores.metric.files(scores.tallies, scores.parameters),
        **{f"{name}.svg": chart_svg(chart) for name, chart in scores.metric.charts(scores.summary).items()},
    }
    with open_output(out) as output:
        parts = json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(scores_json(scores, findings))
        output.write_parts("scores.json", (part.encode(errors="replace") for part in parts))
        for name, text in texts.items():
            output.write(name, text.encode(errors="replace"))
    return ["scores.json", *texts]


def _open_intervals(item: Json) -> dict[str, str]:
    """In a table, a figure that is only known to lie in one of the item's `intervals` is shown as that."""
    intervals = item.get("intervals", {}).items()
    return {key: f"{figure(low)} to {figure(high)}" for key, (low, high) in intervals if low != high}


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif not isinstance(value, list | tuple):
            yield f"{prefix}{key}", value


def _table_text(table: Table) -> str:
    rows = [table.head, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows
    )
