"""The foot of the bench: what the next click does, where the pointer is, and whether work is saved."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from annotators.canvas.parts import ElidedLabel, label, row, set_tone, styled, tip
from annotators.canvas.widget import Canvas
from app.desktop.bench.bench import Bench
from app.desktop.bench.extras import Extras
from app.desktop.commands import Commands
from app.desktop.icons import set_icon
from app.wording import counted


class StatusBar(QFrame):
    def __init__(self, bench: Bench, canvas: Canvas, commands: Commands, extras: Extras) -> None:
        super().__init__()
        self._extras = extras
        self._bench, self._canvas, self._key = bench, canvas, commands.key_name
        self.hint, self._name = ElidedLabel(), ElidedLabel(width=330)
        self._where, self.zoom = ElidedLabel(width=92), ElidedLabel(width=48)
        for part in (self._name, self._where, self.zoom):
            part.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        extras.job.make_compact()
        self._saved_icon, self.saved = QLabel(), label(role="muted")
        self.saved.setMinimumWidth(84)
        layout = row(
            self.hint,
            extras.job,
            self._name,
            self._where,
            self.zoom,
            10,
            self._saved_icon,
            self.saved,
            margins=(12, 4, 12, 4),
            spacing=5,
        )
        layout.setStretchFactor(self.hint, 1)
        styled(self, "foot").setLayout(layout)
        for signal in (
            canvas.gesture_changed,
            extras.advised,
            bench.changed,
            bench.edited,
            commands.keys_changed,
        ):
            signal.connect(self._show_hint)
        for signal in (bench.saving_changed, bench.changed):
            signal.connect(self._show_saved)
        canvas.pointer_moved.connect(self._show_place)
        canvas.view_changed.connect(self._show_place)

    def _show_hint(self) -> None:
        bench, key = self._bench, self._key
        item = bench.item.view.item if bench.item else None
        size = f"  {item.width} × {item.height}" if item and not self._canvas.content.on_paper else ""
        self._name.setText(item.name + size if item else "")
        if bench.item is None:
            hint = ""
        elif bench.task == "review" and not (bench.item.view.why_no_verdict or bench.past):
            hint = (
                f"{key('approve')} approves. {key('reject')} rejects. "
                f"{key('next_element')} steps through the shapes. A digit pins a fault."
            )
        elif not bench.editable:
            hint = "Read-only. Ctrl and the wheel zoom, and then a drag pans."
        elif self._canvas.is_drawing:
            hint = self._canvas.hint
        elif self._extras.advice:
            hint = self._extras.advice
        elif bench.editor.selection:
            text = f", {key('edit_text')} types text" if self._canvas.takes_text else ""
            hint = f"{self._canvas.hint} For the selection: digits or {key('edit_label')} label it{text}."
        elif bench.editor.document.answer:
            hint = f"Answered. {key('submit')} sends it on."
        else:
            hint = f"{self._canvas.hint} Ctrl and the wheel zoom; Space and a drag pan."
        self.hint.setText(hint)

    def _show_place(self) -> None:
        view, pointer, shown = self._canvas.view, self._canvas.pointer, self._bench.item is not None
        self._where.setText(
            "{:.0f}, {:.0f}".format(*view.to_source(pointer))
            if shown and pointer is not None and view.unit == 1
            else ""
        )
        self.zoom.setText(f"{view.zoom:.0%}" if shown else "")

    def _show_saved(self) -> None:
        autosave, item = self._bench.autosave, self._bench.item
        waiting = autosave.unsaved
        link = self._bench.desk.link
        if link.offline or link.failure:
            count = len(waiting) + len(link.waiting)
            text = ("Offline" if link.offline else "Not stored") + (
                f", {counted(count, 'change')} waiting" if count else ""
            )
            icon, tone = "cloud-off-outline", "bad" if self._bench.has_work_at_risk() else "warn"
        elif waiting and autosave.failure:
            kept = "NOT kept anywhere" if any(one.at_risk for one in waiting) else "kept on this computer"
            text, icon, tone = f"Not saved: {counted(len(waiting), 'draft')} {kept}", "alert-circle", "bad"
        elif waiting or link.waiting:
            text, icon, tone = "Saving…", "progress-pencil", ""
        else:
            text, icon, tone = (
                "Draft saved" if item and item.has_draft else "Saved",
                "check-circle-outline",
                "",
            )
        self.saved.setText(text)
        self.saved.setToolTip(tip(link.failure or autosave.failure))
        set_tone(self.saved, tone)
        set_icon(self._saved_icon, icon, tone or ("muted" if waiting else "good"), 15)
