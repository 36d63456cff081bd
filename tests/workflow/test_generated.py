import pytest

from annotators.core.document import Document
from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Report
from annotators.degrade.models import library
from annotators.degrade.recipe import ANY_ROTATION, NOISE_LEVELS, Recipe
from annotators.degrade.symbols import SymbolTest
from review.datasets import generated
from review.workflow import datasets, tags, verdicts
from tests.workflow.team import Team, bare, refused

RECIPE = Recipe((90.0, 90.0), noise=NOISE_LEVELS[1])


def test_a_degraded_copy_keeps_authors_and_validators_and_can_be_completed(team, monkeypatch):
    def copy(actor=team.lead, name="worn", seed=4):
        return generated.degrade_dataset(actor, team.dataset, name, RECIPE, seed, report)

    report, worn = Report(), Team(team.workspace, "worn")
    with pytest.raises(InputError, match="no validated items"):
        copy()
    team.bring(bare("p1.tif", 90))
    first = team.validate("p1.png")
    team.validate("p10", Document(answer="unusable"))
    team.submit(name="p2")
    with tags.tagging(team.lead, first.dataset_id) as tx:
        tags.put(tx, "writer", {first.id: "w1"})
    with refused("not-designer"):
        copy(team.contributor)
    assert datasets.find(team.workspace, "worn") is None
    assert (copy().added, [one.where for one in report.findings]) == (1, ["p10.png"])
    original, (sample,) = team.exported()[0]["p1.png"], worn.exported()[0].values()
    assert (sample.width, sample.height, sample.tags) == (
        original.height,
        original.width,
        (("writer", "w1"),),
    )
    assert (sample.provenance.state, sample.provenance.authors) == ("generated", ("designer",))
    assert [note.validator for note in sample.provenance.verdicts] == ["first", "second"]
    assert generated.origin_of(team.workspace, worn.dataset.id) == (
        first.dataset_id,
        {"rotation": 1, "noise": 2},
        0,
    )

    # One more is validated, and another is reopened while its copy is being made.
    team.validate("p1.tif")
    second, copy_of = team.approve(team.item("p2")), generated.copy_of

    def reopening(sample, *rest):
        if sample.name == second.name:
            verdicts.reopen(team.lead, second, "Look again.")
        return copy_of(sample, *rest)

    monkeypatch.setattr(generated, "copy_of", reopening)
    outcome = copy()
    assert (outcome.added, outcome.present, set(worn.exported()[0])) == (1, 1, {"p1.png", "p1-2.png"})
    assert "reopened" in report.findings[-1].message
    for name, seed in (("worn", 5), ("plans", 4)):
        with pytest.raises(InputError, match="made in another way"):
            copy(name=name, seed=seed)
    assert team.faults() == []


def test_symbols_are_never_validated_and_a_stopped_run_is_completed(team):
    test, stopped = SymbolTest("s", library()[:3], Recipe(ANY_ROTATION), 6, 9, 48), Report()
    step = stopped.progress.step
    stopped.progress.step = lambda: (step(), stopped.progress.cancel())
    with pytest.raises(Cancelled):
        generated.generate_dataset(team.lead, "symbols", test, stopped)
    outcome = generated.generate_dataset(team.lead, "symbols", test, Report())
    assert (outcome.added, outcome.present) == (5, 1)
    counts = datasets.counts(team.workspace, outcome.dataset.id)
    assert (counts["generated"], counts["validated"]) == (6, 0)
    for number, sample in enumerate(Team(team.workspace, "symbols").exported()[0].values()):
        (symbol,), model = sample.document.elements, test.models[test.order()[number]]
        image = test.image(number, model)
        assert (sample.source.load(), symbol.orientation_degrees) == (image.png, image.orientation_degrees)
        assert (symbol.label, sample.provenance.validated) == (model.name, False)
    assert all(label.picture and label.tags for label in outcome.dataset.labels)
    assert team.faults() == []
