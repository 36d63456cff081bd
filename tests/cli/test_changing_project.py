"""A project changes under way, between two releases. This is the story of docs/leading.md."""

import io
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import truthmark
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from review.datasets import releases
from review.datasets.release_export import export_release
from review.workflow import items, queue, verdicts
from storage import addresses
from storage.listing import Filter
from tests.formats.making import folder, picture
from tests.workflow.fixtures import server_template
from tests.workflow.team import password_of, refused

__all__ = ["server_template"]


def labelme(name, *labels):
    shapes = [
        {"label": label, "shape_type": "rectangle", "points": [[10 + 40 * at, 20], [40 + 40 * at, 60]]}
        for at, label in enumerate(labels)
    ]
    return {"version": "5", "imagePath": name, "imageWidth": 200, "imageHeight": 100, "shapes": shapes}


def drawn(name, shade, *labels):
    return {f"{name}.png": picture(shade=shade), f"{name}.json": labelme(f"{name}.png", *labels)}


class Project:
    """Runs commands as members, and checks after each step what must hold throughout."""

    def __init__(self, run, team, monkeypatch):
        self.run, self.team, self.monkeypatch, self.first_release = run, team, monkeypatch, None
        self.team.dataset_name = "scans"

    def __call__(self, who, line, *more, status=0):
        on_server, location = self.team.workspace.login, self.team.workspace.location
        self.monkeypatch.setenv("PGPASSWORD", password_of(who))
        place = (
            ("--db", addresses.with_login(location, who)) if on_server else ("--db", location, "--as", who)
        )
        return self.run(line, *more, *place, "--json", status=status).json

    def states(self):
        return {one.name.removesuffix(".png"): one.state for one in self.items()}

    def items(self):
        return queue.everything(self.team.lead, Filter(self.team.dataset.id, 0))

    def boxes(self, name):
        return [
            (one.label, tuple(one.bounds)) for one in self.team.view(self.team.lead, name).document.elements
        ]

    def holds(self, **states):
        assert states.items() <= self.states().items()
        assert self.team.faults() == []
        for item in (one for one in self.items() if one.head):
            view = items.view(self.team.lead, item.id)
            judges = {verdict.validator_id for verdict in view.standing.verdicts}
            assert not judges & view.author_ids
            for author in view.author_ids:
                with refused("own-work"):
                    verdicts.approve(self.team.acting_as(view.members[author].name), item)
        Path("again.zip").unlink(missing_ok=True)
        first = releases.named(self.team.workspace, self.team.dataset, "1.0")
        export_release(self.team.workspace, first, Path("again.zip"), "xml", WriteOptions(), Report())
        self.first_release = self.first_release or Path("again.zip").read_bytes()
        assert Path("again.zip").read_bytes() == self.first_release


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_project_changes_between_two_releases(run, team, tmp_path, monkeypatch):
    do = Project(run, team, monkeypatch)
    first = drawn("a", 1, "door") | drawn("b", 2, "door", "gate") | drawn("c", 3, "window")
    do("designer", "import scans", folder(tmp_path / "first", first), "--submit", status=3)
    do("lead", "import scans first --submit")
    for validator in ("first", "second"):
        do(validator, "approve scans --all")
    do("lead", "release scans 1.0")
    do.holds(a="validated", b="validated", c="validated")

    # A second batch, in which one scan was redone at twice the size.
    second = {f"{name}.png": picture(shade=shade) for shade, name in enumerate("defg", 4)}
    folder(tmp_path / "second", second | {"a.png": picture(400, 200, shade=9), "b.png": picture(shade=2)})
    seen = do("lead", "import scans second --dry-run", status=1)
    assert {one["name"]: one["status"] for one in seen["files"]} == dict.fromkeys(second, "new") | {
        "a.png": "different",
        "b.png": "identical",
    }
    do("lead", "import scans second --replace --scale")
    assert do.boxes("a") == [("door", (20, 40, 80, 120))]
    do.holds(b="validated", d="open")
    do("designer", "submit scans a")
    do.holds(a="in-review")

    # A model helps. Whoever attaches its predictions is an author.
    images = [
        {"id": at, "file_name": f"{name}.png", "width": 200, "height": 100} for at, name in enumerate("cde")
    ]
    found = [(0, 0.9), (1, 0.95), (1, 0.2), (2, 0.6)]
    results = [
        {"image_id": at, "category_id": 1, "bbox": [5, 5, 30, 30], "score": score} for at, score in found
    ]
    asked = {"images": images, "annotations": [], "categories": [{"id": 1, "name": "Tür"}]}
    folder(tmp_path / "model", {"results.json": results, "asked.json": asked})
    attach = "import scans model/results.json --coco-ids model/asked.json --model net-1 --min-confidence 0.5"
    seen = do("both", attach, "--map-label", "Tür=door", "--dry-run")
    assert [one["name"] for one in seen["files"] if one["fate"] == "skipped"] == ["c.png"]
    assert set(seen["judging"]["judges"]) == {"lead", "first", "second"}
    do("both", attach, "--map-label", "Tür=door")
    assert do.boxes("d") == [("door", (5, 5, 35, 35))]
    assert do("both", "submit scans --all")["done"] == []
    offered = do("designer", "next scans --least-confident")["items"]
    assert [one["name"] for one in offered[:2]] == ["e.png", "d.png"]
    do("designer", "submit scans d e")
    do.holds(c="validated", d="in-review", e="in-review")

    # Work from a laptop, whose only member is a validator here under another name.
    run("init --db laptop.truthmark --as travelling")
    alone = ("--db", "laptop.truthmark", "--as", "travelling")
    run("import trip", folder(tmp_path / "trip", drawn("h", 20, "door")), *alone)
    run("export trip trip.zip --format xml --include-unvalidated", *alone)
    do("lead", "import scans trip.zip --map-author travelling=first --submit")
    do("first", "approve scans h", status=3)
    do.holds(h="in-review")

    # Tags, and a saved filter to export from.
    Path("tags.csv").write_bytes("item;Language\r\nb;Tamil\r\nc;Urdu\r\nd;Tamil\r\n".encode("utf-8-sig"))
    heads = [one.head for one in do.items()]
    do("lead", "tag import scans tags.csv")
    do("lead", "filter save scans Tamil --tag language=tamil")
    assert do("lead", "export scans tamil --format xml --filter Tamil")["items"] == 1
    assert [one.head for one in do.items()] == heads
    do.holds()

    # New rules. Verdicts stand, and what was validated under the old ones gets a second look.
    folder(
        tmp_path / "rules",
        {"guideline.md": "# Doors\n\nA gate is a door. ![A gate](gate.png)", "gate.png": picture()},
    )
    do("lead", "guideline set scans rules/guideline.md")
    do("lead", "label merge scans gate --into door")
    do("lead", "label rename scans window pane")
    assert "gate is a door" in json.dumps(do("first", "news scans"))
    assert [label for label, _ in do.boxes("b") + do.boxes("c")] == ["door", "door", "pane"]
    do.holds(b="validated", c="validated")
    reopen = "reopen scans --guideline-version old --filter Tamil --second-look --reason Gates."
    do("lead", reopen)
    do.holds(b="validated")
    do("lead", reopen, "--yes")
    do.holds(b="in-review", c="validated")

    # A newcomer, who must change their first password, and a crew that leaves "both" out as a validator.
    Path("people.csv").write_bytes("Name\tRoles\r\nnewcomer\tValidator\r\n".encode("utf-16"))
    (enrolled,) = do("lead", "member enrol people.csv --out connections")["members"]
    if password := enrolled["first_password"]:
        assert password not in Path(enrolled["file"]).read_text(encoding="utf-8")
        monkeypatch.setenv("PGPASSWORD", password)
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{password_of('newcomer')}\n"))
        run("member password --password-stdin --db", enrolled["file"])
    do("lead", "crew scans --validators first second newcomer")
    do("both", "approve scans b", status=3)
    do.holds(b="in-review")

    # A question, and a submission that is taken back.
    do("second", "park scans e --question", "Is an arch a door?")
    do("designer", "recall scans d")
    do.holds(d="open")
    assert "e.png" not in do("second", "approve scans --all")["done"]
    do("lead", "answer scans e --text", "Only with a leaf.")
    do("designer", "submit scans d")
    do("first", "approve scans --all")
    do("second", "approve scans --all")
    do("second", "approve scans d", status=3)
    do.holds(a="validated", b="validated", d="validated", e="validated", h="in-review")

    # One validator had not been looking.
    now, day = datetime.now(UTC), timedelta(days=1)
    period = ("--from", (now - day).isoformat(), "--to", (now + day).isoformat())
    aside = do("lead", "set-aside first --reason Careless. --yes", *period)
    assert [one["release"] for one in aside["releases"]] == ["1.0"]
    do.holds(**dict.fromkeys("abcde", "in-review"))
    assert {one.approvals for one in do.items() if one.head} == {1}
    do("first", "approve scans a", status=3)
    do("newcomer", "approve scans --all")
    do("lead", "release scans 2.0 --supersedes 1.0")
    do.holds(**dict.fromkeys("abcdeh", "validated"), f="open")

    do("lead", "export scans second-release --format xml --release 2.0")
    assert truthmark.verify("second-release")
    manifest = json.loads(Path("second-release/truthmark-manifest.json").read_text(encoding="utf-8"))
    validators = {one["name"] for item in manifest["items"] for one in item["validators"]}
    under = {item["name"][0]: item["guideline_version"] for item in manifest["items"]}
    assert (validators, under) == ({"second", "newcomer"}, dict.fromkeys("abdeh", 2) | {"c": 1})
    card = Path("second-release/README.md").read_text(encoding="utf-8")
    labels = team.dataset.label_set_version
    assert f"| 1 | {labels - 2} | 1 |\n| 2 | {labels} | 5 |" in card
    assert len(list(Path("second-release/truthmark-guideline").iterdir())) == 1
    with releases.opened(team.workspace, releases.named(team.workspace, team.dataset, "2.0")) as entries:
        assert [one.sample.tags for one in entries][1] == (("language", "Tamil"),)
