"""Reading a workspace through the public API."""

from dataclasses import FrozenInstanceError

import pytest

import truthmark
from annotators.core.document import Document
from review.workflow import datasets, verdicts
from tests.formats.making import box, pages, patch_in, patched, picture, sample, tagged
from tests.workflow.team import drawing


@pytest.fixture
def plans(location):
    with truthmark.open(location) as workspace:
        yield workspace.dataset("plans")


def test_datasets_have_labels_and_counts(team, location):
    team.validate()
    datasets.set_archived(team.lead, datasets.create(team.lead, "old"), True)
    with truthmark.open(location) as workspace:
        (plans,) = workspace.datasets
        assert (plans.name, plans.domain, workspace.dataset("old").name) == ("plans", "boxes", "old")
        assert [label.name for label in plans.labels] == ["door", "window"]
        assert plans.counts() == {"open": 2, "in-review": 0, "returned": 0, "validated": 1}


def test_an_item_tells_what_was_drawn_and_by_whom(team, plans):
    verdicts.approve(team.both, team.submit())
    team.validate(document=Document((box(text="D-1", attributes={"fire": True}),)))
    (item,) = plans.items()
    assert (item.name, item.size, item.state, item.answer) == ("p1.png", (200, 100), "validated", "drawn")
    assert (item.authors, item.validators) == (("designer",), ("first", "second"))
    assert item.source_bytes() == picture(shade=0)
    (door,) = set(item.elements)
    assert (door.kind, door.label, door.text, door.attributes) == ("box", "door", "D-1", {"fire": True})
    assert door.bounds == (20, 30, 80, 70)
    assert door.outlines == (door.points,) == (((20, 30), (80, 30), (80, 70), (20, 70)),)
    with pytest.raises(FrozenInstanceError):
        door.label = "window"
    with pytest.raises(AttributeError):
        item.elements = ()


def test_unvalidated_work_comes_only_on_request(team, plans):
    team.validate("p10", Document(answer="nothing"))
    team.submit(name="p2")
    assert [(item.name, item.answer, item.elements) for item in plans.items()] == [("p10.png", "nothing", ())]
    assert [item.state for item in plans.items(include_unvalidated=True)] == ["in-review", "validated"]


def test_unusable_items_are_left_out_with_a_warning(team, plans):
    team.validate(document=Document(answer="unusable"))
    with pytest.warns(truthmark.FindingWarning, match="p1.png") as caught:
        assert list(plans.items()) == []
    assert caught[0].filename == __file__


def test_images_are_upright_and_pages_are_their_own(team, plans):
    photo, scan = tagged(patched(), 6), pages((30, 20), (140, 150))
    team.bring(
        sample("photo.jpg", data=photo, size=(96, 64), document=drawing()),
        sample("scan.tif#2", data=scan, size=(140, 150), page=2, document=drawing()),
    )
    first, second = plans.items(include_unvalidated=True)
    assert (patch_in(first.image()), first.source_bytes()) == ((8, 16, 40, 32), photo)
    assert (second.image().size, second.source_bytes()) == (second.size, scan)


def test_items_are_of_one_moment_and_hold_nobody_up(team, plans):
    team.validate("p1")
    later = team.validate("p2")
    stream = plans.items()
    next(stream)
    verdicts.reopen(team.lead, later, "Look again.")
    assert [item.state for item in stream] == ["validated"]


def test_a_closed_workspace_says_so(team, location):
    team.validate("p1")
    team.validate("p2")
    with truthmark.open(location) as workspace:
        plans = workspace.dataset("plans")
        stream = plans.items()
        item = next(stream)
    assert item.elements
    for use in (item.image, plans.counts, lambda: next(stream), lambda: list(plans.items())):
        with pytest.raises(truthmark.Error, match="closed"):
            use()


def test_failures_are_of_the_public_kind(location, tmp_path):
    with pytest.raises(truthmark.Error, match="no workspace here"):
        truthmark.open(tmp_path / "missing")
    with truthmark.open(location) as workspace, pytest.raises(truthmark.Error, match="datasets are: plans"):
        workspace.dataset("maps")


def test_written_items_keep_their_authors_and_validators(team, plans, tmp_path):
    team.validate()
    truthmark.write(plans.items(), tmp_path / "out", "xml")
    found, (stored,) = truthmark.read(tmp_path / "out"), plans.items()
    assert found.labels == plans.labels
    for name in ("name", "state", "authors", "validators", "elements"):
        assert getattr(found.items[0], name) == getattr(stored, name)
