"""The item list's ready-made filters."""

from collections.abc import Mapping
from typing import Final

from app.desktop.desk import Desk
from review.workflow.filters import Criteria
from review.workflow.queue import Task

VIEWS: Final[Mapping[str, tuple[str, Criteria]]] = {
    "all": ("All items", Criteria()),
    "open": ("Open", Criteria("open")),
    "predicted": ("Predicted", Criteria(marks=("predicted",))),
    "returned": ("Returned", Criteria("returned")),
    "in-review": ("In review", Criteria("in-review")),
    "validated": ("Validated", Criteria("validated")),
    "generated": ("Generated", Criteria("generated")),
    "drafts": ("My drafts", Criteria(marks=("drafted",))),
    "assigned": ("Assigned to me", Criteria(marks=("assigned",))),
    "skipped": ("Skipped", Criteria(marks=("skipped",))),
    "parked": ("Parked", Criteria(marks=("parked",))),
    "stuck": ("Stuck", Criteria("in-review", ("stuck",))),
    "disputed": ("To adjudicate", Criteria(marks=("disputed",))),
    "archived": ("Archived", Criteria(archived=True)),
    "judgeable": ("To review", Criteria("in-review", ("judgeable",))),
    "flagged": ("Flagged", Criteria("in-review", ("flagged",))),
    "judged": ("My verdicts", Criteria(marks=("judged",))),
}
# The first of each is where a member begins.
FOR_DUTY: Final[Mapping[Task, tuple[str, ...]]] = {
    "draw": tuple(key for key in VIEWS if key not in ("judgeable", "flagged", "judged")),
    "review": (
        "judgeable",
        "flagged",
        "judged",
        "in-review",
        "parked",
        "stuck",
        "disputed",
        "validated",
        "all",
    ),
}
_TITLES_ALONE: Final = {"open": "To do", "in-review": "Done"}
_FOR_TEAMS: Final = ("returned", "validated", "stuck", "disputed", "assigned")


def offered(desk: Desk, duty: Task, wanted: str) -> dict[str, str]:
    """Their titles, with the counts that are known. One that cannot have items yet is left out."""
    states = desk.tally.states
    counts = {"all": sum(states.values()), "stuck": desk.tally.stuck, "judgeable": desk.tally.judgeable}
    counts |= {str(state): count for state, count in states.items()}
    rare, titles = ("generated", *_FOR_TEAMS * desk.alone), {}
    for key in FOR_DUTY[duty]:
        if key == wanted or key not in rare or counts.get(key):
            title = (desk.alone and _TITLES_ALONE.get(key)) or VIEWS[key][0]
            titles[key] = f"{title} ({counts[key]:,})" if key in counts else title
    return titles
