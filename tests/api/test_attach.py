"""A lab's own model in the loop."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import truthmark
from annotators.core.report import Report
from annotators.domains import all_domains
from review.datasets.importing import ImportRequest, import_collection
from tests.workflow.team import drawing
from truthmark import Prediction


def test_the_loop_of_the_manual_runs(team, location, tmp_path, monkeypatch, capsys):
    team.validate("p1", drawing())
    team.close()
    shutil.copy(location, tmp_path / "plans.truthmark")
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs/predictions.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "2 to correct; lead, both, first, second can judge them.\n"
    with truthmark.open("plans.truthmark") as workspace:
        (element,) = list(workspace.dataset("plans").items(include_unvalidated=True))[1].elements
    assert (element.bounds, element.suggested_by, element.pending) == ((0, 30, 8, 70), "median of 1", True)


def test_what_cannot_be_attached_is_named_and_the_rest_goes_on(team, location):
    team.submit(name="p10")
    good = Prediction("box", "gate", bounds=np.array([1, 2, 30, 40], "float32"), confidence=np.float32(0.5))
    with truthmark.open(location) as workspace:
        plans = workspace.dataset("plans")
        assert [item.name for item in plans.unannotated()] == ["p1.png", "p2.png"]
        with pytest.raises(truthmark.Error, match="member=NAME"):
            plans.attach({}, "net")
        for bad, words in (
            (replace(good, bounds=(5, 5, 1, 1)), "not a corner and a size"),
            (replace(good, confidence=float("nan")), "not finite"),
            (replace(good, kind="axis"), "no kind “axis”"),
            (replace(good, bounds=None), "no sound box"),
            (replace(good, strokes=["1"]), "has no “strokes”"),
            ((1, 2, 3, 4), "not a truthmark.Prediction"),
        ):
            with pytest.raises(truthmark.Error, match=f"p2, prediction 2: .*{words}"):
                plans.attach({"p2": [good, bad]}, "net", member="both", dry_run=True)
        given = {"p1": [good], "p10": [good], "gone": [good]}
        with pytest.warns(truthmark.FindingWarning, match="gone"):
            done = plans.attach(given, "net", labels={"gate": "door"}, member="both", strict=False)
    assert (done.attached, list(done.skipped), done.new_labels) == (("p1.png",), ["p10.png", "gone"], ())
    assert team.view().document.elements[0].label == "door"


PREDICTED = {
    "ink": lambda item: [
        Prediction("symbol", "x", strokes=list(item.strokes)[:1], id="a"),
        Prediction("symbol", "2", strokes=list(item.strokes)[1:], id="b"),
        Prediction("relation", "Sup", ends=("a", "b"), confidence=0.9),
    ],
    "symmetry": lambda item: [
        Prediction("axis", points=np.array([[1.0, 1], [50, 60]])),
        Prediction("ellipse", bounds=(0, 0, 40, 20), fields={"fold": 5}),
        Prediction("axis", points=[(1, 9), (50, 9)], confidence=0.9),
    ],
    "flowchart": lambda item: [
        Prediction("node", "oval", bounds=(0, 0, 40, 20), id="a", text="Start"),
        Prediction("node", "diamond", bounds=(0, 50, 40, 70), id="b"),
        Prediction("edge", "plain", ends=("a", "b"), confidence=0.9),
    ],
}


@pytest.mark.filterwarnings("ignore::truthmark.FindingWarning")
@pytest.mark.parametrize("key", PREDICTED)
def test_every_domain(team, location, key):
    examples = all_domains()[key].examples(1)
    bare = [replace(one, document=None) for one in examples.samples]
    import_collection(team.lead, ImportRequest(key), replace(examples, samples=bare), Report())
    with truthmark.open(location) as workspace:
        dataset = workspace.dataset(key)
        given = {item.name: PREDICTED[key](item) for item in dataset.unannotated()}
        assert dataset.attach(given, "net", member="designer").elements == 3
        (item,) = dataset.items(include_unvalidated=True)
        assert all(element.pending and element.bounds for element in item.elements)
        assert dataset.attach([item], "net", member="designer").unchanged == (item.name,)
