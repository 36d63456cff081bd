"""Every version of the guideline and the labels, with what changed. It leaves the window usable."""

import html
from collections.abc import Callable
from functools import partial
from typing import Final, NamedTuple, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QTabWidget, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import row, styled
from annotators.core.guideline import picture_names
from annotators.core.labels import LabelSet
from app.desktop.background import explain
from app.desktop.bench.rules_panel import News
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.guideline_view import GuidelineView, Images, decoded
from app.desktop.theme import colour
from app.desktop.widgets import button
from app.wording import counted
from review.workflow import rule_versions
from review.workflow.datasets import Dataset
from review.workflow.filters import Criteria
from review.workflow.rule_versions import KINDS, TITLES, Changes, Rules, Version
from review.workflow.text_changes import Line
from storage.versions import Versions

T = TypeVar("T")

_MOST_SHOWN: Final = 2000


class _Entry(NamedTuple):
    since: Versions
    until: Versions
    # None for the member's news.
    version: Version | None = None


class RuleVersionsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        dataset: Dataset,
        news: News,
        list_items: Callable[[Criteria], object],
        *,
        in_full: bool = False,
    ) -> None:
        super().__init__(parent, "Guideline and labels")
        self._desk, self._dataset, self._news, self._list_items = desk, dataset, news, list_items
        self._entries: list[_Entry] = []
        self._in_full = in_full
        self.list = styled(QListWidget(), "boxed")
        self.list.setAccessibleName("Versions")
        self.list.setFixedWidth(270)
        self.list.setSpacing(2)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.changes, self.whole = (
            styled(GuidelineView("What changed"), "boxed"),
            styled(GuidelineView("In full"), "boxed"),
        )
        self.tabs = QTabWidget()
        self.tabs.addTab(self.changes, "What changed")
        self.tabs.addTab(self.whole, "In full")
        self.tabs.setCurrentIndex(int(in_full))
        self.list_button = button("", self._list_validated)
        self.list_button.hide()
        self.lay_out(row(self.list, self.tabs, spacing=16), buttons=[self.list_button], closing="Close")
        self.list_button.setDefault(False)
        self.resize(960, 620)
        self.list.currentRowChanged.connect(self._load)
        self.tabs.currentChanged.connect(self._load)
        desk.leaving.connect(self.reject)
        workspace = desk.workspace
        self._fetch(lambda: [rule_versions.history(workspace, dataset, of) for of in KINDS], self._list)

    def _fetch(self, task: Callable[[], T], take: Callable[[T], object]) -> None:
        self._desk.lister.run(
            task,
            lambda result: take(result) if isValid(self) else None,
            lambda error: self.problem.setText(explain(error)) if isValid(self) else None,
        )

    def _list(self, histories: list[list[Version]]) -> None:
        now, titles = rule_versions.in_force(self._dataset), []
        if unread := self._news.unread:
            self._entries.append(_Entry(*unread))
            titles.append(f"Since you last worked\nThe {rule_versions.subject(*unread)} changed")
        first = len(titles) if self._in_full else 0
        for one in (one for history in histories for one in reversed(history)):
            since, until = (now._replace(**{one.of: number}) for number in (one.number - 1, one.number))
            self._entries.append(_Entry(since, until, one))
            title, day = f"{TITLES[one.of].capitalize()}, version {one.number}", one.time.astimezone()
            titles.append(f"{title}{' (in force)' * (until == now)}\n{day.day} {day:%b %Y}, {one.member}")
        self.list.addItems(titles)
        self.list.setCurrentRow(first)

    def _load(self) -> None:
        if self.list.currentRow() < 0:
            return
        entry, workspace, dataset = self._entries[self.list.currentRow()], self._desk.workspace, self._dataset
        count = entry.version.validated if entry.version else 0
        self.list_button.setVisible(bool(count))
        self.list_button.setText(f"List the {counted(count, 'item')} validated under it")
        self.list_button.setAccessibleName(self.list_button.text())

        def changes() -> tuple[Changes, Images]:
            found = rule_versions.changes(workspace, dataset, entry.since, entry.until)
            return found, decoded(found.pictures)

        def whole() -> tuple[Rules, Images]:
            found = rule_versions.rules_at(workspace, dataset, entry.until)
            return found, decoded(found.pictures)

        if self.tabs.currentWidget() is self.changes:
            self._fetch(changes, partial(self._show_changes, entry))
        else:
            self._fetch(whole, partial(self._show_whole, entry))

    def _show_changes(self, entry: _Entry, found: tuple[Changes, Images]) -> None:
        self.changes.present_html(_changes_html(*found), found[1])
        if entry.version is None:
            self._news.mark_seen(entry.until)

    def _show_whole(self, entry: _Entry, found: tuple[Rules, Images]) -> None:
        rules, images = found
        only_labels = entry.since.guideline == entry.until.guideline
        if only_labels:
            self.whole.present_html(_labels_html(rules.labels), {})
        else:
            self.whole.present(rules.guideline or "*This version is empty.*", images)

    def _list_validated(self) -> None:
        if version := self._entries[self.list.currentRow()].version:
            number = str(version.number)
            self._list_items(
                Criteria(guideline=number) if version.of == "guideline" else Criteria(label_set=number)
            )
            self.accept()


def _changes_html(changes: Changes, images: Images) -> str:
    parts = []
    if changes.labels:
        rows = "".join(f"<li>{html.escape(said)}</li>" for said in changes.labels[:_MOST_SHOWN])
        parts += [_heading("Labels", changes.since.label_set, changes.until.label_set)]
        parts += [f"<ul>{rows}</ul>", _more(len(changes.labels))]
    if changes.guideline:
        rows = "".join(_line_html(line, images) for line in changes.guideline[:_MOST_SHOWN])
        parts += [_heading("Guideline", changes.since.guideline, changes.until.guideline)]
        parts += [
            f"<table width='100%' cellspacing='0' cellpadding='4'>{rows}</table>",
            _more(len(changes.guideline)),
        ]
    return "".join(parts) or "<p>No word and no label differs.</p>"


def _heading(title: str, since: int, until: int) -> str:
    return f"<h3>{title}, version {f'{since} to ' * bool(since)}{until}</h3>"


def _line_html(line: Line, images: Images) -> str:
    if line.kind not in ("added", "removed"):
        text = html.escape(line.text) or "…"
        text = f"<b>{text.lstrip('# ')}</b>" if line.kind == "heading" else text
        return f"<tr><td></td><td style='color: {colour('muted').name()}'>{text}</td></tr>"
    sign, tone, tag = ("+", "good", "u") if line.kind == "added" else ("−", "bad", "s")
    text = "".join(
        f"<b><{tag}>{html.escape(piece)}</{tag}></b>" if differs else html.escape(piece)
        for piece, differs in line.pieces
    )
    for name in picture_names(line.text):
        text = text.replace(f"({name})", "") + f"<br><img src='{name}'>" * (name in images)
    return (
        f"<tr bgcolor='{colour(f'{tone}_wash').name()}'><td width='14' style='color: {colour(tone).name()}'>"
        f"<b>{sign}</b></td><td style='white-space: pre-wrap'>{text}</td></tr>"
    )


def _labels_html(labels: LabelSet) -> str:
    rows = []
    for number, one in enumerate(labels.labels[:_MOST_SHOWN]):
        notes = (
            "retired" * one.retired,
            f"was {', '.join(one.former_names)}" * bool(one.former_names),
            "has text" * one.has_text,
            f"attributes: {', '.join(attribute.name for attribute in one.attributes)}" * bool(one.attributes),
        )
        rows.append(
            f"<tr><td align='right'>{number}</td><td style='color: {colour(one.colour).name()}'>■</td>"
            f"<td>{html.escape(one.name)}</td><td style='color: {colour('muted').name()}'>"
            f"{html.escape('; '.join(filter(None, notes)))}</td></tr>"
        )
    return (
        f"<table cellpadding='4'>{''.join(rows)}</table>{_more(len(labels))}" if rows else "<p>No labels.</p>"
    )


def _more(count: int) -> str:
    return f"<p>… and {count - _MOST_SHOWN:,} more. The command line lists all.</p>" * (count > _MOST_SHOWN)
