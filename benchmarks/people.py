"""Measures setting approvals aside, the list of questions and enrolling, on a generated history.

.venv/bin/python -m benchmarks.people [sqlite] [postgresql] [--items N]
"""

import argparse
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from annotators.core.report import Report
from benchmarks.team_page import _show, _workspace
from review.workflow import enrolling, items, questions, voiding
from review.workflow.workspace import Workspace

_NEWCOMERS = 100


def _measure(workspace: Workspace, size: int, folder: Path) -> None:
    lead, today = workspace.acting_as("lead"), datetime.now(UTC).date()
    for item_id in range(size - 199, size + 1):
        questions.park(lead, items.by_id(workspace, item_id), "Is this in scope?")
    _show("list 200 questions", partial(questions.current, workspace, lead.member_id))
    period = voiding.Period(today - timedelta(30), today)
    look = partial(voiding.preview, lead, workspace.member_named("validator 1"), period)
    plan = look()
    _show(f"preview {len(plan.approvals):,} approvals", look)
    _show("set them aside", partial(voiding.set_aside, lead, plan, "Measured.", Report()), times=1)
    listed = folder / "people.csv"
    listed.write_text("name\n" + "".join(f"newcomer {number}\n" for number in range(_NEWCOMERS)))
    entries = enrolling.preview(lead, listed, Report())
    _show(f"enrol {_NEWCOMERS}", partial(enrolling.enrol, lead, entries, folder, Report()), times=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--items", type=int, default=20_000)
    asked = parser.parse_args()
    for engine in asked.engines:
        print(f"\n| {engine}, {asked.items:,} items | ms | CPU ms |\n|---|---|---|")
        with (
            TemporaryDirectory() as folder,
            _workspace(engine, Path(folder), asked.items, waiting=False) as opening,
            opening("lead") as workspace,
        ):
            _measure(workspace, asked.items, Path(folder))


if __name__ == "__main__":
    main()
