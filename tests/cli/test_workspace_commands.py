"""The commands that work on a workspace: their flags, JSON and exit statuses."""

import io
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from review.workflow import drafts
from tests.formats.making import contents, folder, one_box_set, picture
from tests.workflow.team import drawing
from tests.workflow.test_drafts import journal_edits

pytestmark = pytest.mark.usefixtures("in_team")


def test_init_gives_the_founder_all_roles_and_overwrites_nothing(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("secret\n"))
    made = run("init --db new/w.truthmark --as founder --password-stdin --json")
    assert made.json["member"]["roles"] == ["admin", "contributor", "designer", "validator"]
    assert "no passwords" in made.err
    assert "secret" not in made.out + made.err
    assert "exists already" in run("init", status=1).err


def test_members_are_added_listed_changed_and_deactivated(run):
    added = run("member add third --roles validator,designer --json").json
    assert added == {"member": {"name": "third", "roles": ["designer", "validator"], "active": True}}
    run("member roles third admin")
    assert run("member roles third").out.split() == ["third", "admin"]
    run("member roles third --roles contributor")
    run("member deactivate third")
    listed = run("member list --json").json["members"]
    assert listed[-1] == {"name": "third", "roles": ["contributor"], "active": False}
    assert run("member activate third --json").json["member"]["active"]
    run("member add third", status=1)
    run("member add fourth --as designer", status=3)
    run("member deactivate lead", status=3)


def test_import_reports_what_became_of_each_item(run, tmp_path):
    folder(tmp_path / "in", one_box_set("labelme"))
    foreseen = run("import new in --dry-run --submit --json").json
    run("status new", status=1)
    imported = run("import new in --quorum 1 --submit --domain boxes --format labelme --json").json
    assert imported == {
        "dataset": "new",
        "format": "labelme",
        "items": {"added": 1, "annotated": 0, "replaced": 0, "unchanged": 0, "conflict": 0, "skipped": 0},
        "elements": 1,
        "submitted": 1,
        "new_labels": ["door"],
        "findings": [],
        "files": [{"name": "a.png", "item": "a.png", "status": "new", "fate": "added", "detail": ""}],
        "model": None,
        "left_out": 0,
        "labels": {"door": {"elements": 1, "becomes": "door"}},
        "authors": {},
        "judging": {"items": 1, "judges": {"both": 1, "first": 1, "second": 1}, "stuck": 0},
    }
    assert foreseen["items"] == imported["items"]
    assert "quorum stays 1" in run("import new in --quorum 3").err
    run("approve new a --as first")
    assert run("status new --json").json["counts"]["validated"] == 1


def test_a_conflict_exits_1_although_the_rest_was_imported(run, tmp_path):
    folder(tmp_path / "in", {"p1.png": picture(shade=99), "p3.png": picture()})
    outcome = run("import plans in --json", status=1).json
    assert (outcome["items"]["added"], outcome["items"]["conflict"]) == (1, 1)
    assert [(f["severity"], f["where"]) for f in outcome["findings"]] == [("error", "p1.png")]
    assert run("import plans in --into again --json").json["items"]["added"] == 1
    assert run("import plans in --replace --json").json["items"]["replaced"] == 1
    run("import plans in --as first", status=3)


def test_submit_takes_only_the_members_own_drafts(run, team):
    for actor, name in ((team.designer, "p1"), (team.designer, "p2"), (team.both, "p10")):
        drafts.save(actor, team.work(name=name))
    assert run("submit plans p2 --as designer --json").json["done"] == ["p2.png"]
    assert run("submit plans --all --as designer --json").json["done"] == ["p1.png"]
    assert run("submit plans p1 p10 --as designer", status=1).err.count("nothing to submit") == 2
    run("submit plans --all --as first", status=3)


def test_work_that_a_crash_left_is_recovered_and_can_be_submitted(run, team):
    journal_edits(team, 2)[0].close()
    assert "recovered" in run("submit plans --all --as designer").err
    assert team.view().document == drawing(2)


def test_approve_all_takes_what_the_member_may_judge(run, team):
    assert run("approve plans --all --json").json["done"] == []
    team.submit(team.both, "p1")
    team.submit(team.designer, "p2")
    assert run("approve plans --all --as both --json").json["done"] == ["p2.png"]
    run("approve plans --all --as both", status=3)
    assert "validator role" in run("approve plans --all --as contributor", status=3).err


def test_a_batch_goes_on_past_a_refusal_or_an_unknown_item(run, team):
    team.submit(team.both, "p1")
    team.submit(team.designer, "p2")
    assert run("approve plans p1 p2 --as both --json", status=3).json["done"] == ["p2.png"]
    assert run("approve plans nowhere p1 --as first --json", status=1).json["done"] == ["p1.png"]


def test_reject_withdraw_and_reopen_show_in_the_history(run, team):
    team.submit()
    run("reject plans p1 --reason", "", status=3)
    run("reject plans p1 --reason", "-5 px off")
    run("reopen plans p1 --reason why", status=3)
    run("withdraw plans p1")
    team.approve(team.item())
    run("reopen plans p1 --reason Unsure. --second-look")
    told = run("history plans p1.png --json").json
    assert (told["item"], told["state"]) == ("p1.png", "in-review")
    assert [(e["kind"], e["detail"]) for e in told["history"] if e["member"] == "lead"] == [
        ("reject", "-5 px off"),
        ("withdraw", ""),
        ("reopen", "Unsure."),
    ]
    assert all(datetime.fromisoformat(entry["time"]).tzinfo for entry in told["history"])
    assert "-5 px off" in run("history plans p1").out


def test_a_stuck_item_is_shown_with_a_way_out_that_works(run, team):
    run("dataset set plans --quorum 9")
    team.submit(name="p2")
    assert "item list --stuck" in run("status plans").out
    assert run("item list plans --stuck").out.split() == ["p2.png", "in-review", "0", "of", "9"]
    run("dataset set plans --quorum 1 --as designer", status=3)
    run("dataset set plans --quorum 1")
    run("submit plans p2 --as designer")
    assert run("status plans --json").json["stuck"] == 0


def test_items_and_datasets_are_archived_and_restored(run):
    def names(flags):
        return [item["name"] for item in run(f"item list plans --json {flags}").json["items"]]

    run("item archive plans p2")
    assert (names("--state open"), names("--archived")) == (["p1.png", "p10.png"], ["p2.png"])
    run("item restore plans p2")
    assert names("") == ["p1.png", "p2.png", "p10.png"]
    run("dataset set plans --licence CC0-1.0 --guideline Tight.")
    run("dataset set plans --language Hindi", status=1)
    run("dataset set plans --language hi+", status=1)
    assert run("dataset set plans --language HI+en --json").json["dataset"]["language"] == "hi+en"
    assert run("dataset set plans --language HI_IN --json").json["dataset"]["language"] == "hi-IN"
    assert run("dataset archive plans --json").json["dataset"]["archived"]
    run("dataset restore plans")
    (listed,) = run("dataset list --json").json["datasets"]
    assert (listed["licence"], listed["guideline"], listed["archived"]) == ("CC0-1.0", "Tight.", False)


def test_export_options(run, team, tmp_path):
    team.validate(document=drawing(1))
    run("export plans with --format xml")
    assert contents(tmp_path / "with")["p1.png"] == picture(shade=0)
    run("export plans without.zip --format voc --no-images")
    assert not [name for name in contents(tmp_path / "without.zip") if name.endswith(".png")]
    run("export plans yolo --format yolo --split 80/10/10 --yolo-task segment")
    assert len(contents(tmp_path / "yolo")["labels/train/p1.txt"].split()) == 9
    before = contents(tmp_path / "with")
    run("export plans with --format coco", status=1)
    assert contents(tmp_path / "with") == before


def test_reading_needs_no_member_and_writing_does(run, team, monkeypatch):
    monkeypatch.delenv("TRUTHMARK_USER")
    team.submit()
    assert "No drafts" in run("export plans out --format xml --include-unvalidated").err
    assert "--as NAME" in run("approve plans p1", status=2).err


def test_audit_exits_1_on_a_fault(run, location):
    assert "no faults" in run("audit").out
    with closing(sqlite3.connect(location)) as sql:
        sql.executescript("DROP TRIGGER item_update; UPDATE item SET state = 'validated' WHERE id = 1")
    found = run("audit --json", status=1).json
    assert (found["ok"], found["findings"][-1]["where"]) == (False, "plans/p1.png")
