import zipfile
from functools import partial

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from annotators.domains import all_domains
from app.desktop.command_table import MENUS
from app.desktop.commands import Commands
from app.desktop.jobs import ReportView
from app.desktop.settings import Settings
from review.workflow import datasets
from tests.window.driver import LEFT, NONE
from tests.window.scenes import boxes_in, make_team, stored, submit, write_images


def drop(ui, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    QApplication.sendEvent(
        ui.window, QDragEnterEvent(QPointF(600, 400), Qt.DropAction.CopyAction, data, LEFT, NONE)
    )
    QApplication.sendEvent(
        ui.window, QDropEvent(QPointF(600, 400), Qt.DropAction.CopyAction, data, LEFT, NONE)
    )
    ui.settle()


def test_a_folder_dropped_on_the_start_page_opens_for_drawing(launch, scans):
    ui = launch()
    drop(ui, scans)
    assert (ui.name, ui.bench.editable, ui.dialog) == ("page-1.png", True, None)


def test_a_folder_is_opened_for_the_domain_chosen_on_the_start_page(launch, scans):
    ui = launch()
    ui.choose(ui.window.start_page.domain, "Symmetry")
    ui.pick_in_file_dialog(scans)
    ui.click("Open a folder…")
    ui.until(lambda: ui.window.view and ui.name)
    assert ui.canvas.tool.name == "Axis"


def test_a_recent_workspace_is_one_click_away(ui):
    ui.keys("Ctrl+W")
    ui.click("team")
    assert ui.name == "page-1.png"


def test_a_file_that_is_no_workspace_is_refused_in_words(launch, tmp_path):
    (tmp_path / "notes.truthmark").write_text("Just some notes, long enough to be taken for a header." * 9)
    ui = launch(tmp_path / "notes.truthmark")
    assert "not a Truthmark workspace" in ui.notice
    assert ui.button("Open a folder…").isEnabled()


def test_the_list_searches_and_filters(launch, team):
    submit(team, "page-2.png")
    ui = launch(team, "lead")
    ui.keys("/")
    ui.type("E-1")
    assert ui.listed == ["page-1.png", "page-10.png"]
    ui.keys("Return", "D")
    assert ui.name == "page-10.png"
    ui.keys("/", "Del")
    ui.choose(ui.page.items.views, "In review")
    assert ui.listed == ["page-2.png"]
    ui.choose(ui.page.items.views, "All")
    ui.page.items.more.menu().aboutToShow.emit()
    by_label = ui.page.items.more.menu().actions()[0].menu().actions()
    for at, wanted in ((1, ["page-2.png"]), (2, [])):
        by_label[at].trigger()
        ui.settle()
        assert ui.listed == wanted


def test_a_long_list_is_fetched_as_it_is_scrolled(launch, tmp_path):
    folder = write_images(tmp_path / "many", ["0.png"])
    for number in range(1, 450):
        (folder / f"{number}.png").hardlink_to(folder / "0.png")
    ui = launch(make_team(tmp_path / "many.truthmark", folder), "lead")
    model, rows = ui.page.items.model, ui.page.items.rows
    assert (model.rowCount(), model.row_of(450)) == (450, None)
    rows.scrollToBottom()
    ui.until(lambda: model.row_of(450) == 449)
    ui.click_row(rows, 449)
    assert ui.name == "449.png"


def test_a_skipped_item_is_offered_last(ui):
    ui.click("Skip")
    ui.keys("Shift+N", "Ctrl+Return")
    assert ui.name == "page-10.png"
    ui.keys("Shift+N", "Ctrl+Return")
    assert (ui.name, ui.state) == ("page-1.png", "Skipped")


def test_items_and_datasets_are_archived_and_restored(ui):
    for command in ("archive_item", "archive_dataset"):
        ui.window.commands[command].trigger()
        ui.settle()
        assert not ui.bench.editable
        assert len(ui.listed) == (2 if command == "archive_item" else 3)
        ui.click("Restore")
        assert (ui.bench.editable, len(ui.listed)) == (True, 3)


def test_labels_are_added_renamed_and_given_attributes(launch, team):
    submit(team, "page-1.png")
    ui = launch(team, "lead")
    ui.keys("A", "Ctrl+L")
    editor = ui.dialog.labels
    ui.fill(editor.name, "entrance")
    ui.click("Add label")
    ui.type("window")
    ui.click("Save")
    assert "belongs, or once belonged, to another label" in ui.dialog.problem.text()
    ui.fill(editor.name, "stairs")
    ui.click("Add attribute")
    ui.type("going")
    ui.choose(editor.attribute_rows[0].kind, "Choice")
    ui.fill(editor.attribute_rows[0].choices, "up, down")
    ui.click("Save")
    labels = stored(team, "page-1.png").dataset.labels
    assert [label.name for label in labels] == ["entrance", "window", "word", "stairs"]
    assert labels.get("stairs").attributes[0].choices == ("up", "down")
    assert ui.elements[0].label == "entrance"


def test_the_guideline_is_shown_beside_the_image(ui):
    ui.tab("Guideline")
    assert ui.page.inspector.guideline.toPlainText() == "Mark every door."


def test_import_previews_a_clash_and_can_put_it_in_a_folder(ui, tmp_path):
    batch = write_images(tmp_path / "batch", ["new.png", "page-1.png"])
    (batch / "broken.png").write_text("no image")
    drop(ui, batch)
    ui.until(lambda: "would import" in ui.dialog.preview.whole_text)
    assert "1 with a known name and other content" in ui.dialog.preview.whole_text
    assert len(ui.listed) == 3
    ui.choose(ui.dialog.clashes, "Add")
    ui.click("Import")
    assert ui.listed[:2] == ["batch/new.png", "batch/page-1.png"]
    ui.click("Report")
    assert "broken.png" in ui.dialog.findChild(ReportView).toPlainText()


def test_export_says_beforehand_what_is_left_out_and_lost(ui, tmp_path):
    ui.keys("P")
    ui.tap((50, 50), (150, 60), (100, 160))
    ui.keys("Return", "Ctrl+4")
    page = ui.shown_page
    ui.until(lambda: "nothing to export" in page.report.whole_text)
    assert not page.export_button.isEnabled()
    ui.click(page.unvalidated)
    ui.choose(page.target.format, "Pascal")
    ui.until(lambda: "enclosing box" in page.report.whole_text)
    assert "2 not annotated yet" in page.report.whole_text
    ui.export("YOLO", tmp_path / "out.zip")
    assert "data.yaml" in zipfile.ZipFile(tmp_path / "out.zip").namelist()
    assert "exists" in ui.export("YOLO", tmp_path / "out.zip")


def test_files_are_checked_and_converted_without_a_workspace(ui, tmp_path):
    ui.drag((50, 50), (150, 120))
    ui.keys("Ctrl+4")
    ui.click(ui.shown_page.unvalidated)
    ui.export("Pascal", tmp_path / "voc")
    ui.keys("Ctrl+W")
    ui.window.commands["convert"].trigger()
    ui.fill(ui.dialog.source.path, tmp_path / "voc")
    ui.click("Check")
    assert "Format voc: 1 item, 1 element" in ui.dialog.report.whole_text
    ui.fill(ui.dialog.target.out, tmp_path / "coco")
    ui.click("Convert")
    assert boxes_in(tmp_path / "coco") == ("coco", {"page-1": [("door", (50, 50, 150, 120))]})


def test_a_shortcut_is_found_remapped_and_remembered(launch, team):
    ui = launch(team, "lead")
    ui.keys("F1")
    ui.type("polygon")
    tree = ui.dialog.list
    shown = [line for at in range(tree.topLevelItemCount()) if not (line := tree.topLevelItem(at)).isHidden()]
    assert [line.text(2) for line in shown] == ["P"]
    ui.click(tree.viewport(), tree.visualItemRect(shown[0]).center())
    ui.click(ui.dialog.key)
    ui.keys("O")
    assert "Rotated tool" in ui.dialog.problem.text()
    ui.click("Close")
    ui.window.close()
    again = launch()
    again.keys("O")
    assert again.canvas.tool.name == "Polygon"


def test_every_command_has_a_handler_and_no_two_share_a_key(ui):
    commands, desk = ui.window.commands, ui.window.view.desk
    for key in all_domains():
        desk.change(partial(datasets.create, desk.actor, key, key), lambda made: desk.open_dataset(made.id))
        ui.settle()
    for command in (one for menu in MENUS.values() for one in menu if one):
        assert command.id in commands._handlers
        assert not [rival.id for key in command.keys for rival in commands.rivals(command.id, key)]


def test_a_key_that_the_user_chose_earlier_wins_over_a_default(ui):
    window, taken = QMainWindow(ui.window), ui.window.commands.keys("paste")
    commands = Commands(window, Settings(shortcuts={"copy": taken, "gone": ["F6"]}))
    assert (commands.keys("copy"), commands["paste"].shortcuts()) == (taken, [])


def test_the_open_dataset_can_be_purged_once_it_is_archived(ui):
    ui.drag((50, 50), (150, 120))
    ui.window.commands["archive_dataset"].trigger()
    ui.window.commands["upkeep"].trigger()
    ui.settle()
    ui.choose(ui.dialog.job, "Purge this dataset")
    ui.click("Start")
    ui.click("Purge")
    ui.click("Close")
    assert (ui.name, ui.listed, ui.notice) == (None, [], "")
    ui.click("Team")
    assert ui.window.view.desk.overview.datasets == []
