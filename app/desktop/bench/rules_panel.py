"""The guideline beside the image, and the note that the rules have changed."""

from collections.abc import Callable
from functools import partial
from typing import Final

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFrame, QWidget

from annotators.canvas.parts import ElidedLabel, column, label, row, set_tone, styled
from annotators.core.guideline import picture_names
from app.desktop.desk import Desk
from app.desktop.guideline_view import GuidelineView, Images, stored_images
from app.desktop.widgets import button, icon_label
from review.workflow import rule_versions
from storage.versions import Versions

_NONE_YET: Final = "This dataset has no guideline. An admin writes it under *Dataset, Guideline and quorum*."


class GuidelinePanel(QWidget):
    def __init__(self, desk: Desk, enlarge: Callable[[], object]) -> None:
        super().__init__()
        self._desk = desk
        self._shown: tuple[int, str] | None = None
        self.view, self._version = GuidelineView(), ElidedLabel()
        more = button("Versions…", enlarge, role="flat", about="Read it in a larger window, with its history")
        foot = row(self._version, more, margins=(12, 0, 4, 2))
        foot.setStretchFactor(self._version, 1)
        self.setLayout(column(self.view, foot, spacing=0))

    def refresh(self) -> None:
        dataset = self._desk.dataset
        wanted = (dataset.id, dataset.guideline) if dataset else (0, "")
        self._version.setText(f"Version {dataset.guideline_version}" if dataset else "")
        if wanted == self._shown:
            return
        self._shown, has_pictures = wanted, bool(picture_names(wanted[1]))

        def arrive(images: Images) -> None:
            if self._shown == wanted:
                self.view.present(wanted[1], images, keep_place=True)

        def fail(error: Exception) -> None:
            self._shown = None
            self._desk.report_unless_offline(error)

        self.view.present(wanted[1] or _NONE_YET, None if has_pictures else {})
        if has_pictures:
            self._desk.lister.run(partial(stored_images, self._desk.workspace, *wanted), arrive, fail)


class News(QObject):
    """Follows what the member has yet to see of the open dataset's rules."""

    changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        # What they know, and what is in force. None while there is no news.
        self.unread: tuple[Versions, Versions] | None = None
        self._asked: tuple[int, int, Versions] | None = None
        self._first_seen: dict[tuple[int, int], Versions] = {}
        desk.changed.connect(self.look)

    def look(self) -> None:
        desk, dataset = self._desk, self._desk.dataset
        asked = (desk.place.member_id, dataset.id, rule_versions.in_force(dataset)) if dataset else None
        if asked == self._asked:
            return
        moved = not (asked and self._asked and asked[:2] == self._asked[:2])
        self._asked = asked
        if moved:
            self._take(None)
        if dataset is None or asked is None:
            return
        now, first = asked[2], self._first_seen.setdefault(asked[:2], asked[2])

        def arrive(seen: Versions) -> None:
            if self._asked == asked:
                self._take(None if seen == now else (seen, now))

        def fail(error: Exception) -> None:
            self._asked = None
            desk.report_unless_offline(error)

        if now != (1, 1):
            desk.lister.run(partial(rule_versions.last_seen, desk.actor, dataset, first), arrive, fail)

    def mark_seen(self, seen: Versions) -> None:
        if dataset := self._desk.dataset:
            # Behind any question that is under way, whose answer would bring the news back.
            task = partial(rule_versions.mark_seen, self._desk.actor, dataset, seen)
            self._desk.lister.run(task, lambda _: self._look_again())

    def _look_again(self) -> None:
        self._asked = None
        self.look()

    def _take(self, unread: tuple[Versions, Versions] | None) -> None:
        if unread != self.unread:
            self.unread = unread
            self.changed.emit()


class NewsBar(QFrame):
    """It stands in the side panel, so that its coming never moves the image or takes the keyboard."""

    def __init__(self, show: Callable[[], object]) -> None:
        super().__init__()
        self.text = label(wrap=True)
        words = row(icon_label("book-alert-outline", "warn"), self.text)
        words.setStretchFactor(self.text, 1)
        whole = column(words, row(None, button("Show what changed", show)), margins=(10, 8, 10, 8), spacing=6)
        styled(self, "banner").setLayout(whole)
        set_tone(self, "warn")

    def follow(self, news: News) -> None:
        if news.unread:
            self.text.setText(f"The {rule_versions.subject(*news.unread)} changed since you last worked.")
        self.setVisible(news.unread is not None)
