"""Works the real window as a person does: events go to the window, and Qt finds what is under them."""

import time
import weakref

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit
from shiboken6 import isValid

from app.desktop.background import Worker
from app.desktop.notice import Notice
from app.desktop.start import prepare

LEFT = Qt.MouseButton.LeftButton
NONE = Qt.KeyboardModifier.NoModifier

# Searching the window's children for the workers, after every event, took a tenth of a test's time.
_workers = weakref.WeakSet()
_make_worker = Worker.__init__


def _make_and_note_worker(worker, *arguments, **options):
    _make_worker(worker, *arguments, **options)
    _workers.add(worker)


Worker.__init__ = _make_and_note_worker


class Driver:
    def __init__(self, location, member):
        self._alarm = QTimer(singleShot=True, interval=20)
        self.window = prepare(location and str(location), member)
        self.window.setGeometry(0, 0, 1366, 768)
        assert QTest.qWaitForWindowExposed(self.window)
        self.settle()

    page = property(lambda self: self.window.view.bench_page)
    bench = property(lambda self: self.page.bench)
    canvas = property(lambda self: self.page.canvas)
    editor = property(lambda self: self.bench.editor)
    elements = property(lambda self: self.editor.document.elements)
    bounds = property(lambda self: [element.bounds for element in self.elements])
    name = property(lambda self: self.bench.item and self.bench.item.view.item.name)
    banner = property(lambda self: self.page.banner.text.text())
    notice = property(
        lambda self: "\n".join(one.text.text() for one in self.window.findChildren(Notice) if one.isVisible())
    )
    state = property(lambda self: self.page.main_buttons.state.text())
    shown_page = property(lambda self: self.window.view.pages.currentWidget())

    @property
    def dialog(self):
        shown = [
            one for one in QApplication.topLevelWidgets() if isinstance(one, QDialog) and one.isVisible()
        ]
        # Searching the window's children is slow, and only tells which of several is in front.
        if len(shown) < 2:
            return next(filter(self._owns, shown), None)
        return next((one for one in reversed(self.window.findChildren(QDialog)) if one.isVisible()), None)

    @property
    def listed(self):
        model = self.page.items.model
        return [model.listed(row).item.name for row in range(model.rowCount())]

    def close(self):
        while self.dialog:
            self.dialog.reject()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            assert time.monotonic() < deadline, "the window never got there"
            # A worker's result ends the wait at once. The timer is for what happens without an event.
            self._alarm.start()
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settle(self):
        """Until no background work is left, and the window in front has the keyboard."""

        def is_quiet():
            front = self.dialog or self.window
            if not front.isActiveWindow() and not QApplication.activePopupWidget():
                front.activateWindow()
                return False
            return not any(worker.pending and self._owns(worker) for worker in _workers)

        self.until(is_quiet)
        self.until(is_quiet)

    def _owns(self, part):
        while part is not None and part is not self.window and isValid(part):
            part = part.parent()
        return part is self.window

    def saved(self):
        self.until(lambda: not self.bench.autosave.unsaved)
        self.settle()

    def keys(self, *chords):
        for chord in chords:
            combination = QKeySequence(chord)[0]
            front = QApplication.activePopupWidget() or self.dialog or self.window
            key, held = combination.key(), combination.keyboardModifiers()
            QTest.keyClick(front.windowHandle(), Qt.Key.Key_Backtab if chord == "Shift+Tab" else key, held)
            self.settle()

    def type(self, text):
        for letter in text:
            if letter.isascii():
                QTest.keyClick((self.dialog or self.window).windowHandle(), letter)
            else:
                QApplication.sendEvent(
                    QApplication.focusWidget(), QKeyEvent(QEvent.Type.KeyPress, 0, NONE, letter)
                )
        self.settle()

    def fill(self, field, text):
        self.click(field)
        self.keys("Ctrl+A")
        self.type(str(text))

    def button(self, name):
        buttons = (self.dialog or self.window).findChildren(QAbstractButton)
        found = [one for one in buttons if one.isVisible() and name in (one.text(), one.accessibleName())]
        assert found, f"no button “{name}” is in sight"
        return found[-1]

    def click(self, target, at=None, held=NONE):
        widget = self.button(target) if isinstance(target, str) else target
        middle = QPoint(8, widget.height() // 2) if widget.inherits("QCheckBox") else widget.rect().center()
        top = widget.window()
        QTest.mouseClick(top.windowHandle(), LEFT, held, widget.mapTo(top, at or middle))
        self.settle()

    def click_row(self, view, row, x=60, held=NONE):
        self.click(view.viewport(), QPoint(x, view.visualRect(view.model().index(row, 0)).center().y()), held)

    def choose(self, box, text):
        """With the keyboard, which needs no popup."""
        box.setFocus()
        wanted = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert wanted >= 0, f"no choice “{text}”"
        for _ in range(abs(wanted - box.currentIndex())):
            self.keys("Down" if wanted > box.currentIndex() else "Up")

    def tab(self, title):
        tabs = self.page.inspector.tabs
        at = next(at for at in range(tabs.count()) if tabs.tabText(at).startswith(title))
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(at).center())

    def pick_in_file_dialog(self, path):
        """Answers the file dialog that the next click opens."""

        def answer():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QFileDialog):
                QTimer.singleShot(10, answer)
                return
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        QTimer.singleShot(10, answer)

    def on_screen(self, point):
        """Where a point of the image is in the window."""
        return self.canvas.mapTo(self.window, self.canvas.view.transform.map(QPointF(*point)).toPoint())

    def hover(self, point):
        QTest.mouseMove(self.window.windowHandle(), self.on_screen(point))

    def press(self, point, held=NONE, button=LEFT):
        self.hover(point)
        QTest.mousePress(self.window.windowHandle(), button, held, self.on_screen(point))

    def release(self, point, held=NONE, button=LEFT):
        self.hover(point)
        QTest.mouseRelease(self.window.windowHandle(), button, held, self.on_screen(point))
        self.settle()

    def tap(self, *points, held=NONE):
        for point in points:
            self.press(point, held)
            self.release(point, held)

    def double_tap(self, point):
        self.hover(point)
        QTest.mouseDClick(self.window.windowHandle(), LEFT, NONE, self.on_screen(point))
        self.settle()

    def drag(self, start, end, held=NONE):
        self.press(start, held)
        self.hover(((start[0] + end[0]) / 2, (start[1] + end[1]) / 2))
        self.release(end, held)

    def drag_pixels(self, start, by, button=LEFT):
        handle = self.window.windowHandle()
        QTest.mousePress(handle, button, NONE, start)
        QTest.mouseMove(handle, start + by)
        QTest.mouseRelease(handle, button, NONE, start + by)
        self.settle()

    def wheel(self, point, notches, held):
        at = QPointF(self.canvas.mapFrom(self.window, self.on_screen(point)))
        no_button, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, at, QPoint(), QPoint(0, 120 * notches), no_button, held, phase, False)
        QApplication.sendEvent(self.canvas, event)
        self.settle()

    def colour_at(self, point):
        return self.window.grab().toImage().pixelColor(self.on_screen(point)).getRgb()[:3]

    def export(self, title, out):
        self.keys("Ctrl+4")
        page = self.shown_page
        self.choose(page.target.format, title)
        self.fill(page.target.out, out)
        self.click(page.export_button)
        return page.report.whole_text
