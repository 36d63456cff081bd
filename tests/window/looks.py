"""What can be told about a page or a dialog without looking at it: names, keyboard, and room for the text."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QKeySequenceEdit,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QSlider,
    QTabBar,
    QTextBrowser,
    QTextEdit,
    QWidget,
)

from annotators.canvas.parts import ElidedLabel
from annotators.canvas.widget import Canvas

# What the frame and a panel of the desktop leave of 1366x768.
ROOM = (1358, 728)
_WHOLE = (QComboBox, QAbstractSpinBox, QAbstractItemView, QTabBar)
_CONTROLS = (*_WHOLE, QAbstractButton, QLineEdit, QPlainTextEdit, QTextEdit, QSlider)
# Pictures are slow, and what is styled alike shows the keyboard alike.
_tried = set()


def faults(top):
    shown = [one for one in top.findChildren(QWidget) if one.isVisible() and one.window() is top]
    controls = [one for one in shown if _is_control(one)]
    found = [f"{_called(one)} has no accessible name" for one in controls if not _name(one)]
    found += [f"{_called(one)} {how}" for one in shown if (how := _clipped(one))]
    least = top.size() if top.parent() else top.minimumSizeHint()
    if least.width() > ROOM[0] or least.height() > ROOM[1]:
        found.append(f"it takes {least.width()}x{least.height()}")
    return found + _tab_faults(top, [one for one in controls if one.isEnabled()])


def _is_control(widget):
    if isinstance(widget, QHeaderView) or widget.objectName().startswith("qt_scrollarea"):
        return False
    parent = widget.parentWidget()
    if isinstance(parent, (*_WHOLE, QLineEdit, QKeySequenceEdit)):
        return False
    takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
    return isinstance(widget, _CONTROLS) or bool(takes_tab and not isinstance(widget, QScrollArea))


def _name(widget):
    if isinstance(widget, QTabBar):
        return widget.tabText(0)
    # A combo box passes its value off as its name.
    if isinstance(widget, QComboBox):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def _called(widget):
    text = widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""
    return f"{type(widget).__name__} “{(widget.accessibleName() or text)[:50]}”"


def _clipped(widget):
    if isinstance(widget, QLabel) and widget.text() and not isinstance(widget, ElidedLabel):
        if widget.wordWrap():
            room = widget.contentsRect()
            needed = widget.fontMetrics().boundingRect(
                QRect(0, 0, room.width(), 0), Qt.TextFlag.TextWordWrap, widget.text()
            )
            return "is too low for its text" * (needed.height() > room.height() + 1)
        return "is narrower than its text" * (widget.width() < widget.sizeHint().width() - 1)
    if isinstance(widget, QAbstractButton) and widget.text():
        return "is narrower than its text" * (widget.width() < widget.sizeHint().width() - 4)
    if isinstance(widget, QComboBox) and not widget.isEditable():
        needed = widget.fontMetrics().horizontalAdvance(widget.currentText())
        return f"cuts “{widget.currentText()}” short" * (needed > widget.width() - 30)
    if isinstance(widget, QScrollArea) and widget.widget():
        hidden = widget.horizontalScrollBarPolicy() == Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        return "is narrower than its content" * (
            hidden and widget.widget().width() > widget.viewport().width()
        )
    if isinstance(widget, QAbstractScrollArea):
        return "scrolls sideways" * widget.horizontalScrollBar().isVisible()
    return ""


def _tab_faults(top, controls):
    """Tab must come to every control, show that it has, and leave again. Arrows go round radio buttons."""
    if not controls:
        return []
    met, found = set(), []
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
        controls[0].setFocus(Qt.FocusReason.TabFocusReason)
        walked = []
        # On the canvas, Tab goes through the elements. F6 leaves it, and Shift+Tab comes round the other way.
        while (now := QApplication.focusWidget()) not in walked and not isinstance(now, Canvas):
            walked.append(now)
            before = _style(now) not in _tried and _picture(now)
            _tried.add(_style(now))
            # In a text, it first goes through the links.
            for _ in range(30 if isinstance(now, QTextBrowser) else 1):
                if now.hasFocus():
                    QTest.keyClick(top.windowHandle(), key)
            if now.hasFocus() and len(controls) > 1:
                found.append(f"{_called(now)} keeps the Tab key")
            elif before and not now.hasFocus() and before == _picture(now):
                found.append(f"{_called(now)} does not show that it has the keyboard")
        met.update([*walked, now])
        if not isinstance(now, Canvas):
            break
    missed = [one for one in controls if one not in met and not isinstance(one, QRadioButton)]
    return found + [f"{_called(one)} is not reached by Tab" for one in missed]


def _style(widget):
    role, checked, count, text = map(widget.property, ("role", "checked", "count", "text"))
    return type(widget), role, checked, count == 0, text == ""


def _picture(widget):
    return widget.grab().toImage()
