import hashlib
import json
import shutil
import unicodedata
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import truthmark
from annotators.core.errors import InputError
from annotators.core.report import Report
from review.datasets import manifest
from review.datasets.verifying import verify
from tests.releases.exports import MANIFEST, files_in, manifest_in


def faults(path):
    return {(fault.kind, fault.where) for fault in verify(path, Report()).faults}


def edited(folder, edit):
    content = manifest_in(folder)
    edit(content)
    (folder / MANIFEST).write_text(json.dumps(content))
    return folder


def test_changed_missing_and_extra_files_are_each_named(folder, run):
    (folder / "a.xml").write_bytes((folder / "a.xml").read_bytes().replace(b"one", b"two"))
    (folder / "README.md").write_text("Another card")
    (folder / "c.png").unlink()
    (folder / "sub/.more.png").touch()
    (folder / "link").symlink_to(folder.parent)

    outcome = run("verify out --json", status=1)

    assert {(fault["kind"], fault["where"]) for fault in outcome.json["faults"]} == {
        *(("changed", "a.xml"), ("changed", "README.md"), ("missing", "c.png")),
        *(("extra", "sub/.more.png"), ("extra", "link")),
    }
    assert "c.png: This file is missing." in outcome.err


def test_a_zip_from_another_system_holds_the_same_export(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "again.zip", "w") as archive:
        for name, data in {**files_in(folder), ".DS_Store": b"x"}.items():
            archive.writestr(unicodedata.normalize("NFD", f"My export/{name}"), data)
        archive.writestr(f"__MACOSX/My export/._{MANIFEST}", b"x")

    found = verify(tmp_path / "again.zip", report := Report())

    assert found.ok
    assert found.digest == hashlib.sha256((folder / MANIFEST).read_bytes()).hexdigest()
    assert [(one.severity, ".DS_Store" in one.where) for one in report.findings] == [("warning", True)]
    with zipfile.ZipFile(tmp_path / "again.zip", "a") as archive:
        for name in ("beside.txt", "../out.txt", "My export/./a.png"):
            archive.writestr(name, b"x")
    assert faults(tmp_path / "again.zip") == {
        ("extra", name) for name in ("beside.txt", "../out.txt", "a.png")
    }


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        ({"quorum": 3}, {"quorum"}),
        ({"quorum": 0, "validators": []}, {"quorum"}),
        ({"authors": ["designer", "FIRST "]}, {"author", "quorum"}),
        ({"authors": []}, {"manifest"}),
        ({"validators": [{"name": name, "time": ""} for name in ("first", "First")]}, {"repeated", "quorum"}),
    ],
)
def test_the_rules_of_validation_are_checked_again(folder, change, kinds):
    edited(folder, lambda content: content["items"][0].update(change))
    assert faults(folder) == {(kind, "a.png") for kind in kinds}


def test_one_image_in_two_splits_is_found_even_with_a_fitting_checksum(folder):
    shutil.copy(folder / "a.png", folder / "c.png")

    def mend(content):
        by_path = {file["path"]: file for file in content["files"]}
        by_path["c.png"].update(by_path["a.png"], path="c.png")

    assert faults(edited(folder, mend)) == {("split", "c.png")}


def test_a_manifest_that_contradicts_itself(folder):
    def edit(content):
        content["items"][0]["split"] = "test"
        del content["items"][2]

    assert faults(edited(folder, edit)) == {("split", "truthmark-splits/test.txt"), ("manifest", MANIFEST)}


def test_only_a_cited_digest_shows_a_consistent_forgery(folder, run):
    digest = run("verify out --json").json["digest"]
    assert digest in run(f"verify out/{MANIFEST} --digest SHA256:{digest.upper()}").out
    edited(folder, lambda content: content.update(licence="Anything goes"))

    run("verify out")
    assert digest in run(f"verify out --digest {digest}", status=1).err
    run(f"verify out --digest {digest[:12]}", status=2)
    assert truthmark.verify(folder)
    with pytest.warns(truthmark.FindingWarning, match="cited"):
        assert not truthmark.verify(folder, digest=digest)


@pytest.mark.parametrize("path", ["../x", "/x", "C:/x", "a/../../x", "a\\..\\..\\x", "", "a\0"])
def test_a_path_that_leads_out_is_refused(folder, path):
    with pytest.raises(InputError, match="not a plain path"):
        faults(edited(folder, lambda content: content["files"][0].update(path=path)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "damaged"),
        (b'{"manifest_version": 1}', "missing required field `dataset`"),
        (b'{"manifest_version": 2}', "version 2"),
        (b'{"x": ' + b"[" * 90_000, "nested too deeply"),
        (b" " * 100_001, "the limit is 100,000"),
    ],
    ids=range(5),
)
def test_a_bad_manifest_gets_a_clear_error(folder, run, monkeypatch, data, message):
    monkeypatch.setattr(manifest, "MAX_MANIFEST_BYTES", 100_000)
    (folder / MANIFEST).write_bytes(data)
    assert message in run("verify out --json", status=1).json["error"]


def test_what_is_no_export_of_a_release(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "twin")
    for path, message in (
        (tmp_path, "several exports"),
        (folder / "sub", f"no {MANIFEST}"),
        (folder / "a.png", "neither a folder nor"),
        (folder / "absent", "no such file"),
    ):
        with pytest.raises(truthmark.Error, match=message):
            truthmark.verify(path)


@settings(max_examples=60, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.floats(0, 1), patch=st.binary(min_size=1, max_size=3))
def test_damage_to_a_zip_never_passes_for_other_content(zips, tmp_path, place, patch):
    original = zips["boxes", "coco"]
    data = bytearray(original.read_bytes())
    at = int(place * (len(data) - len(patch)))
    data[at : at + len(patch)] = patch
    (damaged := tmp_path / "damaged.zip").write_bytes(data)
    with suppress(InputError):
        assert faults(damaged) or files_in(damaged) == files_in(original)
