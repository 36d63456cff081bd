"""Steps through the disputes of one item, and takes a choice for each with one key."""

import hashlib
import time
from collections.abc import Callable
from functools import partial
from typing import Final

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import column, frame, label, row, set_tone, styled, tip
from annotators.core.document import Document
from annotators.core.merging import PICKS, Pick, merged
from annotators.core.report import Finding
from app.desktop.adjudication.overlay import COLOURS, Figures, Overlay
from app.desktop.adjudication.wording import sides_of
from app.desktop.bench.bench import Bench
from app.desktop.dialogs.base import Dialog
from app.desktop.theme import canvas_colours
from app.desktop.widgets import button
from app.wording import counted
from review.quality import adjudication
from review.quality.adjudication import Case
from review.workflow import jottings, sources
from review.workflow.drafts import Work

_SIDE_PIXELS: Final = 380
# A longer pause between two choices counts as this much work.
_PAUSE_SECONDS: Final = 30.0


class _Choices(msgspec.Struct):
    # Their digest.
    disputes: str
    picks: dict[int, Pick]
    active_seconds: float


class AdjudicationDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        bench: Bench,
        case: Case,
        figures: Figures,
        correct: Callable[[Document], object],
    ) -> None:
        super().__init__(parent, f"Adjudicate {case.view.item.name}")
        self._bench, self._case, self._correct = bench, case, correct
        self._actor, self._disputes = bench.desk.actor, case.versions.disputes
        self._digest = hashlib.sha256(msgspec.json.encode(self._disputes, order="sorted")).hexdigest()
        self.picks: dict[int, Pick] = {}
        self._result: Document | None = None
        self._active_seconds, self._active_at = 0.0, time.monotonic()
        self._sides = [sides_of(one, case.versions, case.view.dataset.rules) for one in self._disputes]
        self.overlay = Overlay(figures, on_paper=case.setting.ink is not None)
        self.overlay.set_colours(canvas_colours())
        self.overlay.set_source((0, 0, case.view.item.width, case.view.item.height), None)
        self.rows, self.progress, self.findings = (
            self._list(),
            label(role="muted", wrap=True),
            label(wrap=True),
        )
        self._buttons = {
            pick: button(f"{pick.capitalize()} ({at})", partial(self._pick, pick))
            for at, pick in enumerate(PICKS, 1)
        }
        self._submit = button("Submit", self._settle, role="primary", about="Ctrl+Enter")
        self._amend = button("Correct it first", self._hand_over, about="Makes the result your draft")
        self._lay_out()
        self._bind()
        self.resize(parent.window().size() * 0.96)
        self._resume()
        self._follow_picture()
        self.overlay.setFocus()

    def accept(self) -> None:
        self._keep(None)
        super().accept()

    @property
    def _at(self) -> int:
        return self.rows.currentIndex().row()

    def _resume(self) -> None:
        """Choices go by position, so they hold only for the very same disagreements."""
        earlier = jottings.kept(self._actor, self._case.view.item.id, "choices", _Choices)
        if earlier and earlier.disputes == self._digest:
            self._active_seconds = earlier.active_seconds
            self._take(earlier.picks)
        else:
            self._follow_picks()
        self._go(next((at for at in range(len(self._disputes)) if at not in self.picks), 0))

    def _keep(self, choices: _Choices | None) -> None:
        jottings.keep(self._actor, self._case.view.item.id, "choices", choices)

    def _list(self) -> QTreeWidget:
        rows = styled(QTreeWidget(), "boxed")
        rows.setRootIsDecorated(False)
        rows.setUniformRowHeights(True)
        rows.setAccessibleName("Disagreements")
        rows.setHeaderLabels(["First", "Second", "Taken"])
        # A click leaves the keyboard on the picture, where Space pans.
        rows.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        rows.header().setStretchLastSection(False)
        rows.setColumnWidth(2, 72)
        for at in (0, 1):
            rows.header().setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
        for sides in self._sides:
            entry = QTreeWidgetItem(rows, [side or "—" for side in sides])
            for at, side in enumerate(sides):
                entry.setToolTip(at, tip(side))
        return rows

    def _lay_out(self) -> None:
        case, view = self._case, self._case.view
        names = (
            f"First: {case.first_designer.name}, revision {view.item.head}",
            f"Second: {case.second_designer.name}, blind",
        )
        legend = []
        for line, name, shade in zip(("━━━", "╸╸╸"), names, COLOURS, strict=True):
            swatch = label(line)
            swatch.setStyleSheet(f"color: {shade}")
            swatch.setFixedWidth(40)
            legend.append(row(swatch, label(name), None))
        self.warning = label(" ".join(adjudication.consequences(view)), wrap=True)
        set_tone(self.warning, "warn")
        wholesale = (
            button("Rest from first", partial(self._pick_rest, "first"), about="Ctrl+1"),
            button("Rest from second", partial(self._pick_rest, "second"), about="Ctrl+2"),
        )
        hint = label("↑ ↓ step through them. F shows the whole item.", "muted")
        choices = (row(*self._buttons.values(), spacing=4), row(*wholesale, spacing=4))
        side = frame(column(*legend, self.progress, self.rows, *choices, hint, self.findings, self.warning))
        side.setFixedWidth(_SIDE_PIXELS)
        middle = row(self.overlay, side, spacing=12)
        middle.setStretchFactor(self.overlay, 1)
        self.lay_out(middle, buttons=[self._amend, self._submit])
        # Enter approves elsewhere, and must not submit out of habit.
        self._submit.setDefault(False)
        self._amend.setVisible(not view.why_no_drawing and self._bench.task == "draw")

    def _bind(self) -> None:
        keys: dict[str, Callable[[], object]] = {
            **{str(at): partial(self._pick, pick) for at, pick in enumerate(PICKS, 1)},
            "Ctrl+1": partial(self._pick_rest, "first"),
            "Ctrl+2": partial(self._pick_rest, "second"),
            "Up": lambda: self._go(self._at - 1),
            "Down": lambda: self._go(self._at + 1),
            "F": self.overlay.fit,
            "Ctrl+Return": self._submit.click,
            "Ctrl+Enter": self._submit.click,
        }
        for key, act in keys.items():
            QShortcut(QKeySequence(key), self).activated.connect(act)
        self.rows.currentItemChanged.connect(self._follow_row)
        self.overlay.chosen.connect(self._go)
        self.overlay.detail_wanted.connect(self._bench.pictures.want_whole)
        self._bench.pictures.ready.connect(self._follow_picture)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.overlay.close_in()

    def _follow_picture(self) -> None:
        picture = self._bench.pictures.show(self._case.view.item)
        if picture is not self.overlay.content.picture:
            self.overlay.set_picture(picture)
            self.overlay.close_in()

    def _go(self, at: int) -> None:
        if entry := self.rows.topLevelItem(min(max(at, 0), len(self._disputes) - 1)):
            self.rows.setCurrentItem(entry)
            self.overlay.close_in()

    def _follow_row(self) -> None:
        self.overlay.present(self._at, self.picks, self._sides[self._at])
        self.overlay.close_in()
        for pick, one in self._buttons.items():
            one.setEnabled(pick in self._disputes[self._at].picks)

    def _pick(self, pick: Pick) -> None:
        if self._disputes and pick in self._disputes[at := self._at].picks:
            self._take({at: pick})
            onwards = (*range(at, len(self._disputes)), *range(at))
            self._go(next((one for one in onwards if one not in self.picks), at))

    def _pick_rest(self, pick: Pick) -> None:
        self._take({at: pick for at in range(len(self._disputes)) if at not in self.picks})
        self.overlay.fit()

    def _take(self, picks: dict[int, Pick]) -> None:
        now = time.monotonic()
        self._active_seconds += min(now - self._active_at, _PAUSE_SECONDS)
        self._active_at = now
        self.picks.update(picks)
        self._keep(_Choices(self._digest, self.picks, self._active_seconds))
        for at, pick in picks.items():
            if entry := self.rows.topLevelItem(at):
                entry.setText(2, pick)
        self.overlay.update()
        self._follow_picks()

    def _follow_picks(self) -> None:
        case, picks, left = self._case, dict(self.picks), len(self._disputes) - len(self.picks)
        agreed = f"They agree on {case.versions.agreement.matched:,}, shown grey."
        self.progress.setText(f"{agreed} {left:,} of {counted(len(self._disputes), 'disagreement')} left.")
        self._result = None
        self.findings.hide()
        self._submit.setEnabled(False)
        self._amend.setEnabled(False)

        def build() -> tuple[Document, list[Finding]]:
            document = merged(case.versions, picks)
            return document, case.findings(document)

        def arrive(outcome: tuple[Document, list[Finding]]) -> None:
            if isValid(self) and picks == self.picks:
                self._show_result(*outcome)

        if not left:
            self._bench.desk.checker.run(build, arrive)

    def _show_result(self, document: Document, findings: list[Finding]) -> None:
        self._result = document
        blocked = bool(findings) and findings[0].severity == "error"
        if findings:
            more = f" (and {len(findings) - 1:,} more)" if len(findings) > 1 else ""
            self.findings.setText(f"In the result: {findings[0].message}{more}")
            set_tone(self.findings, "bad" if blocked else "warn")
            self.findings.show()
        self._submit.setEnabled(not blocked)
        self._amend.setEnabled(True)

    def _hand_over(self) -> None:
        if self._result is not None:
            self._correct(self._result)
            self.accept()

    def _settle(self) -> None:
        if self._result is None:
            return
        bench, item = self._bench, self._case.view.item

        def done(_: object) -> None:
            bench.told.emit(f"Adjudicated {item.name}. It waits for review.")
            bench.hold_until_loaded()
            bench.desk.recount()
            self.accept()

        self.setEnabled(False)
        work = Work(
            item.id,
            item.head,
            self._result,
            active_seconds=self._active_seconds,
            drawn_on=sources.stamp_of(item),
        )
        bench.desk.worker.run(partial(adjudication.settle, bench.desk.actor, work), done, self.fail)
