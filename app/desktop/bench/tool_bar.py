"""The bar over the canvas: tools, undo, answers, and how the image is shown."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QPushButton, QSlider, QWidget

from annotators.canvas.parts import ElidedLabel, frame, row, rule, styled
from annotators.canvas.widget import Canvas
from annotators.core.tools import Tool
from app.desktop.bench.bench import Bench
from app.desktop.bench.drawing import Drawing
from app.desktop.commands import Commands
from app.desktop.widgets import button, empty

_MOST_WITH_KEYS = 5
_ANSWERS = {"nothing": ("Nothing here", "selection-off"), "unusable": ("Unusable", "image-off-outline")}


class ToolBar(QFrame):
    def __init__(self, bench: Bench, drawing: Drawing, canvas: Canvas, commands: Commands) -> None:
        super().__init__()
        self._bench, self._drawing, self._canvas, self._commands = bench, drawing, canvas, commands
        self._tool_row = row(spacing=0)
        self._tools: dict[str, QPushButton] = {}
        self._built_for: object = None
        self._answer_row = row(spacing=0)
        self._answers: dict[str, QPushButton] = {}
        history = (commands.button("undo", icon="undo"), commands.button("redo", icon="redo"))
        self._for_drawing = frame(
            row(
                self._tool_row,
                4,
                rule(upright=True),
                4,
                *history,
                4,
                rule(upright=True),
                4,
                self._answer_row,
                spacing=0,
            )
        )
        self._by = ElidedLabel()
        self.tones = TonePanel(self, canvas)
        self._tones_button = commands.button("tones", icon="contrast-circle")
        self._tones_button.setCheckable(True)
        turn = commands.button("turn_right", icon="rotate-right")
        turn.setCheckable(True)
        canvas.view_changed.connect(lambda: turn.setChecked(bool(canvas.view.quarter_turns)))
        viewing = [
            commands.button("fit", icon="fit-to-screen-outline"),
            turn,
            self._tones_button,
            commands.button("marks", icon="eye-outline"),
        ]
        layout = row(self._for_drawing, 6, self._by, *viewing, margins=(6, 4, 6, 4), spacing=0)
        layout.setStretchFactor(self._by, 1)
        styled(self, "bar").setLayout(layout)
        commands.bind("tones", self._show_tones)
        for signal in (bench.changed, bench.edited, drawing.changed, commands.keys_changed):
            signal.connect(self._refresh)
        for slider in self.tones.sliders:
            slider.valueChanged.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        bench, commands = self._bench, self._commands
        tools = [(tool, commands.key_name(f"tool.{tool.name}")) for tool in self._drawing.tools]
        if tools != self._built_for:
            self._built_for = tools
            self._build(tools)
        for name, made in self._tools.items():
            made.setChecked(name == self._canvas.tool.name and commands[f"tool.{name}"].isEnabled())
        for answer, made in self._answers.items():
            made.setChecked(bench.editor.document.answer == answer)
        self._tones_button.setChecked(self._canvas.content.tones is not None)
        self._tones_button.setVisible(commands["tones"].isVisible())
        self._for_drawing.setVisible(bench.task == "draw")
        self._by.setText(self._credit())

    def _build(self, tools: list[tuple[Tool, str]]) -> None:
        """With many tools it saves on words, so that the window still fits a small screen."""
        button, roomy = self._commands.button, len(tools) <= _MOST_WITH_KEYS
        self._tools, self._answers = {}, {}
        for tool, key in tools:
            text = f"{tool.name} ({key})" if roomy and len(key) == 1 else tool.name
            self._tools[tool.name] = button(f"tool.{tool.name}", "" if tool.minor else text, tool.icon)
        for answer, (text, icon) in _ANSWERS.items():
            worded = roomy and not (answer == "unusable" and any(tool.minor for tool, _ in tools))
            self._answers[answer] = button(answer, text) if worded else button(answer, icon=icon)
        for layout, buttons in ((self._tool_row, self._tools), (self._answer_row, self._answers)):
            empty(layout)
            for made in buttons.values():
                made.setCheckable(True)
                layout.addWidget(made)

    def _credit(self) -> str:
        item = self._bench.item
        if item is None or self._bench.task == "draw" or not item.view.history.revisions:
            return ""
        view = item.view
        authors = ", ".join(view.members[author.member_id].name for author in view.history.authors)
        return f"{view.item.name}, revision {view.item.head}, by {authors}"

    def _show_tones(self) -> None:
        corner = self._tones_button.mapToGlobal(self._tones_button.rect().bottomRight())
        self.tones.adjustSize()
        self.tones.move(corner - QPoint(self.tones.width(), -6))
        self.tones.show()
        self.tones.sliders[0].setFocus()


class TonePanel(QFrame):
    def __init__(self, parent: QWidget, canvas: Canvas) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.sliders = [QSlider(Qt.Orientation.Horizontal) for _ in range(2)]
        form = QFormLayout(styled(self, "float"))
        for title, slider in zip(("Brightness", "Contrast"), self.sliders, strict=True):
            slider.setAccessibleName(title)
            slider.setMinimumWidth(180)
            slider.setRange(-100, 100)
            slider.setSingleStep(5)
            slider.valueChanged.connect(lambda: canvas.set_tones(*(one.value() for one in self.sliders)))
            form.addRow(title, slider)
        form.addRow(row(None, button("Reset", self._reset)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() and event.key() != Qt.Key.Key_Tab:
            self.hide()

    def _reset(self) -> None:
        for slider in self.sliders:
            slider.setValue(0)
