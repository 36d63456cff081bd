"""The commands that change or select elements."""

from functools import partial
from typing import Final

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit

from annotators.canvas.widget import Canvas
from annotators.core import edits
from annotators.core.document import Answer, Document, Element, Value
from annotators.core.editing import Editor
from annotators.core.labels import Label, LabelSet, own_labels_of
from annotators.core.selecting import SELECT
from annotators.core.tools import Tool
from app.desktop.bench.bench import Bench
from app.desktop.bench.changes import Changes
from app.desktop.bench.clipboard import Clipboard
from app.desktop.bench.extras import Extras
from app.desktop.bench.inline_editor import InlineEditor
from app.desktop.bench.stepping import Stepper
from app.desktop.commands import Commands
from review.workflow import datasets
from storage.records import folded

_WAYS: Final = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class Drawing(QObject):
    # The armed tool or the label for the next shape.
    changed = Signal()

    def __init__(self, bench: Bench, canvas: Canvas, commands: Commands, extras: Extras) -> None:
        super().__init__(bench)
        self._extras, self.stepper = extras, Stepper(canvas)
        self.changes = Changes(bench, canvas, commands)
        self._bench, self._canvas, self._commands = bench, canvas, commands
        self.inline = InlineEditor(canvas, self._describe_name, self._take_name)
        self.inline.text_typed.connect(self.set_text)
        self.inline.own_label_chosen.connect(self.choose_own_label)
        canvas.lettering.changed.connect(self.changed)
        self.inline.stepped.connect(self._type_in_next)
        self.tools: tuple[Tool, ...] = ()
        canvas.drawn.connect(self._on_drawn)
        extras.drawn.connect(self._on_drawn)
        canvas.double_clicked.connect(lambda _: self._type(at_text=self._is_transcribed()))
        canvas.unfinished.connect(self._record_unfinished)
        bench.leaving.connect(self.finish)
        bench.desk.changed.connect(self._follow_dataset)
        self._clipboard = Clipboard(bench, canvas, commands)
        self._bind()
        self._follow_dataset()

    @property
    def labels(self) -> LabelSet:
        dataset = self._bench.desk.dataset
        return dataset.labels if dataset else LabelSet()

    @property
    def _editor(self) -> Editor:
        return self._bench.editor

    def colour_of(self, element: Element) -> str:
        content = self._canvas.content
        return content.colour_of(content.scene.figure(element.id))

    def finish(self) -> None:
        self._canvas.finish()
        self.inline.finish()

    def arm(self, tool: Tool) -> None:
        self._canvas.set_tool(tool)
        self.changed.emit()

    def choose_label(self, name: str) -> None:
        """For the next shape, and for the selection."""
        if self._extras.panel and self._extras.panel.take_label(name):
            return
        self._canvas.label = name
        if not self._canvas.is_drawing:
            self._put(edits.relabelled(self._editor.changeable, name, self.labels))
        self._canvas.update()
        self.changed.emit()

    def pick_label(self, name: str) -> None:
        """With a drawing tool in hand, a click on a label means the next shape, not the one just drawn."""
        if self._canvas.tool.draws:
            self._editor.select(())
        self.choose_label(name)

    def choose_own_label(self, name: str) -> None:
        """For elements whose kind has labels of its own."""
        self._put([e.with_own_label(name) for e in self._editor.changeable if name in (e.own_labels or ())])

    def set_text(self, text: str) -> None:
        chosen, panel = self._editor.changeable, self._extras.panel
        if not (len(chosen) == 1 and self._bench.editable and panel and panel.take_text(chosen[0], text)):
            self._put([replace(element, text=text) for element in chosen], typing="text")
        if self.inline.isVisible():
            self.dress(self.inline.text_field)

    def dress(self, field: QLineEdit) -> None:
        """Gives a field for the selection's text its font and direction."""
        chosen, panel = self._editor.selected[:1], self._extras.panel
        self._canvas.lettering.dress(field, panel.direction_of(chosen[0]) if chosen and panel else "")

    def set_attribute(self, name: str, value: Value | None, *, typed: bool = False) -> None:
        self._put(
            edits.with_attribute(self._editor.changeable, name, value),
            typing=f"attribute {name}" if typed else "",
        )

    def set_field(self, name: str, value: Value | None, *, typed: bool = False) -> None:
        changed = [edits.with_field(element, name, value) for element in self._editor.changeable]
        self._put(changed, typing=f"field {name}" if typed else "")

    def undo(self) -> None:
        if self._canvas.is_drawing:
            self._canvas.send_key("back")
        else:
            self._editor.undo()

    def focus_on(self, element_id: str, *, zoom: bool) -> None:
        editor = self._editor
        editor.single_out(element_id)
        if bounds := self._canvas.bounds_of(editor.selection):
            (self._canvas.zoom_to if zoom else self._canvas.reveal)(bounds)

    def _bind(self) -> None:
        bind = self._commands.bind
        bind("redo", lambda: self._editor.redo())
        bind("delete", self._delete)
        bind("back", self._back)
        bind("escape", self._escape)
        bind("edit_label", partial(self._type, at_text=False))
        bind("edit_text", self._enter)
        bind("group", partial(self._group, True))
        bind("ungroup", partial(self._group, False))
        bind(
            "select_all",
            lambda: self._editor.select(set(self._editor.document.positions) - self._editor.hidden),
        )
        bind("next_element", partial(self._step, 1))
        bind("previous_element", partial(self._step, -1))
        bind("hide", lambda: self._editor.set_hidden(self._editor.hidden | self._editor.selection))
        bind("lock", self._toggle_lock)
        bind("show_all", self._show_all)
        bind("nothing", partial(self._answer, "nothing"))
        bind("unusable", partial(self._answer, "unusable"))
        for way, (dx, dy) in _WAYS.items():
            bind(f"nudge.{way}", partial(self._nudge, dx, dy))
            bind(f"leap.{way}", partial(self._nudge, 10 * dx, 10 * dy))
            bind(f"neighbour.{way}", partial(self._select_neighbour, dx, dy))
        for degrees in (-5, -1, 1, 5):
            bind(f"rotate.{degrees}", partial(self._rotate, degrees))
        for number in range(1, 11):
            bind(f"label.{number}", partial(self._choose_numbered, number))

    def _follow_dataset(self) -> None:
        dataset = self._bench.desk.dataset
        self._extras.follow_dataset()
        tools = (SELECT, *dataset.rules.tools) if dataset else (SELECT,)
        if tools != self.tools:
            self.tools = tools
            for tool in tools:
                self._commands.bind(f"tool.{tool.name}", partial(self.arm, tool))
            self._canvas.set_tool(tools[min(1, len(tools) - 1)])
        offered = [label.name for label in self.labels.offered]
        if self._canvas.label not in offered:
            self._canvas.label = offered[0] if offered else ""
        self._canvas.set_labels(self.labels)
        self.changed.emit()

    def _put(self, changed: list[Element], *, typing: str = "") -> None:
        if changed and self._bench.editable:
            merge = f"{typing} {changed[0].id} {len(changed)}" if typing else ""
            self._editor.apply(self._editor.document.put(*changed), merge=merge)

    def _record_unfinished(self, so_far: Document | None) -> None:
        item = self._bench.item
        if item and self._canvas.editor is item.editor:
            item.record(so_far or item.editor.document)

    def _choose_numbered(self, number: int) -> None:
        if self._extras.panel and self._extras.panel.take_number(number):
            return
        if own := own_labels_of(self._editor.selected):
            for name in own[number - 1 : number]:
                self.choose_own_label(name)
        else:
            for label in self.labels.offered[number - 1 : number]:
                self.choose_label(label.name)

    def _find_label(self, name: str) -> Label | None:
        return self.labels.get(name) or next(
            (one for one in self.labels if folded(one.name) == folded(name)), None
        )

    def _describe_name(self, name: str) -> tuple[bool, str]:
        known = self._find_label(name)
        if known and known.retired:
            return False, "This label is retired."
        if known or not name:
            return True, "Enter takes it; Tab goes on to text." if name else "Type a label."
        if self._bench.desk.holds("admin"):
            return True, "New label. Enter, or Tab to add text."
        return False, "No such label; an admin can add it."

    def _take_name(self, name: str, text_follows: bool) -> bool:
        desk, known = self._bench.desk, self._find_label(name)
        if known is None and self._bench.item:
            name = datasets.label_name(name)
            desk.add_label(self._bench.item.view.item, name, has_text=text_follows)
        self.choose_label(known.name if known else name)
        return bool(known and known.has_text)

    def _is_transcribed(self) -> bool:
        return any(
            e.text or ((known := self.labels.get(e.label)) and known.has_text) for e in self._editor.selected
        )

    def _on_drawn(self, element_id: str) -> None:
        key = self._commands.key_name
        if self._extras.panel and self._extras.panel.ask_label():
            return
        if self._editor.document.get(element_id).own_labels:
            self._type(at_text=True)
            return
        text = f"    {key('edit_text')}: text" if self._canvas.takes_text else ""
        self._canvas.next_step = f"{key('edit_label')}: another label{text}"
        labelled = (
            bool(self._editor.document.get(element_id).label) and not self._commands["ask_label"].isChecked()
        )
        if not labelled or self._is_transcribed():
            self._type(at_text=labelled)

    def _type(self, *, at_text: bool) -> None:
        panel = self._extras.panel
        if self._bench.editable and not (panel and (panel.ask_label() or (at_text and panel.ask_text()))):
            typable = (e for e in self._editor.changeable[:1] if e.own_labels != ())
            for element in typable:
                self.inline.text_field.setText(element.text)
                self.dress(self.inline.text_field)
                self.inline.open(element, at_text=at_text, over=panel.typing_place if panel else None)

    def _type_in_next(self, step: int) -> None:
        self._step(step)
        self._type(at_text=True)

    def _enter(self) -> None:
        if self._canvas.is_drawing:
            self._canvas.send_key("finish")
        else:
            self._type(at_text=True)

    def _escape(self) -> None:
        if self._canvas.is_drawing:
            self._canvas.abandon()
        elif self._extras.job.running:
            self._extras.job.cancel()
        elif self._bench.past:
            self._bench.look_back(None)
        elif self._canvas.tool is not SELECT and self._bench.editable:
            self.arm(SELECT)
        else:
            self._editor.select(())

    def _back(self) -> None:
        if self._canvas.is_drawing:
            self._canvas.send_key("back")
        elif not self._canvas.remove_vertex():
            # Many keyboards have no other key for deleting.
            self._delete()

    def _delete(self) -> None:
        self._editor.apply(edits.deleted(self._editor.document, {e.id for e in self._editor.changeable}))

    def _group(self, together: bool) -> None:
        if len(self._editor.changeable) > 1 or not together:
            self._put(edits.grouped(self._editor.document, self._editor.changeable, together))

    def _nudge(self, dx: int, dy: int) -> None:
        by = self._canvas.view.source_direction(dx, dy)
        self._put(
            edits.moved(self._editor.document, self._editor.changeable, by, self._canvas.content.extent)
        )

    def _rotate(self, degrees: int) -> None:
        self._put([element.turned(degrees) for element in self._editor.changeable])

    def _visible(self) -> list[Element]:
        return [
            element for element in self._editor.document.elements if element.id not in self._editor.hidden
        ]

    def _step(self, step: int) -> None:
        if self.changes.step(step):
            return
        if self._bench.task == "review":
            self.stepper.step(step)
            return
        ids = [element.id for element in self._visible()]
        here = next(
            (at for at, one in enumerate(ids) if one in self._editor.selection), -1 if step > 0 else 0
        )
        if ids:
            self.focus_on(ids[(here + step) % len(ids)], zoom=False)

    def _select_neighbour(self, dx: int, dy: int) -> None:
        selected, direction = self._editor.selected, self._canvas.view.source_direction(dx, dy)
        if not selected:
            self._step(1)
        elif found := edits.neighbour(self._editor.document, selected[0], direction, self._visible()):
            self.focus_on(found.id, zoom=False)

    def _toggle_lock(self) -> None:
        locked, selection = self._editor.locked, self._editor.selection
        self._editor.set_locked(locked - selection if selection <= locked else locked | selection)

    def _show_all(self) -> None:
        self._editor.set_hidden(())
        self._editor.set_locked(())

    def _answer(self, answer: Answer) -> None:
        self.finish()
        document = self._editor.document
        if answer == "nothing" and document.elements:
            self._bench.told.emit(
                "There are shapes on this image. Delete them first if there is nothing here."
            )
        else:
            self._editor.apply(document.answered("" if document.answer == answer else answer))
