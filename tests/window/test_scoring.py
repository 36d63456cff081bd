"""The dialog that scores results."""

import json
import time
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QProgressBar

from tests.api import protocols
from tests.api.protocols import with_counting, write_voc
from tests.ink.graphs import MISNAMED, ROOT, SQUARE, STRICT_ROOT, write_files


def opened(launch, truth, result, protocol="CROHME"):
    ui = launch()
    ui.window.commands["score"].trigger()
    ui.settle()
    ui.choose(ui.dialog.fields.protocol, protocol)
    ui.click("Score")
    assert "Choose the truth" in ui.dialog.problem.text()
    ui.fill(ui.dialog.fields.truth.path, truth)
    ui.fill(ui.dialog.fields.result.path, result)
    return ui


def column(ui, at):
    model = ui.dialog.items.model()
    return [model.index(row, at).data() for row in range(model.rowCount())]


def test_results_are_scored_sorted_and_saved(launch, tmp_path):
    truth = write_files(
        tmp_path / "t", {"1.lg": SQUARE, "2.lg": ROOT, "3.lg": SQUARE, "10.lg": ROOT + "N,7,x\nN,8,x"}
    )
    result = write_files(tmp_path / "r", {"1.lg": MISNAMED, "2.lg": STRICT_ROOT, "3.lg": SQUARE})
    ui = opened(launch, truth, result)
    dialog = ui.dialog
    ui.keys("Return")
    assert "4 items, 1 without a result" in dialog.summary.toPlainText()
    assert "Exact" in dialog.summary.toPlainText()
    assert "25.00%" in dialog.summary.toPlainText()
    ui.click(dialog.tabs.tabBar(), dialog.tabs.tabBar().tabRect(1).center())
    assert column(ui, 0) == ["1", "2", "3", "10 (no result)"]
    header = dialog.items.header()
    ui.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 30, 8))
    assert column(ui, 1) == ["0", "1", "4", "10"]

    ui.click("Compare strict trees")
    assert "25.00%" not in dialog.summary.toPlainText()
    assert not ui.button("Save the report…").isEnabled()
    ui.click("Score")
    ui.pick_in_file_dialog(tmp_path)
    ui.click("Save the report…")
    saved = json.loads((tmp_path / "crohme scores/scores.json").read_bytes())
    assert saved["parameters"]["strict_tree"]
    assert saved["summary"]["expression_rate"] == 0.5
    assert "Wrote 6 files" in dialog.problem.text()


def test_bad_files_are_shown(launch, tmp_path):
    truth = write_files(tmp_path / "t", {"a.lg": SQUARE, "b.lg": "?"})
    ui = opened(launch, truth, tmp_path / "r")
    ui.click("Score")
    assert ui.dialog.report.isVisible()
    assert "no such file" in ui.dialog.report.whole_text
    write_files(tmp_path / "r", {"a.lg": SQUARE})
    ui.click("Score")
    assert "1 problem" in ui.dialog.problem.text()
    assert "truth b.lg:1" in ui.dialog.report.whole_text


def test_a_new_protocol_brings_its_own_fields(launch, tmp_path, monkeypatch):
    with_counting(monkeypatch)
    ui = opened(launch, write_voc(tmp_path / "t", a=3), write_voc(tmp_path / "r", a=1), "Counting")
    ui.fill(ui.dialog.fields.options["slack"], "some")
    ui.click("Score")
    assert "“Slack” takes a whole number" in ui.dialog.problem.text()
    ui.fill(ui.dialog.fields.options["slack"], "2")
    ui.click("Score")
    assert (column(ui, 1), column(ui, 2)) == (["2"], ["yes"])


def test_a_long_scoring_can_be_cancelled(launch, tmp_path, monkeypatch):
    def endless(truth, result, parameters, progress):
        while True:
            progress.check()
            time.sleep(0.002)

    monkeypatch.setattr(protocols, "COUNTING", replace(protocols.COUNTING, measure=endless))
    with_counting(monkeypatch)
    folder = write_voc(tmp_path / "t", a=1)
    ui = opened(launch, folder, folder, "Counting")
    QTest.keyClick(ui.dialog.windowHandle(), Qt.Key.Key_Return)
    ui.until(lambda: ui.dialog.findChild(QProgressBar).maximum() == 1)
    ui.click("Cancel")
    assert ui.dialog.report.isVisible()
    assert not ui.button("Save the report…").isEnabled()
