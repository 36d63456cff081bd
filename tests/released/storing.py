"""Writes a workspace with rows in every table, its backup and its XML, for later versions to open."""

import contextlib
import gzip
import hashlib
import io
import json
import shlex
import shutil
import sqlite3
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

import truthmark
from annotators.core.document import Document
from annotators.core.labels import Attribute, Label, LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, Source
from annotators.domains import all_domains
from annotators.domains.boxes.shapes import Box, WholeImage
from app.launch import main
from review.benchmark.portal import downloads, entering, material, online, posts, tasks
from review.benchmark.portal.accounts import Accounts
from review.benchmark.portal.entering import About
from review.benchmark.portal.scorer import Scorer
from review.benchmark.portal.site import Site
from review.datasets.importing import ImportRequest, import_collection
from review.quality import blind
from review.workflow import datasets, drafts, items, queue, revisions, verdicts
from review.workflow.workspace import Workspace
from tests.formats.making import every_shape, folder, picture, sample
from tests.portal.contest import PASSWORD, grec
from tests.releases.exports import release_of
from tests.workflow.team import Team, bare, drawing, faults_in, found_team

WORKSPACE = "stored.truthmark"
# Each has the release "v1", with an item or two in each split.
RELEASED = ("boxes", "flowchart", "ink", "symmetry", "words")


def command(line):
    """Gives the JSON. The lead acts, unless the line names another or a login."""
    words = shlex.split(line)
    acting = [] if "--as" in words or "postgresql://" in line else ["--as", "lead"]
    place = [] if "--db" in words else ["--db", WORKSPACE]
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        status = main([*place, *acting, "--json", *words])
    return status, json.loads(out.getvalue())


def _do(lines):
    for line in lines.strip().splitlines():
        status, value = command(line)
        assert status == 0, (line, value)


def _collections():
    """Every kind of element. The images are blank, to be small."""
    shapes = (*every_shape(), WholeImage(id="e8", label="plan"))
    door = Box(5.0, 5.0, 60.0, 40.0, id="e1", label="door", attributes={"open": True}, group=1, text="निकास")
    labels = LabelSet((Label("door", "#2560e0", (Attribute("open", "yes-no"),), picture=picture(8, 8)),))
    documents = (Document(shapes), Document((door,), properties={"scanned": True}), drawing(2))
    samples = [sample(f"sub/b{at}.png", data=picture(shade=at), document=d) for at, d in enumerate(documents)]
    yield Collection("boxes", samples, labels.covering(shapes), "boxes")

    line = Box(5.0, 5.0, 150.0, 50.0, id="l", label="line", text="एक")
    page = Document((line, Box(10.0, 10.0, 70.0, 40.0, id="w", label="word", text="एक", parent="l")))
    samples = [sample(f"w{at}.png", data=picture(shade=10 + at), document=page) for at in range(3)]
    yield Collection("boxes", samples, LabelSet.named(["line", "word"]), "words")

    for key, count in (("flowchart", 3), ("ink", 3), ("symmetry", 4)):
        made = all_domains()[key].examples(count)
        samples = list(made.samples)
        for at, one in enumerate(samples if key != "ink" else ()):
            blank = picture(one.width, one.height, shade=200 + at)
            samples[at] = replace(one, name=f"{key[0]}{at}.png", source=Source(lambda data=blank: data))
        yield replace(made, samples=samples, name=key)


def _work_on_plans(team):
    names = ("waiting", "returned", "drafted", "parked", "predicted", "voided", "served", "archived", "open")
    team.bring(*(bare(f"{name}.png", 50 + at) for at, name in enumerate(names)))
    outside = Provenance("open", authors=("another lab's designer",))
    team.bring(sample("brought.png", data=picture(shade=70), document=drawing(), provenance=outside))
    for name in ("p1", "p2", "p10", "voided"):
        team.validate(name, drawing(2))
    for name in ("waiting", "returned", "served"):
        team.submit(name=name, document=drawing(3))
    team.bring(bare("mended.png", 71))
    verdicts.reject(team.first, team.submit(name="mended", document=drawing(2)), "One is a window.")
    team.submit(name="mended", document=drawing(3).put(*drawing(1, "window").elements))
    drafts.save(team.designer, team.work(drawing(4), "drafted"))
    queue.skip(team.designer, team.item("open"))
    for name, kind in (("p1", "gold"), ("waiting", "duplicate")):
        blind.serve(team.both, team.item(name), kind)
        revisions.submit(team.both, drafts.Work(team.item(name).id, 0, drawing(1)))
    blind.serve(team.both, team.item("served"), "duplicate")
    guess = Document((Box(1.0, 2.0, 30.0, 40.0, id="e1", label="door", confidence=0.75),))
    predicted = Collection("boxes", [replace(sample("predicted.png", document=guess), source=None)])
    import_collection(team.designer, ImportRequest("plans", model="generated"), predicted, Report())
    team.enrol("hasty", ["validator"])
    folder(Path("rules"), {"rules.md": "Mark every door.\n\n![A door](door.png)", "door.png": picture(8, 8)})


_LINES = """
comment add plans returned --reason missed --at 5 6 --text "A door" --as first
comment reply plans returned 1 --text Where? --as designer
reject plans returned --reason "A door is missing." --as first
approve plans waiting --as first
reopen plans voided --reason "Look again." --second-look
approve plans voided --as hasty
set-aside hasty --from 2000-01-01 --to 2999-01-01 --reason Careless. --yes
member deactivate hasty
park plans parked --question "Is an arch a door?" --as designer
park plans open --question "Is it upright?" --as designer
answer plans open --text Yes.
assign plans open --to designer
item archive plans archived
tag set plans writer w1 p1 p2
filter save plans "First writer" --tag writer=w1
crew plans --validators first second
dataset set plans --licence CC0-1.0 --duplicate-percent 10 --gold-percent 5
release plans 0.9
withdraw-release plans 0.9 --reason "It had no splits."
guideline set plans rules/rules.md
label rename plans window pane
news plans --as designer
split set plans train p1
split set plans test p2 p10
release plans 1.0 --notes "With splits."
release plans 1.1 --supersedes 1.0
generate --dataset plans --into faxed --noise 1
generate --into symbols --symbols 2 --per-test 4 --size 64
split draw symbols --shares 50/0/50
release symbols 1.0
task add symbols symbols 1.0 --protocol grec --title Symbols
post add challenge Round --opens 2020-01-01 --closes 2999-01-01 --task symbols
"""


def _enter(site):
    accounts, task = Accounts(site), tasks.named(site.store, "symbols")
    entrant, _ = (accounts.register(name, PASSWORD) for name in ("entrant", "forgetful"))
    accounts.cookie_secret()
    source = material.Material(site.store, task, task.current)
    with site.store.reading() as tx:
        hidden = list(source.hidden(tx, material.rows_by_part(tx, task, task.current)["test"]))
    answers = grec({one.name: hidden[0].document.elements[0].label for one in hidden})
    about = About("One answer", public=True)
    entering.submit(site, entrant, task, task.current, about, "results.xml", answers)
    entry_id, _ = online.start(site, entrant, task, task.current, about)
    while item := online.next_item(site, entrant, entry_id):
        online.answer(site, entrant, entry_id, item.number, ".xml", grec({item.name: "door"}))
    Scorer(site, apart=False).catch_up()
    with contextlib.closing(downloads.Downloads(site)) as packing:
        packing.fetch(entrant, task, task.current, "test", "xml", 60)
    posts.propose(site, entrant, "metric", posts.Content(title="A rate", text="For each symbol."), task)
    posts.propose(site, entrant, "task", posts.Content(title="Plans", text="Whole ones."), task)
    return accounts.new_token(entrant)


def rows_in(file):
    """By table, as SQLite itself reads them."""
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.row_factory = sqlite3.Row
        tables = [row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [dict(row) for row in database.execute(f'SELECT * FROM "{name}"')] for name in tables}


def _document(workspace, dataset, name):
    item = items.named(workspace, dataset, name)
    return items.revision_document(workspace, dataset, item, item.head)


def facts_of(location):
    """What the workspace means to the program that reads it, as JSON."""
    facts = {}
    with Workspace.open(location) as workspace, truthmark.open(location) as public:
        for dataset in datasets.all_datasets(workspace):
            shown = public.dataset(dataset.name)
            facts[dataset.name] = {
                "labels": dataset.labels,
                "guideline": dataset.guideline,
                "counts": dict(shown.counts()),
                "releases": [one.name for one in shown.releases],
                "items": {
                    item.name: {
                        "state": item.state,
                        "authors": item.authors,
                        "validators": item.validators,
                        "source": hashlib.sha256(item.source_bytes()).hexdigest(),
                        "document": _document(workspace, dataset, item.name),
                    }
                    for item in shown.items(include_unvalidated=True)
                },
            }
    return json.loads(msgspec.json.encode(facts))


def unpack(stored, out):
    """Gives the facts."""
    out.mkdir(exist_ok=True)
    for file in stored.iterdir():
        data = file.read_bytes()
        (out / file.name.removesuffix(".gz")).write_bytes(
            gzip.decompress(data) if file.suffix == ".gz" else data
        )
    return json.loads((out / "facts.json").read_bytes())


def write(out):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        found_team(WORKSPACE)
        with Workspace.open(WORKSPACE) as workspace:
            for collection in _collections():
                splits = ("train", "validation", "test", "test")[: len(collection.samples)]
                release_of(workspace, collection, splits)
            _work_on_plans(Team(workspace))
            _do(_LINES)
            token = _enter(Site(workspace.store))
            _do("entrant reset forgetful\nentrant link forgetful contributor\nbackup stored.backup")
            assert faults_in(workspace) == []
        Path("kept").mkdir()
        digests = {
            name: command(f"export {name} kept/{name}.zip --format xml --release v1")[1]["digest"]
            for name in RELEASED
        }
        _do("export plans kept/plans.zip --format xml --include-unvalidated")
        empty = [name for name, rows in rows_in(WORKSPACE).items() if not rows]
        assert not empty, f"Give these tables rows in {__file__}: {empty}"
        facts = {"token": token, "digests": digests, "datasets": facts_of(WORKSPACE)}
        packed = {name: Path(name).read_bytes() for name in (WORKSPACE, "stored.backup")}
        for name, data in (packed | {"facts.json": json.dumps(facts).encode()}).items():
            Path(f"kept/{name}.gz").write_bytes(gzip.compress(data, mtime=0))
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree("kept", out)
