"""The two protocols for symbols, on cases worked out by hand."""

import csv

import pytest

import truthmark
from annotators.domains.boxes.shapes import WholeImage
from tests.formats.making import box, folder, sample, write

pytestmark = pytest.mark.filterwarnings("ignore:.*There is no result")


def isolated(name, label, **more):
    return sample(name, WholeImage(id="e1", label=label, **more))


def scored(tmp_path, truth, result, protocol, **options):
    write(tmp_path / "truth", "xml", *truth)
    write(tmp_path / "result", "xml", *result)
    return truthmark.score(tmp_path / "truth", tmp_path / "result", protocol, **options)


def test_candidates_errors_time_and_confusion(tmp_path):
    truth = [
        isolated(f"{at}.png", label, orientation_degrees=350, scale=2) for at, label in enumerate("aabb")
    ]
    result = [
        isolated("0.png", "a.vec", orientation_degrees=10, scale=2.5, attributes={"time": 1}),
        isolated("1.png", "=b", orientation_degrees=90, attributes={"second_candidate": "a", "time": 3}),
        isolated("2.png", "a", attributes={"second_candidate": "c", "third_candidate": "b.vec"}),
    ]
    summary = scored(tmp_path, truth, result, "grec", out=tmp_path / "out").summary
    expected = {
        "recognition_rate": 0.25,
        "rate_with_second_candidate": 0.5,
        "rate_with_third_candidate": 0.75,
        "unanswered": 1,
        "orientation_error": 20,
        "scale_error": 0.25,
        "mean_time": 2,
    }
    assert {key: summary[key] for key in expected} == expected
    with (tmp_path / "out/confusion.csv").open(encoding="utf-8-sig") as file:
        rows = {row["truth \\ result"]: row for row in csv.DictReader(file)}
    assert (rows["a"]["a"], rows["a"]["'=b"], rows["b"]["a"], rows["b"]["(no answer)"]) == ("1",) * 4


@pytest.mark.parametrize(("true", "rate"), [("a", 0), ("b", 1), ("ac", 0.5)])
def test_listing_every_label_gains_nothing(tmp_path, true, rate):
    truth = [WholeImage(id=label, label=label) for label in true]
    guesses = [WholeImage(id=label, label=label, confidence=c) for label, c in (("a", 2), ("b", 3), ("c", 1))]
    scores = scored(tmp_path, [sample("a.png", *truth)], [sample("a.png", *guesses)], "grec")
    assert scores.summary["recognition_rate"] == rate


def test_symbols_of_a_plan_are_told_apart_by_place(tmp_path):
    left, right = (0, 0, 10, 10), (50, 0, 60, 10)
    truth = sample("a.png", box(left, "a"), box(right, "b", "e2"))
    result = sample("a.png", box(right, "a"), box(left, "a", "e2"), box((90, 0, 99, 9), "b", "e3"))
    summary = scored(tmp_path, [truth], [result], "grec").summary
    assert (summary["recognition_rate"], summary["extra"]) == (0.5, 1)


def test_a_result_goes_to_the_test_that_it_names(tmp_path):
    for test in "ab":
        truth = f"""<test><testname>{test}</testname><imagespath>x{test}</imagespath>
        <model id="m" name="{test}.vec"/><testimage name="1.tif"><refmodel ref="m"/></testimage></test>"""
        result = f"""<testresult><testname>{test}</testname><imageresult><imagename>1.tif</imagename>
        <symbol><symbolname>{test}.vec</symbolname></symbol></imageresult></testresult>"""
        folder(tmp_path, {f"truth/{test}.gt.xml": truth, f"result/p-{test}.xml": result})
    both = truthmark.score(tmp_path / "truth", tmp_path / "result", "grec")
    assert (both.summary["recognition_rate"], list(both.findings)) == (1, [])
    one = truthmark.score(tmp_path / "truth", tmp_path / "result/p-b.xml", "grec")
    assert {name: item["correct"] for name, item in one.items.items()} == {"xa/1": 0, "xb/1": 1}


def test_localisation_is_one_to_one_and_needs_the_label(tmp_path):
    places = [(20 * at, 0, 20 * at + 10, 10) for at in range(4)]
    truth = [box(place, "ab"[at // 3], f"t{at}") for at, place in enumerate(places)]
    result = [box(place, "a.vec", f"r{at}") for at, place in enumerate([*places, places[0]])]
    ignored = box((100, 0, 150, 50), id="t9", dont_care=True), box((110, 10, 120, 20), id="r9")
    sides = [sample("a.png", *truth, ignored[0])], [sample("a.png", *result, ignored[1])]
    summary = scored(tmp_path, *sides, "grec-localisation", out=tmp_path / "out").summary
    assert [summary[key] for key in ("precision", "recall", "score")] == pytest.approx([0.6, 0.75, 2 / 3])
    assert (summary["labels"]["b"]["score"], summary["labels"]["b"]["precision"]) == (0, None)
    assert {"thresholds.svg", "thresholds.csv", "labels.csv"} <= {
        f.name for f in (tmp_path / "out").iterdir()
    }


@pytest.mark.parametrize(
    ("overlap", "below", "above"),
    [("union", 0.47, 0.471), ("enclosing", 0.444, 0.445), ("truth", 0.639, 0.64)],
)
def test_the_overlap_must_exceed_the_threshold(tmp_path, overlap, below, above):
    sides = [sample("a.png", box((0, 0, 100, 100)))], [sample("a.png", box((20, 20, 120, 120)))]
    for threshold, score in ((below, 1), (above, 0)):
        scores = scored(
            tmp_path / str(score), *sides, "grec-localisation", overlap=overlap, threshold=threshold
        )
        assert scores.summary["score"] == score
        assert all(step["score"] == (step["threshold"] <= below) for step in scores.summary["thresholds"])
        assert f"more than {threshold}" in scores.notes[0]


def test_isolated_symbols_cannot_be_localised(tmp_path):
    with pytest.raises(truthmark.Error, match="protocol grec"):
        scored(tmp_path, [isolated("a.png", "a")], [isolated("a.png", "a")], "grec-localisation")
