import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from annotators.canvas import aids
from annotators.core.document import Document
from annotators.domains.boxes.shapes import Box
from review.workflow import members
from review.workflow.workspace import Workspace
from tests.window.scenes import submit

CONTROL = Qt.KeyboardModifier.ControlModifier
RED, GREY = (200, 0, 0), (200, 200, 200)


def pixels(widget):
    image = widget.grab().toImage()
    return (
        np.frombuffer(bytes(image.constBits()), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)
    )


def test_zoom_keeps_the_point_under_the_pointer(ui):
    before, scale = ui.on_screen((100, 220)), ui.canvas.view.scale
    ui.wheel((100, 220), 4, CONTROL)
    assert ui.canvas.view.scale > 2 * scale
    assert (ui.on_screen((100, 220)) - before).manhattanLength() <= 3
    ui.keys("Ctrl+0")
    assert ui.canvas.view.scale == pytest.approx(1)
    ui.keys("Ctrl+F")
    assert ui.canvas.view.scale == scale


def test_the_middle_button_and_space_pan_without_drawing(ui):
    ui.wheel((200, 150), 4, CONTROL)
    start = ui.on_screen((200, 150))
    ui.drag_pixels(start, QPoint(40, -30), Qt.MouseButton.MiddleButton)
    QTest.keyPress(ui.window.windowHandle(), Qt.Key.Key_Space)
    ui.drag_pixels(start, QPoint(10, 5))
    QTest.keyRelease(ui.window.windowHandle(), Qt.Key.Key_Space)
    assert ui.on_screen((200, 150)) - start == QPoint(50, -25)
    assert ui.elements == ()


def test_a_click_in_the_minimap_goes_there(ui):
    assert aids.minimap(ui.canvas.view, ui.canvas.content) is None
    ui.wheel((200, 150), 6, CONTROL)
    frame, _ = aids.minimap(ui.canvas.view, ui.canvas.content)
    ui.click(
        ui.canvas, QPoint(round(frame.left() + frame.width() / 4), round(frame.top() + frame.height() / 4))
    )
    assert ui.canvas.view.centre == pytest.approx((100, 75), abs=4)
    assert not ui.canvas.is_drawing


def test_a_turned_view_keeps_the_coordinates_of_the_image(ui):
    ui.keys("]")
    assert ui.on_screen((10, 10)).x() > ui.on_screen((10, 290)).x()
    assert ui.colour_at((10, 10)) == RED
    ui.drag((50, 50), (150, 120))
    ui.keys("Right")
    assert ui.bounds == [(50, 49, 150, 119)]


def test_brightness_changes_only_what_is_shown(ui):
    ui.keys("B", *["Left"] * 10, "Esc")
    assert ui.colour_at((200, 150)) == (136, 136, 136)
    assert not ui.editor.can_undo


def test_the_loupe_shows_the_place_under_the_pointer(ui):
    loupe = ui.canvas.mapTo(ui.window, QPoint(ui.canvas.width() - 100, 70))
    ui.press((100, 100))
    ui.hover((10, 10))
    assert ui.window.grab().toImage().pixelColor(loupe).getRgb()[:3] == RED
    ui.release((10, 10))
    assert ui.window.grab().toImage().pixelColor(loupe).getRgb()[:3] == GREY


def test_patching_the_layer_paints_what_a_full_repaint_would(ui):
    boxes = (
        Box(x, y, x + 7, y + 7, id=f"{x} {y}", label="door")
        for x in range(0, 390, 10)
        for y in range(0, 290, 10)
    )
    ui.editor.apply(Document(tuple(boxes)))
    ui.keys("E", "F9")
    ui.wheel((200, 150), 1, CONTROL)
    ui.canvas.redraw()
    ui.drag((203, 153), (228, 178))
    ui.tap((103, 103))
    ui.keys("Del")
    ui.drag_pixels(ui.on_screen((200, 150)), QPoint(37, -21), Qt.MouseButton.MiddleButton)
    patched = pixels(ui.canvas)
    ui.canvas.redraw()
    assert np.mean(np.abs(patched - pixels(ui.canvas)).max(axis=2) > 40) < 0.0002


def test_awkward_images_show_properly(launch, tmp_path):
    dark_corner = np.full((60, 80), 255, np.uint8)
    dark_corner[:30, :40] = 0
    grey, folder = Image.fromarray(dark_corner), tmp_path / "awkward"
    folder.mkdir()
    sideways = Image.Exif()
    sideways[0x0112] = 6
    grey.rotate(90, expand=True).save(folder / "sideways.jpg", exif=sideways)
    grey.convert("1").save(folder / "one-bit.tif", compression="group4")
    Image.fromarray(dark_corner.astype(np.uint16) + 300).save(folder / "deep.png")
    grey.convert("CMYK").save(folder / "cmyk.jpg")
    grey.convert("P").save(folder / "palette.gif")
    grey.save(folder / "pages.tif", save_all=True, append_images=[grey.resize((160, 120))])
    ui = launch(folder)
    seen = []
    for _ in range(7):
        width, height = ui.canvas.content.extent[2:]
        assert max(ui.colour_at((width * 0.2, height * 0.2))) < 20, ui.name
        assert min(ui.colour_at((width * 0.8, height * 0.2))) > 235, ui.name
        seen.append((ui.name, width))
        ui.keys("D")
    assert seen[4:] == [("pages.tif#2", 160), ("palette.gif", 80), ("sideways.jpg", 80)]


def test_a_damaged_image_says_so_and_can_be_answered_unusable(launch, tmp_path):
    (tmp_path / "cut").mkdir()
    Image.effect_noise((300, 300), 60).save(tmp_path / "cut/half.png")
    (tmp_path / "cut/half.png").write_bytes((tmp_path / "cut/half.png").read_bytes()[:3000])
    ui = launch(tmp_path / "cut")
    assert "The image is damaged" in ui.banner
    ui.keys("Shift+U", "Ctrl+Return")
    assert ui.page.vacancy.title.text() == "All done"


def test_the_window_fits_a_small_screen_in_both_themes(ui):
    lightness = []
    for theme in ("dark", "light"):
        ui.window.commands[f"theme.{theme}"].trigger()
        ui.settle()
        lightness.append(pixels(ui.page.inspector).mean())
    assert lightness[0] < 60 < 220 < lightness[1]
    assert ui.canvas.width() >= 0.65 * 1366
    for page in "1234":
        ui.keys(f"Ctrl+{page}")
        needed = ui.window.minimumSizeHint()
        assert needed.width() <= 1366
        assert needed.height() <= 700


def test_the_faces_of_a_large_team_give_way_on_a_small_screen(launch, team):
    submit(team, "page-1.png")
    with Workspace.open(team) as workspace:
        for name in ("a validator with a long name", "sixth"):
            members.add_member(workspace.acting_as("lead"), name, ["validator"])
    ui = launch(team, "a validator with a long name")
    bar = ui.window.view.top_bar

    def in_menu():
        return [one.text() for one in bar.more.menu().actions() if one.isVisible()]

    assert ui.window.width() == 1366 >= bar.layout().minimumSize().width()
    assert in_menu()[-2:] == ["second", "sixth"]
    assert bar.more.text() == f"+{len(in_menu())}"
    ui.window.resize(1800, 768)
    ui.until(lambda: in_menu() == ["sixth"])
