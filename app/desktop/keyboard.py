"""What Tab and Enter do, alike in the window and in its dialogs."""

from collections.abc import Iterator
from typing import Final

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QLayout, QPushButton, QScrollArea, QWidget

from annotators.canvas.parts import TAB_ONLY
from app.desktop.notice import Notice

_ENTER: Final = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class EnterPressesButtons(QObject):
    """The button that has the keyboard, where Qt would press a dialog's main button, or none."""

    def __init__(self, top: QWidget) -> None:
        super().__init__(top)
        self._aimed_at: QWidget | None = None
        top.installEventFilter(self)

    def eventFilter(self, top: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and isinstance(top, QWidget) and event.key() in _ENTER):
            return False
        aimed_at, focused = self._aimed_at, top.focusWidget()
        # This comes before the press, on which a field may give the keyboard to a button.
        self._aimed_at = focused if event.type() == QEvent.Type.ShortcutOverride else None
        if event.type() != QEvent.Type.KeyPress or focused is not aimed_at:
            return False
        plain = not event.isAutoRepeat() and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if isinstance(focused, QPushButton) and plain:
            focused.click()
        return isinstance(focused, QPushButton)


def follow_tab(top: QWidget, forward: bool) -> bool:
    """Goes in the order of the layout, where Qt goes in the order in which controls were made.

    Returns False if no Tab can be the cause: Qt also asks when a control loses the keyboard by going away.
    """
    focused, shown = top.focusWidget(), list(_in_order(top))
    if focused not in shown:
        return False
    at = shown.index(focused)
    others = shown[at + 1 :] + shown[:at]
    for one in others if forward else reversed(others):
        if _is_stop(one) and not _are_alternatives(one, focused):
            top.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            for notice in top.findChildren(Notice) if one.property(TAB_ONLY) else ():
                if notice.isAncestorOf(one):
                    notice.await_keyboard()
            one.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
            for area in top.findChildren(QScrollArea):
                if area.isAncestorOf(one):
                    area.ensureWidgetVisible(one)
            break
    return True


def _is_stop(widget: QWidget) -> bool:
    takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    return bool(takes_tab or widget.property(TAB_ONLY)) and not widget.focusProxy()


def _are_alternatives(one: QWidget, other: QWidget) -> bool:
    """Arrows go between these."""
    exclusive = all(isinstance(part, QAbstractButton) and part.autoExclusive() for part in (one, other))
    return exclusive and one.parent() is other.parent()


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    children = (one for one in widget.children() if isinstance(one, QWidget) and not one.isWindow())
    loose = {one for one in children if one.isVisible() and one.isEnabled()}
    layout = widget.layout()
    placed = [] if layout is None else list(_placed(layout, loose))
    for child in (*placed, *sorted(loose, key=lambda one: (one.y(), one.x()))):
        yield from _in_order(child)


def _placed(layout: QLayout, loose: set[QWidget]) -> Iterator[QWidget]:
    """Takes them out of `loose`.

    Not with `itemAt`: PySide keeps what that gives after Qt has freed it, and later hands it out in place of
    whatever object is made at the same address.
    """
    parts: dict[int, QWidget | QLayout] = {at: one for one in loose if (at := layout.indexOf(one)) >= 0}
    loose.difference_update(parts.values())
    inner = (one for one in layout.children() if isinstance(one, QLayout))
    parts |= {at: one for one in inner if (at := layout.indexOf(one)) >= 0}
    places = list(parts)
    places.sort(key=layout.getItemPosition if isinstance(layout, QGridLayout) else None)  # type: ignore[arg-type]
    for part in map(parts.__getitem__, places):
        yield from _placed(part, loose) if isinstance(part, QLayout) else (part,)
