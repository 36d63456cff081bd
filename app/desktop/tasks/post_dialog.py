"""Writes a post, or decides on a proposal, which may be corrected first."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annotators.core.errors import InputError
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.forms import add_row, choice, form
from app.desktop.tasks.small_dialogs import Saving
from app.desktop.widgets import button, select
from review.benchmark.portal import posts
from review.benchmark.portal.posts import Content, Post
from review.benchmark.portal.tasks import Task


class PostDialog(Saving):
    def __init__(self, parent: QWidget, desk: Desk, post: Post | None, tasks: Sequence[Task]) -> None:
        deciding = post is not None and post.state != "approved"
        title = (
            f"Proposed by {post.entrant}" if post and deciding else "Edit the post" if post else "New post"
        )
        super().__init__(parent, desk, title)
        self._post, self._tasks, old = post, tasks, post.content if post else Content(title="")
        self.kind = choice(*((kind.capitalize(), kind) for kind in posts.KINDS))
        self.kind.setCurrentIndex(self.kind.findData(post.kind) if post else 0)
        self.kind.setEnabled(post is None)
        self.title, self.link, self.venue = QLineEdit(old.title), QLineEdit(old.link), QLineEdit(old.venue)
        self.authors = QLineEdit(old.authors, placeholderText="Parted by semicolons")
        self.year, self.reply = QLineEdit(str(old.year or "")), QLineEdit(post.reply if post else "")
        self.reply.setPlaceholderText("Optional. The entrant sees it")
        self.opens, self.closes = (
            QLineEdit(str(day or ""), placeholderText="Such as 2030-01-31") for day in (old.opens, old.closes)
        )
        self.text, self.bibtex = (
            QPlainTextEdit(text, tabChangesFocus=True) for text in (old.text, old.bibtex)
        )
        self.bibtex.setPlaceholderText("Left empty, it is made from the fields above")
        self.task = choice(("None", None), *((one.settings.title, one.id) for one in tasks))
        select(self.task, post and post.task_id)
        self._fields = form()
        for name, field in (
            *(("Kind", self.kind), ("Title", self.title), ("Authors", self.authors), ("Year", self.year)),
            *(("Opens", self.opens), ("Closes", self.closes), ("Venue", self.venue), ("Task", self.task)),
            *(("Text", self.text), ("Link", self.link), ("BibTeX", self.bibtex), ("Reply", self.reply)),
        ):
            add_row(self._fields, name, field)
        self.bibtex.setFixedHeight(80)
        self.text.setMinimumHeight(110)
        self._fields.setRowVisible(self.reply, deciding)
        main = button("Approve" if deciding else "Save" if post else "Publish", self._publish, role="primary")
        others = [button("Decline", self._decline)] if deciding else []
        self.lay_out(self._fields, self.job, buttons=[*others, main])
        self.setMinimumWidth(620)
        self.kind.currentIndexChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        for fields, kinds in (
            ((self.authors, self.year, self.bibtex), ("paper",)),
            ((self.opens, self.closes), ("event", "challenge")),
            ((self.venue,), ("paper", "event", "challenge")),
            ((self.task,), ("challenge", "metric")),
        ):
            for field in fields:
                self._fields.setRowVisible(field, self.kind.currentData() in kinds)
        self.adjustSize()

    def _publish(self) -> None:
        def shown(field: QLineEdit) -> str:
            return field.text() if field.isVisible() else ""

        try:
            content = Content(
                title=self.title.text(),
                text=self.text.toPlainText(),
                link=self.link.text(),
                authors=self.authors.text(),
                year=posts.year(shown(self.year)),
                venue=self.venue.text(),
                bibtex=self.bibtex.toPlainText(),
                opens=posts.day(shown(self.opens), "The opening date"),
                closes=posts.day(shown(self.closes), "The closing date"),
            )
        except InputError as error:
            self.problem.setText(error.message)
            return
        actor, post, kind, reply = self.desk.actor, self._post, self.kind.currentData(), self.reply.text()
        task = next((one for one in self._tasks if one.id == self.task.currentData()), None)

        def work(_: Report) -> None:
            if post is None:
                posts.publish(actor, kind, content, task)
            else:
                posts.rewrite(actor, post, content, task)
                posts.decide(actor, post, approve=True, reply=reply)

        self.save(work)

    def _decline(self) -> None:
        if self._post:
            declining = partial(
                posts.decide, self.desk.actor, self._post, approve=False, reply=self.reply.text()
            )
            self.save(lambda _: declining())
