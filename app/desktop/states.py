"""How an item's state is told: always in words, with an icon and a colour to help."""

from typing import Final, NamedTuple

from storage.records import Listed, State


class Look(NamedTuple):
    words: str
    icon: str
    tone: str


LOOKS: Final[dict[State, Look]] = {
    "open": Look("Open", "circle-outline", "muted"),
    "in-review": Look("In review", "clock-outline", "info"),
    "returned": Look("Returned", "arrow-u-left-top", "bad"),
    "validated": Look("Validated", "check-decagram", "good"),
    "generated": Look("Generated", "cog-outline", "info"),
}
UNSENT: Final = Look("Being sent", "cloud-upload-outline", "warn")


def look_of(listed: Listed, alone: bool) -> Look:
    item = listed.item
    look = LOOKS[item.state]
    if item.archived:
        return Look("Archived", "archive-outline", "muted")
    if listed.parked:
        return Look("Parked", "help-circle-outline", "warn")
    if item.state in ("validated", "generated"):
        return look
    if listed.has_draft and item.state != "returned":
        return Look("Draft", "pencil-outline", "warn")
    if item.state == "in-review":
        if alone:
            return Look("Done", "check", "good")
        if listed.stuck:
            return Look(f"Stuck, {item.approvals} of {item.quorum}", "alert-outline", "warn")
        return look._replace(words=f"In review, {item.approvals} of {item.quorum}")
    if item.state == "open" and listed.skipped:
        return Look("Skipped", "debug-step-over", "muted")
    if listed.recalled:
        return Look("Recalled", "undo-variant", "warn")
    if listed.predicted:
        return Look("Predicted", "robot-outline", "muted")
    if item.state == "open" and item.head:
        return look._replace(words="Open, prefilled")
    return look._replace(words="To do") if alone and item.state == "open" else look
