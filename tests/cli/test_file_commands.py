"""The commands that need no workspace."""

import pytest

from tests.formats.making import FORMATS, contents, folder, one_box_set, picture, voc_file, voc_object


def test_inspect_has_the_promised_shape(run, tmp_path):
    folder(tmp_path / "in", one_box_set("voc"))
    element = {"kind": "box", "label": "door", "bounds": [20.0, 30.0, 80.0, 70.0], "text": ""}
    assert run("inspect in --json").json == {
        "domain": "boxes",
        "format": "voc",
        "items": [{"name": "JPEGImages/a.png", "width": 200, "height": 100, "elements": [element]}],
        "findings": [],
    }
    assert run("inspect in --json --voc-origin 0").json["items"][0]["elements"][0]["bounds"][:2] == [21, 31]
    assert run("inspect in").out.endswith("voc (boxes): 1 item, 1 element.\n")


def test_inspect_exits_1_only_if_something_could_not_be_read(run, tmp_path):
    folder(tmp_path / "in", {"a.xml": voc_file(voc_object(edges=(500, 500, 600, 600))), "a.png": picture()})
    assert [f["severity"] for f in run("inspect in --json").json["findings"]] == ["error"]
    run("convert in out --to coco")
    folder(tmp_path / "in", {"b.xml": voc_file(voc_object(edges=("x", 1, 2, 3)), image="b.png")})
    found = run("inspect in --json", status=1).json
    assert "b.xml:3" in [finding["where"] for finding in found["findings"]]
    assert found["items"][0]["name"] == "a.png"


@pytest.mark.parametrize("name", ["missing", "bad.json", "bad.xml", "bad.zip", "bad.png"])
def test_what_cannot_be_read_at_all_is_named(run, tmp_path, name):
    if name != "missing":
        (tmp_path / name).write_bytes(b"<{\xff\x00")
    found = run(f"inspect {name} --json", status=1).json
    assert found["items"] == []
    assert any(name in finding["where"] for finding in found["findings"])
    run(f"convert {name} out --to xml", status=1)
    assert not (tmp_path / "out").exists()


def test_an_ambiguous_folder_lists_the_candidates(run, tmp_path):
    folder(tmp_path / "in", one_box_set("voc") | one_box_set("labelme", stem="b"))
    assert "voc, labelme" in run("inspect in", status=1).err
    assert run("inspect in --format labelme --domain boxes --json").json["format"] == "labelme"


def test_convert_keeps_folders_and_stems_and_works_without_images(run, tmp_path):
    folder(tmp_path / "in", {"floor 1/a.v2.xml": voc_file(voc_object(), image="a.v2.png")})
    written = run("convert in out.zip --format voc --to labelme --no-images --json").json
    assert (written["format"], written["items"], written["elements"]) == ("labelme", 1, 1)
    assert "floor 1/a.v2.json" in contents(tmp_path / "out.zip")
    run("convert in out.zip --to labelme", status=1)


def test_formats_lists_what_can_be_read_and_written(run):
    listed = run("formats --json").json["formats"]
    assert {one["key"] for one in listed if one["read"] and one["write"]} >= set(FORMATS)


def test_doctor_checks_the_installation_and_the_workspace(run, location):
    checks = run("doctor --json --db", location).json["checks"]
    assert (checks[-1]["name"], checks[-1]["ok"]) == ("Workspace", True)
    assert not run("doctor --json --db missing", status=1).json["ok"]


def test_the_demo_can_be_made_without_a_window(run, demo):
    assert run("audit --json --db", demo).json["items"] > 0


def test_the_demo_does_not_take_a_servers_address_for_a_file_name(run, monkeypatch):
    asked = []
    monkeypatch.setattr("review.datasets.demo.create_demo", asked.append)
    monkeypatch.setenv("TRUTHMARK_DB", "postgresql://ann:secret@localhost/team")
    run("demo --no-window")
    run("demo --no-window --db new.truthmark")
    assert [path and path.name for path in asked] == [None, "new.truthmark"]
