import numpy as np
from PIL import Image
from PySide6.QtCore import Qt

from annotators.core.tools import Action, Edit
from app.desktop.bench import pictures


def test_the_whole_image_follows_its_first_look_when_it_is_needed(launch, tmp_path, monkeypatch):
    (tmp_path / "large").mkdir()
    for number in range(5):
        size = (2400, 1800) if number else (2200, 1600)
        Image.new("RGB", size, (40 * number, 120, 200)).save(tmp_path / f"large/{number}.jpg")
    monkeypatch.setattr(pictures, "_MOST_PIXELS_UNASKED", 4_000_000)
    monkeypatch.setattr(pictures, "_STAY_MILLISECONDS", 0)
    ui = launch(tmp_path / "large")

    def whole():
        ui.until(lambda: ui.canvas.pixels and ui.canvas.pixels.levels[0].step == 1)

    def step():
        ui.keys("D")
        ui.until(lambda: ui.bench.seen)
        ui.settle()
        picture = ui.canvas.content.picture
        assert picture.is_first_look
        assert ui.canvas.view.scale * picture.reduction <= 1

    ui.until(lambda: ui.name == "0.jpg" and ui.page.items.model.rowCount() == 5)
    whole()
    step()
    ui.wheel((1200, 900), 4, Qt.KeyboardModifier.ControlModifier)
    whole()
    assert np.allclose(ui.canvas.pixels.levels[0].array[::50, ::50], (40, 120, 200), atol=3)
    step()
    ui.press((100, 100))
    whole()
    ui.keys("Esc")
    ui.release((100, 100))
    step()
    steps = []

    def read(document, context, progress):
        steps.append(context.image.levels[0].step)
        return Edit(document, frozenset())

    ui.page.extras._perform(Action("read", "Read", (), read, slow=True))
    ui.until(lambda: steps)
    assert steps == [1]
