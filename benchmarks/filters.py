"""Times filters and bulk reopening on one SQLite dataset of validated items.

.venv/bin/python -m benchmarks.filters [ITEMS]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.boxes.shapes import Box
from benchmarks.fixtures import ITEMS, photograph
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import datasets, filters, members, queue, reopening, rule_versions, tags
from review.workflow.filters import Criteria, parse_tags
from review.workflow.workspace import Actor, Workspace
from storage import history
from storage.listing import Filter

_LANGUAGES = ("Hindi", "Tamil", "Telugu", "Urdu")


def populate(lead: Actor, count: int) -> Actor:
    """Nine items in ten are validated, half of them under each guideline. Returns their validator."""
    members.add_member(lead, "validator", ["validator"])
    validator, source = lead.workspace.acting_as("validator"), Source(partial(bytes, photograph(0, (64, 48))))
    boxes = (Box(4.0, 4.0, 30.0, 20.0, id="e", label="word", text=f"word {n}") for n in range(count))
    samples = (Sample(f"{n}.jpg", 64, 48, Document((box,)), source) for n, box in enumerate(boxes))
    import_collection(lead, ImportRequest("d", 1, submit=True), Collection("boxes", samples), Report())
    dataset = datasets.named(lead.workspace, "d")
    ids = queue.matching(lead, Filter(dataset.id, lead.member_id))
    with tags.tagging(lead, dataset.id) as tx:
        tags.put(tx, "language", {one: _LANGUAGES[one % 4] for one in ids})
        tags.put(tx, "writer", {one: f"w{one // 50}" for one in ids})
    for half in (ids[: count * 45 // 100], ids[count * 45 // 100 : count * 9 // 10]):
        with validator.writing() as tx:
            for one in half:
                history.add_verdict(tx, one, 1, 0, validator.member_id, "approve", "")
        datasets.revise(lead, dataset, guideline="Changed.")
        dataset = datasets.named(lead.workspace, "d")
    return validator


def timed(title: str, work: Callable[[], object], times: int = 3) -> None:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"{title:50} {statistics.median(seconds) * 1000:8,.0f} ms")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Workspace.create(Path(folder, "w"), "lead") as workspace:
        lead = workspace.acting_as("lead")
        validator, dataset = populate(lead, count), datasets.named(workspace, "d")

        def show(criteria: Criteria) -> None:
            chosen = filters.resolved(workspace, dataset, criteria, validator.member_id)
            queue.page(validator, chosen, 0, 100)
            queue.count(validator, chosen)

        tamil = Criteria(tags=parse_tags(["language=Tamil"]))
        for criteria in (
            *(Criteria(), tamil, Criteria(tags=parse_tags(["writer=w7"])), Criteria(guideline="old")),
            *(Criteria(marks=(mark,)) for mark in ("judgeable", "stuck", "parked", "predicted")),
        ):
            timed(f"List: {criteria.words or 'all'}", partial(show, criteria))
        timed("List: by text, the first time", partial(show, Criteria(text="word 7")), 1)
        timed("The tags' menu", partial(tags.spread, workspace, dataset.id))
        timed("The guideline's versions", partial(rule_versions.history, workspace, dataset, "guideline"))
        timed("A member's news, the first time", partial(rule_versions.last_seen, validator, dataset), 1)
        chosen = filters.resolved(workspace, dataset, tamil, lead.member_id)
        plan = reopening.plan(lead, chosen, Report())
        timed(f"Preview of reopening {len(plan.items):,}", partial(reopening.plan, lead, chosen, Report()))
        timed("Reopening them", partial(reopening.carry_out, lead, plan, "Measured.", Report()), 1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ITEMS)
