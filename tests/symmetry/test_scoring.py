"""The three protocols, from text files to reports."""

import csv
import json
import random
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import truthmark
from annotators.core.charts import Chart, Line, chart_svg
from annotators.core.curves import CERTAIN, best_step, sweep
from annotators.core.report import Progress
from annotators.domains.symmetry.lattice import Lattice, vertices_of
from annotators.domains.symmetry.scoring import alignment

pytestmark = pytest.mark.filterwarnings("ignore::truthmark.FindingWarning")

TWO_AXES = ["a axis 50 0 50 100", "a axis 200 0 200 100"]
TEN_TILES = ["a lattice 100 100 30 0 0 30 5 2"]


@pytest.fixture
def score(tmp_path):
    def run(protocol, truth, result, **options):
        for name, lines in (("truth.txt", truth), ("result.txt", result)):
            (tmp_path / name).write_text("\n".join(lines))
        return truthmark.score(tmp_path / "truth.txt", tmp_path / "result.txt", protocol, **options)

    return run


def counts(figures):
    return figures["tp"], figures["fp"], figures["fn"]


@pytest.mark.parametrize(
    ("detections", "options", "expected"),
    [
        (["51 0 51 40", "49 100 49 60", "0 50 90 50"], {}, (1, 1, 1)),
        (["69.9 0 69.9 100"], {}, (1, 0, 1)),
        (["70 0 70 100"], {}, (0, 1, 2)),
        (["70 0 70 100"], {"distance": 0.3}, (1, 0, 1)),
        (["55 40 55 60"], {}, (0, 1, 2)),
        (["50 120 50 200"], {}, (0, 1, 2)),
        (["40 0 60 100"], {}, (0, 1, 2)),
        (["40 0 60 100"], {"angle": 12}, (1, 0, 1)),
        (["120 0 120 100", "121 0 121 100"], {"distance": 1}, (1, 0, 1)),
    ],
)
def test_axes_go_to_the_nearest_truth_that_they_fit(score, detections, options, expected):
    scores = score("reflection", TWO_AXES, [f"a axis {one}" for one in detections], **options)
    assert counts(scores.summary) == counts(scores.items["a"]) == expected


def test_scoring_does_not_miss_the_images(score, recwarn):
    assert counts(score("reflection", TWO_AXES, TWO_AXES).summary) == (2, 0, 0)
    assert not recwarn.list


def test_rates_are_null_where_undefined(score):
    summary = score("reflection", TWO_AXES, ["a size 640 480", "a nothing"]).summary
    assert (summary["precision"], summary["recall"], summary["best"], summary["curve"]) == (None, 0, None, [])
    scores = score("reflection", ["a size 640 480", "a nothing"], TWO_AXES)
    assert (scores.summary["precision"], scores.summary["recall"]) == (0, None)
    assert "no axis" in scores.findings[0].message


@pytest.mark.parametrize(
    ("rule", "expected"), [("ignore", (0, 0, 1)), ("count", (1, 0, 2)), ("drop", (0, 1, 1))]
)
def test_ambiguous_truths(score, rule, expected):
    truth = [TWO_AXES[0], TWO_AXES[1] + " ambiguous", "a axis 0 300 90 300 ambiguous"]
    assert counts(score("reflection", truth, TWO_AXES[1:], ambiguous=rule).summary) == expected


def test_a_subset_equals_its_split(score):
    truth = [*TWO_AXES, "b axis 0 0 0 90", "c nothing"]
    result = [TWO_AXES[0], "b axis 0 0 90 0", "c axis 0 0 9 9"]
    splits = score("reflection", truth, result).summary["splits"]
    expected = {"single": (0, 1, 1), "multiple": (1, 0, 1), "none": (0, 1, 0)}
    assert {name: counts(part) for name, part in splits.items()} == expected
    for subset, item in (("single", "b"), ("multiple", "a")):
        scores = score("reflection", truth, result, subset=subset)
        assert (counts(scores.summary), list(scores.items)) == (expected[subset], [item])
    with pytest.raises(truthmark.Error, match="subset"):
        score("reflection", TWO_AXES, TWO_AXES, subset="single")


def test_detections_without_a_confidence_always_count(score, tmp_path):
    result = [TWO_AXES[0], "a axis 0 0 90 0 0.2", TWO_AXES[1] + " 0.7"]
    scores = score("reflection", TWO_AXES, result, out=tmp_path / "out")
    curve = [(step["threshold"], *counts(step)) for step in scores.summary["curve"]]
    assert curve == [(None, 1, 0, 1), (0.7, 2, 0, 0), (0.2, 2, 1, 0)]
    assert (scores.summary["best"]["threshold"], scores.summary["best"]["f"]) == (0.7, 1)
    assert any("1 of the 3" in finding.message for finding in scores.findings)
    rows = list(csv.reader((tmp_path / "out/precision-recall.csv").read_text().splitlines()))
    assert rows[2] == ["all", "0.7", "2", "0", "0", "1.0", "1.0", "1.0"]
    assert ElementTree.parse(tmp_path / "out/precision-recall.svg").find("{*}polyline") is not None


@pytest.mark.parametrize(
    ("size", "false"), [("diagonal", 1), ("long", 2), ("geometric-mean", 3), ("short", 4)]
)
def test_centres_by_each_size(score, size, false):
    result = [f"a centre {100 + off} 100" for off in (1, 15, 19, 21, 25)]
    truth = ["a size 800 600", "a ellipse 100 100 30 20 0 5"]
    assert counts(score("rotation", truth, result, size=size).summary) == (1, false, 0)


def test_an_unknown_size_is_never_guessed(score):
    centres = ["a centre 100 100"], ["a centre 110 100"]
    with pytest.raises(truthmark.Error, match="size is unknown"):
        score("rotation", *centres)
    assert counts(score("rotation", *centres, image_size="800x600").summary) == (1, 0, 0)
    assert counts(score("rotation", *centres, image_size="80 X 60").summary) == (0, 1, 1)
    with pytest.raises(truthmark.Error, match="640x480"):
        score("rotation", *centres, image_size="800")


@pytest.mark.parametrize(
    ("detection", "ratio"),
    [
        ("112 89 30 0 0 30 3 1", 0.3),
        ("100 100 0 30 30 0 2 5", 1),
        ("10 10 30 0 0 30 12 12", 1),
        ("100 100 30 0 30 30 2 1", 0.2),
        ("100 100 60 0 0 30 2 2", 0.4),
        ("100 100 15 0 0 15 10 4", 0),
        ("500 500 30 0 0 30 5 2", 0),
    ],
)
def test_tile_success_ratio(score, detection, ratio):
    assert score("lattice", TEN_TILES, [f"a lattice {detection}"]).items["a"]["tsr"] == ratio


def test_tau_is_strict_and_has_its_curve(score, tmp_path):
    result = ["a lattice 100 100 30 0 0 30 3 1"]
    assert counts(score("lattice", TEN_TILES, result, tau=0.29).summary) == (1, 0, 0)
    summary = score("lattice", TEN_TILES, result, tau=0.3, out=tmp_path / "out").summary
    assert counts(summary) == (0, 1, 1)
    assert [at["tau"] for at in summary["recall_by_tau"] if at["recall"]] == [0, 0.05, 0.1, 0.15, 0.2, 0.25]
    assert "all,0.25,1.0" in (tmp_path / "out/recall-tau.csv").read_text()
    assert "Recall against tau" in (tmp_path / "out/recall-tau.svg").read_text()


def test_friezes_are_split_by_the_truth(score):
    truth = [*TEN_TILES, "b frieze 0 0 20 0 0 90 6"]
    result = ["a nothing", "b lattice 0 0 20 0 0 90 6 1", "b lattice 400 400 9 0 0 9 2 2"]
    splits = score("lattice", truth, result).summary["splits"]
    for kind, expected in (("lattice", (0, 0, 1)), ("frieze", (1, 1, 0))):
        assert (
            counts(splits[kind]) == counts(score("lattice", truth, result, pattern=kind).summary) == expected
        )


@pytest.mark.parametrize("seed", range(4))
def test_the_quick_alignment_of_large_lattices_is_near_the_exhaustive_one(seed, monkeypatch):
    rng = random.Random(seed)

    def bent(dx, dy, noise):
        points = {
            (r, c): (
                c * (20 + r / 5) + dx + rng.gauss(0, noise),
                r * 20 + c * c / 9 + dy + rng.gauss(0, noise),
            )
            for r in range(18)
            for c in range(18)
        }
        return [Lattice(vertices_of(points), id="e")]

    pair = bent(0, 0, 0), bent(rng.uniform(-8, 8), rng.uniform(-8, 8), 1.3)
    quick = alignment.match_lattices(*pair, 0.25, Progress())[0].ratio
    monkeypatch.setattr(alignment, "_EXHAUSTIVE", 10**9)
    assert quick == pytest.approx(alignment.match_lattices(*pair, 0.25, Progress())[0].ratio, abs=0.02)
    assert quick > 0.95


confidences = st.lists(st.sampled_from([-1.0, 0.0, 0.3, 0.5, 7.0, CERTAIN]), max_size=12)


@settings(derandomize=True, max_examples=60)
@given(confidences, confidences)
def test_the_sweep_equals_counting_at_each_threshold(hits, false):
    steps = sweep(hits, false, 12)
    assert [step.threshold for step in steps] == sorted({*hits, *false}, reverse=True)
    for threshold, found in steps:
        tp, fp = (sum(value >= threshold for value in values) for values in (hits, false))
        assert found == (tp, fp, 12 - tp)


def test_a_long_curve_keeps_its_corners():
    steps = sweep([4990.5, 100.5], map(float, range(5000)), 2)
    assert [step.counts[:2] for step in steps] == [(0, 1), (0, 9), (1, 9), (1, 4899), (2, 4899), (2, 5000)]
    assert best_step(steps).threshold == 4990.5


def test_names_stay_text_in_a_chart():
    chart = Chart("<b>&\x00", "x", "y", [Line("</text>", [(0, 1), (1, 0)]), Line("empty", [])])
    assert {"<b>& ", "</text>"} <= {one.text for one in ElementTree.fromstring(chart_svg(chart))}


@pytest.fixture
def cases(corpus):
    return json.loads((corpus / "symmetry/corpus/metric-cases.json").read_bytes())


def lines(kind, rows):
    return [f"a {kind} {' '.join(map(str, row))}" for row in rows]


@pytest.mark.corpus
def test_reference_cases_of_reflection_and_rotation(score, cases):
    for case in cases["reflection"]:
        scores = score("reflection", lines("axis", case["truth"]), lines("axis", case["detections"]))
        assert counts(scores.summary) == counts(case["expected"]), case["name"]
    case = cases["reflection_curve"]
    scores = score("reflection", lines("axis", case["truth"]), lines("axis", case["detections_with_score"]))
    assert scores.summary["curve"] == [pytest.approx(step, abs=1e-4) for step in case["curve"]]
    case = cases["rotation"]
    truth = lines("size", [case["size"]]) + lines("centre", case["truth"])
    for name, expected in case["expected"].items():
        size = name.removesuffix("_side").replace("_", "-")
        scores = score("rotation", truth, lines("centre", case["detections"]), size=size)
        assert counts(scores.summary) == counts(expected)


@pytest.mark.corpus
@pytest.mark.parametrize("tolerance", [0.1, 0.25, 0.35])
def test_reference_cases_of_lattices(score, cases, tolerance):
    def lattice(vertices):
        return [f"a lattice 0 0 1 0 0 1 1 1 vertices={len(vertices)}", *lines("vertex", vertices)]

    for case in cases["lattice"]["cases"]:
        pair = lattice(cases["lattice"]["truth"]), lattice(case["detection"])
        for tau, hit in case["true_positive_at_tau"].items():
            summary = score("lattice", *pair, tau=tau, corner_tolerance=tolerance).summary
            assert (summary["tsr"], summary["tp"]) == (case["correct_tiles"] / 17, hit), case["name"]


@pytest.mark.corpus
def test_real_axes(corpus):
    folder = corpus / "symmetry/corpus/iccv17"
    scores = truthmark.score(folder / "groudtruth.txt", folder / "1_symmetry.txt", "reflection")
    assert counts(scores.summary) == (66, 30, 30)


@pytest.mark.corpus
def test_real_lattices_match_themselves(corpus):
    folder = corpus / "symmetry/corpus/park-lattice"
    scores = truthmark.score(folder, folder, "lattice", strict=False)
    assert [tsr for item in scores.items.values() for tsr in item["tsr_by_truth"]] == [1] * 6
    errors = [finding for finding in scores.findings if finding.severity == "error"]
    assert [(error.where, "no tile" in error.message) for error in errors] == [("strange_7", True)]
