"""The strip over the canvas: quick reasons for a validator, and the pin in hand for whoever mends."""

from typing import Final

from PySide6.QtWidgets import QFrame

from annotators.canvas.parts import ElidedLabel, frame, row, rule, styled
from app.desktop.bench.bench import Bench
from app.desktop.bench.pins import Pins
from app.desktop.bench.stepping import Stepper
from app.desktop.commands import Commands
from app.wording import counted
from review.workflow.threads import QUICK_REASONS

_SHORT: Final = {"extra": "Extra", "label": "Label", "shape": "Shape", "text": "Text", "link": "Link"}


class PinBar(QFrame):
    def __init__(self, bench: Bench, pins: Pins, stepper: Stepper, commands: Commands) -> None:
        super().__init__()
        self._bench, self._pins, self._stepper, self._commands = bench, pins, stepper, commands
        self.position, self.text = ElidedLabel(role="", width=86), ElidedLabel(role="")
        self._reasons = {f"pin.{code}": _SHORT.get(code, title) for code, title in QUICK_REASONS.items()}
        self._reasons["pin.other"] = "Other…"
        self._mending = {"resolve_pin": "Resolve", "next_pin": "Next pin"}
        self._buttons = {one: commands.button(one) for one in (*self._reasons, *self._mending)}
        fix = commands.button("fix", "Fix it myself", "pencil-outline")
        self._back = commands.button("stop_fixing", "Back to review", "arrow-left")
        reasons = (self._buttons[one] for one in self._reasons)
        self._judging = frame(row(self.position, rule(upright=True), 4, *reasons, None, fix, spacing=0))
        mending = row(self.text, *(self._buttons[one] for one in self._mending), self._back, spacing=0)
        mending.setStretchFactor(self.text, 1)
        self._drawing = frame(mending)
        styled(self, "bar").setLayout(row(self._judging, self._drawing, margins=(12, 2, 6, 2), spacing=0))
        pins.changed.connect(self._refresh)
        bench.edited.connect(self._show_position)
        commands.keys_changed.connect(self._name_buttons)
        self._name_buttons()
        self._refresh()

    def _name_buttons(self) -> None:
        for command_id, made in self._buttons.items():
            if reason := self._reasons.get(command_id):
                made.setText(f"{self._commands.key_name(command_id)} {reason}".strip())
            else:
                made.setText(self._commands.with_key(self._mending[command_id], command_id))

    def _refresh(self) -> None:
        bench, pins = self._bench, self._pins
        reviewing, pinned = bench.task == "review", any(not one.taken_back for one in pins.threads)
        # One goes before the other comes, or the window would grow to hold both.
        (self._drawing if reviewing else self._judging).hide()
        (self._judging if reviewing else self._drawing).show()
        self._back.setVisible(bench.fixing)
        for command_id in self._mending:
            self._buttons[command_id].setVisible(pinned)
        if (current := pins.current) and current.is_open:
            self.text.setText(f"Pin {current.number} ({len(pins.open)} open). {current.words}")
        elif pins.open:
            self.text.setText(f"{counted(len(pins.open), 'open pin')}.")
        else:
            self.text.setText("All pins are resolved." if pinned else "You are fixing this yourself.")
        self._show_position()
        self.setVisible(
            bench.item is not None and (reviewing or bench.fixing or (pinned and bench.shows_own_work))
        )

    def _show_position(self) -> None:
        if self._bench.task == "review":
            here, count = self._stepper.position
            self.position.setText(f"{here} of {count}" if here else counted(count, "shape"))
