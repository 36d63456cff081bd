"""Predictions, new scans and laptop work on the command line."""

import json
import random
import re
from dataclasses import replace

import pytest

from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance
from annotators.domains import all_domains
from review.datasets.files import ReadRequest, write_collection
from review.datasets.import_matching import Matcher
from review.datasets.importing import ImportRequest, import_collection, run_import
from review.workflow import datasets, items
from tests.formats.making import folder, pages, picture, sample
from tests.workflow.team import bare, drawing

pytestmark = pytest.mark.usefixtures("in_team")


def result(image, category=1, score=0.9, **more):
    return {"image_id": image, "category_id": category, "bbox": [10, 20, 30, 40], "score": score, **more}


def test_the_loop_with_coco_results_and_yolo(run, team, tmp_path):
    run("export-unannotated plans all --format coco")
    listed = [result(1), result(1, 2, 0.1), result(3, 2, 0.5)]
    folder(
        tmp_path, {"results.json": json.dumps(listed), "all/near.json": json.dumps(listed).encode("utf-16")}
    )
    assert "--coco-ids" in run("import plans results.json", status=1).err
    said = run("import plans all/near.json --dry-run").out
    assert "predictions of near for 2 items" in said
    assert "can no longer judge them. Who still can: both, first, second." in said
    done = run("import plans results.json --model net --min-confidence 0.3 --coco-ids all --json").json
    assert (done["items"]["annotated"], done["left_out"], done["findings"]) == (2, 1, [])
    assert [(e.label, e.bounds) for e in team.view(name="p10").document.elements] == [
        ("window", (10, 20, 40, 60))
    ]
    offered = run("next plans --least-confident --json").json["items"]
    assert [(one["name"], one["confidence"]) for one in offered] == [
        ("p10.png", 0.5),
        ("p1.png", 0.9),
        ("p2.png", None),
    ]

    folder(
        tmp_path / "yolo/labels",
        {"p2.txt": "1 0.5 0.5 0.2 0.4 0.7\n0 0.1 0.1 0.1 0.1 0.6\n7 0.3 0.3 0.1 0.1 0.9"},
    )
    done = run("import plans yolo --model v8 --map-label 0= --json", status=1).json
    assert {name: one["becomes"] for name, one in done["labels"].items()} == {
        "1": "window",
        "0": None,
        "7": None,
    }
    assert team.view(name="p2").document.elements[0].bounds == (80, 30, 120, 70)

    assert "Left out 3 untouched predictions" in run("submit plans --all").out
    assert run("submit plans p2 --json").json["done"] == ["p2.png"]
    assert run("submit plans --all --with-predictions --json").json["done"] == ["p1.png", "p10.png"]
    assert run("import plans all/near.json").err.count("holds human work") == 2
    for flags in (
        "--model a --submit",
        "--scale",
        "--map-label door",
        "--map-author a=",
        "--min-confidence nan",
    ):
        run(f"import plans results.json {flags}", status=2)


def test_a_rescan_and_laptop_work(run, team, tmp_path):
    team.validate("p1")
    folder(tmp_path / "scans", {"p1.png": picture(400, 200), "p2.png": picture(shade=1), "q.png": picture()})
    lines = run("import plans scans --replace --scale --dry-run").out.splitlines()
    assert "known name, other content  replaced: 200 × 100 → 400 × 200" in lines[0]
    assert [line.split()[1] for line in lines[1:3]] == ["identical", "new"]
    run("import plans scans --replace --scale")
    assert run("export-revision plans p1 1 old --json").json["source_replaced"]
    assert (tmp_path / "old/p1.png").read_bytes() == picture(shade=0)

    drawn = sample("l.png", document=drawing(), provenance=Provenance("draft", authors=("me",)))
    write_collection(Collection("boxes", [drawn]), tmp_path / "laptop.zip", "xml", WriteOptions(), Report())
    assert "Author me  1 item  → no member" in run("import plans laptop.zip --dry-run").out
    done = run("import plans laptop.zip --map-author me=first --submit --json").json
    assert done["authors"] == {"me": {"items": 1, "members": ["first"]}}
    run("approve plans l.png --as first", status=3)


def test_names_match_across_what_tools_change_and_nothing_else(team):
    team.bring(*map(bare, ("a/x.png", "b/x.png", "val/v.png", "0139.jpg", "s.v2.png", "t.png", "t.jpg")))
    team.bring(sample("scan.tif#2", data=pages((30, 20), (40, 50)), page=2, document=None))
    find = Matcher(team.workspace, team.dataset.id, "").find
    for stated, expected in {
        "labels/train/P1.jpg": "p1.png",
        "runs/a/x": "a/x.png",
        "x.png": "a/x.png b/x.png",
        "c/x.png": "",
        "train/v.png": "",
        "images/valid/v.jpg": "val/v.png",
        "139": "0139.jpg",
        "139.jpg": "",
        "s.v2": "s.v2.png",
        "t.jpg": "t.jpg t.png",
        "scan-page2.png": "scan.tif#2",
    }.items():
        assert sorted(one.name for one in find(stated)) == expected.split(), stated


def test_damaged_result_lists_are_reported_and_never_crash(team, tmp_path):
    dice, odd = random.Random(9), [None, "", "x\0", "\ud800", -1, 1e400, [], {}, [1], True, "../p1", 10**30]
    for _ in range(40):
        spoilt = result("p2") | {dice.choice([*result(0), "file_name", "category_name"]): dice.choice(odd)}
        entries = [result("p1"), dice.choice([spoilt, spoilt, dice.choice(odd)])]
        path, report = folder(tmp_path, {"r.json": json.dumps(entries)}) / "r.json", Report()
        done = run_import(team.lead, ImportRequest("plans", preview=True), ReadRequest(path), report)
        assert done.elements >= 1 or report.failed
        assert done.elements == 2 or report.failed


@pytest.mark.parametrize(("key", "format"), [("ink", "lg"), ("symmetry", "xml"), ("flowchart", "clef-ip")])
def test_every_domain_takes_predictions_and_new_sources(run, team, tmp_path, key, format):
    examples = all_domains()[key].examples(1)
    (truth,) = examples.samples
    import_collection(
        team.lead, ImportRequest(key), replace(examples, samples=[replace(truth, document=None)]), Report()
    )
    write_collection(
        replace(examples, samples=[truth]), tmp_path / "out", format, WriteOptions(False), Report()
    )
    for graph in tmp_path.glob("out/**/*.lg"):
        graph.write_text(graph.read_text().replace("1.0", "0.25", 1))
    run(f"import {key} out --model net")
    dataset = datasets.named(team.workspace, key)
    view = items.view(team.lead, items.named(team.workspace, dataset, truth.name).id)
    assert [e.pending for e in view.document.elements] == [True] * len(truth.document.elements)
    assert run(f"next {key} --json").json["items"][0]["confidence"] == (0.25 if key == "ink" else 1)
    assert len(run(f"submit {key} --all --with-predictions --json").json["done"]) == 1

    if key == "ink":
        # The same strokes, written elsewhere on the tablet.
        moved = re.sub(r"(<trace [^>]*>)[^<]*", r"\g<1>1 2, 30 40", truth.source.load().decode())
        folder(tmp_path / "scans", {truth.name: re.sub(r"(?s)<traceGroup.*</traceGroup>", "", moved)})
        assert run("import ink scans --replace --json").json["items"]["replaced"] == 1
        run("submit ink", truth.name)
        assert items.view(team.lead, view.item.id).document.elements[0].bounds == (1, 2, 30, 40)
    else:
        width, height = truth.width, truth.height
        folder(tmp_path / "scans", {truth.name: picture(2 * height, 2 * width)})
        run(f"import {key} scans --replace --scale --turn 270")
        carried = items.view(team.lead, view.item.id).document
        for old, new in zip(view.document.elements, carried.elements, strict=True):
            if not old.ends and (was := old.extent(view.document)):
                turned = (2 * was[1], 2 * (width - was[2]), 2 * was[3], 2 * (width - was[0]))
                assert new.extent(carried) == pytest.approx(turned, abs=0.01)
    assert team.faults() == []
