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
    children = [one for one in widget.children() if isinstance(one, QWidget) and not one.isWindow()]
    layout = widget.layout()
    placed = [] if layout is None else list(_placed(layout))
    loose = sorted(set(children) - set(placed), key=lambda one: (one.y(), one.x()))
    for child in (*placed, *loose):
        if child.isVisible() and child.isEnabled():
            yield from _in_order(child)


def _placed(layout: QLayout) -> Iterator[QWidget]:
    places = list(range(layout.count()))
    if isinstance(layout, QGridLayout):
        places.sort(key=layout.getItemPosition)  # type: ignore[arg-type]
    for item in filter(None, map(layout.itemAt, places)):
        if widget := item.widget():
            yield widget
        elif (inner := item.layout()) is not None:
            yield from _placed(inner)
