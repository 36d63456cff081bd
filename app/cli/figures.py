"""figures: what the Team page shows."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from typing import Any, Literal, TypeAlias

from app.cli.common import DONE, NO_OPTIONS, Common, UsageError, printable, table
from review.quality import adjudication, figures_members, figures_tables
from review.quality import figures as overall
from review.quality.figures_rates import Rate
from review.quality.figures_tables import Cell, Table
from review.workflow import datasets

Name: TypeAlias = Literal["designers", "reasons", "validators", "progress", "backlog", "labels"]


def figures(dataset: str, /, *, csv: Name | None = None, common: Common = NO_OPTIONS) -> int:
    """Show a dataset's progress and backlog, and how each member did.

    Parameters
    ----------
    csv
        Print this one table as CSV.
    """
    if csv and common.json:
        raise UsageError("Give either --csv or --json.")
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        designers = cache(lambda: figures_members.designers(workspace, found))
        progress = cache(lambda: overall.progress(workspace, found))
        backlog = cache(lambda: overall.backlog(workspace, found))
        makers: dict[Name, Callable[[], Table]] = {
            "designers": lambda: figures_tables.designers(designers()),
            "reasons": lambda: figures_tables.reasons(designers()),
            "validators": lambda: figures_tables.validators(figures_members.validators(workspace, found)),
            "progress": lambda: figures_tables.progress(progress()),
            "backlog": lambda: figures_tables.backlog(backlog()),
            "labels": lambda: figures_tables.labels(overall.label_balance(workspace, found)),
        }
        if csv:
            text = figures_tables.as_csv(makers[csv]()).replace("\r\n", "\n")
            sys.stdout.write(printable(text))
            return DONE
        tables = {name: make() for name, make in makers.items()}
        stuck, disputed = overall.stuck(workspace, found), len(adjudication.waiting(workspace, found.id))
    ahead = progress().forecast
    value: dict[str, Any] = {name: figures_tables.as_json(one) for name, one in tables.items()}
    value |= {"counts": progress().counts, "stuck": stuck, "to_adjudicate": disputed}
    value |= {"oldest_days": backlog().oldest_days, "forecast": ahead and asdict(ahead)}
    parts = [_text(tables[name]) for name in makers if name not in ("progress", "labels")]
    parts.append(f"Stuck: {stuck:,}. To adjudicate: {disputed:,}. {overall.forecast_words(progress())}")
    if any(_stands_out(cell) for one in tables.values() for row in one.rows for cell in row):
        parts.append("* Worse than the rest of the team, beyond chance.")
    return common.finish("\n\n".join(parts), value)


def _text(shown: Table) -> str:
    rows = [[figures_tables.words(cell) + " *" * _stands_out(cell) for cell in row] for row in shown.rows]
    return table([[column.title for column in shown.columns], *rows])


def _stands_out(cell: Cell) -> bool:
    return isinstance(cell, Rate) and cell.stands_out
