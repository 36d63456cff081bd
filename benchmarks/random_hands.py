"""A seeded member who clicks, drags and types at random in the real window."""

import random
import time
from collections.abc import Callable
from typing import Final

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QTabBar,
    QWidget,
)

from annotators.core.document import Document, Element
from annotators.core.domain import Domain
from annotators.core.geometry import Point, enclose
from app.desktop.background import Worker
from app.desktop.bench.page import BenchPage
from app.desktop.command_table import MENUS
from app.desktop.window import MainWindow

_LEFT: Final = Qt.MouseButton.LeftButton
_NONE: Final = Qt.KeyboardModifier.NoModifier
_HELD: Final = (*[_NONE] * 6, Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.AltModifier)
_WORDS: Final = ("x", "2", "door", "a<b>&c", "word ", "\\alpha", "12.5")
_LOOSE_KEYS: Final = ("Return", "Esc", "Tab", "Backspace", "Space", "Down", "Up", "Home", "Ctrl+A", "Del")
# The rest of these menus ends the run, or reaches outside the workspace. So a new entry is left out too.
_ONLY: Final = {
    "&File": {
        "new_workspace",
        "import",
        "page.export",
        "convert",
        "verify",
        "score",
        "generate",
        "upkeep",
        "save",
    },
    "&Help": {"shortcuts"},
}
_NAP_SECONDS: Final = 0.002
_MOST_NAPS: Final = 60_000


class _Frames(QObject):
    """Qt's test events paint after each one. As on a real screen, many here pass between two frames."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._due = window, False
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return not self._due and event.type() == QEvent.Type.UpdateRequest

    def paint(self) -> None:
        self._due = True
        try:
            QApplication.sendEvent(self._window, QEvent(QEvent.Type.UpdateRequest))
        finally:
            self._due = False


class Hands:
    def __init__(self, window: MainWindow, domain: Domain, chance: random.Random) -> None:
        self.window, self._domain, self._chance = window, domain, chance
        # What the example in hand really shows, which is where a person would point.
        self.truth = Document()
        self.tools = ["tool.Select", *(f"tool.{tool.name}" for tool in domain.tools)]
        self.actions = [f"{domain.key}.{action.name}" for action in domain.actions]
        self.commands = {
            menu: [
                one.id
                for one in commands
                if one
                and one.id != "archive_dataset"
                and one.id in _ONLY.get(menu, [one.id])
                and domain.key in (one.domains or [domain.key])
            ]
            for menu, commands in MENUS.items()
        }
        self._held, self._modifier = False, _NONE
        self._frames, self._workers = _Frames(window), list[Worker]()

    @property
    def page(self) -> BenchPage:
        assert self.window.view
        return self.window.view.bench_page

    def step(self) -> str:
        """Does one thing, and returns its kind."""
        kind, act = self._choose()
        act()
        # People do not always wait for the window.
        if self._chance.random() < 0.15 and kind != "command":
            QApplication.processEvents()
        else:
            self._wait(lambda: self._workers)
        if self._chance.random() < 1 / 3:
            self._frames.paint()
        return kind

    def settle(self) -> None:
        """Looking for the workers is slow, so a step waits only for those that were found here."""
        self._wait(lambda: self.window.findChildren(Worker))
        self._workers = self.window.findChildren(Worker)

    def _wait(self, workers: Callable[[], list[Worker]]) -> None:
        quiet = 0
        for _ in range(_MOST_NAPS):
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            front = QApplication.activeModalWidget() or self.window
            if not (active := front.isActiveWindow() or QApplication.activePopupWidget()):
                front.activateWindow()
            quiet = quiet + 1 if active and not any(worker.pending for worker in workers()) else 0
            if quiet == 2:
                return
            if not quiet:
                time.sleep(_NAP_SECONDS)
        raise TimeoutError("The window never came to rest.")

    def put_down(self) -> None:
        """Lets go of the mouse, and leaves every menu and dialog."""
        if self._held:
            self._release(self._point())
        while (front := self._front()) is not self.window:
            front.close()
            self.settle()

    def _choose(self) -> tuple[str, Callable[[], object]]:
        chance, page, front = self._chance, self.page, self._front()
        if self._held and (front is not self.window or chance.random() < 0.6):
            return "drag", lambda: self._release(self._point())
        if front is not self.window:
            return "dialog", self._in_dialog
        if not page.canvas.isVisible():
            return "command", lambda: self._command(["page.annotate", "page.annotate", "next", "previous"])
        if isinstance(QApplication.focusWidget(), QLineEdit) and chance.random() < 0.8:
            return "typing", self._type
        if page.canvas.is_drawing and chance.random() < 0.8:
            return ("click", self._click) if chance.random() < 0.9 else ("key", lambda: self._key("Return"))
        if not page.bench.editable and chance.random() < 0.4:
            ways = ["approve", "reject", "fix", "recall", "reopen", "withdraw", "next", "page.annotate"]
            return "command", lambda: self._command([*ways, *chance.sample(self.commands["&Comments"], 4)])
        kinds: list[tuple[int, str, Callable[[], object]]] = [
            (20, "drag", self._drag),
            (14, "click", self._click),
            (2, "click", self._double_click),
            (2, "drag", self._press),
            (1, "drag", self._pan),
            (1, "click", self._context_menu),
            (5, "panel", lambda: self._poke(page)),
            (2, "key", lambda: self._key(chance.choice(_LOOSE_KEYS))),
            (6, "undo", lambda: self._command(["undo", "undo", "redo"])),
            (4, "item change", lambda: self._command(["next", "next", "previous", "next_to_do"])),
            (9, "command", lambda: self._command(self.tools)),
            (13, "command", lambda: self._command(self.actions)),
            (3, "command", lambda: self._command(["next_element", "next_element", "select_all"])),
            (8, "command", lambda: self._command(self.commands["&Edit"] + self.commands["&Tools"])),
            (2, "command", lambda: self._command(self.commands["&Item"] + ["submit"] * 4)),
            (4, "command", lambda: self._command([one for menu in self.commands.values() for one in menu])),
            (1, "command", lambda: self._command(["page.review"])),
            (1, "member change", self._change_member),
        ]
        return chance.choices(kinds, [weight for weight, *_ in kinds])[0][1:]

    def _front(self) -> QWidget:
        dialogs = (w for w in QApplication.topLevelWidgets() if isinstance(w, QDialog) and w.isVisible())
        return (
            QApplication.activePopupWidget() or QApplication.activeModalWidget() or next(dialogs, self.window)
        )

    def _command(self, among: list[str]) -> None:
        """By its key if it has one, and otherwise as its menu would."""
        commands = self.window.commands
        if possible := [one for one in among if commands[one].isEnabled()]:
            chosen = self._chance.choice(possible)
            if keys := commands.keys(chosen):
                if self._chance.random() < 0.9:
                    self.page.canvas.setFocus()
                self._key(self._chance.choice(keys))
            else:
                commands[chosen].trigger()

    def _key(self, chord: str) -> None:
        both = QKeySequence(chord)[0]  # type: ignore[index]
        key = Qt.Key.Key_Backtab if chord == "Shift+Tab" else both.key()
        if (front := self._front()) is self.window:
            QTest.keyClick(self.window.windowHandle(), key, both.keyboardModifiers())
        else:
            # PySide may hand out a dead wrapper for the handle of a menu.
            QTest.keyClick(front, key, both.keyboardModifiers())

    def _type(self) -> None:
        if self._chance.random() < 0.7:
            for letter in self._chance.choice(_WORDS):
                QTest.keyClick(self.window.windowHandle(), letter)  # type: ignore[call-overload]
        if self._chance.random() < 0.8:
            self._key(self._chance.choice(["Return", "Return", "Return", "Tab", "Esc"]))

    def _in_dialog(self) -> None:
        """A menu's entry is chosen. A dialog is only looked through, since its buttons write files."""
        if QApplication.activePopupWidget():
            for chord in ["Down"] * self._chance.randrange(6) + [self._chance.choice(["Return", "Esc"])]:
                self._key(chord)
        elif self._chance.random() < 0.3:
            self._key("Tab")
        else:
            self._front().close()

    def _poke(self, within: QWidget) -> None:
        kinds = (QAbstractButton, QAbstractItemView, QTabBar, QLineEdit, QComboBox)
        parts = [w for w in within.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible()]
        part = self._chance.choice(parts)
        spot = QPoint(self._chance.randint(0, part.width()), self._chance.randint(0, min(part.height(), 150)))
        QTest.mouseClick(self.window.windowHandle(), _LEFT, _NONE, part.mapTo(self.window, spot))

    def _change_member(self) -> None:
        """Mostly to the first, who may also add labels."""
        assert self.window.view
        desk = self.window.view.desk
        desk.switch_member(self._chance.choice([desk.overview.members[0], *desk.overview.members]).id)

    def _point(self) -> QPoint:
        """Often on a handle, an element or the ink, since most of a canvas is blank."""
        chance, canvas = self._chance, self.page.canvas
        document = canvas.editor.document
        aims: list[list[Point]] = [
            [handle.at for one in canvas.editor.selected[:1] for handle in one.handles(1.0)],
            [stroke.points[len(stroke.points) // 2] for stroke in canvas.ink.strokes] if canvas.ink else [],
        ]
        drawn = [canvas.content.scene.figure(one.id).bounds for one in self._some(document, 2)]
        true = [
            enclose(handle.at for handle in some)
            for one in self._some(self.truth, 1)
            if (some := one.handles(1.0))
        ]
        aims += [
            [((x0 + x1) / 2, (y0 + y1) / 2)] * 2 + [(x0, y0), (x1, y1)] for x0, y0, x1, y1 in drawn + true
        ]
        if aim := chance.choice([*filter(None, aims), []]):
            spot = canvas.view.transform.map(QPointF(*chance.choice(aim)))
            if canvas.rect().toRectF().contains(spot):
                return canvas.mapTo(self.window, spot.toPoint())
        anywhere = QPoint(chance.randrange(canvas.width()), chance.randrange(canvas.height()))
        return canvas.mapTo(self.window, anywhere)

    def _some(self, document: Document, count: int) -> list[Element]:
        return self._chance.choices(document.elements, k=count) if document.elements else []

    def _press(self, button: Qt.MouseButton = _LEFT) -> QPoint:
        at, self._modifier, self._held = self._point(), self._chance.choice(_HELD), True
        QTest.mouseMove(self.window.windowHandle(), at)
        QTest.mousePress(self.window.windowHandle(), button, self._modifier, at)
        return at

    def _release(self, at: QPoint, button: Qt.MouseButton = _LEFT) -> None:
        self._held = False
        QTest.mouseMove(self.window.windowHandle(), at)
        QTest.mouseRelease(self.window.windowHandle(), button, self._modifier, at)

    def _click(self) -> None:
        self._release(self._press())

    def _double_click(self) -> None:
        QTest.mouseDClick(self.window.windowHandle(), _LEFT, _NONE, self._point())

    def _drag(self) -> None:
        start, end = self._press(), self._point()
        if self._chance.random() < 0.1:
            # Past the canvas.
            end = QPoint(*map(self._chance.randrange, (self.window.width(), self.window.height())))
        for _ in range(self._chance.choice([0, 1, 1, 3])):
            aside = QPoint(self._chance.randint(-40, 40), self._chance.randint(-40, 40))
            QTest.mouseMove(self.window.windowHandle(), (start + end) / 2 + aside)
            if self._chance.random() < 0.15:
                self._frames.paint()
        self._release(end)

    def _pan(self) -> None:
        self._press(Qt.MouseButton.MiddleButton)
        self._release(self._point(), Qt.MouseButton.MiddleButton)

    def _context_menu(self) -> None:
        canvas = self.page.canvas
        at = canvas.mapFrom(self.window, self._point())
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, canvas.mapToGlobal(at))
        QApplication.sendEvent(canvas, event)
