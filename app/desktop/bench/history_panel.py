"""Every revision and verdict of the item, newest first."""

import html
from datetime import datetime
from typing import Final

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QTextBrowser

from app.desktop.bench.bench import Bench
from app.desktop.bench.flow import Flow
from app.desktop.theme import colour
from review.workflow import items

_TONES: Final = {"approve": "good", "reject": "bad", "reopen": "warn"}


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
                parts.append(f"<p>{_shaded('muted', 'Authors: ' + ', '.join(authors))}</p>")
            for at, draft in reversed(list(enumerate(view.set_aside))):
                parts.append(
                    _entry("Draft set aside", "warn", view.me.name, draft.row.created_at, "", f"draft:{at}")
                )
            for entry in reversed(items.entries(view.history, view.members)):
                link = f"revision:{entry.revision}" if entry.kind == "revision" else ""
                parts.append(
                    _entry(
                        entry.summary,
                        _TONES.get(entry.kind, "text"),
                        entry.member,
                        entry.time,
                        entry.detail,
                        link,
                    )
                )
        text = "".join(parts) or _shaded(
            "muted", "No revision yet. Submitting makes the first." if item else ""
        )
        if text != self._shown:
            self._shown = text
            self.setHtml(text)

    def _open(self, url: QUrl) -> None:
        if url.scheme() == "revision":
            self._flow.look_at_revision(int(url.path()))
        elif self._bench.item:
            self._flow.look_at_draft(self._bench.item.view.set_aside[int(url.path())])


def _shaded(tone: str, text: str) -> str:
    return f"<span style='color: {colour(tone).name()}; white-space: pre-wrap'>{html.escape(text)}</span>"


def _entry(summary: str, tone: str, member: str, time: datetime, detail: str, link: str) -> str:
    show = f" &nbsp;<a href='{link}' style='color: {colour('accent').name()}'>Show</a>" if link else ""
    lines = [
        f"<b>{_shaded(tone, summary)}</b>{show}",
        _shaded("muted", f"{member}, {time.astimezone():%d %b %Y, %H:%M}"),
    ]
    return (
        "<p style='margin: "
        f"0 0 10px'>{'<br>'.join([*lines, _shaded('text', detail)] if detail else lines)}</p>"
    )
