"""Twelve simulated days for the Team page, with a hasty designer and a validator who approves anything."""

import io
import random
from datetime import timedelta
from functools import partial
from typing import Final

from PIL import Image, ImageDraw

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.boxes.shapes import Box
from review.datasets import demo_work
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import datasets, drafts, items, revisions, verdicts
from review.workflow.workspace import Actor, Workspace
from storage.backdating import backdate
from storage.records import Item

NAME: Final = "Simulated team"
_GUIDELINE: Final = "Box every **disc** and **square**. The history of this dataset is simulated."
_SIZE: Final = (480, 320)
_ITEMS, _DRAWN, _DAYS = 70, 56, 12
_BLIND: Final = 4


def stage_team(workspace: Workspace) -> None:
    lead, designer, careful, careless = (Actor(workspace, member.id) for member in workspace.members())
    chance = random.Random(0)
    made = [_counters(number, chance) for number in range(1, _ITEMS + 1)]
    labels = LabelSet.named(["disc", "square"])
    bare = Collection("boxes", [sample for sample, _ in made], labels, NAME, _GUIDELINE, "MIT", _ITEMS)
    import_collection(lead, ImportRequest(NAME), bare, Report())
    dataset, ages = datasets.named(workspace, NAME), {}

    def submit(actor: Actor, item: Item, document: Document) -> Item:
        work = drafts.Work(item.id, item.head, document, active_seconds=chance.uniform(40, 160))
        revisions.submit(actor, work)
        return items.by_id(workspace, item.id)

    for number, (sample, truth) in enumerate(made[:_DRAWN]):
        item = items.named(workspace, dataset, sample.name)
        ages[item.id] = timedelta(days=_DAYS - 1 - number * _DAYS // _DRAWN)
        author, other = (designer, lead) if number % 2 else (lead, designer)
        faulty = number % 6 in (1, 3)
        item = submit(author, item, truth.remove({truth.elements[-1].id}) if faulty else truth)
        if number == 0:
            # With a validator among its authors it is stuck.
            submit(careful, item, truth.remove({truth.elements[0].id}))
        elif faulty:
            demo_work.reject_for_missing(careful, verdicts.approve(careless, item), truth, "One is missed.")
        elif number % 6 != 5 or number < _DRAWN // 2:
            for validator in (careless, careful) if number % 6 in (2, 5) else (careful, careless):
                item = verdicts.approve(validator, item)
            if number < 6 * _BLIND:
                gold = number % 3 == 2
                misses = gold and other is designer and number % 4 == 0
                demo_work.draw_again(other, item, "gold" if gold else "duplicate", misses_one=misses)
    with workspace.store.writing() as tx:
        backdate(tx, ages)


def _counters(number: int, chance: random.Random) -> tuple[Sample, Document]:
    image, file, boxes = Image.new("L", _SIZE, 245), io.BytesIO(), []
    draw = ImageDraw.Draw(image)
    for place in range(4):
        left, top = 15 + place * 115 + chance.randrange(30), 20 + chance.randrange(200)
        side, label = chance.randrange(50, 75), chance.choice(["disc", "disc", "square"])
        shape = draw.ellipse if label == "disc" else draw.rectangle
        shape((left, top, left + side - 1, top + side - 1), fill=chance.randrange(60, 150))
        edges = (float(edge) for edge in (left, top, left + side, top + side))
        boxes.append(Box(*edges, id=f"counter-{place + 1}", label=label))
    image.save(file, "PNG")
    source = Source(partial(bytes, file.getvalue()))
    return Sample(f"counters-{number}.png", *_SIZE, None, source), Document(tuple(boxes))
