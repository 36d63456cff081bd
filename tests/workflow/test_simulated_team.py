"""A team with planted error rates works through the ordinary workflow, and the figures find the rates."""

import random
from itertools import cycle

import pytest

from annotators.core.labels import LabelSet
from review.quality import blind, figures_members
from review.workflow import comments, datasets, drafts, items, members, revisions, verdicts
from review.workflow.workspace import Workspace
from tests.workflow.team import Team, bare, drawing

ERRORS = {"exact": 0.05, "middling": 0.25, "hasty": 0.6}
# How likely each is to overlook a fault.
OVERSIGHTS = {"careful": 0.0, "attentive": 0.05, "careless": 0.9}
ITEMS, GOLD_CHECKS = 120, 20


def test_planted_rates_come_back_and_only_the_careless_validator_stands_out(tmp_path):
    chance, truth, flawed = random.Random(0), drawing(2), drawing(1)
    with Workspace.create(tmp_path / "team.truthmark", "lead") as workspace:
        team = Team(workspace)
        for name in (*ERRORS, *OVERSIGHTS):
            members.add_member(team.lead, name, ["designer" if name in ERRORS else "validator"])
        actors = {name: team.acting_as(name) for name in (*ERRORS, *OVERSIGHTS)}
        datasets.create(team.lead, "plans", labels=LabelSet.named(["door"]))
        team.bring(*(bare(f"{n}.png", n) for n in range(ITEMS)))

        def shuffled(rate, size):
            return chance.sample(
                [flawed, truth], size, counts=[round(rate * size), size - round(rate * size)]
            )

        drawings = {
            name: iter(shuffled(rate, ITEMS // 3) + shuffled(rate, GOLD_CHECKS))
            for name, rate in ERRORS.items()
        }

        def draw(name, item_id):
            document = next(drawings[name])
            revisions.submit(actors[name], drafts.Work(item_id, 0, document))
            return document is flawed

        sound = []
        for n, name in zip(range(ITEMS), cycle(ERRORS), strict=False):
            item_id = team.item(f"{n}.png").id
            faulty, item = draw(name, item_id), items.by_id(workspace, item_id)
            for judge in chance.sample(sorted(OVERSIGHTS), 2):
                if faulty and chance.random() >= OVERSIGHTS[judge]:
                    comments.add(actors[judge], item, comments.pin("missed", at=(14, 50)))
                    verdicts.reject(actors[judge], item, "One is missed.")
                    break
                item = verdicts.approve(actors[judge], item)
            if not faulty:
                sound.append((name, item))
        for name in ERRORS:
            for item in [item for author, item in sound if author != name][:GOLD_CHECKS]:
                blind.serve(actors[name], item, "gold")
                draw(name, item.id)
        designers = {one.name: one for one in figures_members.designers(workspace, team.dataset)}
        validators = figures_members.validators(workspace, team.dataset)

    for name, planted in ERRORS.items():
        found = designers[name]
        assert (found.first_pass.sample, found.gold.whole.sample) == (ITEMS // 3, GOLD_CHECKS)
        for low, high in (found.first_pass.interval, found.gold.whole.interval):
            assert low < 1 - planted < high
        assert found.gold.whole.value == pytest.approx(1 - planted)
        assert found.reasons.get("missed", 0) == found.first_pass.sample - found.first_pass.hits
    assert designers["exact"].gold.score > designers["middling"].gold.score > designers["hasty"].gold.score
    assert [name for name, one in designers.items() if one.first_pass.stands_out] == ["hasty"]
    assert [one.name for one in validators if one.overturned.stands_out] == ["careless"]
