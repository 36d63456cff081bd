"""Puts the bench's parts together, and keeps the canvas and the commands in step with it."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QWidget

from annotators.canvas.parts import column, frame
from annotators.canvas.widget import Canvas
from annotators.core.changes import Change
from annotators.core.report import Finding
from app.desktop.adjudication.strip import AdjudicationStrip
from app.desktop.bench.banner import Banner, ReasonBar
from app.desktop.bench.bench import Bench
from app.desktop.bench.changes_panel import ChangesBar
from app.desktop.bench.drawing import Drawing
from app.desktop.bench.extras import Extras
from app.desktop.bench.facts import facts_of
from app.desktop.bench.flow import Flow
from app.desktop.bench.inspector import Inspector
from app.desktop.bench.item_list import ItemList
from app.desktop.bench.main_buttons import MainButtons
from app.desktop.bench.parking import Parking
from app.desktop.bench.prediction_bar import PredictionBar
from app.desktop.bench.reviewing import Reviewing
from app.desktop.bench.status_bar import StatusBar
from app.desktop.bench.tool_bar import ToolBar
from app.desktop.bench.vacancy import explain_vacancy
from app.desktop.bench.viewing import bind_viewing
from app.desktop.commands import Commands
from app.desktop.desk import Desk
from app.desktop.notice import Notice
from app.desktop.settings import Settings
from app.desktop.theme import canvas_colours
from app.desktop.widgets import EmptyState
from app.wording import counted
from review.workflow import revisions
from review.workflow.queue import Task

_CONTEXT_MENU = (
    "edit_label",
    "edit_text",
    "",
    "cut",
    "copy",
    "paste",
    "duplicate",
    "delete",
    "",
    "hide",
    "lock",
    "show_all",
)


class BenchPage(QWidget):
    def __init__(self, desk: Desk, commands: Commands, notice: Notice, settings: Settings) -> None:
        super().__init__()
        self._desk, self._commands, self._notice, self._settings = desk, commands, notice, settings
        self._active = self._begun = self._importing = False
        self._source: object = None
        self._compared: object = None
        bench = self.bench = Bench(self, desk)
        canvas = self.canvas = Canvas()
        # First, so that the panels find the canvas and the commands up to date.
        bench.changed.connect(self._follow_bench)
        bench.edited.connect(self._follow_edit)
        self.extras, self._stage = Extras(bench, canvas, commands), QStackedWidget()
        # Or the splitter beside it could be dragged until nothing of it is left.
        canvas.setMinimumSize(160, 100)
        self.extras.stage.addWidget(canvas)
        self.flow, self.drawing = (
            Flow(bench, notice, Notice(self, lift_pixels=54)),
            Drawing(bench, canvas, commands, self.extras),
        )
        self.items = ItemList(bench, self.flow)
        self.inspector = Inspector(bench, self.flow, self.drawing, canvas, commands)
        self.tool_bar, self.status = (
            ToolBar(bench, self.drawing, canvas, commands),
            StatusBar(bench, canvas, commands, self.extras),
        )
        self.banner, self.reason = Banner(bench, self.flow, commands), ReasonBar()
        self.prediction_bar = PredictionBar(bench, commands, settings)
        self.adjudication = AdjudicationStrip(bench)
        self.changes_bar = ChangesBar(self.drawing.changes, commands)
        self.reviewing = Reviewing(
            self, bench, self.flow, canvas, self.drawing.stepper, self.reason, commands, notice
        )
        self._parking = Parking(bench, self.flow, self.reason, commands)
        self.reviewing.pins.changed.connect(self._follow_editor)
        self.reviewing.pins.changed.connect(self._show_left)
        self.main_buttons, self.vacancy = MainButtons(bench, commands), EmptyState()
        self._remember = QTimer(self, singleShot=True, interval=500)
        self._remember.timeout.connect(settings.save)
        self._lay_out()
        self._bind()
        bench.told.connect(notice.tell)
        bench.pictures.ready.connect(self._follow_bench)
        canvas.picture_shown.connect(self._on_seen)
        canvas.detail_wanted.connect(bench.pictures.want_whole)
        canvas.gesture_changed.connect(self._follow_gesture)
        canvas.drawn.connect(self._show_shapes)
        canvas.pointer_moved.connect(desk.link.note_activity)
        desk.link.changed.connect(self._show_vacancy)
        canvas.menu_wanted.connect(self._show_menu)
        desk.tallied.connect(self._show_vacancy)
        desk.changed.connect(bench.notify)
        self.flow.stopped.connect(self._on_stopped)
        self.inspector.checks.changed.connect(self._refresh_buttons)
        self.reason.opened.connect(self._follow_reason)
        self.reason.closed.connect(self._follow_reason)
        self.follow_theme()

    def set_task(self, task: Task | None) -> None:
        """None while another page is shown."""
        self._active = self.bench.in_view = task is not None
        self.main_buttons.setVisible(self._active)
        if task and (task != self.bench.duty or not self._begun):
            self.bench.clear()
            self.bench.duty = task
            self.begin()
        elif task is None:
            self.put_away()
        self._follow_bench()
        if self._active and self.bench.item is None:
            self.bench.refresh()

    def begin(self) -> None:
        self._begun = True
        self.canvas.turn(-self.canvas.view.quarter_turns)
        self.items.reset()
        self.bench.begin()

    def show_only(self, view: str) -> None:
        self.items.reset(view)
        self.bench.open_first()

    def open_at(self, item_id: int, element_id: str) -> None:
        """The element is selected but not zoomed to: approval needs the whole item to have been shown."""
        bench = self.bench

        def arrive() -> None:
            if not bench.loading:
                bench.changed.disconnect(arrive)
                if bench.item and bench.item.view.item.id == item_id:
                    bench.editor.select([element_id])

        bench.changed.connect(arrive)
        bench.open(item_id)

    def take_keyboard(self) -> None:
        (self.vacancy if self._stage.currentWidget() is self.vacancy else self.canvas).setFocus()

    def set_importing(self, importing: bool) -> None:
        self._importing = importing
        self._show_vacancy()

    def put_away(self) -> None:
        self.drawing.finish()
        self.extras.finish()
        self.bench.autosave.save()

    def follow_theme(self) -> None:
        self.canvas.set_colours(canvas_colours())
        self.extras.refresh()
        self.inspector.history.refresh()
        self.reviewing.panel.refresh()

    def _lay_out(self) -> None:
        self._stage.addWidget(self.extras.stage)
        self._stage.addWidget(self.vacancy)
        middle = column(self.tool_bar, self.banner, self.prediction_bar, self.reason, self._stage, spacing=0)
        middle.insertWidget(middle.indexOf(self.banner) + 1, self.adjudication)
        for bar in (self.changes_bar, self.reviewing.bar, self.reviewing.comment):
            middle.insertWidget(middle.indexOf(self.reason), bar)
        left = self._left = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        left.addWidget(self.items)
        left.addWidget(self.reviewing.panel)
        left.setSizes([300, 300])
        middle.setStretchFactor(self._stage, 1)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part in (left, frame(middle), self.inspector):
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([212, 2000, 262])
        whole = column(splitter, self.status, spacing=0)
        whole.setStretchFactor(splitter, 1)
        self.setLayout(whole)

    def _bind(self) -> None:
        bench, flow, bind = self.bench, self.flow, self._commands.bind
        self._commands.attach_canvas(self.canvas)
        bind_viewing(self.canvas, self._commands, self._settings)
        bind("previous", partial(bench.step, forward=False))
        bind("next", partial(bench.step, forward=True))
        bind("next_to_do", bench.go_next)
        bind("save", self.put_away)
        bind("undo", lambda: self.reviewing.undo() if bench.task == "review" else self.drawing.undo())
        bind("skip", flow.skip)
        bind("submit", self.reviewing.submit)
        bind("discard", flow.set_draft_aside)
        bind("approve", self.reviewing.approve)
        bind("reject", self.reviewing.reject)
        bind("withdraw", flow.withdraw)
        bind("reopen", self._ask_reopen)
        bind("archive_item", flow.toggle_archived)
        bind("next_finding", self._next_finding)
        bind("search", self._search)
        bind("tag_items", self.items.tag_listed)
        bind("assign", self.items.assign_listed)
        bind("item_list", self._follow_list_switch)
        bind(
            "ask_label",
            lambda: self._settings.switches.update(ask_label=self._commands["ask_label"].isChecked()),
        )
        bind("focus", self._move_keyboard)
        self.items.done.connect(self.take_keyboard)
        self._follow_list_switch()

    def _follow_bench(self) -> None:
        bench, canvas, item = self.bench, self.canvas, self.bench.item
        other = (
            item.view.document if item and item.is_stale and bench.shows_own_work and not bench.busy else None
        )
        if bench.editor is not canvas.editor or other is not self._compared:
            self._compared = other
            canvas.set_editor(bench.editor, other)
        canvas.set_read_only(not bench.editable, waiting=bench.busy)
        shown = bench.shown
        picture = bench.pictures.show(shown) if shown else None
        source = (shown.id, shown.source) if shown else None
        if source != self._source:
            self._source = source
            self.reason.dismiss()
            self._show_shapes()
            self._remember.start()
            canvas.set_source((0, 0, shown.width, shown.height) if shown else (0, 0, 1, 1), picture)
        elif picture is not canvas.content.picture:
            canvas.set_picture(picture)
        self._follow_editor()
        self.extras.refresh()
        self.banner.refresh()
        self._refresh_buttons()
        self._show_vacancy()

    def _follow_edit(self, change: Change | None) -> None:
        self._follow_editor()
        if change:
            self.banner.refresh()

    def _follow_editor(self) -> None:
        bench, active = self.bench, self._active
        if bench.task == "review":
            undoing = self.flow.can_undo_verdict or self.reviewing.pins.last_made is not None
        else:
            undoing = bench.editable and (bench.editor.can_undo or self.canvas.is_drawing)
        self._commands.set_facts(
            {
                **self.reviewing.facts(),
                **self._parking.facts(),
                **facts_of(bench, active=active, asking_reason=not self.reason.isHidden()),
                "undo": active and undoing,
                **{f"tool.{tool.name}": active and bench.editable for tool in self.drawing.tools},
            }
        )

    def _follow_gesture(self) -> None:
        if self.bench.task == "draw" and self.bench.editable:
            self._commands.set_facts({"undo": self.canvas.is_drawing or self.bench.editor.can_undo})

    def _refresh_buttons(self) -> None:
        findings = self.inspector.checks.findings
        self.main_buttons.refresh(despite_warnings=bool(findings) and self.flow.was_warned_of(findings))

    def _show_vacancy(self) -> None:
        vacant = self.bench.item is None and not self.bench.loading
        if vacant:
            explain_vacancy(
                self.vacancy, self.bench, self._commands, importing=self._importing, show_only=self.show_only
            )
            if self._stage.currentWidget() is not self.vacancy:
                # The keyboard must not fall to a button, which Space, the key for panning, would press.
                had_keyboard = self.extras.stage.isAncestorOf(self.window().focusWidget())
                self._stage.setCurrentWidget(self.vacancy)
                if had_keyboard:
                    self.vacancy.setFocus()
        elif self.bench.item and self._stage.currentWidget() is self.vacancy:
            self._stage.setCurrentWidget(self.extras.stage)
            self.canvas.setFocus()

    def _follow_reason(self) -> None:
        """A click on the image must not take Enter away from a half-typed reason."""
        self.canvas.setFocusProxy(None if self.reason.isHidden() else self.reason.field)  # type: ignore[arg-type]
        self.canvas.setFocus()
        self._follow_editor()

    def _show_shapes(self) -> None:
        """Nobody should draw or judge blind because of a key pressed a while ago."""
        if not self._commands["marks"].isChecked():
            self._commands["marks"].setChecked(True)
            self.canvas.content.show_marks = True
            self.canvas.redraw()

    def _on_seen(self) -> None:
        self.bench.mark_seen()
        self._follow_editor()

    def _on_stopped(self, findings: list[Finding]) -> None:
        self.inspector.checks.present(findings)
        self.inspector.checks.list.setCurrentRow(-1)
        self._next_finding()
        self._refresh_buttons()
        key = self._commands.key_name
        more = (
            f" {key('next_finding')} goes to the next of {counted(len(findings), 'finding')}."
            if len(findings) > 1
            else ""
        )
        way_on = "" if revisions.errors_in(findings) else f" {key('submit')} again goes ahead anyway."
        self._notice.tell(f"{findings[0].message}{more}{way_on}")

    def _next_finding(self) -> None:
        self.inspector.tabs.setCurrentWidget(self.inspector.checks)
        self.inspector.checks.go_to_next()

    def _ask_reopen(self) -> None:
        answers = [
            ("Return for rework", partial(self.flow.reopen, second_look=False)),
            ("Ask for a second look", partial(self.flow.reopen, second_look=True)),
        ]
        self.reason.ask("Why reopen?", "Its approvals will be void", answers)

    def _move_keyboard(self) -> None:
        if self.canvas.hasFocus() or self.vacancy.hasFocus():
            self._search()
        else:
            self.take_keyboard()

    def _search(self) -> None:
        self._commands["item_list"].setChecked(True)
        self._follow_list_switch()
        self.items.search.setFocus()
        self.items.search.selectAll()

    def _follow_list_switch(self) -> None:
        self._settings.switches["item_list"] = self._commands["item_list"].isChecked()
        self.items.setVisible(self._settings.switches["item_list"])
        self._show_left()

    def _show_left(self) -> None:
        self._left.setVisible(self._commands["item_list"].isChecked() or bool(self.reviewing.pins.threads))

    def _show_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.reviewing.extend_menu(menu, at)
        domain = self.canvas.domain
        own = (
            [f"{domain.key}.{one.name}" for one in domain.actions if one.needs == "changeable"]
            if domain
            else []
        )
        for command_id in (*own, "", *_CONTEXT_MENU):
            if not command_id:
                menu.addSeparator()
            elif self.bench.task == "draw" or self._commands[command_id].isEnabled():
                menu.addAction(self._commands[command_id])
        menu.popup(at)
