"""A generated workspace with every domain, and work in every state. It is made by the ordinary workflow."""

from dataclasses import replace
from pathlib import Path
from typing import Final

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains import all_domains
from review.datasets import demo_datasets, demo_predictions, demo_work
from review.datasets.demo_portal import stage_portal
from review.datasets.demo_team import stage_team
from review.datasets.importing import ImportRequest, import_collection
from review.home import unused_workspace_path
from review.workflow import datasets, drafts, items, members, revisions, verdicts
from review.workflow.workspace import Actor, Workspace
from storage.records import Item

_ITEMS: Final = 16


def create_demo(path: Path | None = None) -> Path:
    path = path or unused_workspace_path("Demo")
    with Workspace.create(path, "Lead") as workspace:
        lead = workspace.acting_as("Lead")
        members.add_member(lead, "Designer", ["designer"])
        members.add_member(lead, "Validator A", ["validator"])
        members.add_member(lead, "Validator B", ["validator"])
        # The window opens on the first dataset, and the tour begins with boxes.
        for domain in sorted(all_domains().values(), key=lambda one: one.key != "boxes"):
            for examples in (domain.examples, *domain.more_examples):
                _stage(workspace, examples(_ITEMS))
        demo_work.park_one(workspace.acting_as("Designer"), datasets.all_datasets(workspace)[-1])
        demo_datasets.stage_generated(workspace.acting_as("Lead"))
        stage_portal(workspace.acting_as("Lead"))
        stage_team(workspace)
        demo_datasets.change_rules(workspace.acting_as("Lead"), datasets.named(workspace, "Simulated team"))
        return Path(workspace.location)


def _stage(workspace: Workspace, examples: Collection) -> None:
    lead, designer, first, second = (Actor(workspace, member.id) for member in workspace.members())
    samples = list(examples.samples)
    bare = replace(examples, samples=[replace(sample, document=None) for sample in samples])
    import_collection(lead, ImportRequest(examples.name), bare, Report())
    dataset = datasets.named(workspace, examples.name)
    waiting = iter((items.named(workspace, dataset, s.name), s.document or Document()) for s in samples)

    def submit(actor: Actor, item: Item, document: Document) -> Item:
        revisions.submit(actor, drafts.Work(item.id, item.head, document))
        return items.by_id(workspace, item.id)

    def validate(item: Item) -> Item:
        return verdicts.approve(second, verdicts.approve(first, item))

    # Validated at once, and validated after a correction.
    demo_work.draw_again(lead, validate(submit(designer, *next(waiting))), "duplicate")
    item, truth = next(waiting)
    flawed, reason = demo_work.lacking_one(truth)
    item = demo_work.reject_for_missing(first, submit(designer, item, flawed), truth, reason)
    validate(submit(designer, demo_work.answer(designer, item, resolved=True), truth))
    demo_work.draw_again(lead, items.by_id(workspace, item.id), "gold", misses_one=dataset.id % 2 == 0)

    # Returned: one for each member who draws.
    for actor in (lead, designer):
        item, truth = next(waiting)
        flawed, reason = demo_work.lacking_one(truth)
        item = demo_work.reject_for_missing(second, submit(actor, item, flawed), truth, reason)
    demo_work.answer(designer, item, resolved=False)

    # In review: with one approval, with none, the lead's own, and one with too many authors to finish.
    verdicts.approve(first, submit(designer, *next(waiting)))
    submit(designer, *next(waiting))
    demo_work.disputed(designer, submit(lead, *next(waiting)))
    item, truth = next(waiting)
    submit(first, submit(lead, item, demo_work.lacking_one(truth)[0]), truth)

    # Reopened, archived, and open with a draft. The rest stay untouched.
    item = demo_work.adjudicated(lead, submit(designer, *next(waiting)))
    verdicts.reopen(lead, validate(item), "Check it against the guideline again.")
    items.set_archived(lead, [next(waiting)[0]], True)
    demo_datasets.stage_releases(lead, dataset)
    demo_datasets.stage_flags(lead, dataset, samples[5])
    item, truth = next(waiting)
    drafts.save(lead, drafts.Work(item.id, 0, Document(truth.elements[: len(truth.elements) // 2])))
    demo_work.resubmitted(designer, first, *next(waiting))
    demo_predictions.stage_predictions(designer, dataset, samples[-2:])
