"""The commands for pins, and what pins mean for approving, rejecting and submitting."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QPointF, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from annotators.canvas.widget import Canvas
from annotators.core.geometry import Point, rounded
from app.desktop.bench.banner import ReasonBar
from app.desktop.bench.bench import Bench
from app.desktop.bench.comment_bar import CommentBar
from app.desktop.bench.fixing import Fixer
from app.desktop.bench.flow import Flow
from app.desktop.bench.pin_bar import PinBar
from app.desktop.bench.pin_markers import PinMarkers
from app.desktop.bench.pins import Pins
from app.desktop.bench.pins_panel import PinsPanel
from app.desktop.bench.stepping import Stepper
from app.desktop.commands import Commands
from app.desktop.notice import Notice
from app.desktop.widgets import confirm
from app.wording import counted
from review.workflow import comments
from review.workflow.threads import QUICK_REASONS, Thread, reason_from

_REACH_PIXELS = 10.0


class Reviewing(QObject):
    def __init__(
        self,
        page: QWidget,
        bench: Bench,
        flow: Flow,
        canvas: Canvas,
        stepper: Stepper,
        reason: ReasonBar,
        commands: Commands,
        notice: Notice,
    ) -> None:
        super().__init__(page)
        self._page, self._bench, self._flow, self._canvas = page, bench, flow, canvas
        self._reason, self._commands, self._notice = reason, commands, notice
        pins = self.pins = Pins(bench, canvas, stepper)
        self.fixer, self.markers = Fixer(page, bench), PinMarkers(pins, canvas)
        self.bar, self.panel = PinBar(bench, pins, stepper, commands), PinsPanel(bench, pins)
        self.comment = CommentBar(bench, pins, canvas)
        # The item whose first pin was shown, and the open pins that a submission was stopped at.
        self._greeted = 0
        self._warned: set[str] = set()
        self.panel.reply_wanted.connect(self._reply)
        pins.changed.connect(self._greet)
        canvas.picture_shown.connect(lambda: QTimer.singleShot(0, self, self._greet))
        for code in QUICK_REASONS:
            commands.bind(f"pin.{code}", partial(self._pin_in_hand, code))
        commands.bind("pin.other", partial(self._pin_in_hand, ""))
        commands.bind("comment", partial(self._pin_in_hand, ""))
        commands.bind("reply", lambda: self._reply(pins.current or (pins.open or pins.threads)[0]))
        commands.bind("next_pin", pins.go_to_next)
        commands.bind("resolve_pin", self._resolve)
        commands.bind("fix", self.fixer.ask)
        commands.bind("stop_fixing", self.fixer.back_out)

    def facts(self) -> dict[str, bool]:
        bench, pins = self._bench, self.pins
        may = bench.in_view and pins.may_comment and not bench.busy
        return {
            "commentable": may,
            "pinnable": may and bench.task == "review",
            "pinned": bench.in_view and bool(pins.threads),
            "repliable": may and bool(pins.threads),
            "resolvable": may and bool(pins.open),
            "fixable": bench.in_view and self.fixer.possible,
            "fixing": bench.in_view and bench.fixing and not bench.busy,
        }

    def approve(self) -> None:
        item = self._bench.item
        if item is None or self.comment.insist():
            return
        if own := [one for one in self.pins.open if one.pin.member_id == item.view.me.id]:
            seen = item.view.item

            def anyway() -> None:
                now = self._bench.item.view.item if self._bench.item else None
                if now and (now.id, now.head) == (seen.id, seen.head):
                    self._flow.approve()

            question = f"Approve, although you have {counted(len(own), 'open pin')} here?"
            confirm(self._page, question, reason_from(own), "Approve anyway", anyway)
        else:
            self._flow.approve()

    def reject(self) -> None:
        if not self.comment.insist():
            self._reason.ask("What is wrong?", "The designer will read this", [("Reject", self._flow.reject)])
            self._reason.field.setText(reason_from(self.pins.threads))

    def submit(self) -> None:
        bench, item, key = self._bench, self._bench.item, self._commands.key_name
        if item is None or self.comment.insist():
            return
        bench.leaving.emit()
        waiting = self.pins.open
        if bench.fixing and not item.has_draft:
            self._notice.tell("You have changed nothing yet.")
        elif bench.editable and not self._warned.issuperset(one.pin.token for one in waiting):
            self._warned = {one.pin.token for one in waiting}
            self.pins.go_to(waiting[0])
            self._notice.tell(
                f"{counted(len(waiting), 'pin')} still open. {key('resolve_pin')} resolves this one. "
                f"{key('submit')} again goes ahead anyway."
            )
        else:
            self._flow.submit()

    def undo(self) -> None:
        """A pin that was just made goes before the verdict on an earlier item."""
        if last := self.pins.last_made:
            self.pins.post(comments.resolve(last))
            self._notice.tell(f"Pin {last.number} is taken back.")
        else:
            self._flow.undo_verdict()

    def extend_menu(self, menu: QMenu, at: QPoint) -> None:
        """Its pins go where the click was, since the pointer has left the canvas by then."""
        if self._commands["comment"].isEnabled():
            canvas, reviewing = self._canvas, self._bench.task == "review"
            place = canvas.view.to_source(QPointF(canvas.mapFromGlobal(at)))
            element_id = self._element_at(place)
            for code in (*QUICK_REASONS, "") if reviewing else ("",):
                command_id = f"pin.{code or 'other'}" if reviewing else "comment"
                text = f"{self._commands[command_id].text()}\t{self._commands.key_name(command_id)}"
                menu.addAction(text, partial(self._pin, code, element_id, place))
            menu.addSeparator()

    def _element_at(self, place: Point) -> str:
        canvas = self._canvas
        return canvas.content.scene.pick(place, _REACH_PIXELS / canvas.view.scale, canvas.editor.hidden) or ""

    def _pin_in_hand(self, code: str) -> None:
        selected, place = self._canvas.editor.selected, self._canvas.context.pointer
        element_id = selected[0].id if selected else self._element_at(place) if place else ""
        if code and not place and (code == "missed" or not element_id):
            how = "Point at the place" if code == "missed" else "Select a shape, or point at it,"
            self._notice.tell(f"{how} and press {self._commands.key_name(f'pin.{code}')}, or right-click it.")
        else:
            self._pin(code, element_id, place)

    def _pin(self, code: str, element_id: str, place: Point | None) -> None:
        # What was missed has no element, whatever happens to be selected.
        element_id = "" if code == "missed" else element_id
        at = self.pins.place_of(element_id) if element_id else place
        if at and not self._canvas.content.on_paper:
            at = rounded(at)
        if code:
            self.pins.post(comments.pin(code, element_id=element_id, at=at))
            key = self._commands.key_name
            self._notice.tell(
                f"Pinned: {QUICK_REASONS[code]}. {key('reply')} adds words. {key('undo')} takes it back."
            )
        else:
            self._reason.dismiss()
            about = "the shape" if element_id else "this place" if at else "the whole item"
            self.comment.ask(f"Comment on {about}", partial(comments.pin, "", element_id=element_id, at=at))

    def _reply(self, thread: Thread) -> None:
        self._reason.dismiss()
        self.pins.choose(thread)
        self.comment.ask(f"Reply to pin {thread.number}", partial(comments.reply, thread))

    def _resolve(self) -> None:
        """Only the pin that is in hand, so that none is resolved unseen."""
        pins = self.pins
        if pins.current and pins.current.is_open:
            pins.post(comments.resolve(pins.current))
        if pins.open:
            pins.go_to_next()
        else:
            self._canvas.fit()
            if self._bench.editable:
                self._notice.tell(f"That was the last pin. {self._commands.key_name('submit')} submits.")

    def _greet(self) -> None:
        """A returned item opens on its first open pin."""
        bench, item = self._bench, self._bench.item
        if item is None or item.view.item.id != self._greeted:
            self._greeted = 0
        returned = item is not None and item.view.item.state == "returned" and bench.task == "draw"
        if item and returned and bench.seen and self.pins.open and not self._greeted:
            self._greeted = item.view.item.id
            if not (self._canvas.is_drawing or self.pins.current):
                self.pins.go_to(self.pins.open[0])
