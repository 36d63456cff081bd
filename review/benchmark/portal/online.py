"""Online evaluation: one item at a time, against the server's clock."""

import logging
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Final

import msgspec

from annotators.core.errors import InputError
from annotators.core.files.placing import load_source
from annotators.domains import domain_named
from review.benchmark.portal import entering, material, tasks
from review.benchmark.portal.entering import About
from review.benchmark.portal.material import Material, opaque
from review.benchmark.portal.outcomes import Outcome, encoded
from review.benchmark.portal.site import Missing, Site
from review.benchmark.portal.tasks import Task
from review.workflow.errors import Refused
from storage.portal import entrants, entries
from storage.portal import tasks as stored
from storage.portal.entrants import Entrant
from storage.portal.entries import EntryRow, Turn, TurnKind
from storage.portal.tasks import Edition, ItemRow
from storage.store import Transaction

MAX_DEGRADED: Final = 1000
MAX_ANSWER_BYTES: Final = 2_000_000
MAX_EVALUATION_BYTES: Final = 1_000_000_000
# Beyond an item's time limit.
IDLE_MINUTES: Final = 15
_SUFFIX: Final = re.compile(r"\.[a-z0-9]{1,8}")
_ABANDONED: Final = f"The client stayed away for more than {IDLE_MINUTES} minutes, so the evaluation ended."
_log: Final = logging.getLogger("truthmark.portal")


@dataclass(frozen=True, slots=True)
class Served:
    # From 1 to `total`.
    number: int
    total: int
    name: str
    width: int
    height: int
    data: bytes
    seconds_left: float


def start(site: Site, entrant: Entrant, task: Task, edition: Edition, about: About) -> tuple[int, int]:
    """Returns the entry and the number of its items: the offline ones and the fresh ones, shuffled."""
    if task.settings.online == "off":
        raise Refused("offline-only", message="This task has no online evaluation.")
    with site.store.writing() as tx:
        row = entering.begin(site, tx, entrant, task, edition, about, "online")
        rows = material.rows_by_part(tx, task, edition)
        plan: list[tuple[int, TurnKind]] = [(one.position, "offline") for one in rows["test"]]
        plan += [(one.position, "unseen") for one in rows["unseen"]]
        if task.settings.online == "degraded":
            drawn = sorted(rows["test"], key=lambda one: opaque(row.seed, "drawn", one.position))
            plan += [(one.position, "degraded") for one in drawn[:MAX_DEGRADED]]
        if not plan:
            raise Refused("withdrawn", message="This release has no test items left.")
        entries.add_turns(tx, row.id, sorted(plan, key=lambda one: opaque(row.seed, "order", *one)))
    return row.id, len(plan)


def next_item(site: Site, entrant: Entrant, entry_id: int) -> Served | None:
    """None at the end. Until it is answered or its time is up, the same item comes again."""
    source = _material(site, entrant, entry_id)
    limit = source.task.settings.item_seconds
    while True:
        with site.store.writing() as tx:
            row = _locked(tx, entrant, entry_id)
            if row.state != "running":
                return None
            turn = entries.open_turn(tx, row.id)
            if turn and turn.served_at and _since(site, turn.served_at) > limit:
                _close(site, tx, row, turn.number, seconds=limit)
                continue
            if turn is None:
                entries.update(tx, row.id, state="waiting")
                return None
            its = next(iter(stored.items(tx, source.edition.id, turn.position)), None)
        prepared = its and _prepared(source, row, turn, its)
        with site.store.writing() as tx:
            _locked(tx, entrant, entry_id)
            if (now := entries.open_turn(tx, row.id)) is None or now.number != turn.number:
                continue
            if not (its and prepared):
                _close(site, tx, row, turn.number, seconds=0.0)
                continue
            width, height, data, truth = prepared
            # The clock starts only now, so that the server's own work is not the entrant's time.
            if now.served_at is None:
                entries.update_turn(tx, row.id, turn.number, served_at=site.now(), truth=truth)
            entries.update(tx, row.id, active_at=site.now())
            left = limit - (_since(site, now.served_at) if now.served_at else 0)
            name, total = name_of(source, row, turn, its), entries.turn_count(tx, row.id)
            return Served(turn.number, total, name, width, height, data, max(left, 0))


def answer(
    site: Site, entrant: Entrant, entry_id: int, number: int, suffix: str, data: bytes
) -> tuple[float, bool]:
    """Returns the seconds that it took, and whether that was in time. Only an item's first answer counts."""
    arrived, suffix = site.now(), suffix.lower()
    if not _SUFFIX.fullmatch(suffix) or suffix == ".zip" or data.startswith(b"PK\x03\x04"):
        raise InputError("An answer is one file, not a zip, with a suffix such as .xml, .lg, .txt or .json.")
    limit = _material(site, entrant, entry_id).task.settings.item_seconds
    with site.store.writing() as tx:
        row = _locked(tx, entrant, entry_id)
        turn = entries.turn_at(tx, row.id, number) if 0 < number < 2**31 else None
        if turn is None or turn.served_at is None:
            raise Missing("This item has not been served.")
        if turn.seconds is not None:
            return turn.seconds, turn.answer is not None
        if len(data) > (most := answer_bytes(entries.turn_count(tx, row.id))):
            raise InputError(f"An answer can have at most {most:,} bytes.")
        seconds = max((arrived - turn.served_at).total_seconds(), 0.0)
        in_time = seconds <= limit
        _close(site, tx, row, number, seconds=seconds, suffix=suffix, answer=data if in_time else None)
        return seconds, in_time


def answer_bytes(items: int) -> int:
    """The largest answer in an evaluation of so many items."""
    return min(MAX_ANSWER_BYTES, MAX_EVALUATION_BYTES // items)


def name_of(source: Material, row: EntryRow, turn: Turn, its: ItemRow) -> str:
    """A fresh item's name looks like the others, and comes up in no other evaluation."""
    if turn.kind == "offline":
        return source.public_name(its)
    drawn = turn.kind == "degraded" and not source.is_ink
    return opaque(row.seed, "name", turn.number) + (".png" if drawn else source.suffix(its))


def end_abandoned(site: Site, task: Task, edition: Edition) -> None:
    patience = timedelta(minutes=IDLE_MINUTES, seconds=task.settings.item_seconds)
    for row in site.store.at_once(lambda tx: entries.running(tx, edition.id)):
        if site.now() - row.active_at > patience:
            with site.store.writing() as tx:
                failure = encoded(Outcome(failure=_ABANDONED))
                if entries.update(tx, row.id, only_in=["running"], state="failed", outcome=failure):
                    entries.drop_files(tx, row.id)


def _material(site: Site, entrant: Entrant, entry_id: int) -> Material:
    row = site.store.at_once(lambda tx: entering.own(tx, entrant, entry_id))
    found = tasks.by_edition(tasks.all_tasks(site.store)).get(row.edition_id)
    if row.mode != "online" or found is None:
        raise Missing("You have no such evaluation.")
    return Material(site.store, *found)


def _locked(tx: Transaction, entrant: Entrant, entry_id: int) -> EntryRow:
    entrants.lock(tx, entrant.id)
    return entering.own(tx, entrant, entry_id)


def _since(site: Site, moment: datetime) -> float:
    return (site.now() - moment).total_seconds()


def _close(site: Site, tx: Transaction, row: EntryRow, number: int, **values: object) -> None:
    entries.update_turn(tx, row.id, number, **values)
    state = "running" if entries.open_turn(tx, row.id) else "waiting"
    entries.update(tx, row.id, only_in=["running"], state=state, active_at=site.now())


def _prepared(
    source: Material, row: EntryRow, turn: Turn, its: ItemRow
) -> tuple[int, int, bytes, bytes | None] | None:
    """The size, the file, and the truth if it is new. None for an item that has to be left out."""
    try:
        if turn.kind != "degraded":
            return its.width, its.height, source.bare(its), None
        from annotators.degrade.recipe import mild
        from annotators.degrade.samples import degrade

        with source.store.reading() as tx:
            (sample,) = source.hidden(tx, [its])
        domain = source.task.domain
        made = degrade(sample, domain, mild(domain), int(opaque(row.seed, "noise", turn.number)[:12], 16))
        assert made.document
        truth = (made.width, made.height, domain_named(domain).codec.encode(made.document))
        return made.width, made.height, load_source(made) or b"", msgspec.msgpack.encode(truth)
    except InputError as error:
        # The message may name the item or quote its file.
        _log.warning("Entry %d goes without %s. %s", row.id, its.name, error.message)
        return None
