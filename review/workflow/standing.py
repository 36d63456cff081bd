"""An item's state, worked out from its history alone. `audit` holds the database against this."""

from msgspec import Struct

from storage.history import History
from storage.records import Reopening, State, Verdict


class Standing(Struct, frozen=True):
    state: State
    head: int
    round: int
    quorum: int
    # Each validator's last word in this round, unless it was withdrawn or set aside.
    verdicts: tuple[Verdict, ...] = ()
    # The reopening that began this round, if it was of the current revision.
    reopening: Reopening | None = None

    @property
    def approvals(self) -> int:
        return sum(verdict.decision == "approve" for verdict in self.verdicts)


def standing_of(history: History) -> Standing:
    if not history.revisions:
        return Standing("open", 0, 0, 0)
    head = history.revisions[-1]
    last = history.reopenings[-1] if history.reopenings else None
    current_round = last.round if last else 0
    reopening = last if last and last.revision == head.number else None
    verdicts = tuple(history.standing(head.number, current_round))
    state: State
    if history.recipe:
        state = "generated"
    elif not head.submitted:
        state = "open"
    elif (reopening and reopening.kind != "second-look") or any(v.decision == "reject" for v in verdicts):
        state = "returned"
    else:
        state = "validated" if len(verdicts) >= head.quorum else "in-review"
    return Standing(state, head.number, current_round, head.quorum, verdicts, reopening)
