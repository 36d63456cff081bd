import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from msgspec import structs

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.inkml import read_ink
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, Source
from annotators.domains import domain_named
from review.datasets import backup, files, purge, releases, splits_setting
from review.datasets.importing import ImportRequest, run_import
from review.datasets.verifying import verify
from review.workflow import datasets, verdicts
from review.workflow.workspace import Workspace
from tests.formats.making import pages, picture, sample
from tests.releases.exports import SPLITS, digests, export, export_all, files_in, manifest_in, release_of
from tests.workflow.team import ROLES, Team, drawing

UNREADABLE = ("dot", "mermaid", "latex")


def test_later_work_and_another_process_give_the_same_bytes(team, zips, tmp_path):
    labels = team.dataset.labels
    word = structs.replace(labels.get("word"), name="token", former_names=("word",))
    renamed = labels.holding([word, labels.get("figure")])
    datasets.revise(team.lead, team.dataset, labels=renamed, guideline="New.", licence="Other", quorum=1)
    team.enrol("newcomer", ["validator"])
    verdicts.reopen(team.lead, team.item("a"), "Again.")
    verdicts.approve(team.first, team.submit(team.both, "a", drawing(2, "token")))
    releases.create(team.lead, team.dataset, "v2", Report(), supersedes="v1")

    elsewhere = {"PYTHONHASHSEED": "77", "TZ": "Pacific/Kiritimati", "LC_ALL": "C"}
    command = [sys.executable, "-m", "tests.releases.exports", team.workspace.location, tmp_path]
    printed = subprocess.check_output(command, env=os.environ | elsewhere, cwd=Path(__file__).parents[2])

    assert json.loads(printed) == digests(zips)
    export(team.workspace, "boxes", tmp_path / "v2", name="v2")
    assert manifest_in(tmp_path / "v2")["supersedes"]["changed"] == ["a.png"]
    assert "### Changed\n\n- a.png\n" in (tmp_path / "v2/README.md").read_text()


def test_a_copy_on_a_server_gives_the_same_files_as_a_folder(team, zips, empty, tmp_path):
    backup.copy(team.workspace, url := empty(), Report(), existing_logins=True)
    with Workspace.open(url) as workspace:
        for dataset, key in (("boxes", "page"), ("ink", "xml"), ("symmetry", "mat"), ("flowchart", "xml")):
            export(workspace, dataset, tmp_path / dataset, key)
            assert files_in(tmp_path / dataset) == files_in(zips[dataset, key])


def test_every_export_verifies_and_reads_back_without_a_word_on_its_own_files(zips):
    for (domain, key), path in zips.items():
        verify(path, report := Report())
        assert not report.findings, key
        if key not in UNREADABLE:
            found = files.inspect(files.ReadRequest(path), report)
            # GREC expects a picture for each label, and these have none.
            said = [finding for finding in report.findings if "model's file" not in finding.message]
            assert (found.domain, found.format, said) == (domain, key, [])
            listed = [files_in(path)[f"truthmark-splits/{split}.txt"].decode() for split in SPLITS]
            assert sorted("".join(listed).splitlines()) == sorted(item.name for item in found.items)


def test_formats_that_know_splits_get_those_of_the_release(zips):
    yolo, voc, coco = (files_in(zips["boxes", key]) for key in ("yolo", "voc", "coco"))

    assert {"images/train/a.png", "labels/val/sub/bé.txt", "images/test/c.png"} <= yolo.keys()
    assert yaml.safe_load(yolo["data.yaml"])["test"] == "images/test"
    sets = {Path(name).stem: data.decode() for name, data in voc.items() if name.startswith("ImageSets/")}
    assert sets == {"train": "a\n", "val": "sub/bé\n", "trainval": "a\nsub/bé\n", "test": "c\n"}
    test = json.loads(coco["annotations_test.json"])
    assert [image["file_name"] for image in test["images"]] == ["c.png"]
    assert [(one["id"], one["image_id"]) for one in test["annotations"]] == [(2, 2), (3, 2)]


@pytest.mark.parametrize("key", ["labelme", "voc"])
def test_importing_an_export_brings_its_splits(team, zips, key):
    request = files.ReadRequest(zips["boxes", key])
    result = run_import(team.lead, ImportRequest("again"), request, report := Report())
    assert (result.splits, report.findings) == (dict.fromkeys(SPLITS, 1), [])


def test_pages_of_one_file_and_items_without_a_split(team, tmp_path):
    data = pages((200, 100), (200, 100), (200, 100))
    scans = [
        replace(sample(f"scan.tif#{page}", document=drawing()), source=Source(lambda: data, page))
        for page in (1, 2, 3)
    ]
    release_of(
        team.workspace, Collection("boxes", scans, LabelSet.named(["door"]), "scans"), ("train", "test", "")
    )
    for key in ("xml", "yolo"):
        export(team.workspace, "scans", tmp_path / key, key)
        assert verify(tmp_path / key, Report()).faults == ()
    assert (tmp_path / "xml/truthmark-splits/test.txt").read_text() == "scan.tif#2\n"
    assert (tmp_path / "yolo/images/unsplit/scan-page3.png").exists()


def test_a_withheld_export_does_not_depend_on_the_test_truth(team, released_template, tmp_path):
    """Another truth for the test items changes nothing but their record."""
    first = export_all(team.workspace, tmp_path / "first", without_test_truth=True)
    for domain in {domain for domain, _ in first}:
        other = Team(team.workspace, domain)
        name = next(
            one["name"] for one in manifest_in(first[domain, "xml"])["items"] if one["split"] == "test"
        )
        verdicts.reopen(other.lead, other.item(name), "Again.")
        verdicts.reject(other.first, other.submit(name=name, document=Document(answer="nothing")), "Says 42.")
        other.validate(name, Document(answer="nothing", properties={"secret": "Says 42."}))
        releases.create(other.lead, other.dataset, "v2", Report())
    second = export_all(team.workspace, tmp_path / "second", name="v2", without_test_truth=True)

    for which, path in first.items():
        before, after = files_in(path), files_in(second[which])
        [item] = [one for one in manifest_in(path)["items"] if one.get("truth_withheld")]
        assert before[item["images"][0]]
        assert verify(path, Report()).ok
        assert before.keys() == after.keys()
        record = {Path(item["name"]).with_suffix(".xml").as_posix()} if which[1] == "xml" else set()
        assert {name for name in before if before[name] != after[name]} == {
            *("README.md", "truthmark-manifest.json", *record)
        }
        assert not any(
            b"Says 42" in data or b"unseen" in data for data in (*before.values(), *after.values())
        )
        if which[1] not in UNREADABLE:
            found = files.inspect(files.ReadRequest(path), report := Report())
            assert not report.failed
            assert found.format == which[1]
            assert [one.elements for one in found.items if one.name == item["images"][0]] == [[]]
    assert "| word | 1 | 1 | 2 |" in files_in(first["boxes", "xml"])["README.md"].decode()


def test_withheld_ink_keeps_its_strokes_and_nothing_that_its_file_knew(team, tmp_path):
    ink = b"""<ink xmlns="http://www.w3.org/2003/InkML"><!-- secret -->
    <annotation type="truth">$secret$</annotation>
    <annotation type="UI">secret</annotation><annotation type="copyright">A university</annotation>
    <traceGroup><annotation type="truth">secret</annotation>
    <trace id="7">1 2, 30 40</trace></traceGroup></ink>"""
    one = replace(sample("a.inkml", data=ink, document=Document(answer="nothing")), width=29, height=38)
    release_of(team.workspace, Collection("ink", [one], name="sums"), ["test"])
    for key in ("xml", "inkml", "lg", "latex"):
        export(team.workspace, "sums", tmp_path / key, key, without_test_truth=True)
        written = files_in(tmp_path / key)
        assert not any(b"secret" in data or b"traceGroup" in data for data in written.values())
        assert read_ink(written["a.inkml"]).strokes == read_ink(ink).strokes
        assert b"A university" in written["a.inkml"]


def test_pseudonyms_replace_every_name_and_owe_nothing_to_it(team, tmp_path):
    outside = Provenance("validated", authors=("Outsider",))
    drawn = replace(sample("a.png", data=picture(), document=drawing()), provenance=outside)
    team = Team(team.workspace, "named")
    team.bring(drawn)
    verdicts.reject(team.first, team.submit(name="a"), "Ask Bystander.")
    team.validate("a")
    release = releases.create(team.lead, team.dataset, "v1", Report(), notes="Thanks to OUTSIDER.")
    releases.withdraw(team.lead, release, "The designer erred.")

    export(team.workspace, "named", tmp_path / "out", pseudonyms=True)

    everything = b" ".join(data for name, data in files_in(tmp_path / "out").items() if name != "a.png")
    assert not re.search(rf"\b({'|'.join(ROLES)}|lead|outsider|bystander)\b".encode(), everything, re.I)
    listing = manifest_in(tmp_path / "out")
    assert listing["items"][0]["authors"] == ["person-1", "person-2", "person-3"]
    assert [one["name"] for one in listing["items"][0]["validators"]] == ["person-4", "person-5"]
    assert (listing["made_by"], listing["notes"]) == ("person-1", "Thanks to person-3.")
    assert b"person-5" in (tmp_path / "out/a.xml").read_bytes()
    assert verify(tmp_path / "out", Report()).ok


def test_pseudonyms_take_the_writer_out_of_ink(team, tmp_path):
    [one] = domain_named("ink").examples(1).samples
    data = one.source.load().replace(b"<trace ", b'<annotation type="writer">Outsider</annotation><trace ', 1)
    release_of(
        team.workspace, Collection("ink", [replace(one, source=Source(lambda: data))], name="sums"), [""]
    )
    for pseudonyms in (False, True):
        export(team.workspace, "sums", out := tmp_path / str(pseudonyms), pseudonyms=pseudonyms)
        assert (b"Outsider" in files_in(out)[one.name]) != pseudonyms


def test_a_withdrawal_and_a_purge_are_declared(team, tmp_path):
    releases.withdraw(team.lead, releases.named(team.workspace, team.dataset, "v1"), "Faulty scans.")
    purge.purge_image(team.workspace, team.item("a"), Report())

    done = export(team.workspace, "boxes", out := tmp_path / "out", "coco", report=(report := Report()))

    card = (out / "README.md").read_text()
    assert card.splitlines()[2].startswith("> **WITHDRAWN")
    assert "- a.png: its image was purged" in card
    assert "Faulty scans." in (out / "WITHDRAWN.md").read_text()
    assert not (out / "a.png").exists()
    assert "WITHDRAWN" in report.findings[0].message
    found = verify(out, Report())
    assert (found.ok, found.withdrawn, found.gaps, found.items) == (True, "Faulty scans.", ("a.png",), 2)
    assert found.digest == done.digest


def test_what_users_wrote_stays_text_in_the_card(team, tmp_path):
    label = "a|b <img src=x> [c](d) *e*"
    one = sample("a.png", data=picture(), document=drawing(label=label))
    collection = Collection("boxes", [one], LabelSet.named([label]), "<b>_x_", "```\n# Out\n<script>")
    release_of(team.workspace, collection, [""])
    export(team.workspace, collection.name, tmp_path / "out")

    card = (tmp_path / "out/README.md").read_text()
    assert card.startswith(r"# \<b\>\_x\_, release v1")
    assert r"| a\|b \<img src=x\> \[c\](d) \*e\* | 1 |" in card
    assert "````text\n```\n# Out\n<script>\n````" in card


def test_there_must_be_a_test_split_to_withhold(team, tmp_path):
    team = Team(team.workspace)
    splits_setting.tag_items(team.lead, team.dataset.id, [team.validate().id], "split", "train")
    releases.create(team.lead, team.dataset, "v1", Report())
    with pytest.raises(InputError, match="no test split"):
        export(team.workspace, "plans", tmp_path / "out", without_test_truth=True)
    assert not (tmp_path / "out").exists()


def test_the_command_line(run, team):
    start = f"export boxes out.zip --db {team.workspace.location} --format yolo"
    for wrong in ("--release v1 --split 80/20", "--release v1 --include-unvalidated", "--pseudonyms"):
        run(f"{start} {wrong}", status=2)
    assert "v1" in run(f"{start} --release v9", status=1).err

    done = run(f"{start} --release V1 --pseudonyms --without-test-truth --no-images --json").json

    assert (done["items"], done["left_out"][0]["item"]) == (2, "c.png")
    assert run(f"verify out.zip --digest {done['digest']} --json").json["ok"]
