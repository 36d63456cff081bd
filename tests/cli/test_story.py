"""A team, and then one person alone, from import to export on the command line."""

import pytest

from tests.formats.making import FORMATS, folder, one_box_set, picture, voc_file, voc_object


def boxes(inspected):
    return {
        item["name"].rpartition("/")[2]: [
            (e["label"], pytest.approx(e["bounds"], abs=0.01)) for e in item["elements"]
        ]
        for item in inspected["items"]
    }


def test_a_team_takes_a_dataset_from_import_to_export(run, tmp_path, monkeypatch):
    source = folder(tmp_path / "voc", one_box_set("voc") | one_box_set("voc", "Tür", "b"))
    run("init --db team.truthmark --as lead")
    monkeypatch.setenv("TRUTHMARK_DB", "team.truthmark")
    for name in ("first", "second"):
        run(f"member add {name} --roles validator --as lead")

    run("--as lead import plans voc")
    assert run("status plans --json").json["counts"] == {
        "open": 2,
        "in-review": 0,
        "returned": 0,
        "validated": 0,
    }
    run("submit plans --all --as lead")
    assert "own work" in run("approve plans --all --as lead", status=3).err
    run("reject plans b --as first --reason", "A window is missing.")

    corrected = voc_file(voc_object("Tür"), voc_object("window", (101, 11, 150, 60)), image="b.png")
    folder(source, {"Annotations/b.xml": corrected})
    assert "JPEGImages/b.png" in run("import plans voc --as lead", status=1).err
    run("import plans voc --as lead --replace --submit")
    run("approve plans --all --as first")
    run("export plans early --format voc", status=1)
    assert len(run("approve plans --all --as second --json").json["done"]) == 2

    door = [20, 30, 80, 70]
    drawn = {"a.png": [("door", door)], "b.png": [("Tür", door), ("window", [100, 10, 150, 60])]}
    for key in FORMATS:
        out = f"{key}.zip" if key in ("coco", "xml") else f"out-{key}"
        assert run(f"export plans {out} --format {key} --json").json["validated"] == 2
        inspected = run(f"inspect {out} --json").json
        assert (inspected["format"], boxes(inspected), inspected["findings"]) == (key, drawn, [])
    kinds = [entry["kind"] for entry in run("history plans b --json").json["history"]]
    assert kinds == ["revision", "revision", "reject", "revision", "approve", "approve"]
    assert run("audit --json").json == {"ok": True, "items": 2, "findings": []}
    assert not (tmp_path / "early").exists()


def test_one_person_alone_needs_no_name_and_no_validator(run, tmp_path):
    folder(tmp_path / "scans", one_box_set("labelme") | {"bare.png": picture()})
    run("init --db own.truthmark --as me")
    run("import scans scans --submit --db own.truthmark")
    assert run("status scans --json --db own.truthmark").json["stuck"] == 0
    exported = run("export scans out --format coco --include-unvalidated --json --db own.truthmark").json
    assert (exported["unvalidated"], exported["findings"]) == (1, [])
    assert exported["left_out"] == [{"item": "bare.png", "reason": "not annotated yet"}]
