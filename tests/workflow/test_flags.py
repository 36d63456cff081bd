import secrets

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from review.quality import flags
from review.workflow import datasets, items, queue
from storage.listing import Filter
from tests.formats.making import box
from tests.workflow.team import bare, drawing


def doors(count):
    return Document(tuple(box((4.0 * n, 5.0, 4.0 * n + 3, 15.0), "door", f"d{n}") for n in range(count)))


def flags_of(team, name):
    usual, view = flags.norms(team.workspace, team.dataset), team.view(name=name)
    return [(f.code, f.element_id) for f in flags.on_item(team.workspace, view.item, view.document, usual)]


def listed(team):
    odd = flags.norms(team.workspace, team.dataset).odd_rows
    chosen = Filter(team.dataset.id, team.first.member_id, "in-review", flagged=odd)
    return [item.name for item in queue.everything(team.first, chosen)]


def test_odd_sizes_rare_labels_and_twins_are_flagged_and_listed(team):
    team.bring(bare("q.png", 77), bare("twin.png", 77))
    team.submit(name="p1", document=doors(40))
    team.submit(name="p2", document=doors(2).put(box((0.0, 0.0, 150.0, 90.0), "door", "huge")))
    team.submit(name="p10", document=doors(2).put(box((0.0, 50.0, 9.0, 60.0), "window", "rare")))
    team.submit(name="q", document=doors(1))
    assert [flags_of(team, name) for name in ("p1", "p2", "p10", "q")] == [
        *([], [("odd-size", "huge")], [("rare-label", "rare")], [("same-source", None)])
    ]
    assert listed(team) == ["p2.png", "p10.png", "q.png"]

    items.set_archived(team.lead, [team.item("twin")], True)
    team.submit(name="p2", document=doors(2))
    assert (flags_of(team, "q"), listed(team)) == ([], ["p10.png"])


def test_a_label_too_long_for_an_index_can_still_be_submitted(team):
    name = secrets.token_hex(4000)
    datasets.create(team.lead, "long", labels=LabelSet.named([name]))
    team.dataset_name = "long"
    team.bring(bare("p1.png"))
    assert team.submit(document=drawing(1, name)).state == "in-review"


def test_little_evidence_flags_nothing_and_former_names_count_with_the_present_one():
    assert flags.norms_from({"a": 19, "b": 1}, {"3 a": 19, "9 a": 1, "nonsense": 1}, {}) == flags.Norms()
    usual = flags.norms_from({"a": 40, "old": 1}, {"3 a": 39, "4 a": 1, "5 old": 1}, {"old": "a"})
    assert usual == flags.Norms({}, {"a": (3, 3)}, (("size", "5 old"),))
