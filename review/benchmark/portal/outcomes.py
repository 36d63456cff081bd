"""What is kept of an entry's scoring. All of it may be shown to the entrant, so none is about one item."""

import msgspec

from storage.portal.entries import EntryRow


class Timing(msgspec.Struct, frozen=True):
    """Seconds from sending an item to receiving its answer, by the server's clock."""

    mean: float
    median: float
    longest: float
    # How many answers did not come in time.
    late: int


class Outcome(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    # By the keys of the task's columns.
    figures: dict[str, float | None] = {}
    items: int = 0
    answered: int = 0
    # From a reading that was made without the truth.
    notes: tuple[str, ...] = ()
    failure: str = ""
    # It failed before it was compared with the truth.
    unread: bool = False
    # Online: the ranking measure on the offline items and on the others, and of the same method's upload.
    on_offline: float | None = None
    on_fresh: float | None = None
    uploaded: float | None = None
    # By how much the fresh items came out worse than the better of the other two.
    gap: float | None = None
    timing: Timing | None = None


def outcome_of(row: EntryRow) -> Outcome:
    return msgspec.json.decode(row.outcome, type=Outcome) if row.outcome else Outcome()


def encoded(outcome: Outcome) -> str:
    return msgspec.json.encode(outcome).decode()
