"""Every revision and verdict of the item, newest first."""

from datetime import datetime
from functools import partial
from typing import Final

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QTextBrowser

from app.desktop.bench import old_revisions
from app.desktop.bench.bench import Bench
from app.desktop.bench.flow import Flow
from app.desktop.theme import colour, shaded

_TONES: Final = {
    "approve": "good",
    "reject": "bad",
    "reopen": "warn",
    "set-aside": "warn",
    "question": "warn",
}


class HistoryPanel(QTextBrowser):
    def __init__(self, bench: Bench, flow: Flow) -> None:
        super().__init__()
        self._bench, self._flow = bench, flow
        self._shown = ""
        self.setAccessibleName("History")
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.document().setDocumentMargin(12)
        self.anchorClicked.connect(self._open)
        bench.changed.connect(self.refresh)
        bench.saving_changed.connect(self.refresh)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        parts = []
        if item := self._bench.item:
            view = item.view
            authors = [
                *(view.members[a.member_id].name for a in view.history.authors),
                *view.history.outside_authors,
            ]
            if authors:
                parts.append(f"<p>{shaded('muted', 'Authors: ' + ', '.join(authors))}</p>")
            for at, draft in reversed(list(enumerate(view.set_aside))):
                parts.append(
                    _entry(
                        "Draft set aside",
                        "warn",
                        view.me.name,
                        draft.row.created_at,
                        "",
                        {"Show": f"draft:{at}"},
                    )
                )
            from review.workflow import timeline

            several = len(old_revisions.comparable(item)) > 1
            for entry in reversed(timeline.entries(view.history, view.members, view.origin)):
                links = self._links(entry.revision, several) if entry.kind == "revision" else {}
                parts.append(
                    _entry(
                        entry.summary,
                        "muted" if entry.set_aside else _TONES.get(entry.kind, "text"),
                        entry.member,
                        entry.time,
                        entry.detail,
                        links,
                    )
                )
        text = "".join(parts) or shaded(
            "muted", "No revision yet. Submitting makes the first." if item else ""
        )
        if text != self._shown:
            self._shown = text
            self.setHtml(text)

    def _links(self, number: int, several: bool) -> dict[str, str]:
        links = {"Show": f"revision:{number}"}
        if several:
            links["Compare…"] = f"compare:{number}"
        if old_revisions.offers_restoring(self._bench, number):
            links["Restore"] = f"restore:{number}"
        return links | {"Export…": f"export:{number}"}

    def _ask_with_which(self, number: int) -> None:
        others = old_revisions.comparable(self._bench.item) if self._bench.item else []
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for other in (one for one in others if one != number):
            act = partial(old_revisions.compare, self._bench, number, other)
            menu.addAction(f"With {old_revisions.title(other)}", act)
        menu.popup(QCursor.pos() if self.underMouse() else self.mapToGlobal(self.rect().center()))

    def _export(self, number: int) -> None:
        from app.desktop.dialogs.writing_out import RevisionDialog

        if item := self._bench.item:
            RevisionDialog(self.window(), self._bench.desk, item.view, number).open()

    def _open(self, url: QUrl) -> None:
        if url.scheme() == "compare":
            self._ask_with_which(int(url.path()))
        elif url.scheme() == "export":
            self._export(int(url.path()))
        elif url.scheme() == "restore":
            old_revisions.restore(self._bench, int(url.path()))
        elif url.scheme() == "revision":
            old_revisions.look_at(self._bench, int(url.path()))
        elif self._bench.item:
            self._flow.look_at_draft(self._bench.item.view.set_aside[int(url.path())])


def _entry(summary: str, tone: str, member: str, time: datetime, detail: str, links: dict[str, str]) -> str:
    accent = colour("accent").name()
    offered = "&nbsp; ".join(
        f"<a href='{to}' style='color: {accent}'>{text}</a>" for text, to in links.items()
    )
    lines = [
        f"<b>{shaded(tone, summary)}</b>",
        shaded("muted", f"{member}, {time.astimezone():%d %b %Y, %H:%M}"),
        *([shaded("text", detail)] if detail else []),
        *([offered] if offered else []),
    ]
    return f"<p style='margin: 0 0 10px'>{'<br>'.join(lines)}</p>"
