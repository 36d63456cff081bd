import contextlib
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import truthmark
from tests.cli.conftest import run

__all__ = ["run"]

KEYS = [
    *("ap", "ap50", "ap75", "ap_small", "ap_medium", "ap_large"),
    *("ar1", "ar10", "ar100", "ar_small", "ar_medium", "ar_large"),
]


def write(folder, truths, detections):
    """Truths are (image, class, bbox, crowd, area); detections (image, class, bbox, score)."""
    whole = {
        "images": [
            {"id": at, "file_name": f"{20 - at}.png", "width": 400, "height": 400} for at in (10, 2, 3)
        ],
        "categories": [{"id": 7, "name": "valve"}, {"id": 1, "name": "pump"}],
        "annotations": [
            {"id": at, **dict(zip(("image_id", "category_id", "bbox", "iscrowd", "area"), row, strict=True))}
            for at, row in enumerate(truths, start=1)
        ],
    }
    found = [dict(zip(("image_id", "category_id", "bbox", "score"), row, strict=True)) for row in detections]
    (folder / "truth.json").write_text(json.dumps(whole))
    (folder / "found.json").write_text(json.dumps(found))
    return folder / "truth.json", folder / "found.json"


def assert_as_pycocotools(truth, found):
    with contextlib.redirect_stdout(io.StringIO()):
        whole = COCO(str(truth))
        oracle = COCOeval(whole, whole.loadRes(str(found)), "bbox")
        oracle.evaluate()
        oracle.accumulate()
        oracle.summarize()
    summary = truthmark.score(truth, found, "coco").summary
    assert [-1 if summary[key] is None else summary[key] for key in KEYS] == pytest.approx(
        oracle.stats.tolist(), abs=1e-12
    )


# Few values, so that scores and overlaps tie and areas lie on the borders.
corner, side = st.sampled_from([0, 0, 8, 16, 0.1]), st.sampled_from([0, 24, 32, 32, 48, 64, 96, 100.3])
placed = st.sampled_from([10, 10, 2, 3]), st.sampled_from([7, 7, 1]), st.tuples(corner, corner, side, side)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(*placed, st.sampled_from([0, 0, 0, 1]), st.sampled_from([5, 1024, 3000, 9216, 10_000])),
        min_size=6,
        max_size=20,
    ),
    st.lists(st.tuples(*placed, st.sampled_from([0.2, 0.5, 0.9])), min_size=10, max_size=40),
)
def test_all_twelve_figures_are_those_of_pycocotools(tmp_path_factory, truths, detections):
    assert_as_pycocotools(*write(tmp_path_factory.mktemp("coco"), truths, detections))


def test_only_the_best_hundred_count_unless_told(tmp_path):
    box = [0, 0, 10, 10]
    files = write(tmp_path, [(2, 7, box, 0, 100)], [(2, 7, [50, 50, 5, 5], 0.9)] * 100 + [(2, 7, box, 0.9)])
    assert_as_pycocotools(*files)
    assert truthmark.score(*files, "coco").summary["dropped"] == 1
    assert truthmark.score(*files, "coco", max_detections=101).summary["ap"] == pytest.approx(1 / 101)


def test_other_formats_are_joined_by_names(run, tmp_path):
    write(tmp_path, [(2, 7, [0, 0, 10, 10], 0, 100), (3, 1, [5, 5, 50, 50], 0, 2500)], [])
    run("convert truth.json voc --to voc")
    for pair in ("truth.json voc", "voc truth.json"):
        assert run(f"score {pair} --protocol coco --json").json["summary"]["ap"] == 1
    assert run("score truth.json found.json --protocol coco --json").json["summary"]["ap"] == 0
    assert "must be one COCO file" in run("score voc found.json --protocol coco", status=1).err
    assert "swapped" in run("score found.json truth.json --protocol coco", status=1).err


def test_bad_results_are_named_and_the_rest_is_scored(run, tmp_path):
    box = [0, 0, 10, 10]
    detections = [(99, 7, box, 1), (2, 7, [1, 2], 1), (2, 7, box, "high"), (2, 5, box, 1), (2, 7, box, 0.5)]
    write(tmp_path, [(2, 7, box, 0, 100)], detections)
    outcome = run("score truth.json found.json --protocol coco --json --out report", status=1)
    assert outcome.json["summary"]["classes"]["valve"]["ap"] == 1
    for text in ("Entry 1: No image", "Entry 2: It needs a bbox", "Entry 3: The score", "category 5"):
        assert text in outcome.err
    assert (tmp_path / "report/precision-recall.svg").exists()


@pytest.mark.corpus
@pytest.mark.parametrize(
    "file",
    [
        "val2014-100/detections.json",
        "voc-100/detections.json",
        "voc-100/detections-other-ids.json",
        "made-iou-exactly-half/detections.json",
        "made-crowd/detections.json",
        "made-duplicate-and-miss/detections.json",
    ],
)
def test_reference_values(run, corpus, file):
    result = corpus / "boxes/corpus/scoring/coco" / file
    expected = json.loads((result.parents[1] / "expected.json").read_text())[result.parent.name]
    summary = run("score --protocol coco --json", result.parent / "truth.json", result).json["summary"]
    wanted = {key.lower(): None if value == -1 else value for key, value in expected.items()}
    assert {key: summary[key] for key in KEYS} == pytest.approx({key: wanted[key] for key in KEYS}, abs=1e-9)
    assert summary["truths"] == expected["truth_objects"] - expected["crowd"]
    assert summary["detections"] == expected["detections"]
    for label, figures in expected.get("per_category", {}).items():
        own = summary["classes"][label]
        assert {"AP": own["ap"], "AP50": own["ap50"]} == pytest.approx(figures, abs=1e-9)
