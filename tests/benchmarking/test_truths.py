import json
from dataclasses import replace

import pytest

from annotators.core.formats import WriteOptions
from annotators.core.metrics import OptionError
from annotators.core.report import Report
from review.benchmark import scoring, truths
from review.benchmark.protocols import all_protocols
from review.datasets import releases, splits_setting
from review.datasets.files import write_collection
from review.datasets.release_export import export_release
from tests.benchmarking.systems import asked, careless, examples, truth_of
from tests.workflow.team import drawing


def written(collection, samples, out):
    bare = [replace(sample, source=None) for sample in samples]
    write_collection(replace(collection, samples=bare), out, "xml", WriteOptions(images=False), Report())
    return out


@pytest.mark.parametrize("key", all_protocols())
def test_files_samples_and_single_answers_get_the_same_figures(key, tmp_path):
    collection, truth = examples(key), truth_of(key)
    results = list(careless(collection.samples))
    folder = written(collection, results, tmp_path / "results")
    request = scoring.ScoreRequest(
        written(collection, collection.samples, tmp_path / "truth"), folder, *asked(key)[:2]
    )
    expected, report = scoring.score(request, Report()), Report()
    answers = {name: folder / f"{name}.xml" for name in truth.named}
    for scores in (
        scoring.score_against(truth, folder, report),
        scoring.score_against(truth, results, report),
        scoring.score_each(truth, answers, report),
        scoring.score_each(truth, {one.name: one for one in results}, report),
    ):
        assert (scores.summary, scores.items, scores.missing) == (expected.summary, expected.items, ())
    assert not report.failed
    for measure in expected.metric.measures:
        if measure.parts:
            top, bottom = map(sum, zip(*map(measure.parts, expected.tallies.values()), strict=True))
            pooled = top if measure.kind == "sum" else top / bottom if bottom else None
            assert pooled == pytest.approx(expected.figures[measure.key]), measure.key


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
