"""What earlier releases stored must open whole. The files here were written by those releases."""

import gzip
import shutil
import zipfile
from pathlib import Path

import pytest

from annotators.core.document import Document
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox
from app.desktop.settings import Settings
from review.datasets import releases
from review.datasets.files import ReadRequest, reading
from review.datasets.release_export import export_release
from review.workflow import audit, datasets, items, journal, outbox, verdicts
from review.workflow.workspace import Workspace
from tests.workflow.team import Team, drawing

HERE = Path(__file__).parent
DRAWN = Document(
    (
        Box(20.0, 30.0, 80.0, 70.0, id="a", label="door", attributes={"open": True}),
        RotatedBox(120.0, 50.0, 40.0, 20.0, 30.0, id="b", label="word", text="निकास", parent="a"),
        Polygon((((10.0, 10.0), (40.0, 12.5), (20.0, 45.0)),), id="c", label="door", group=1),
    )
)


@pytest.fixture
def first_schema(tmp_path):
    path = tmp_path / "old.truthmark"
    path.write_bytes(gzip.decompress((HERE / "schema-0001.truthmark.gz").read_bytes()))
    return path


def test_a_workspace_of_the_first_schema_opens_whole_and_work_goes_on(first_schema):
    with Workspace.open(first_schema) as workspace:
        dataset, designer = datasets.named(workspace, "plans"), workspace.acting_as("designer")
        views = {
            name: items.view(designer, items.named(workspace, dataset, f"{name}.png").id)
            for name in ("validated", "returned", "waiting", "drafted")
        }
        assert [view.item.state for view in views.values()] == ["validated", "returned", "in-review", "open"]
        assert views["validated"].document == views["drafted"].draft.document == DRAWN
        assert views["returned"].return_reasons == [("first", "A door is missing.")]
        assert ([label.name for label in dataset.labels], dataset.guideline) == (
            ["door", "word"],
            "Mark every door.",
        )
        assert verdicts.approve(workspace.acting_as("second"), views["waiting"].item).state == "validated"
        report = Report()
        assert (audit.audit(workspace, report), report.findings) == (4, [])


def test_a_release_of_the_second_schema_exports_the_bytes_that_it_did(tmp_path):
    path = tmp_path / "old.truthmark"
    path.write_bytes(gzip.decompress((HERE / "schema-0002.truthmark.gz").read_bytes()))
    cited = {
        "xml": "74f5148aec7408d625a54f13cdd366f2bf75f9fb34a778db2bf3cb85f8eeaba6",
        "coco": "cf09b1fb6871334dca99550962567aed80aa85fb63e3d3cc1b59d7fc54acd9b1",
        "voc": "898e28ccde7b44c561533228d2a93b8eee736b761fbe0e2950e8d6e871f1d088",
        "yolo": "df719c6093c1221e13a1df3da35a4466406847c1e33fc60da607b35e098b5f57",
    }
    with Workspace.open(path) as workspace:
        team = Team(workspace)
        release = releases.named(workspace, team.dataset, "1.0")
        for key, digest in cited.items():
            assert (
                export_release(workspace, release, tmp_path / key, key, WriteOptions(), Report()).digest
                == digest
            )
        # p2 was submitted under the first guideline, and approved under the second.
        judged = [
            [v.guideline_version for v in team.view(name=name).history.verdicts] for name in ("p1", "p2")
        ]
        assert judged == [[1, 1], [2, 2]]
        assert len(team.view(name="p10").history.comments) == 1
        assert (team.approve(team.item("p10")).state, team.faults()) == ("validated", [])


def test_unsent_work_and_settings_of_the_first_release_load(first_schema, own_home):
    with Workspace.open(first_schema) as workspace, zipfile.ZipFile(HERE / "home-1.zip") as left:
        left.extractall(folder := journal.recovery_folder(workspace))
        shutil.move(folder / "settings.json", own_home)
        assert journal.recover(workspace) == journal.Recovery(["drafted.png"], [])
        parcels, problems = outbox.left_over(workspace)
        assert ([outbox.send(workspace, parcel) for parcel in parcels], problems) == ([None, None], [])
        team = Team(workspace)
        assert team.view(name="drafted").draft.document == drawing(3)
        assert team.view(name="returned").document == drawing(2)
        assert team.item("waiting").state == "validated"
    assert Settings.load() == Settings(export_format="coco", shortcuts={"copy": ["F6"]})


def test_xml_of_the_first_version_reads_whole():
    report = Report()
    with reading(ReadRequest(HERE / "xml-1.zip"), report) as (key, collection):
        (sample,) = collection.samples
    assert (key, sample.document, sample.provenance.authors, report.findings) == (
        "xml",
        DRAWN,
        ("designer",),
        [],
    )
