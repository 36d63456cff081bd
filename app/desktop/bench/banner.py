"""The strip over the canvas that says what is special about this item, and asks for reasons."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit

from annotators.canvas.parts import label, row, set_tone, styled, tip
from app.desktop.bench.autosave import OpenItem
from app.desktop.bench.bench import Bench
from app.desktop.bench.flow import Flow
from app.desktop.commands import Commands
from app.desktop.icons import set_icon
from app.desktop.widgets import Offer, Offers
from review.workflow.items import ItemView
from storage.blobs import PURGED

_LONGEST_TEXT = 320


class Message(NamedTuple):
    tone: str
    icon: str
    text: str
    offers: Sequence[Offer] = ()


class Banner(QFrame):
    def __init__(self, bench: Bench, flow: Flow, commands: Commands) -> None:
        super().__init__()
        self._bench, self._flow, self._commands = bench, flow, commands
        self._icon, self.text, self._offers = QLabel(), label(wrap=True), Offers()
        layout = row(self._icon, self.text, self._offers, margins=(12, 5, 8, 5))
        layout.setStretchFactor(self.text, 1)
        styled(self, "banner").setLayout(layout)
        self.setMinimumHeight(36)
        self.hide()

    def refresh(self) -> None:
        message = self._message(self._bench.item) if self._bench.item else None
        if message:
            long = len(message.text) > _LONGEST_TEXT
            set_tone(self, message.tone)
            set_icon(self._icon, message.icon, message.tone)
            self.text.setText(message.text[:_LONGEST_TEXT] + ("… (the rest is in History)" if long else ""))
            self.text.setToolTip(tip(message.text) if long else "")
            self._offers.set_offers(message.offers)
        else:
            self.text.clear()
        self.setVisible(message is not None)

    def _offer(self, text: str, command_id: str) -> list[Offer]:
        action = self._commands[command_id]
        return [(text, action.trigger)] if action.isEnabled() else []

    def _message(self, item: OpenItem) -> Message | None:
        bench, view = self._bench, item.view
        if past := bench.past:
            offers: list[Offer] = [("Back to the current one", partial(bench.look_back, None))]
            if past.draft and bench.task == "draw" and not view.why_no_drawing:
                offers.insert(0, ("Use as my draft", partial(self._flow.take_up, past.draft)))
            return Message("warn", "history", f"{past.title}, read-only.", offers)
        if item.sent and not bench.busy:
            waits = bench.desk.link.offline or bench.desk.link.failure
            return Message(
                "info",
                "cloud-upload-outline",
                "Kept on this computer, and sent as soon as possible." if waits else "Sending…",
            )
        if not view.me.active:
            return Message("bad", "account-off-outline", "An admin has deactivated you. You can only read.")
        if view.item.source == PURGED:
            return Message(
                "warn", "image-off-outline", "This item’s image was purged, and the item archived."
            )
        if view.archived:
            what, command_id = (
                ("item", "archive_item") if view.item.archived else ("dataset", "archive_dataset")
            )
            return Message(
                "warn",
                "archive-outline",
                f"This {what} is archived.",
                self._offer("Restore", command_id) if bench.desk.holds("admin", "contributor") else [],
            )
        if problem := bench.pictures.problem(view.item):
            return Message("bad", "image-broken-variant", f"The image cannot be shown. {problem}")
        if view.item.state == "generated":
            return Message("info", "cog-outline", f"{view.origin} It is read-only.")
        if (question := view.question) and not (item.is_stale and bench.task == "draw"):
            who = _named(view, question.member_id)
            offers = [*self._offer("Answer…", "answer"), *self._offer("Withdraw the question", "unpark")]
            text = f"Parked until an admin answers. {who} asked: {question.text}"
            return Message("warn", "help-circle-outline", text, offers)
        if view.item.state == "validated":
            kept = " Your own draft of it is kept, and comes back if it is reopened." if view.draft else ""
            text = f"Validated by {_approvers(view)}. It is read-only.{kept}"
            return Message("good", "check-decagram", text, self._offer("Reopen…", "reopen"))
        message = self._for_review(view) if bench.task == "review" else self._for_drawing(item)
        if view.answered:
            asked, answer = view.answered
            text = f"{_named(view, answer.member_id)} answered: {answer.text}"
            if message:
                return message._replace(text=f"{message.text}\n{text}")
            return Message(
                "info",
                "comment-check-outline",
                f"{text}\n{_named(view, asked.member_id)} had asked: {asked.text}",
            )
        return message

    def _for_review(self, view: ItemView) -> Message | None:
        if why := view.why_no_verdict:
            return Message("warn", "account-cancel-outline", why)
        if verdict := view.own_verdict:
            text = (
                "You approved this."
                if verdict.decision == "approve"
                else f"You rejected this: {verdict.reason}"
            )
            return Message("info", "account-check-outline", text, self._offer("Withdraw", "withdraw"))
        if view.voided and not view.document.answer:
            verdict, voiding = view.voided[-1]
            admin, validator = (view.members[one].name for one in (voiding.member_id, verdict.validator_id))
            text = f"{admin} set aside the approval by {validator}: {voiding.reason}"
            return Message("info", "account-remove-outline", text)
        if answer := view.document.answer:
            said = "there is nothing to mark here" if answer == "nothing" else "this image is unusable"
            return Message(
                "warn", "comment-question-outline", f"The designer says that {said}. Approve if you agree."
            )
        if reopening := view.standing.reopening:
            return Message(
                "info",
                "eye-outline",
                f"{view.members[reopening.member_id].name} asks for a second look: {reopening.reason}",
            )
        earlier = [
            v for v in view.history.verdicts if v.decision == "reject" and v.revision == view.item.head - 1
        ]
        if earlier:
            who = view.members[earlier[-1].validator_id].name
            return Message("info", "history", f"Submitted again, after {who} wrote: {earlier[-1].reason}")
        return None

    def _for_drawing(self, item: OpenItem) -> Message | None:
        bench, view = self._bench, item.view
        if item.is_stale and not bench.busy:
            who = view.members[view.history.revisions[-1].author_id].name
            text = (
                f"{who} wrote revision {view.item.head} while you worked. Theirs is dashed, yours is solid."
            )
            offers = [("Keep mine", self._flow.keep_mine), ("Take theirs", self._flow.set_draft_aside)]
            return Message("warn", "source-branch", text, offers)
        if reasons := view.return_reasons:
            lines = [f"Returned by {who}: {why}" for who, why in reasons]
            return Message("bad", "arrow-u-left-top", "\n".join(filter(None, [view.why_no_drawing, *lines])))
        if view.item.state == "in-review" and not bench.desk.alone:
            return self._in_review(view)
        if view.why_no_drawing:
            return Message("info", "lock-outline", view.why_no_drawing)
        if item.editor.document.answer == "unusable":
            return Message("warn", "image-off-outline", "Marked unusable: exports will leave this item out.")
        if author := view.recalled_by:
            who = _named(view, author.id)
            text = f"{who} recalled this from review. Nobody else is offered it until it is submitted again."
            return Message("info" if author == view.me else "warn", "undo-variant", text)
        if view.listed.assigned_to not in (None, view.me.name):
            return Message(
                "warn", "account-arrow-right-outline", f"This item is assigned to {view.listed.assigned_to}."
            )
        if view.listed.held_by:
            return Message("warn", "account-clock-outline", f"{view.listed.held_by} is working on this item.")
        return None

    def _in_review(self, view: ItemView) -> Message:
        if not self._bench.is_locked:
            text = "Submitting makes a new revision, with you as an author and no approvals."
            return Message("warn", "pencil-outline", text)
        offers = self._offer("Recall", "recall")
        if not view.why_no_drawing:
            offers.append(("Edit again", self._flow.unlock))
        if view.listed.stuck:
            text = (
                f"Stuck: too few members may judge this to give it {view.item.quorum} approvals. Enrol a "
                "validator, or have an admin lower the quorum and an author submit it again."
            )
            return Message(
                "warn",
                "alert-outline",
                text,
                [*self._offer("Submit again", "submit"), *self._offer("Team", "page.team"), *offers],
            )
        own = f" {view.why_no_verdict}" if view.me.id in view.author_ids else ""
        return Message("info", "clock-outline", f"Waiting for review.{own}", offers)


class ReasonBar(QFrame):
    """Asks for a reason beside the image that it is about."""

    opened = Signal()
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._question, self.field, self._offers = label(), QLineEdit(), Offers(first_is_primary=True)
        self.field.setAccessibleName("Reason")
        self.field.installEventFilter(self)
        self._first: Callable[[str], object] = len
        self._if_empty = ""
        styled(self, "bar").setLayout(row(self._question, self.field, self._offers, margins=(12, 5, 8, 5)))
        self.hide()

    def ask(
        self,
        question: str,
        hint: str,
        answers: Sequence[tuple[str, Callable[[str], object]]],
        if_empty: str = "This needs a reason.",
    ) -> None:
        """Enter gives the first answer."""
        self._if_empty = if_empty
        self._question.setText(question)
        self._first = answers[0][1]
        self._offers.set_offers(
            [*((text, partial(self._answer, act)) for text, act in answers), ("Cancel", self.dismiss)]
        )
        self.field.clear()
        self.field.setPlaceholderText(hint)
        set_tone(self.field, "")
        self.show()
        self.field.setFocus()
        self.opened.emit()

    def dismiss(self) -> None:
        if not self.isHidden():
            self.hide()
            self.closed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Escape:
                self.dismiss()
                return True
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._answer(self._first)
                return True
        return False

    def _answer(self, act: Callable[[str], object]) -> None:
        if reason := self.field.text().strip():
            self.dismiss()
            act(reason)
        else:
            set_tone(self.field, "bad")
            self.field.setPlaceholderText(self._if_empty)


def _named(view: ItemView, member_id: int) -> str:
    return "You" if member_id == view.me.id else view.members[member_id].name


def _approvers(view: ItemView) -> str:
    return " and ".join(view.members[verdict.validator_id].name for verdict in view.standing.verdicts)
