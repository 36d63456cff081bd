"""Predictions, a new scan and laptop work, through the import dialog and on the bench."""

import json

from PySide6.QtCore import QUrl

from annotators.core.document import Document
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance
from review.datasets.files import write_collection
from tests.formats.making import box, folder, picture, sample
from tests.window.scenes import stored, submit


def previewed(ui):
    ui.until(lambda: "would import" in ui.dialog.preview.whole_text)
    return ui.dialog.preview.whole_text


def ask_import(ui, path):
    ui.window.view.ask_import(path)
    ui.settle()
    return previewed(ui)


def test_a_project_takes_predictions_a_new_scan_and_laptop_work(launch, team, tmp_path):
    submit(team, "page-2.png")
    found = [
        ("page-1", 40, 0.9),
        ("page-2", 40, 0.9),
        ("page-10", 40, 0.4),
        ("page-10", 200, 0.8),
        ("page-1", 200, 0.1),
    ]
    results = [
        {"image_id": name, "category_id": 1, "category_name": "gate", "bbox": [x, 60, 90, 80], "score": score}
        for name, x, score in found
    ]
    folder(tmp_path, {"results.json": json.dumps(results), "again/page-2.png": picture(800, 600)})
    ui = launch(team, "lead")
    assert "can no longer judge them. Who still can: first, second." in ask_import(
        ui, tmp_path / "results.json"
    )
    dialog = ui.dialog
    assert dialog.files.files.rows[0][1:] == (
        "page-2.png",
        "different",
        "skipped",
        "it holds human work (in review)",
    )
    ui.fill(dialog.model, "net")
    ui.fill(dialog.confidence, "0.3")
    assert "1 element left out" in previewed(ui)
    dialog.tabs.setCurrentWidget(dialog.labels)
    ui.choose(dialog.labels.boxes["gate"], "door")
    assert "new label" not in previewed(ui)
    ui.click("Import")

    bar = ui.page.prediction_bar
    ui.until(lambda: bar.isVisible())
    assert (ui.name, bar.text.text()) == (
        "page-1.png",
        "Predicted by net: 1 to check, confidence down to 0.90.",
    )
    # Renaming a label changes the open item too, but nobody has looked at its predictions by that.
    ui.window.commands["labels"].trigger()
    ui.settle()
    ui.fill(ui.dialog.labels.name, "entrance")
    ui.click("Save")
    ui.saved()
    assert [(one.label, one.pending) for one in ui.elements] == [("entrance", True)]
    assert stored(team, "page-1.png").draft is None
    ui.click("Least confident first")
    ui.canvas.setFocus()
    ui.keys("N")
    assert (ui.name, [one.label for one in ui.elements]) == ("page-10.png", ["entrance", "entrance"])
    ui.keys("E")
    ui.drag((80, 100), (90, 110))
    assert [one.pending for one in ui.elements] == [False, True]
    ui.click("Accept (Y)")
    assert "all checked" in bar.text.text()
    ui.keys("Ctrl+Return")
    assert stored(team, "page-10.png").item.state == "in-review"
    ui.window.commands["submit_all"].trigger()
    ui.settle()
    assert "1 untouched prediction" in ui.dialog.predictions.text()
    ui.click("Submit all")
    assert stored(team, "page-1.png").item.state == "open"

    assert "under a folder, or replace it (see Name clashes)." in ask_import(ui, tmp_path / "again")
    ui.choose(ui.dialog.clashes, "Replace")
    ui.click(ui.dialog.scale)
    assert "1 replaced" in previewed(ui)
    ui.click("Import")
    ui.click_row(ui.page.items.rows, 1)
    assert (ui.canvas.content.extent, ui.bounds) == ((0, 0, 800, 600), [(100, 100, 300, 240)])
    ui.tab("History")
    ui.page.inspector.history.anchorClicked.emit(QUrl("revision:1"))
    ui.settle()
    assert (ui.canvas.content.extent, ui.bounds) == ((0, 0, 400, 300), [(50, 50, 150, 120)])
    assert ui.colour_at((5, 5)) == (200, 0, 0)

    drawn = sample("l.png", document=Document((box(),)), provenance=Provenance("draft", authors=("me",)))
    write_collection(Collection("boxes", [drawn]), tmp_path / "laptop", "xml", WriteOptions(), Report())
    assert "map it (see the Authors tab)" in ask_import(ui, tmp_path / "laptop")
    ui.choose(ui.dialog.authors.boxes["me"], "first")
    assert "Who still can: second. That is too few" in previewed(ui)
    ui.click("Import")
    assert "own work" in stored(team, "l.png", "first").why_no_verdict
