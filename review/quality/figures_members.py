"""How each member did in one dataset. docs/leading.md defines every figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Final

import msgspec

from annotators.core.agreement import kappa, score
from review.quality.figures_rates import Rate, marked
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace
from storage import figures, members
from storage.figures import Attempted

OTHER: Final = "other"
_PAIRS: Final = msgspec.json.Decoder(list[tuple[str, str, int]])


@dataclass(frozen=True, slots=True)
class Blind:
    """Items are the trials of `whole`, because the shapes of one item do not fail independently."""

    whole: Rate = field(default_factory=Rate)
    score: float | None = None
    kappa: float | None = None
    label_pairs: int = 0


@dataclass(frozen=True, slots=True)
class Designer:
    name: str
    items: int
    active_seconds: float
    first_pass: Rate
    returns: int
    # A return counts once under each of its reasons.
    reasons: Mapping[str, int]
    duplicates: Blind
    gold: Blind


@dataclass(frozen=True, slots=True)
class Validator:
    name: str
    approvals: int
    rejections: int
    # Of the approvals after which another validator judged the revision, and of the rest. Only like is
    # compared with like, or whoever tends to judge first would stand out.
    overturned_followed: Rate
    overturned_last: Rate
    # Approvals that an admin set aside. They count in none of the above.
    set_aside: int = 0

    @property
    def overturned(self) -> Rate:
        first, last = self.overturned_followed, self.overturned_last
        return Rate(first.hits + last.hits, self.approvals, first.stands_out or last.stands_out)


def designers(workspace: Workspace, dataset: Dataset) -> list[Designer]:
    with workspace.store.reading() as tx:
        everyone, drawn = members.all_members(tx), figures.drawn(tx, dataset.id)
        rejections, attempts = figures.rejections(tx, dataset.id), figures.attempts(tx, dataset.id)
    items, seconds, first = Counter[int](), defaultdict[int, float](float), defaultdict[int, Rate](Rate)
    for row in drawn:
        items[row.member_id] += row.items
        seconds[row.member_id] += row.active_seconds
        if row.outcome in ("accepted", "failed"):
            accepted = row.revisions * (row.outcome == "accepted")
            first[row.member_id] = first[row.member_id].plus(accepted, row.revisions)
    for attempt in attempts:
        items[attempt.member_id] += 1
        seconds[attempt.member_id] += attempt.active_seconds
    returns, reasons = defaultdict[int, set[int]](set), defaultdict[int, Counter[str]](Counter)
    for verdict_id, author_id, reason in {(v, author, why or OTHER) for v, author, why in rejections}:
        returns[author_id].add(verdict_id)
        reasons[author_id][reason] += 1
    twice = [one for one in attempts if one.kind == "duplicate"]
    renames = dataset.labels.renames
    duplicates = _blind([(who, one) for one in twice for who in (one.member_id, one.author_id)], renames)
    gold = _blind([(one.member_id, one) for one in attempts if one.kind == "gold"], renames)
    first_pass = marked(first)
    return [
        Designer(
            *(member.name, items[member.id], seconds[member.id], first_pass.get(member.id, Rate())),
            returns=len(returns[member.id]),
            reasons=dict(sorted(reasons[member.id].items(), key=lambda one: (-one[1], one[0]))),
            duplicates=duplicates.get(member.id, Blind()),
            gold=gold.get(member.id, Blind()),
        )
        for member in everyone
        if items[member.id] or member.may("designer", dataset.id)
    ]


def validators(workspace: Workspace, dataset: Dataset) -> list[Validator]:
    with workspace.store.reading() as tx:
        everyone, judged = members.all_members(tx), figures.judged(tx, dataset.id)
    given = Counter[tuple[int, str]]()
    followed, last = defaultdict[int, Rate](Rate), defaultdict[int, Rate](Rate)
    for row in judged:
        given[row.member_id, row.decision] += row.verdicts
        if row.decision == "approve":
            rates = last if row.sequel == "last" else followed
            overturned = row.verdicts * (row.reworked or row.sequel == "rejected")
            rates[row.member_id] = rates[row.member_id].plus(overturned, row.verdicts)
    parts = marked(followed, high_is_bad=True), marked(last, high_is_bad=True)
    return [
        Validator(
            *(m.name, given[m.id, "approve"], given[m.id, "reject"]),
            overturned_followed=parts[0].get(m.id, Rate()),
            overturned_last=parts[1].get(m.id, Rate()),
            set_aside=given[m.id, "set-aside"],
        )
        for m in everyone
        if any(given[m.id, word] for word in ("approve", "reject", "set-aside"))
        or m.may("validator", dataset.id)
    ]


def _blind(counted: Iterable[tuple[int, Attempted]], renames: Mapping[str, str]) -> dict[int, Blind]:
    own = defaultdict[int, list[Attempted]](list)
    for member_id, attempt in counted:
        own[member_id].append(attempt)
    pooled = {member_id: _pooled(member_id, attempts, renames) for member_id, attempts in own.items()}
    wholes = marked({member_id: one.whole for member_id, one in pooled.items()})
    return {member_id: replace(one, whole=wholes[member_id]) for member_id, one in pooled.items()}


def _pooled(member_id: int, attempts: list[Attempted], renames: Mapping[str, str]) -> Blind:
    counts = [(one.matched, one.wrong_label, one.only_revision, one.only_attempt) for one in attempts]
    pairs = Counter[tuple[str, str]]()
    for attempt in attempts:
        for first, second, count in _label_pairs(attempt):
            own, other = (second, first) if attempt.member_id == member_id else (first, second)
            pairs[renames.get(own, own), renames.get(other, other)] += count
    whole = Rate(sum(not any(one[1:]) for one in counts), len(counts))
    return Blind(whole, score(*map(sum, zip(*counts, strict=True))), kappa(pairs), pairs.total())


def _label_pairs(attempt: Attempted) -> list[tuple[str, str, int]]:
    try:
        return _PAIRS.decode(attempt.label_pairs)
    except msgspec.DecodeError:
        # A member wrote it in plain SQL. That must not take the page from the others.
        return []
