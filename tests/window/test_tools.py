import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

SHIFT, ALT = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.AltModifier


@pytest.fixture
def two(ui):
    """Two boxes, nothing selected, and the select tool."""
    ui.drag((50, 50), (150, 120))
    ui.drag((200, 60), (300, 130))
    ui.keys("Esc", "Esc")
    return ui


def near(points):
    return [pytest.approx(point, abs=0.5) for point in points]


def test_a_box_is_one_drag_in_any_direction_or_two_clicks(ui):
    ui.drag((150, 120), (50, 50))
    ui.tap((200, 200), (260, 240))
    assert ui.bounds == [(50, 50, 150, 120), (200, 200, 260, 240)]
    assert ui.dialog is None


def test_drawing_and_moving_stay_inside_the_image(ui):
    ui.drag((350, 250), (420, 308))
    assert ui.bounds == [(350, 250, 400, 300)]
    ui.keys("Shift+Right", "Down", "E")
    ui.drag((375, 275), (410, 200))
    assert ui.bounds == [(350, 175, 400, 225)]


def test_escape_and_slipped_clicks_leave_nothing(ui):
    for tool in ("R", "O", "P"):
        ui.keys(tool)
        ui.press((50, 50))
        ui.hover((120, 90))
        ui.keys("Esc")
        ui.release((120, 90))
    ui.keys("R")
    ui.double_tap((80, 80))
    assert not ui.canvas.is_drawing
    assert ui.elements == ()
    assert not ui.editor.can_undo


def test_a_rotated_box_is_a_side_and_a_depth(ui):
    ui.keys("O")
    ui.drag((100, 100), (180, 160))
    ui.tap((150, 200))
    assert list(ui.elements[0].corners) == near([(100, 100), (180, 160), (150, 200), (70, 140)])
    ui.keys("E")
    knob = ui.elements[0].handles(10 / ui.canvas.view.scale)[-1].at
    ui.drag(knob, (200, 150))
    assert ui.elements[0].angle_degrees == pytest.approx(90, abs=1)


def test_keys_rotate_a_box_about_its_centre(two):
    two.tap((100, 80))
    two.keys("V", "V", "X")
    box = two.elements[0]
    assert (box.kind, box.cx, box.cy, box.angle_degrees) == ("rotated-box", 100, 85, 9)


@pytest.mark.parametrize("ending", ["enter", "double click", "first point", "leaving"])
def test_a_polygon_closes_in_every_usual_way(ui, ending):
    ui.keys("P")
    ui.tap((50, 50), (150, 60), (300, 280))
    ui.keys("Backspace")
    ui.tap((140, 160))
    if ending == "double click":
        ui.double_tap((60, 150))
    else:
        ui.tap((60, 150))
        ui.tap((51, 51)) if ending == "first point" else ui.keys(*(["Return"] if ending == "enter" else "DA"))
    assert list(ui.elements[0].rings[0]) == near([(50, 50), (150, 60), (140, 160), (60, 150)])


def test_vertices_are_moved_added_and_removed(ui):
    ui.keys("P")
    ui.tap((50, 50), (150, 50), (150, 150))
    ui.keys("Return", "E")
    ui.drag((150, 150), (170, 170))
    ui.drag((100, 50), (100, 30))
    ui.tap((80, 80), held=ALT)
    ui.hover((150, 50))
    ui.keys("Backspace")
    assert list(ui.elements[0].rings[0]) == near([(50, 50), (100, 30), (170, 170), (80, 80)])


def test_a_box_is_resized_by_corners_and_sides(two):
    two.tap((100, 80))
    two.drag((50, 50), (40, 30))
    two.drag((150, 75), (170, 200))
    assert two.bounds[0] == (40, 30, 170, 120)


def test_several_are_selected_and_moved_together(two):
    two.drag((30, 30), (320, 150))
    two.drag((100, 80), (110, 180))
    two.keys("Left", "Shift+Down")
    assert two.bounds == [(59, 160, 159, 230), (209, 170, 309, 240)]
    two.tap((100, 200), held=SHIFT)
    two.keys("Del")
    assert two.bounds == [(59, 160, 159, 230)]


def test_the_smallest_shape_under_the_pointer_is_picked(ui):
    ui.drag((100, 100), (140, 140))
    ui.drag((50, 50), (300, 250))
    ui.keys("E")
    ui.tap((120, 120))
    assert [element.bounds for element in ui.editor.selected] == [(100, 100, 140, 140)]


def test_undo_and_redo_go_all_the_way_even_after_visiting_another_item(two):
    two.tap((100, 80))
    two.keys(*["Right"] * 30)
    done = two.editor.document
    two.keys("D", "A", *["Ctrl+Z"] * 32)
    assert two.elements == ()
    two.keys(*["Ctrl+Shift+Z", "Ctrl+Y"] * 16)
    assert two.editor.document == done


def test_duplicate_and_paste_into_another_item(two):
    two.tap((100, 80))
    two.keys("Ctrl+C", "Ctrl+D")
    assert len({element.id for element in two.elements}) == len(set(two.bounds)) == 3
    two.keys("D", "Ctrl+V")
    assert (two.name, two.bounds) == ("page-2.png", [(50, 50, 150, 120)])


def test_digits_relabel_the_selection_and_choose_the_next_label(ui):
    ui.drag((50, 50), (150, 120))
    ui.keys("2")
    ui.drag((200, 50), (250, 120))
    ui.click_row(ui.page.inspector.labels.rows, 0)
    ui.drag((300, 50), (350, 120))
    assert [element.label for element in ui.elements] == ["window", "window", "door"]


def test_text_is_typed_in_place_and_tab_goes_on(two):
    two.keys("Tab", "Return")
    field = two.page.drawing.inline.text_field
    assert field.mapTo(two.window, field.rect().topLeft()).y() > two.on_screen((50, 120)).y()
    two.type("a <b>d</b> 1")
    two.keys("Tab")
    two.type("rest")
    two.keys("Return")
    assert [element.text for element in two.elements] == ["a <b>d</b> 1", "rest"]
    two.keys("Ctrl+Z")
    assert [element.text for element in two.elements] == ["a <b>d</b> 1", ""]


def test_a_typed_label_is_completed_only_on_request(two):
    two.keys("Tab", "L")
    two.type("win")
    two.keys("Down", "Return", "Tab", "L")
    two.type("win")
    two.keys("Return")
    assert [element.label for element in two.elements] == ["window", "win"]
    assert two.window.view.desk.dataset.labels.numbers["win"] == 3


def test_in_a_team_only_an_admin_creates_a_label_by_typing(ui):
    ui.click("designer")
    ui.drag((50, 50), (150, 120))
    ui.keys("L")
    ui.type("stairs")
    ui.keys("Return")
    assert "an admin can add it" in ui.page.drawing.inline.hint.text()
    ui.keys("Esc")
    assert ui.elements[0].label == "door"
    assert ui.window.view.desk.dataset.labels.get("stairs") is None


def test_each_kind_of_attribute_has_its_field(two):
    two.tap((100, 80))
    fields = two.page.inspector.fields.fields
    two.choose(fields["hinge"], "right")
    two.click(fields["open"])
    two.fill(fields["width"], "0.95")
    two.fill(fields["note"], "fire door")
    assert two.elements[0].attributes == {"hinge": "right", "open": True, "width": 0.95, "note": "fire door"}


def test_hidden_and_locked_shapes_are_out_of_reach(two):
    two.tap((100, 80))
    two.keys("K", "Del", "Right")
    two.drag((100, 80), (120, 100))
    rows = two.page.inspector.elements.rows
    two.click_row(rows, 1, x=rows.viewport().width() - 16)
    assert two.colour_at((250, 130)) == (200, 200, 200)
    two.drag((250, 100), (270, 150))
    assert two.bounds == [(50, 50, 150, 120), (200, 60, 300, 130)]
    two.keys("Shift+H", "Ctrl+A", "Right")
    assert two.bounds == [(51, 50, 151, 120), (201, 60, 301, 130)]


def test_undo_brings_back_a_polygon_that_escape_cancelled(ui):
    ui.keys("P")
    ui.tap((50, 50), (150, 60), (100, 160))
    ui.keys("Esc")
    assert ui.elements == ()
    ui.keys("Ctrl+Z")
    assert [element.kind for element in ui.elements] == ["polygon"]


def test_the_label_can_be_asked_for_after_each_shape(ui):
    ui.window.commands["ask_label"].trigger()
    for corner, name in ((40, "cat"), (200, "dog")):
        ui.drag((corner, corner), (corner + 30, corner + 20))
        ui.type(name)
        ui.keys("Return")
    assert (ui.name, [element.label for element in ui.elements]) == ("page-1.png", ["cat", "dog"])


def test_drawing_takes_back_unusable(ui):
    ui.keys("Shift+U")
    assert "unusable" in ui.banner
    ui.drag((50, 50), (150, 120))
    assert (ui.editor.document.answer, ui.banner) == ("", "")


def test_the_wheel_does_not_change_a_field_in_passing(two):
    two.tap((100, 80))
    QTest.wheelEvent(
        two.window.windowHandle(),
        two.page.inspector.fields.fields["Label"].mapTo(two.window, QPointF(20, 10)),
        QPoint(0, -120),
    )
    assert two.elements[0].label == "door"


def test_undo_survives_the_renaming_of_a_label(two):
    two.keys("Ctrl+S", "Ctrl+L")
    two.fill(two.dialog.labels.name, "entrance")
    two.click("Save")
    assert {element.label for element in two.elements} == {"entrance"}
    two.keys(*["Ctrl+Z"] * 3)
    assert two.elements == ()
