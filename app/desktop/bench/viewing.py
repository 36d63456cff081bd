"""The commands that change only how the image is shown."""

from functools import partial

from annotators.canvas.widget import Canvas
from app.desktop.commands import Commands
from app.desktop.settings import Settings


def bind_viewing(canvas: Canvas, commands: Commands, settings: Settings) -> None:
    def fit_selection() -> None:
        if bounds := canvas.bounds_of(canvas.editor.selection):
            canvas.zoom_to(bounds)

    def follow_switches() -> None:
        on = {name: commands[name].isChecked() for name in ("tags", "crosshair", "loupe", "minimap")}
        settings.switches |= on
        # Not remembered: a window that opens with its shapes hidden looks as if the work were lost.
        canvas.content.show_marks = commands["marks"].isChecked()
        canvas.content.show_tags, canvas.show_crosshair, canvas.show_loupe, canvas.show_minimap = on.values()
        canvas.redraw()

    commands.bind("fit", canvas.fit)
    commands.bind("fit_selection", fit_selection)
    commands.bind("actual_size", lambda: canvas.zoom(1 / canvas.view.zoom, canvas.pointer))
    commands.bind("zoom_in", lambda: canvas.zoom(1.4, canvas.pointer))
    commands.bind("zoom_out", lambda: canvas.zoom(1 / 1.4, canvas.pointer))
    commands.bind("turn_left", partial(canvas.turn, -1))
    commands.bind("turn_right", partial(canvas.turn, 1))
    for name in ("marks", "tags", "crosshair", "loupe", "minimap"):
        commands.bind(name, follow_switches)
    follow_switches()
