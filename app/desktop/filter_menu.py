"""The menu that narrows a list or a search by tags and versions, and saves and recalls its filter."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Final, Protocol

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu
from shiboken6 import isValid

from app.desktop.desk import Desk
from app.desktop.widgets import caption
from review.workflow import saved_filters, tags
from review.workflow.filters import EVERYTHING, OLD, Criteria
from review.workflow.saved_filters import Saved
from storage.records import folded

# A longer menu would not fit a small screen. The others are typed.
_MOST_LISTED: Final = 18
_WIDEST_PIXELS: Final = 360


class Filtered(Protocol):
    @property
    def criteria(self) -> Criteria: ...

    def apply(self, criteria: Criteria) -> None: ...

    def save_filter(self) -> None: ...

    def export_listed(self) -> None: ...

    def reopen_listed(self) -> None: ...

    def tag_listed(self) -> None: ...


def fill(menu: QMenu, desk: Desk, host: Filtered, *, with_label_and_author: bool) -> None:
    """Each time that it opens. Tags and saved filters come from the database a moment later."""
    for old in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        old.deleteLater()
    menu.clear()
    dataset, now = desk.dataset, host.criteria
    if dataset is None:
        return
    if with_label_and_author:
        known = dataset.labels.get(now.label)
        now = replace(now, label=known.name if known else now.label)
        _one_of(menu.addMenu("Label"), host, now, "label", [(one.name, one.name) for one in dataset.labels])
        _one_of(
            menu.addMenu("Author"), host, now, "author", [(m.name, m.name) for m in desk.overview.members]
        )
    by_tag, under = menu.addMenu("Tag"), menu.addMenu("Validated under")
    _versions(under.addMenu("Guideline"), host, now, "guideline", dataset.guideline_version)
    _versions(under.addMenu("Labels"), host, now, "label_set", dataset.label_set_version)
    menu.addAction("Clear the filter", partial(host.apply, EVERYTHING)).setEnabled(bool(now))
    menu.addSeparator()
    saved = menu.addMenu("Saved filters")
    menu.addAction("Save or delete a filter…", host.save_filter)
    menu.addSeparator()
    menu.addAction("Export these items…", host.export_listed)
    menu.addAction("Split or tag for these items…", host.tag_listed).setEnabled(
        desk.holds("admin", "contributor", "designer")
    )
    menu.addAction("Reopen these items…", host.reopen_listed).setEnabled(
        desk.holds("admin", "designer", "validator")
    )

    def arrive(found: tuple[dict[str, dict[str, int]], list[Saved]]) -> None:
        if isValid(by_tag):
            _tags(by_tag, host, now, found[0])
            _saved(saved, host, now, found[1])

    for waiting in (by_tag, saved):
        _note(waiting, "Looking…")
    workspace = desk.workspace
    desk.lister.run(
        lambda: (tags.spread(workspace, dataset.id), saved_filters.all_of(workspace, dataset.id)), arrive
    )


def _one_of(
    menu: QMenu, host: Filtered, now: Criteria, field: str, choices: Sequence[tuple[str, str]]
) -> None:
    for text, value in [("Any", ""), *choices]:
        _choice(menu, text, getattr(now, field) == value, partial(host.apply, replace(now, **{field: value})))


def _versions(menu: QMenu, host: Filtered, now: Criteria, field: str, latest: int) -> None:
    shown = range(latest, max(latest - _MOST_LISTED, 0), -1)
    choices = [(f"Version {number}{' (in force)' * (number == latest)}", str(number)) for number in shown]
    _one_of(menu, host, now, field, [("Any earlier version", OLD), *choices])


def _tags(menu: QMenu, host: Filtered, now: Criteria, spread: Mapping[str, Mapping[str, int]]) -> None:
    menu.clear()
    wanted = dict(now.tags)
    for name in dict.fromkeys([*spread, *wanted]):
        counts, chosen = spread.get(name, {}), wanted.get(name)
        values = menu.addMenu(_short(menu, name))

        def toggle(value: str, name: str = name, chosen: tuple[str, ...] = chosen or ()) -> None:
            """Several values can be ticked, and any of them counts."""
            after = tuple(one for one in chosen if one != value) if value in chosen else (*chosen, value)
            host.apply(now.with_tag(name, after or None))

        _choice(values, "Any, or none", chosen is None, partial(host.apply, now.with_tag(name, None)))
        _choice(values, "Any value", chosen == (), partial(host.apply, now.with_tag(name, ())))
        _choice(values, "Not set", "" in (chosen or ()), partial(toggle, ""))
        values.addSeparator()
        commonest = set(sorted(counts, key=lambda value: -counts[value])[:_MOST_LISTED])
        for value in dict.fromkeys([*filter(commonest.__contains__, counts), *filter(None, chosen or ())]):
            count = f"\t{counts.get(value, 0):,}"
            _choice(values, value, value in (chosen or ()), partial(toggle, value), count)
        if len(counts) > _MOST_LISTED:
            values.addAction(
                f"Another of the {len(counts):,}…", partial(_ask_value, menu, list(counts), toggle)
            )
    if menu.isEmpty():
        _note(menu, "No item has a tag yet")


def _ask_value(menu: QMenu, values: list[str], take: Callable[[str], None]) -> None:
    def arrive(typed: str) -> None:
        alike = (value for value in values if folded(value) == folded(typed.strip()))
        if typed.strip():
            take(typed if typed in values else next(alike, typed.strip()))

    owner = menu.parentWidget()
    while owner and owner.isWindow() and isinstance(owner, QMenu):
        owner = owner.parentWidget()
    dialog = QInputDialog(owner)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Filter by a tag")
    dialog.setLabelText("The value:")
    dialog.setComboBoxEditable(True)
    dialog.setComboBoxItems(values)
    dialog.textValueSelected.connect(arrive)
    dialog.open()


def _saved(menu: QMenu, host: Filtered, now: Criteria, saved: Sequence[Saved]) -> None:
    menu.clear()
    for one in saved:
        _choice(menu, one.name, one.criteria == now, partial(host.apply, one.criteria))
    if not saved:
        _note(menu, "None is saved yet")


def _choice(menu: QMenu, text: str, checked: bool, act: Callable[[], object], beside: str = "") -> None:
    action = menu.addAction(_short(menu, text) + beside)
    action.triggered.connect(lambda: act())
    action.setCheckable(True)
    action.setChecked(checked)


def _short(menu: QMenu, text: str) -> str:
    return caption(menu.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_PIXELS))


def _note(menu: QMenu, text: str) -> None:
    menu.addAction(text).setEnabled(False)
