"""In every domain: what is served holds no truth, and the figures are those of `score`."""

import io
import json
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest
from lxml import etree
from PIL import Image, PngImagePlugin

import truthmark
from annotators.core.document import Document
from annotators.core.report import Report
from annotators.core.samples import Collection, Source
from annotators.domains.flowchart.elements import Node
from annotators.domains.ink.elements import Symbol
from annotators.domains.symmetry.elements import Axis
from review.benchmark.portal import managing, online
from review.benchmark.portal.downloads import Downloads
from review.benchmark.portal.entering import About
from review.benchmark.portal.site import Site
from review.benchmark.portal.tasks import Settings
from review.datasets import releases, splits_setting
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import verdicts
from tests.formats.making import box, sample
from tests.portal.contest import Contest, grec, settings, unzipped
from tests.workflow.team import Team

SECRET = b"resistor"
INK = b"""<ink xmlns="http://www.w3.org/2003/InkML"><annotation type="truth">$resistor$</annotation>
<trace id="resistor_1">0 0, 9 %d</trace><trace id="0">0 9, 9 0</trace></ink>"""


def telling(domain, at):
    """An item whose name and file give its truth away."""
    if domain == "ink":
        document = Document((Symbol(("resistor_1", "0"), id="s", label="x"),))
        return replace(
            sample(f"resistor-{at}.inkml", document=document), source=Source(lambda: INK % (9 + at))
        )
    (notes := PngImagePlugin.PngInfo()).add_text("Comment", "resistor")
    Image.new("L", (60, 40), 200 + at).save(png := io.BytesIO(), "PNG", pnginfo=notes)
    if domain == "boxes":
        document = Document((box((5.0, 5.0, 30.0, 20.0), "door", "e", text="resistor"),))
    elif domain == "symmetry":
        document = Document((Axis((30.0, 2.0), (30.0, 38.0), id="a"),))
    else:
        document = Document((Node((5.0, 5.0, 30.0, 20.0), id="n", label="rectangle", text="resistor"),))
    return replace(sample(f"resistor/{at}.png", data=png.getvalue(), document=document), width=60, height=40)


def contest_of(team, domain, splits, name="task", **more):
    samples = [telling(domain, at) for at in range(len(splits))]
    request = ImportRequest(name, quorum=1, submit=True)
    import_collection(team.lead, request, Collection(domain, samples), Report())
    own = Team(team.workspace, name)
    for one, split in zip(samples, splits, strict=True):
        item = verdicts.approve(team.first, own.item(one.name))
        splits_setting.tag_items(team.lead, own.dataset.id, [item.id], "split", split)
    release, report = releases.create(team.lead, own.dataset, "1.0", Report()), Report()
    task = managing.create(team.lead, name, release, settings(*managing.protocols_of(domain), **more), report)
    return Contest(team, Site(team.workspace.store), task), report


def fetched(contest, entrant, part):
    with closing(Downloads(contest.site)) as downloads:
        return unzipped(downloads.fetch(entrant, contest.task, contest.task.current, part, "xml", 30))


@pytest.mark.filterwarnings("ignore::truthmark.FindingWarning")
@pytest.mark.parametrize("domain", ["boxes", "ink", "symmetry", "flowchart"])
def test_nothing_served_tells_the_truth_and_the_figures_are_those_of_score(team, tmp_path, domain):
    contest, _ = contest_of(team, domain, ["test", "test"])
    task, entrant = contest.task, contest.register("A")
    files = fetched(contest, entrant, "test")
    listed = [node.get("name") for node in etree.fromstring(files["description.xml"]).iter("item")]
    assert sorted(f"items/{name}" for name in listed) == sorted(n for n in files if n.startswith("items/"))

    managing.write_truth(team.workspace, task, task.current, tmp_path / "truth", Report())
    answer = (tmp_path / "truth" / listed[0]).with_suffix(".xml")
    with zipfile.ZipFile(tmp_path / "results.zip", "w") as archive:
        archive.write(answer, answer.name)
    uploaded = contest.submit(entrant, data=(tmp_path / "results.zip").read_bytes(), file="results.zip")
    made = contest.entry(entrant, uploaded)
    assert (made.state, made.outcome.answered) == ("scored", 1), made.outcome
    for metric in task.metrics:
        summary = truthmark.score(tmp_path / "truth", tmp_path / "results.zip", metric.key).summary
        assert [made.value(c) for c in task.columns if c.metric is metric] == [
            m.of(summary) for m in metric.measures
        ]

    entry_id, _ = online.start(contest.site, entrant, task, task.current, About("M"))
    while item := online.next_item(contest.site, entrant, entry_id):
        assert files.setdefault(f"items/{item.name}", item.data) == item.data
        online.answer(contest.site, entrant, entry_id, item.number, ".xml", answer.read_bytes())
    online_made = contest.entry(entrant, entry_id)
    assert (online_made.state, online_made.outcome.items, online_made.outcome.on_offline is None) == (
        "scored",
        4,
        False,
    )
    assert sum(name.startswith("items/") for name in files) == 4
    if domain == "symmetry":
        single = (managing.scoring_of("reflection", {"subset": "single"}),)
        managing.change(team.lead, task, Settings(title="Single", protocols=single), Report())
        assert contest.entry(entrant, uploaded).outcome.figures["reflection.recall"] == 0.5
    told = [
        *files.values(),
        " ".join(files).encode(),
        made.row.outcome.encode(),
        online_made.row.outcome.encode(),
    ]
    assert not [text for text in told if SECRET in text]


def test_neither_notes_nor_real_names_nor_another_tasks_training_data_tell(team):
    contest, _ = contest_of(team, "boxes", ["train", "test", "validation"], online="unseen")
    entrant, public = contest.register("A"), contest.public_names["resistor/1.png"]
    right, wrong = (
        contest.entry(entrant, contest.submit(entrant, data=grec({public: one}))) for one in ("door", "x")
    )
    assert right.outcome.figures != wrong.outcome.figures
    assert [note.replace("“x”", "") for note in wrong.outcome.notes if "no such label" not in note] == [
        *right.outcome.notes
    ]
    assert contest.entry(
        entrant, contest.submit(entrant, data=grec({"resistor/1.png": "door"}))
    ).outcome.unread
    assert [name for name in fetched(contest, entrant, "training") if name.endswith(".png")] == [
        "resistor/0.png"
    ]
    task = contest.task
    _, total = online.start(contest.site, entrant, task, task.current, About("M"))
    assert total == 2

    other, report = contest_of(team, "boxes", ["train", "train", "train", "test"], "other")
    assert "are not served (2)" in str(report.findings[0])
    training = fetched(other, entrant, "training")
    assert [name for name in training if name.endswith(".png")] == ["resistor/0.png"]
    assert (SECRET in training["resistor/0.xml"], b"lead" in b"".join(training.values())) == (True, False)
    managing.change(team.lead, other.task, settings("coco", title="By ids"), Report())
    listed = json.dumps([{"image_id": 1, "category_id": 1, "bbox": [5, 5, 25, 15], "score": 1}]).encode()
    assert (
        other.entry(entrant, other.submit(entrant, data=listed, file="r.json")).outcome.figures["coco.ap50"]
        == 1
    )
