"""Works through the entries that wait. The queue is the database, so a restart loses nothing."""

import logging
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import msgspec
from msgspec.structs import replace

from annotators.core.errors import Cancelled
from annotators.domains import domain_named
from review.benchmark.portal import judging, material, online, tasks
from review.benchmark.portal.judging import Item, Job
from review.benchmark.portal.material import Material
from review.benchmark.portal.outcomes import Outcome, Timing, encoded, outcome_of
from review.benchmark.portal.site import Site
from review.benchmark.portal.tasks import Task
from storage.errors import StorageError
from storage.portal import entries
from storage.portal import tasks as stored
from storage.portal.entries import EntryRow
from storage.portal.tasks import Edition
from storage.records import folded
from storage.store import Transaction

# An entry that brings the whole portal down must not do so for ever.
MOST_TRIES: Final = 3
_IDLE_SECONDS: Final = 15
_PENDING: Final = ("waiting", "scored")
_log: Final = logging.getLogger("truthmark.portal")


class Scorer:
    def __init__(self, site: Site, *, apart: bool = True, seconds: float = judging.MAX_SECONDS) -> None:
        """Without `apart` it scores in this process and has no time limit: for trusted results only."""
        self._site, self._apart, self._seconds = site, apart, seconds
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="scorer", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    def catch_up(self) -> int:
        """Scores all that is due, and returns how many that were."""
        count = 0
        while not self._stop.is_set() and (due := self._next()):
            self._score(*due)
            count += 1
        return count

    def _work(self) -> None:
        while not self._stop.is_set():
            self._wake.clear()
            try:
                self.catch_up()
            except Cancelled:
                return
            except StorageError as error:
                _log.warning("Scoring waits for the database. %s", error)
            except Exception:
                _log.exception("Scoring failed")
            self._wake.wait(_IDLE_SECONDS)

    def _next(self) -> tuple[Task, Edition, EntryRow, str] | None:
        found, store = [], self._site.store
        for task, edition in tasks.by_edition(tasks.all_tasks(store, drafts=True)).values():
            online.end_abandoned(self._site, task, edition)
            with store.reading() as tx:
                # A purge takes items out of a release.
                stamp = f"{task.stamp}:{sum(stored.split_sizes(tx, edition.id).values())}"
                if row := entries.due(tx, edition.id, stamp):
                    found.append((task, edition, row, stamp))
        return min(found, key=lambda one: (one[2].state != "waiting", one[2].id), default=None)

    def _score(self, task: Task, edition: Edition, row: EntryRow, stamp: str) -> None:
        outcome = Outcome(failure=judging.UNSCORABLE)
        if row.tries < MOST_TRIES:
            self._update(row, tries=row.tries + 1)
            try:
                outcome = self._outcome(task, edition, row, stamp)
            except (Cancelled, StorageError):
                self._update(row, tries=row.tries)
                raise
            except Exception:
                _log.exception("Entry %d could not be scored", row.id)
        if row.state == "scored":
            # It has had its look at the truth.
            outcome = replace(outcome, unread=False)
        state = "failed" if outcome.failure else "scored"
        self._update(row, state=state, stamp=stamp, outcome=encoded(outcome), tries=0)

    def _update(self, row: EntryRow, **values: str | int) -> None:
        with self._site.store.writing() as tx:
            entries.update(tx, row.id, only_in=_PENDING, **values)

    def _outcome(self, task: Task, edition: Edition, row: EntryRow, stamp: str) -> Outcome:
        source = Material(self._site.store, task, edition)
        with TemporaryDirectory(prefix="truthmark-entry-") as scratch:
            folder = Path(scratch)
            (files := folder / judging.FILES).mkdir(parents=True)
            with self._site.store.reading() as tx:
                prepare = _offline if row.mode == "offline" else _online
                items, upload, timing = prepare(tx, source, row, files)
                others = entries.of_entrant(tx, row.entrant_id)
            job = Job(task.domain, task.settings.protocols, source.labels, items, upload)
            (folder / judging.JOB_FILE).write_bytes(msgspec.msgpack.encode(job))
            outcome, cause = self._judged_apart(folder) if self._apart else judging.judge(folder)
        if cause:
            _log.warning("Entry %d: %s", row.id, cause)
        if row.mode == "offline":
            return outcome
        uploads = [
            outcome_of(one).figures.get(task.columns[0].key)
            for one in others
            if (one.edition_id, one.mode, one.stamp) == (edition.id, "offline", stamp)
            and folded(one.method) == folded(row.method)
        ]
        # It has seen the items, so it counts whatever came of it.
        return _with_gap(
            task, replace(outcome, timing=timing, unread=False), uploads[-1] if uploads else None
        )

    def _judged_apart(self, folder: Path) -> tuple[Outcome, str]:
        log, deadline = folder / "errors.txt", time.monotonic() + self._seconds
        command = [sys.executable, "-P", "-m", judging.__name__, str(folder)]
        quiet = subprocess.DEVNULL
        with (
            log.open("wb") as errors,
            # Its own session, so that Ctrl+C stops the portal and does not fail the entry.
            subprocess.Popen(
                command, stdin=quiet, stdout=quiet, stderr=errors, start_new_session=True
            ) as child,
        ):
            while child.poll() is None and time.monotonic() < deadline and not self._stop.wait(0.05):
                pass
            late = child.poll() is None
            child.kill()
        if (folder / judging.OUTCOME_FILE).exists() and not child.returncode:
            outcome = msgspec.json.decode((folder / judging.OUTCOME_FILE).read_bytes(), type=Outcome)
        elif self._stop.wait(0 if late else 0.2):
            # A service manager signals the child as well, and perhaps first.
            raise Cancelled
        elif late:
            outcome = Outcome(
                failure=f"Scoring took more than {self._seconds:,g} seconds, which is the limit."
            )
        else:
            outcome = Outcome(failure=judging.UNSCORABLE)
        return outcome, log.read_text(encoding="utf-8", errors="replace")[-4000:]


_Prepared = tuple[list[Item], str, Timing | None]


def _offline(tx: Transaction, source: Material, row: EntryRow, files: Path) -> _Prepared:
    name, data = entries.upload_of(tx, row.id) or ("results", b"")
    (files / name).write_bytes(data)
    rows = source.in_public_order(material.rows_by_part(tx, source.task, source.edition)["test"])
    encode = domain_named(source.task.domain).codec.encode
    samples = source.hidden(tx, rows)
    return [Item(s.name, s.width, s.height, encode(s.document)) for s in samples if s.document], name, None


def _online(tx: Transaction, source: Material, row: EntryRow, files: Path) -> _Prepared:
    rows = {one.position: one for one in stored.items(tx, source.edition.id)}
    codec, items, seconds, late = domain_named(source.task.domain).codec, [], [], 0
    for turn in entries.turns(tx, row.id):
        if turn.position not in rows or turn.served_at is None:
            continue
        its = rows[turn.position]
        name, answer = online.name_of(source, row, turn, its), ""
        if turn.answer is None:
            late += 1
        else:
            answer = f"{turn.number}{turn.suffix}"
            (files / answer).write_bytes(turn.answer)
            seconds.append(turn.seconds or 0.0)
        if turn.truth:
            width, height, document = msgspec.msgpack.decode(turn.truth, type=tuple[int, int, bytes])
        else:
            (sample,) = source.hidden(tx, [its])
            assert sample.document
            width, height, document = its.width, its.height, codec.encode(sample.document)
        items.append(Item(name, width, height, document, turn.kind != "offline", answer))
    timing = (
        Timing(statistics.fmean(seconds), statistics.median(seconds), max(seconds), late) if seconds else None
    )
    return items, "", timing


def _with_gap(task: Task, outcome: Outcome, uploaded: float | None) -> Outcome:
    known = [value for value in (outcome.on_offline, uploaded) if value is not None]
    if outcome.on_fresh is None or not known:
        return outcome
    sign = 1 if task.columns[0].measure.higher_is_better else -1
    return replace(outcome, uploaded=uploaded, gap=max(sign * (value - outcome.on_fresh) for value in known))
