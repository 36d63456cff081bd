import json

import pytest

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.domains.boxes.scoring import overlaps
from annotators.domains.boxes.scoring.regions import regions_of
from annotators.domains.boxes.shapes import Box, Polygon
from tests.cli.conftest import run

__all__ = ["run"]

HOCR = """<html><body><div class="ocr_page" title='image "a.png"; bbox 0 0 400 100'>
<div class="ocr_carea" title="bbox 0 0 200 20"><p class="ocr_par" title="bbox 0 0 200 20">
<span class="ocr_line" title="bbox 0 0 200 20">
<span class="ocrx_word" title="bbox 0 0 90 20; x_wconf 90">one</span>
<span class="ocrx_word" title="bbox 110 0 200 20; x_wconf 80">two</span>
</span></p></div></div></body></html>"""


def box(left, right, **more):
    return Box(left, 0, right, 20, id=f"{left}-{right}", **more)


def pair(targets, found, hidden=(), threshold=0.5):
    return overlaps.pair(targets, hidden, found, threshold, Progress())


def save(path, *rows):
    path.write_text("".join(f"{a},0,{b},0,{b},20,{a},20,{rest}\n" for a, b, rest in rows))


def test_the_overlap_must_exceed_the_threshold():
    assert [pair([box(0, 100)], [box(0, right)]).targets for right in (50, 51)] == [{}, {0: 0}]
    assert pair([box(0, 100)], [box(0, 50)], threshold=0.4).targets == {0: 0}


def test_the_first_fit_wins_over_the_best():
    assert pair([box(0, 100), box(40, 140)], [box(20, 120), box(0, 100)]).targets == {0: 0}


def test_more_than_half_must_lie_in_one_dont_care_region():
    assert pair([], [box(0, 100), box(10, 90), box(1, 50)], [box(0, 50), box(50, 100)]).set_aside == {2}


def test_crossed_and_flat_outlines():
    bow = Polygon((((0, 0), (100, 20), (100, 0), (0, 20)),), id="bow")
    flat = Polygon((((0, 0), (5, 5), (9, 9)),), id="flat")
    assert pair([flat, box(3, 3), bow], [flat, box(3, 3), bow]) == ({2: 2}, set(), 6)


def test_endless_overlaps_are_refused(monkeypatch):
    monkeypatch.setattr(overlaps, "MAX_PAIRS", 8)
    with pytest.raises(InputError, match="limit"):
        pair([box(0, 9)] * 3, [box(0, 9)] * 3)


def test_dont_care_covers_what_is_within_and_not_what_is_around():
    page = Document(
        (
            box(0, 99, label="line"),
            box(0, 9, label="word", parent="0-99", dont_care=True),
            box(100, 199, label="line", dont_care=True),
            box(100, 109, label="word", parent="100-199"),
        )
    )
    assert [one.dont_care for one in regions_of(page, "line", "truth")] == [False, True]
    assert [one.dont_care for one in regions_of(page, "word", "truth")] == [True] * 3


def test_confidences_give_ap_and_a_curve(run, tmp_path):
    save(tmp_path / "gt_a.txt", (0, 100, "one"), (200, 300, "two"))
    save(tmp_path / "res_a.txt", (0, 90, "0.4"), (0, 100, "0.9"))
    command = "score gt_a.txt res_a.txt --protocol robust-reading --json"
    summary = run(f"{command} --out report").json["summary"]
    assert (summary["hmean"], summary["ap"]) == (0.5, 0.25)
    assert [(step["threshold"], step["tp"]) for step in summary["curve"]] == [(0.9, 0), (0.4, 1)]
    assert (tmp_path / "report/precision-recall.svg").exists()
    assert run(f"{command} --order 2015").json["summary"]["ap"] == 0.5


def test_lone_words_are_compared_with_empty_text(run, tmp_path):
    save(tmp_path / "gt_a.txt", (0, 9, "Gate"), (20, 29, "pump"), (40, 49, "lost"), (60, 69, "###"))
    save(tmp_path / "res_a.txt", (0, 9, "GATE"), (20, 29, "pomp"), (60, 69, "aside"), (80, 89, "no"))
    command = "score gt_a.txt res_a.txt --protocol end-to-end --json"
    summary = run(command).json["summary"]
    assert [summary[key] for key in ("ted", "crw", "one_minus_ned", "ap")] == [7, 1 / 3, 1.75 / 4, None]
    assert run(f"{command} --match-case").json["summary"]["matches"] == 0


def test_levels_across_formats(run, tmp_path):
    (tmp_path / "a.hocr").write_text(HOCR)
    save(tmp_path / "gt_a.txt", (0, 200, "one two"))
    for level, hmean in (("word", 0), ("line", 1), ("block", 1)):
        for files in ("gt_a.txt a.hocr", "a.hocr gt_a.txt"):
            scores = run(f"score {files} --protocol end-to-end --json --level {level}").json
            assert scores["summary"]["hmean"] == hmean
    assert run("score gt_a.txt a.hocr --protocol text --json").json["summary"]["cer"] == 0
    (tmp_path / "lines.hocr").write_text(HOCR.replace("ocrx_word", "plain"))
    assert "--level" in run("score lines.hocr a.hocr --protocol robust-reading", status=1).err
    assert "has no words" in run("score a.hocr lines.hocr --protocol robust-reading").err


@pytest.mark.corpus
def test_reference_values_of_detection(run, corpus):
    folder = corpus / "boxes/corpus/scoring/robust-reading"
    ours = {"truth_counted": "targets", "truth_dont_care": "dont_care", "detections_counted": "detections"}
    ours |= {"detections_set_aside": "set_aside", "AP": "ap"}
    ours |= {key: key for key in ("matches", "precision", "recall", "hmean")}
    cases = json.loads((folder / "expected.json").read_bytes())
    del cases["computed_with"], cases["made-end-to-end-mlt"]
    for name, expected in cases.items():
        case, _, result = name.partition(" with ")
        sides = ("gt", "res") if name.startswith("made") else ("gt.zip", result or "results.zip")
        command = ("score --protocol robust-reading --json", *(folder / case / side for side in sides))
        scores = run(*command).json
        wanted = {ours[key]: value for key, value in expected.items() if key in ours}
        assert {key: scores["summary"][key] for key in wanted} == pytest.approx(wanted, abs=1e-9), name
        for image, counts in expected.get("first_20_images_matches_truth_detections", {}).items():
            assert [scores["items"][image][key] for key in ("matches", "targets", "detections")] == counts
        if "AP_if_sorted_first" in expected:
            assert run(*command, "--order", "2015").json["summary"]["ap"] == expected["AP_if_sorted_first"]


@pytest.mark.corpus
@pytest.mark.parametrize(("form", "flag"), [("as_written", "--as-written"), ("after_NFC", "")])
@pytest.mark.parametrize(("case", "switch"), [("case_sensitive", "--match-case"), ("upper_cased", "")])
def test_reference_values_end_to_end(run, corpus, form, flag, case, switch):
    folder = corpus / "boxes/corpus/scoring/robust-reading/made-end-to-end-mlt"
    expected = json.loads((folder.parent / "expected.json").read_bytes())[folder.name][form][case]
    scores = run(f"score --protocol end-to-end --json {flag} {switch}", folder / "gt", folder / "res").json
    assert {key: scores["summary"][key.lower()] for key in expected} == pytest.approx(expected, abs=1e-9)
