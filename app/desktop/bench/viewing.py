"""The commands that change only how the image is shown."""

from functools import partial

from annotators.canvas.widget import Canvas
from app.desktop.commands import Commands
from app.desktop.settings import TEXT_PIXELS, Settings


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

    def choose_font() -> None:
        from app.desktop.dialogs.text_font import TextFontDialog

        texts = (element.text for element in (*canvas.editor.selected, *canvas.editor.document.elements))
        sample = " ".join(next(filter(None, texts), "")[:60].split())
        TextFontDialog(canvas.window(), settings, canvas.lettering, sample).open()

    pixels = settings.text_pixels if settings.text_pixels in TEXT_PIXELS else 0
    canvas.lettering.choose(settings.text_font, pixels)
    commands.bind("text_font", choose_font)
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
