"""Tags, filters, the guideline and the labels, on the command line."""

from pathlib import Path

import pytest

from annotators.core.report import Report
from annotators.domains import all_domains
from review.datasets.files_reading import ReadRequest, reading
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import batches
from tests.formats.making import contents, folder, picture
from tests.formats.test_native import XSD, assert_valid
from tests.workflow.team import drawing


def test_tags_narrow_every_command_and_leave_with_each_format(run, in_team, team):
    team.validate("p1", drawing())
    team.submit(name="p2", document=drawing())
    Path("tags.csv").write_text("item;Language;tag:item\np1;Tamil;=x\np2;Urdu;\np10;Tamil;\n")
    run("tag import plans tags.csv")
    assert run("tag set plans writer A --tag language=tamil --state open --json").json["tagged"] == {
        "writer": 1
    }
    assert run("filter save plans Tamil --tag language=tamil --json").json["filter"]["items"] == 2
    (listed,) = run("item list plans --filter tamil --tag writer --json").json["items"]
    assert (listed["name"], listed["tags"]) == ("p10.png", {"language": "Tamil", "writer": "A"})
    assert run("status plans --filter Tamil --json").json["counts"]["in-review"] == 0
    assert run("approve plans --filter Tamil --as first --json").json["done"] == []
    assert run("approve plans --tag language=Urdu --as first --json").json["done"] == ["p2.png"]
    assert "The tags are" in run("item list plans --tag langauge=Urdu", status=1).err
    run("item archive plans --name", " ", status=2)

    run("export plans voc --format voc --filter Tamil --include-unvalidated")
    table = "item,truthmark_file,tag:item,language\r\np1.png,JPEGImages/p1.png,'=x,Tamil\r\n"
    assert contents(Path("voc"))["truthmark-tags.csv"] == table.encode("utf-8-sig")
    assert not run("inspect voc --json").json["findings"]
    run("import copy voc")
    assert run("tag import copy voc/truthmark-tags.csv --json").json["tagged"] == {"item": 1, "language": 1}
    assert run("tag list copy item --json").json["items"] == {"JPEGImages/p1.png": "=x"}

    preview = run("reopen plans --filter Tamil --json").json
    assert (preview["items"], preview["passed_over"], preview["done"]) == (["p1.png"], {"open": 1}, [])
    run("reopen plans --filter Tamil --yes", status=2)
    assert run("reopen plans --filter Tamil --yes --reason Frames --json").json["done"] == ["p1.png"]


def test_the_guideline_has_versions_and_its_pictures_go_with_it(run, in_team, team):
    team.validate("p1", drawing())
    team.submit(name="p2")
    folder(Path("g"), {"g.md": "Include the frame.\n\n![frame](frame.png)", "frame.png": picture()})
    run("guideline set plans g/g.md --as first", status=3)
    (name,) = run("guideline set plans g/g.md --json").json["pictures"]
    assert "since you last worked" in run("approve plans p2 --as first").err
    news = run("news plans --as first --json").json
    assert news["guideline"]["added"] == ["Include the frame.", f"![frame]({name})"]
    assert not run("news plans --as first --json").json["changed"]
    assert [one["validated"] for one in run("guideline versions plans --json").json["versions"]] == [1, 0]
    assert "latest is 2" in run("guideline show plans 3", status=1).err

    run("export plans xml --format xml --guideline-version old")
    run("convert xml again --to xml")
    assert contents(Path("again"))[name] == contents(Path("xml"))[name]
    assert [one["name"] for one in run("inspect again --json").json["items"]] == ["p1.png"]
    Path("again", name).write_bytes(picture(shade=1))
    assert "lack this picture" in run("inspect again").err


@pytest.mark.parametrize("domain", all_domains().values(), ids=list(all_domains()))
def test_tags_and_verdicts_survive_a_change_of_labels_in_every_domain(run, in_team, team, domain):
    examples = domain.examples(1)
    import_collection(team.lead, ImportRequest("d", quorum=1, submit=True), examples, Report())
    team.dataset_name = "d"
    batches.approve_all(team.first, team.dataset, Report())
    run("tag set d modality scan --all")
    run("label add d other")
    # Flowcharts and symmetries use no labels of their dataset.
    used = {e.label for e in next(iter(examples.samples)).document.elements if e.own_labels is None}
    if old := min(used, default=""):
        run("label rename d --", old, "new")
        assert run("label merge d new --into other --json").json["labels"][-1]["former_names"] == [old, "new"]
        assert run("label retire d other --json").json["changes"] == ["Retired “other”."]
        run("label add d new", status=1)

    run("export d out --format xml --labels-version old --tag modality=scan")
    assert_valid(Path("out"), XSD.read_bytes())
    with reading(ReadRequest(Path("out")), Report()) as (_, collection):
        (sample,) = collection.samples
    assert (sample.tags, sample.provenance.state) == ((("modality", "scan"),), "validated")
    labels = {e.label for e in sample.document.elements if e.own_labels is None}
    assert labels == {"other" if one == old else one for one in used}
