"""What the reader of a page is taken to have. The function of its name makes that, in the current folder."""

import json
import os
import shutil
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from annotators.core.document import Document
from annotators.core.formats import WriteOptions
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains import domain_named
from annotators.domains.boxes.shapes import Box, WholeImage
from review.benchmark.portal import posts
from review.benchmark.portal.site import Site
from review.datasets import backup as backing_up
from review.datasets import releases as releasing
from review.datasets import splits_setting
from review.datasets.files import write_collection
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import datasets, members
from review.workflow.workspace import Workspace
from storage.portal import entrants
from tests.formats.making import box, folder, picture, sample
from tests.releases.exports import release_of
from tests.workflow.team import Team, drawing

# What stands in a command for a value of the reader's. A scene may return others.
PLACEHOLDERS = {"PATH": "voc", "FOLDER": "folder", "OUT": "out", "TRUTH": "truth", "RESULT": "result"}


def _plans(*names, shade=0):
    names = names or ("a/plan-5.png", "b/plan-6.png", "c/plan-7.png")
    made = [sample(name, box(), data=picture(shade=shade + at)) for at, name in enumerate(names, 10)]
    return Collection("boxes", made, LabelSet.named(["door"]))


def _words():
    line = Box(5.0, 5.0, 150.0, 50.0, id="l", label="line", text="one two")
    words = (
        Box(10.0 + at * 70, 10.0, 70.0 + at * 70, 40.0, id=text, label="word", text=text, parent="l")
        for at, text in enumerate(("one", "two"))
    )
    page = sample("page.png", document=Document((line, *words)))
    return Collection("boxes", [page], LabelSet.named(["line", "word"]))


@cache
def _examples(key):
    made = domain_named(key).examples(1)
    return replace(made, samples=list(made.samples))


def _write(collection, key, *outs):
    for out in outs:
        write_collection(collection, Path(out), key, WriteOptions(), Report())


def _write_file(collection, key, pattern, *outs):
    """Only the one file of an export that has the annotations."""
    _write(collection, key, scratch := f".{key}")
    (file,) = (one for one in Path(scratch).rglob(pattern) if not one.name.startswith("truthmark-"))
    for out in outs:
        Path(out).parent.mkdir(exist_ok=True)
        shutil.copy(file, out)
    shutil.rmtree(scratch)


@contextmanager
def _team(template, name="plans.truthmark"):
    """The tests' team, whose dataset "plans" has the untouched items p1, p2 and p10."""
    os.environ.update(TRUTHMARK_DB=str(shutil.copy(template, name)), TRUTHMARK_USER="lead")
    with Workspace.open(name) as workspace, closing(Team(workspace)) as team:
        yield team


def _validated(team, collection, name):
    bare = [replace(one, document=None) for one in collection.samples]
    import_collection(team.lead, ImportRequest(name), replace(collection, samples=bare), Report())
    team = Team(team.workspace, name)
    return [team.validate(one.name, one.document) for one in collection.samples]


def README(template):
    _write(_plans(), "voc", "path/to/voc")


def command_line(template):
    _write(_plans(), "voc", "voc-folder")


def backup(template):
    with _team(template, "scans.truthmark") as team:
        datasets.create(team.lead, "old-scans")
        backing_up.backup(team.workspace, Path("lab-monday.backup"), Report())


def benchmarks(template):
    with _team(template) as team:
        release_of(team.workspace, replace(_plans(), name="plans"))
    _write_file(_plans("c/plan-7.png"), "coco", "*.json", "out/ours.json")
    _write(_plans("c/plan-7.png"), "voc", "theirs.zip")


def filters(template):
    with _team(template) as team:
        _validated(team, _words(), "letters")
        datasets.revise(team.lead, datasets.named(team.workspace, "letters"), guideline="Mark vowel signs.")
    Path("tags.csv").write_text("item,language,writer\npage.png,Tamil,w1\n")


def flowchart_formats(template):
    _write(_examples("flowchart"), "clef-ip", "charts")


def flowchart_scoring(template):
    _write(_examples("flowchart"), "clef-ip", "truth", "result")
    return {"SECONDS": "30"}


def formats(template):
    _write(_plans(), "voc", "voc")


def generating(template):
    with _team(template) as team:
        team.validate("p1")
    Path("image.png").write_bytes(next(iter(_examples("boxes").samples)).source.load())


def importing(template):
    with _team(template) as team:
        team.validate("p1")
    folder(Path("rescans"), {"p1.png": picture(200, 400)})


def ink(template):
    _write(_examples("ink"), "inkml", "truth")
    _write(_examples("ink"), "lg", "results")


def leading(template):
    with _team(template) as team:
        team.validate("p1")


def people(template):
    with _team(template) as team:
        datasets.create(team.lead, "tamil")
        for name in ("tamil-checker-1", "tamil-checker-2", "tamil-designer", "checker"):
            members.add_member(team.lead, name, ["validator" if "checker" in name else "designer"])
        team.bring(sample("page-7.png", document=None))
    Path("people.csv").write_text("name,roles\nhindi-designer,designer\n")


def portal(template):
    with _team(template, "words.truthmark") as team:
        (item,), site = _validated(team, _words(), "Words"), Site(team.workspace.store)
        splits_setting.tag_items(team.lead, item.dataset_id, [item.id], "split", "test")
        releasing.create(team.lead, datasets.named(team.workspace, "Words"), "1.0", Report())
        with site.store.writing() as tx:
            entrant = entrants.by_id(tx, entrants.add(tx, "entrant", "", "", site.now()))
        for number in range(6):
            posts.publish(team.lead, "news", posts.Content(title=f"News {number}", text="Of the task."))
        posts.propose(site, entrant, "metric", posts.Content(title="A rate", text="For each word."), None)


def predictions(template):
    with _team(template) as team:
        team.validate("p1", drawing())
    found = [{"image_id": "p2.png", "category_id": 1, "bbox": [1, 2, 30, 40], "score": 0.9}]
    Path("results.json").write_text(json.dumps(found))


def releases(template):
    with _team(template) as team:
        _validated(team, _plans(*(f"batch-{number}/plan.png" for number in range(6))), "plans")


def rules(template):
    with _team(template):
        folder(Path("rules"), {"guideline.md": "![A door](door.png)", "door.png": picture()})


def scoring(template):
    _write(_plans(), "coco", "truth", "result")
    return {"P": "coco"}


def symbol_formats(template):
    with _team(template) as team:
        team.validate("p1")
    folder(Path("models"), {"door.png": picture(40, 40)})
    symbols = Collection("boxes", [sample("a.png", WholeImage(id="e1", label="door"))], name="set")
    _write_file(symbols, "grec", "*.gt.xml", "set.gt.xml", "team-set.xml")
    _write(_plans(), "voc", "plans")
    _write_file(_plans(), "coco", "*.json", "found.json")


def symmetry_scoring(template):
    _write_file(_examples("symmetry"), "symmetry-text", "*.txt", "truth.txt", "results.txt")


def symmetry(template):
    with _team(template):
        folder(Path("folder"), {"photo.png": picture()})


def text_scoring(template):
    _write(_words(), "icdar", "gt.zip", "results.zip")
    _write_file(_words(), "page", "*.xml", "page.xml")
    line = '<span class="ocr_line" title="bbox 5 5 150 50">one two</span>'
    page = f'<div class="ocr_page" title="image page.png; bbox 0 0 200 100">{line}</div>'
    Path("page.hocr").write_text(f"<html><body>{page}</body></html>")
    _write_file(_plans(), "coco", "*.json", "instances.json", "detections.json")
    folder(Path(), {"truth.txt": "a.png\tone\n", "read.txt": "a.png\tore\n"})
