"""Workspaces and files for the window's tests."""

import io
from functools import cache

from PIL import Image, ImageDraw

from annotators.core.document import Document
from annotators.core.labels import Attribute, Label, LabelSet
from annotators.core.report import Report
from annotators.domains.boxes.shapes import Box
from review.datasets.files import ReadRequest, inspect
from review.datasets.importing import ImportRequest, run_import
from review.workflow import datasets, drafts, items, members, revisions
from review.workflow.workspace import Workspace

SIZE = (400, 300)
LABELS = LabelSet(
    (
        Label(
            "door",
            "#2f9bff",
            (
                Attribute("hinge", "choice", ("left", "right")),
                Attribute("open", "yes-no"),
                Attribute("width", "number"),
                Attribute("note", "text"),
            ),
        ),
        Label("window", "#ff8a1f"),
        Label("word", "#22c55e", has_text=True),
    )
)


def write_images(folder, names):
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_image(number, (folder / name).suffix.lower()))
    return folder


@cache
def _image(number, suffix):
    image, file = Image.new("RGB", SIZE, (200, 200, 200)), io.BytesIO()
    ImageDraw.Draw(image).rectangle((0, 0, 20 + number, 20), fill=(200, 0, 0))
    image.save(file, Image.registered_extensions()[suffix])
    return file.getvalue()


def make_team(path, folder):
    with Workspace.create(path, "lead") as workspace:
        lead = workspace.acting_as("lead")
        members.add_member(lead, "designer", ["designer"])
        members.add_member(lead, "first", ["validator"])
        members.add_member(lead, "second", ["validator"])
        datasets.create(lead, "plans", labels=LABELS, guideline="Mark every **door**.")
        run_import(lead, ImportRequest("plans"), ReadRequest(folder), Report())
    return path


def stored(path, name, member="lead"):
    """The item as the database has it."""
    with Workspace.open(path) as workspace:
        dataset = datasets.all_datasets(workspace)[0]
        return items.view(workspace.acting_as(member), items.named(workspace, dataset, name).id)


def submit(path, name, member="designer", bounds=(50.0, 50.0, 150.0, 120.0)):
    item = stored(path, name).item
    document = Document((Box(*bounds, id="theirs", label="door"),))
    with Workspace.open(path) as workspace:
        revisions.submit(workspace.acting_as(member), drafts.Work(item.id, item.head, document))


def boxes_in(path):
    """Each item's labels and bounds by the stem of its name, as `inspect` reads them."""
    report = Report()
    found = inspect(ReadRequest(path), report)
    assert not report.failed
    return found.format, {
        item.name.rpartition("/")[2].rpartition(".")[0]: sorted(
            (element.label, tuple(round(edge, 2) for edge in element.bounds)) for element in item.elements
        )
        for item in found.items
    }
