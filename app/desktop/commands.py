"""Turns the table of commands into actions, menus and buttons, and keeps their keys."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QPushButton, QWidget

from annotators.canvas.parts import tip
from app.desktop import widgets
from app.desktop.command_table import MENUS, Command
from app.desktop.settings import Settings


class Commands(QObject):
    keys_changed = Signal()

    def __init__(self, window: QMainWindow, settings: Settings) -> None:
        super().__init__(window)
        self._settings = settings
        self.table = {command.id: command for menu in MENUS.values() for command in menu if command}
        self._actions: dict[str, QAction] = {}
        self._handlers: dict[str, Callable[[], object]] = {}
        self._lasting: dict[str, Callable[[], object]] = {}
        self._facts: dict[str, bool] = {"": True}
        # A newer version may give a new command a key that the user has chosen. Qt would then run neither.
        for command_id in [one for one in settings.shortcuts if one in self.table]:
            self._take_from_rivals(command_id, self.keys(command_id))
        for title, commands in MENUS.items():
            menu = window.menuBar().addMenu(title)
            for command in commands:
                if command is None:
                    menu.addSeparator()
                    continue
                action = self._actions[command.id] = self._make(command)
                if command.listed:
                    menu.addAction(action)
                if not command.on_canvas:
                    window.addAction(action)
        self.set_domain("")

    def __getitem__(self, command_id: str) -> QAction:
        return self._actions[command_id]

    def bind(self, command_id: str, handler: Callable[[], object]) -> None:
        self._handlers[self.table[command_id].id] = handler

    def keep_bound(self) -> None:
        """What is bound so far is the window's own. The rest is a workspace's, and goes with it."""
        self._lasting = dict(self._handlers)

    def unbind_workspace(self) -> None:
        """Its handlers would keep its image, its undo steps and its pages alive."""
        self._handlers = dict(self._lasting)
        self.set_domain("")

    def attach_canvas(self, canvas: QWidget) -> None:
        canvas.addActions([self[command.id] for command in self.table.values() if command.on_canvas])

    def set_facts(self, facts: dict[str, bool]) -> None:
        """Turns each command on or off by the fact that it needs."""
        changed = {name for name, holds in facts.items() if self._facts.get(name, False) != holds}
        self._facts |= facts
        for command in self.table.values():
            if command.needs in changed:
                self[command.id].setEnabled(facts[command.needs])

    def set_domain(self, key: str) -> None:
        """A hidden action is off, and leaves its keys to the others."""
        for command in self.table.values():
            if command.domains:
                self[command.id].setVisible(key in command.domains)

    def clear_facts(self) -> None:
        self.set_facts({name: False for name in self._facts if name})

    def keys(self, command_id: str) -> list[str]:
        return self._settings.shortcuts.get(command_id, list(self.table[command_id].keys))

    def key_name(self, command_id: str) -> str:
        return next(map(key_name, self.keys(command_id)), "")

    def with_key(self, text: str, command_id: str) -> str:
        """Such as "Resolve (F4)"."""
        return f"{text} ({key})" if (key := self.key_name(command_id)) else text

    def rivals(self, command_id: str, key: str) -> list[Command]:
        """The commands that have this key at a time when this one could be on."""
        mode, domains = self.table[command_id].mode, set(self.table[command_id].domains)
        return [
            other
            for other in self.table.values()
            if other.id != command_id
            and (not mode or other.mode in ("", mode))
            and not (domains and other.domains and domains.isdisjoint(other.domains))
            and QKeySequence(key) in map(QKeySequence, self.keys(other.id))
        ]

    def set_keys(self, command_id: str, keys: Sequence[str]) -> None:
        """Takes the keys from any command that had them."""
        self._take_from_rivals(command_id, keys)
        self._settings.shortcuts[command_id] = list(keys)
        self._apply_keys()

    def reset_keys(self) -> None:
        self._settings.shortcuts.clear()
        self._apply_keys()

    def button(self, command_id: str, text: str = "", icon: str = "", role: str = "flat") -> QPushButton:
        return _CommandButton(self, command_id, text, icon, role)

    def _take_from_rivals(self, command_id: str, keys: Sequence[str]) -> None:
        for key in keys:
            for rival in self.rivals(command_id, key):
                kept = [other for other in self.keys(rival.id) if QKeySequence(other) != QKeySequence(key)]
                self._settings.shortcuts[rival.id] = kept

    def _make(self, command: Command) -> QAction:
        action = QAction(command.title, self)
        action.setShortcuts(_sequences(self.keys(command.id)))
        action.setAutoRepeat(command.repeats)
        action.setEnabled(not command.needs)
        action.setMenuRole(QAction.MenuRole.QuitRole if command.id == "quit" else QAction.MenuRole.NoRole)
        if command.on_canvas:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        if command.switch is not None:
            action.setCheckable(True)
            action.setChecked(self._settings.switches.get(command.id, command.switch))
        action.triggered.connect(lambda: self._handlers[command.id]())
        return action

    def _apply_keys(self) -> None:
        for command_id, action in self._actions.items():
            action.setShortcuts(_sequences(self.keys(command_id)))
        self._settings.save()
        self.keys_changed.emit()


class _CommandButton(QPushButton):
    def __init__(self, commands: Commands, command_id: str, text: str, icon: str, role: str) -> None:
        super().__init__()
        self._commands, self._id = commands, command_id
        widgets.dress(self, text, icon=icon, role=role, about=commands.table[command_id].title)
        self.setObjectName(command_id)
        self.setCheckable(commands[command_id].isCheckable())
        self.clicked.connect(commands[command_id].trigger)
        commands[command_id].changed.connect(self._follow)
        self._follow()

    def nextCheckState(self) -> None:
        """Whether it is down follows from the command, not from the click."""

    def _follow(self) -> None:
        action, key = self._commands[self._id], self._commands.key_name(self._id)
        self.setEnabled(action.isEnabled())
        if action.isCheckable():
            self.setChecked(action.isChecked())
        self.setToolTip(tip(action.statusTip() or action.text() + (f"  ({key})" if key else "")))


def key_name(key: str) -> str:
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def _sequences(keys: Sequence[str]) -> list[QKeySequence]:
    """The Enter key of the number pad counts as the main one."""
    both = [*keys, *(key.replace("Return", "Enter") for key in keys if key.endswith("Return"))]
    return [QKeySequence(key) for key in both]
