"""The two whole paths: a team from import to export, and one person from bare scans to an export."""

import json
import shutil

import pytest

from annotators.core.document import Document
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.boxes.shapes import Box
from review.datasets.files import write_collection
from review.workflow import audit
from review.workflow.workspace import Workspace
from tests.window.scenes import SIZE, boxes_in

FORMATS = {"xml": "Truthmark", "voc": "Pascal", "coco": "COCO", "yolo": "YOLO", "labelme": "labelme"}


def run_team_story(ui, tmp_path, voc):
    ui.click("New workspace…")
    ui.type("lead")
    ui.fill(ui.dialog.path, tmp_path / "team")
    ui.keys("Return")
    assert ui.page.vacancy.title.text() == "Add some images"

    ui.click("Team")
    for name in ("first", "second"):
        ui.fill(ui.shown_page.members.name, name)
        ui.keys("Return")

    ui.click("Annotate")
    ui.click("Import…")
    ui.fill(ui.dialog.source.path, voc)
    ui.until(lambda: "would import" in ui.dialog.preview.whole_text)
    assert "You become an author" in ui.dialog.preview.whole_text
    ui.click("Import")
    _, expected = boxes_in(voc)
    assert len(ui.listed) == len(expected)

    # Correct one box and add another.
    stem, first = next(iter(expected)), ui.elements[0]
    x0, y0, x1, y1 = first.bounds
    ui.keys("E", "Tab")
    ui.drag((x1, y1), (x1 + 12, y1 + 9))
    ui.keys("R", "Esc", "Esc", "R")
    ui.drag((6, 6), (46, 36))
    added = ui.elements[-1].label
    expected[stem].remove((first.label, first.bounds))
    expected[stem] += [(first.label, (x0, y0, x1 + 12, y1 + 9)), (added, (6, 6, 46, 36))]
    for _ in expected:
        ui.click("Submit")
    assert ui.page.vacancy.title.text() == "Nothing left for you to draw"

    # Refused as one's own validator.
    ui.click("Review")
    assert ui.listed == []
    ui.click("Show them")
    assert "nobody can validate their own work" in ui.banner
    assert not ui.button("Approve").isEnabled()
    assert not ui.button("Reject").isEnabled()
    ui.keys("Return")
    assert ui.state == "In review, 0 of 2"

    ui.click("first")
    ui.click("Reject")
    ui.type("The corner box is too small")
    ui.keys("Return")

    ui.click("lead")
    ui.click("Annotate")
    assert ui.banner == "Returned by first: The corner box is too small"
    ui.keys("E")
    ui.tap((26, 20))
    ui.drag((46, 36), (60, 50))
    expected[stem][-1] = (added, (6, 6, 60, 50))
    ui.keys("Ctrl+Return")

    for name in ("first", "second"):
        ui.click(name)
        ui.keys("Ctrl+2", *["Return"] * len(expected))
    assert ui.window.view.desk.tally.states["validated"] == len(expected)

    for key, title in FORMATS.items():
        assert f"{len(expected)} validated" in ui.export(title, tmp_path / key)
        assert boxes_in(tmp_path / key) == (key, {stem: sorted(boxes) for stem, boxes in expected.items()})
    report = Report()
    with Workspace.open(tmp_path / "team.truthmark") as workspace:
        assert audit.audit(workspace, report) == len(expected)
    assert report.findings == []


def test_a_team_goes_from_import_to_export(launch, scans, tmp_path):
    boxes = (
        Box(100.0, 80.0, 180.0, 140.0, id="a", label="door"),
        Box(220.0, 90.0, 300.0, 250.0, id="b", label="bed"),
    )
    samples = [Sample(path.name, *SIZE, Document(boxes), Source(path.read_bytes)) for path in scans.iterdir()]
    write_collection(Collection("boxes", samples), tmp_path / "source", "voc", WriteOptions(), Report())
    run_team_story(launch(), tmp_path, tmp_path / "source")


@pytest.mark.corpus
def test_a_team_does_the_same_with_real_voc_files(launch, tmp_path, corpus):
    run_team_story(launch(), tmp_path, (corpus / "boxes/corpus/voc/voc2012").resolve())


def test_one_person_goes_from_bare_scans_to_an_export(launch, scans, tmp_path):
    ui = launch()
    ui.pick_in_file_dialog(scans)
    ui.click("Open a folder…")
    assert ui.listed == ["page-1.png", "page-2.png", "page-10.png"]

    ui.drag((40, 40), (140, 70))
    ui.type("word")
    ui.keys("Tab")
    ui.type("पन्ना one")
    ui.keys("Return")
    ui.drag((40, 150), (120, 180))
    ui.type("two")
    ui.keys("Return")
    assert [(e.label, e.text) for e in ui.elements] == [("word", "पन्ना one"), ("word", "two")]
    ui.click("Done, next")
    assert ui.name == "page-2.png"
    ui.click("Nothing here")
    ui.keys("Ctrl+Return")
    ui.click("Unusable")
    ui.keys("Ctrl+Return")
    assert ui.page.vacancy.title.text() == "All done"

    ui.keys("A")
    assert (ui.state, ui.banner, ui.bench.editable) == ("Done", "", True)
    assert ui.window.view.desk.tally.stuck == 0

    text = ui.export("labelme", tmp_path / "out")
    assert "2 marked as unvalidated" in text
    assert "1 marked unusable" in text
    wanted = {"page-1": [("word", (40, 40, 140, 70)), ("word", (40, 150, 120, 180))], "page-2": []}
    assert boxes_in(tmp_path / "out") == ("labelme", wanted)
    assert json.loads((tmp_path / "out/page-1.json").read_bytes())["shapes"][0]["description"] == "पन्ना one"


def test_opening_a_folder_again_comes_back_to_its_work_and_adds_what_is_new(launch, scans):
    ui = launch(scans)
    ui.drag((40, 40), (140, 70))
    ui.type("door")
    ui.keys("Return", "Ctrl+W")
    shutil.copy(scans / "page-1.png", scans / "page-3.png")
    ui.pick_in_file_dialog(scans)
    ui.click("Open a folder…")
    assert ui.listed == ["page-1.png", "page-2.png", "page-3.png", "page-10.png"]
    assert ui.bounds == [(40, 40, 140, 70)]


def test_the_demo_shows_work_in_every_state(launch, demo):
    ui = launch(demo)
    tally = ui.window.view.desk.tally
    assert min(tally.states.values()) > 0
    assert (tally.stuck, tally.judgeable) == (1, 3)
    assert ui.banner.startswith("Returned by")
    ui.keys("Ctrl+6")
    ui.click("See the demo’s systems")
    assert ui.shown_page.results.headline.text() == "Symbol recognition: 3 systems on 20 items of Symbols."
