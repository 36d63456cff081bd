"""The Team page's tabs with figures: the dataset's progress, and the quality of each member's work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QFileDialog, QFrame, QWidget

from annotators.canvas.parts import Part, column, frame, label, row
from app.desktop.desk import Desk
from app.desktop.pages.team_charts import Bar, BarChart, ProgressChart
from app.desktop.pages.team_loader import FiguresLoader
from app.desktop.pages.team_table import FiguresTable
from app.desktop.widgets import button, card, icon_label, scrolling
from app.wording import counted
from review.quality import adjudication, figures, figures_members, figures_tables
from review.quality.figures import Backlog, Progress
from review.quality.figures_members import Designer, Validator
from review.quality.figures_tables import Table

_MOST_LABELS: Final = 10


class TableCard(QFrame):
    """A card whose figures can be saved."""

    def __init__(self, loader: FiguresLoader, title: str, *parts: Part) -> None:
        super().__init__()
        self._loader = loader
        self._table: Table | None = None
        self.saving = button("Save CSV…", self._ask_path, role="flat", about=f"Save “{title}” as CSV")
        self._counting = label("Counting…" if loader.desk.dataset else "", "muted")
        head = row(label(title, "heading"), self._counting, None, self.saving)
        self.setLayout(column(frame(column(head, *parts, margins=(16, 10, 16, 14), spacing=6), "card")))
        self.saving.setEnabled(False)

    def hold(self, table: Table | None) -> None:
        self._table = table
        self.saving.setEnabled(table is not None)
        self._counting.setText("Counting…" if table is None and self._loader.desk.dataset else "")

    def _ask_path(self) -> None:
        if not (table := self._table):
            return
        if path := QFileDialog.getSaveFileName(self, "Save CSV", f"{table.name}.csv", "CSV (*.csv)")[0]:
            # Without the mark, Excel misreads names that are not ASCII.
            write = partial(Path(path).write_bytes, figures_tables.as_csv(table).encode("utf-8-sig"))
            self._loader.worker.run(write, failed=self._loader.desk.report)


class ProgressFigures(QWidget):
    def __init__(self, desk: Desk, loader: FiguresLoader, show_items: Callable[[str], object]) -> None:
        super().__init__()
        self._desk = desk
        self.chart, self.ages, self.labels = ProgressChart(), BarChart("Backlog"), BarChart("Label balance")
        self.forecast, self.waiting, self._rest = (label(role="muted", wrap=True) for _ in range(3))
        self.stuck, self.disputed = label(wrap=True), label(wrap=True)
        self._show_stuck = button("Show", partial(show_items, "stuck"), about="Show stuck items")
        self._show_disputed = button(
            "Show", partial(show_items, "disputed"), about="Show items to adjudicate"
        )
        self._progress = TableCard(loader, "Progress", self.chart, self.forecast)
        self._backlog = TableCard(loader, "Backlog", self.waiting, self.ages, None)
        self._balance = TableCard(loader, "Label balance", self.labels, self._rest, None)
        held = [row(self.stuck, self._show_stuck), row(self.disputed, self._show_disputed)]
        upper = row(self._progress, self._backlog, spacing=16)
        lower = row(self._balance, card("Held up", *held, None), spacing=16)
        for line in (*held, upper, lower):
            line.setStretch(0, 3)
        for line in (upper, lower):
            line.setStretch(1, 2)
        both = column(upper, lower, margins=(24, 16, 24, 16), spacing=16)
        both.setStretch(0, 1)
        self.setLayout(column(scrolling(both)))
        loader.add(self, figures.progress, self._present_progress)
        loader.add(self, figures.backlog, self._present_backlog)
        loader.add(self, figures.label_balance, self._present_labels)
        loader.add(
            self, lambda at, dataset: len(adjudication.waiting(at, dataset.id)), self._present_disputed
        )
        desk.tallied.connect(self._present_stuck)
        self._present_stuck()
        self._present_disputed(None)

    def _present_progress(self, found: Progress | None) -> None:
        self.chart.present(found)
        self.forecast.setText(figures.forecast_words(found) if found else "")
        self._progress.hold(figures_tables.progress(found) if found else None)

    def _present_backlog(self, found: Backlog | None) -> None:
        ages = found.ages if found else {}
        self.ages.present([Bar(*age, "warn" if at > 2 else "accent") for at, age in enumerate(ages.items())])
        words = "Nothing waits for review." if found else ""
        if found and found.oldest_days is not None:
            oldest = f"for {counted(found.oldest_days, 'day')}" if found.oldest_days else "since today"
            words = f"{counted(sum(ages.values()), 'item')} in review, the oldest {oldest}."
        self.waiting.setText(words)
        self._backlog.hold(figures_tables.backlog(found) if found else None)

    def _present_labels(self, found: dict[str, int] | None) -> None:
        uses = list((found or {}).items())
        hidden = max(len(uses) - _MOST_LABELS, 0)
        del uses[_MOST_LABELS // 2 : _MOST_LABELS // 2 + hidden]
        self.labels.present([Bar(*use) for use in uses])
        words = f"{counted(sum(found.values()), 'shape')} in the current revisions." if found else ""
        if hidden:
            words += f" These are the commonest and the rarest of {hidden + len(uses):,} labels."
        self._rest.setText("No label is in use yet." if found == {} else words)
        self._balance.hold(None if found is None else figures_tables.labels(found))

    def _present_stuck(self) -> None:
        count = self._desk.tally.stuck
        self.stuck.setText(
            f"{counted(count, 'item')} stuck: too few members may judge." if count else "Nothing is stuck."
        )
        self._show_stuck.setEnabled(bool(count))

    def _present_disputed(self, count: int | None) -> None:
        words = f"{counted(count, 'item')} to adjudicate." if count else "Nothing awaits adjudication."
        self.disputed.setText("Counting…" if count is None and self._desk.dataset else words)
        self._show_disputed.setEnabled(bool(count))


class MembersFigures(QWidget):
    def __init__(self, loader: FiguresLoader) -> None:
        super().__init__()
        self.designers, self.validators = FiguresTable("Designers"), FiguresTable("Validators")
        self.reasons = FiguresTable("Reasons for return")
        self.cards = {
            table: TableCard(loader, table.accessibleName(), table)
            for table in (self.designers, self.validators, self.reasons)
        }
        key = row(
            icon_label("alert-circle", "bad", 16),
            label(
                "marks a share that is worse than the rest of the team’s, beyond chance. "
                "Samples follow each figure. Point at a share for its interval.",
                "muted",
            ),
            None,
            spacing=4,
        )
        cards = column(key, *self.cards.values(), None, margins=(24, 12, 24, 16), spacing=12)
        self.setLayout(column(scrolling(cards)))
        loader.add(self, figures_members.designers, self._present_designers)
        loader.add(self, figures_members.validators, self._present_validators)

    def _present_designers(self, found: list[Designer] | None) -> None:
        self._present(self.designers, None if found is None else figures_tables.designers(found))
        self._present(self.reasons, None if found is None else figures_tables.reasons(found))

    def _present_validators(self, found: list[Validator] | None) -> None:
        self._present(self.validators, None if found is None else figures_tables.validators(found))

    def _present(self, view: FiguresTable, table: Table | None) -> None:
        view.present(table)
        self.cards[view].hold(table)
