"""Which revisions a release takes, and what is recorded about each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Final, NamedTuple

import msgspec

from annotators.core.report import Report
from annotators.core.samples import Provenance, VerdictNote
from review.datasets import splits
from review.datasets.exporting import NOT_VALIDATED, UNUSABLE
from review.workflow import recipes, tags
from review.workflow.errors import Refused
from review.workflow.recipes import Recipe
from storage import blobs, history, members, releases
from storage import recipes as stored_recipes
from storage.history import History
from storage.records import folded
from storage.releases import Candidate, Frozen
from storage.store import Transaction

UNDER_REPAIR: Final = "under repair"
OVERTURNED: Final = "original no longer validated"
_BATCH: Final = 500


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """Stored with each item, since later enrolments, verdicts and tags would change the answer."""

    provenance: Provenance
    submitted: str
    validated: str
    # The versions that it was validated under. 0 for generated truth, and in releases of schema 0002.
    label_set_version: int = 0
    guideline_version: int = 0
    # Ids of the approvals that had been set aside by then.
    set_aside: tuple[int, ...] = ()
    tags: tuple[tuple[str, str], ...] = ()
    recipe: Recipe | None = None


class Pick(NamedTuple):
    item: Candidate
    revision: int
    round: int
    split: str


@dataclass
class Plan:
    picks: list[Pick] = field(default_factory=list)
    # Item names, each with the reason.
    left_out: list[tuple[str, str]] = field(default_factory=list)
    # Item names, each with its last validated revision, whether that is taken or not.
    under_repair: list[tuple[str, int]] = field(default_factory=list)
    last_validated: bool = False

    @property
    def reasons(self) -> Counter[str]:
        return Counter(reason for _, reason in self.left_out)

    @property
    def splits(self) -> dict[str, int]:
        return splits.in_order(Counter(pick.split for pick in self.picks))


def choose(tx: Transaction, dataset_id: int, last_validated: bool, report: Report) -> Plan:
    report.progress.begin("Choosing items")
    everything = releases.candidates(tx, dataset_id)
    standing = splits.standing(tx, dataset_id, everything)
    any_generated = any(one.state == "generated" for one in everything)
    overturned = stored_recipes.overturned(tx, dataset_id) if any_generated else set()
    plan = Plan(last_validated=last_validated)
    report.progress.begin("Choosing items", len(everything))
    for start in range(0, len(everything), _BATCH):
        batch = everything[start : start + _BATCH]
        # Validated work changes only after a reopening, which begins a round.
        reopened = [one.id for one in batch if one.round and one.state != "validated"]
        recorded = history.of_items(tx, reopened) if reopened else {}
        for one in batch:
            report.progress.step()
            number, round, reason = one.head, one.round, OVERTURNED if one.id in overturned else _why_not(one)
            if reason in NOT_VALIDATED.values() and (last := _last_validated(one, recorded.get(one.id))):
                number, round = last
                plan.under_repair.append((one.name, number))
                reason = "" if last_validated else UNDER_REPAIR
            if reason:
                plan.left_out.append((one.name, reason))
            elif one.id in standing.conflicts:
                raise Refused("split", one.name, standing.conflicts[one.id])
            else:
                plan.picks.append(Pick(one, number, round, standing.splits.get(one.id, "")))
    return plan


def frozen(tx: Transaction, picks: Sequence[Pick]) -> Iterator[list[Frozen]]:
    """The rows to store, in batches."""
    for start in range(0, len(picks), _BATCH):
        batch = picks[start : start + _BATCH]
        records = records_of(tx, [(pick.item.id, pick.revision, pick.round) for pick in batch])
        tagged = tags.of_items(tx, [pick.item.id for pick in batch])
        rows = []
        for position, (pick, made) in enumerate(zip(batch, records, strict=True), start):
            one = pick.item
            record = msgspec.json.encode(msgspec.structs.replace(made, tags=tagged.get(one.id, ()))).decode()
            image = (one.source, one.page, one.width, one.height)
            rows.append(Frozen(position, one.id, pick.revision, pick.round, *image, pick.split, record))
        yield rows


def records_of(tx: Transaction, judged: Sequence[tuple[int, int, int]]) -> list[Record]:
    """For each item's id, revision and round."""
    ids = [item_id for item_id, _, _ in judged]
    recorded, outsiders = history.of_items(tx, ids), defaultdict(list)
    for item_id, since, name in releases.outside_authors(tx, ids):
        outsiders[item_id].append((since, name))
    # Last, since on a server someone may be enrolled meanwhile.
    names = members.names(tx)
    return [record_of(number, round, recorded[one], outsiders[one], names) for one, number, round in judged]


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def _why_not(one: Candidate) -> str:
    if one.source == blobs.PURGED:
        return "image purged"
    if one.archived:
        return "archived"
    if one.state not in ("validated", "generated"):
        return NOT_VALIDATED[one.state]
    return UNUSABLE if one.answer == "unusable" else ""


def _last_validated(one: Candidate, recorded: History | None) -> tuple[int, int] | None:
    """Its number and round. A later rejection overturns it, and so does another image."""
    if recorded is None:
        return None
    overturned = set()
    for number, round in sorted({(v.revision, v.round) for v in recorded.verdicts}, reverse=True):
        revision, standing = recorded.revisions[number - 1], recorded.standing(number, round)
        if any(verdict.decision == "reject" for verdict in standing):
            overturned.add(number)
        elif number not in overturned and len(standing) >= revision.quorum:
            usable = revision.source == one.source and revision.answer != "unusable"
            return (number, round) if usable else None
    return None


def record_of(
    number: int, round: int, recorded: History, outsiders: Sequence[tuple[int, str]], names: Mapping[int, str]
) -> Record:
    """Who joined in only with a later revision is no author of this one, and may have validated it."""
    revision, standing = recorded.revisions[number - 1], recorded.standing(number, round)
    if recorded.recipe:
        recipe = recipes.read(recorded.recipe)
        was = recipe.original
        times = (was.submitted, was.validated) if was else (stamp(revision.created_at), "")
        return Record(recipes.provenance(recipe), *times, recipe=recipe)
    inside = sorted(recorded.authors, key=lambda author: author.revision)
    authors: dict[str, str] = {}
    for since, name in [*((author.revision, names[author.member_id]) for author in inside), *outsiders]:
        if since <= number:
            authors.setdefault(folded(name), name)
    verdicts = tuple(
        VerdictNote(
            names[v.validator_id], v.decision, v.revision, stamp(v.created_at), v.reason, v in standing
        )
        for v in recorded.verdicts
        if (v.revision, v.round) <= (number, round)
    )
    # With no approval left, which a change on a server can bring about, the guards refuse the row.
    validated = max((verdict.created_at for verdict in standing), default=revision.created_at)
    provenance = Provenance("validated", number, revision.quorum, tuple(authors.values()), verdicts)
    return Record(
        *(provenance, stamp(revision.created_at), stamp(validated)),
        label_set_version=min((verdict.label_set_version or 0 for verdict in standing), default=0),
        guideline_version=min((verdict.guideline_version or 0 for verdict in standing), default=0),
        set_aside=tuple(one.verdict_id for one in recorded.voidings),
    )
