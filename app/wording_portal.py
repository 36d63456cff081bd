"""The words for the portal's entries, which the window and the command line share."""

from review.benchmark.portal.boards import Entry


def entry_state(entry: Entry) -> str:
    if entry.state != "scored":
        return "Waits for the portal to score it" if entry.state == "waiting" else entry.state.capitalize()
    state = entry.excluded or ("Public" if entry.row.public else "Private")
    return f"{state}, likely overfitting" if entry.flagged else state
