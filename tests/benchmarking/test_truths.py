import json

import pytest

from annotators.core.formats import WriteOptions
from annotators.core.metrics import OptionError
from annotators.core.remarks import ERRORS
from annotators.core.report import Progress, Report
from review.benchmark import comparing, scoring, truths
from review.benchmark.comparing import Results
from review.benchmark.intervals import Bootstrap
from review.benchmark.pictures import examine
from review.benchmark.protocols import all_protocols
from review.datasets import releases, splits_setting
from review.datasets.release_export import export_release
from tests.benchmarking.systems import asked, careless, examples, grec_result, truth_of, written
from tests.workflow.team import drawing


@pytest.mark.parametrize("key", all_protocols())
def test_each_protocol_scores_alike_from_files_and_memory_and_says_what_is_wrong(key, tmp_path):
    collection, truth, report = examples(key), truth_of(key), Report()
    results = list(careless(collection.samples))
    folder = written(collection, results, tmp_path / "results")
    files = written(collection, collection.samples, tmp_path / "truth")
    expected = scoring.score(scoring.ScoreRequest(files, folder, *asked(key)[:2]), Report())
    comparison = comparing.compare(truth, [Results("careless", folder)], report)
    for scores in (
        comparison.systems[0].scores,
        scoring.score_each(truth, {s.name: s for s in results}, report),
    ):
        assert (scores.summary, scores.items, scores.missing) == (expected.summary, expected.items, ())
    assert not report.failed
    for measure in (one for one in expected.metric.measures if one.parts):
        top, bottom = map(sum, zip(*map(measure.parts, expected.tallies.values()), strict=True))
        pooled = top if measure.kind == "sum" else top / bottom if bottom else None
        assert pooled == pytest.approx(expected.figures[measure.key]), measure.key

    worst = comparison.worst_first()
    assert worst[0].errors[0] > 0
    assert worst[-1].errors == (0,)
    for standing in worst:
        item = examine(comparison, standing.name)
        errors = [one for one in item.remarks[0] if one.kind in ERRORS]
        assert bool(errors) == bool(standing.errors[0])
        for one in (one for one in errors if one.kind != "false"):
            assert one.truth
            assert one.element_id in item.sample.document.positions
    matrices = comparing.analyse(comparison, Bootstrap(0), Progress()).ranking[0].matrices
    assert any(true != given for matrix in matrices for true, given in matrix.counts)


@pytest.mark.parametrize(
    ("key", "text", "errors"),
    [
        ("text", "1 2 3 4\tx\n", None),
        ("coco", '[{"image_id": 7, "category_id": 1, "bbox": [0, 0, 5, 5], "score": 0.5}]', 1),
        ("robust-reading", "0,0,9,0,9,9,0,9,0.5\n", 1),
        ("end-to-end", "0,0,9,0,9,9,0,9,0.5,word\n", 1),
        ("grec-localisation", grec_result("any", {"any.png": "door"}), 1),
        ("reflection", "input axis 0 0 5 0 0.5\n", 1),
        ("crohme", "O, x1, x, 1.0, 999\n", None),
        ("clef-ip", 'MT Title x\nMT NO 1\nMT DE 0\nMT UE 0\nNO 1 oval "x"\n', None),
    ],
)
def test_a_recognisers_usual_output_is_read_and_a_blank_one_is_an_empty_answer(key, text, errors, tmp_path):
    truth, report = truth_of(key), Report()
    name, metric = next(iter(truth.named)), truth.protocol.metric
    found = []
    for content in (text, "\r\n"):
        (file := tmp_path / f"output{metric.result_suffix}").write_bytes(content.encode())
        scores = scoring.score_each(truth.narrowed([name]), {name: file}, report, keep=True)
        assert (scores.missing, report.failed) == ((), False), report.findings
        found.append(metric.errors(scores.tallies[name]))
    assert found[0] != found[1]
    assert errors is None or found[0] == found[1] + errors


def test_a_split_of_a_release_takes_coco_results_by_the_ids_of_its_export(team, tmp_path):
    for name in ("p1", "p2", "p10"):
        team.validate(name, drawing(2, "window"))
    splits_setting.tag_items(team.lead, team.dataset.id, [team.item("p10").id], "split", "test")
    release = releases.create(team.lead, team.dataset, "v1", Report())
    export_release(team.workspace, release, tmp_path / "out", "coco", WriteOptions(), Report())
    test, rest = (json.loads((tmp_path / f"out/annotations{n}.json").read_text()) for n in ("_test", ""))
    found = [{**one, "score": 0.5} for one in (test["annotations"][0], *rest["annotations"])]
    (result := tmp_path / "found.json").write_text(json.dumps(found))
    (alone := tmp_path / "alone.json").write_text(json.dumps(found[:1]))
    request = scoring.ScoreRequest(tmp_path / "out/annotations_test.json", alone, *asked("coco")[:2])
    expected, report = scoring.score(request, Report()), Report()
    assert 0.4 < expected.summary["ap"] < 0.6
    for truth in (
        truths.of_release(team.workspace, release, *asked("coco"), split="test"),
        truths.of_dataset(team.workspace, team.dataset.id, *asked("coco"), split="test"),
        truths.of_dataset(team.workspace, team.dataset.id, *asked("coco"), names=["p10.png"]),
    ):
        assert scoring.score_against(truth, result, report).summary == expected.summary
    assert not report.findings
    with pytest.raises(OptionError, match="Choose from: robust-reading"):
        truths.of_release(team.workspace, release, *asked("crohme"))
