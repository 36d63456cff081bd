"""Many client processes at once: their pace, and what survives when they and the server are killed."""

import multiprocessing
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from annotators.core.report import Report
from benchmarks import team_clients
from benchmarks.team_clients import Logged
from benchmarks.team_site import Figures, Site, median_and_tail
from review.workflow import audit, datasets, items, queue
from scripts.local_server import LocalServer
from storage import history
from storage import items as stored_items

_ITEMS: Final = 20_000
_PROCESSES: Final = multiprocessing.get_context("forkserver")


class Crowd:
    def __init__(self, site: Site, logs: Path) -> None:
        self._site, self._logs = site, logs
        self.running: dict[str, BaseProcess] = {}

    def start(self, name: str) -> None:
        site = self._site
        task: queue.Task = "draw" if name in site.designers else "review"
        arguments = (
            site.url_of(name),
            site.password,
            name,
            site.dataset_id,
            task,
            self._logs / f"{name}.log",
        )
        self.running[name] = _PROCESSES.Process(target=team_clients.work, args=arguments)
        self.running[name].start()

    def kill(self, name: str) -> None:
        process = self.running.pop(name)
        if not process.is_alive():
            raise RuntimeError(f"{name} failed by itself; the cause is above.")
        process.kill()
        process.join()

    def logged(self) -> list[Logged]:
        return team_clients.read_logs(self._logs)


@contextmanager
def _at_work(site: Site) -> Iterator[Crowd]:
    _PROCESSES.set_forkserver_preload(["benchmarks.team_clients", "psycopg"])
    with TemporaryDirectory() as logs:
        crowd = Crowd(site, Path(logs))
        try:
            for name in (*site.designers, *site.validators):
                crowd.start(name)
            deadline = time.time() + 60
            while sum(entry.what == "ready" for entry in crowd.logged()) < len(crowd.running):
                if time.time() > deadline:
                    raise RuntimeError("Not every client could connect.")
                time.sleep(0.5)
            yield crowd
        finally:
            for process in crowd.running.values():
                process.kill()
                process.join()


def pace(server: LocalServer, seconds: float = 15) -> Figures:
    # Each drawing needs two approvals. With slightly more designers than that, no validator waits.
    site = Site.found(server, designers=12, validators=20, items=_ITEMS)
    with _at_work(site) as crowd:
        time.sleep(2)
        began = time.time()
        time.sleep(seconds)
        for name in list(crowd.running):
            crowd.kill(name)
        logged = crowd.logged()
    cycles = [e for e in logged if e.what in ("draw", "review") and 0 <= e.time - began < seconds]
    claims = Counter((entry.item_id, entry.detail) for entry in logged if entry.what == "claim")
    yield "Claim-and-write cycles a second, 32 clients", f"{len(cycles) / seconds:.0f}"
    yield "One cycle, median / 95th percentile", median_and_tail([cycle.seconds for cycle in cycles])
    cpu_seconds = statistics.mean(cycle.cpu_seconds for cycle in cycles)
    yield "A client's processor time for one cycle", f"{cpu_seconds * 1000:.1f} ms"
    yield "Double claims", f"{claims.total() - len(claims)} of {claims.total():,}"
    yield "Refused writes", str(sum(entry.what == "refused" for entry in logged))
    yield from _survival(site, logged)


def crashes(server: LocalServer, rounds: int = 3, clients_a_round: int = 10) -> Figures:
    site = Site.found(server, designers=6, validators=6, items=_ITEMS)
    chance = random.Random(0)
    with _at_work(site) as crowd:
        for _ in range(rounds):
            for name in chance.sample(sorted(crowd.running), clients_a_round):
                time.sleep(chance.uniform(0.1, 0.4))
                crowd.kill(name)
                crowd.start(name)
            server.kill()
            server.start()
            restarted = time.time()
            time.sleep(2)
        for name in list(crowd.running):
            crowd.kill(name)
        logged = crowd.logged()
    resumed = sum(entry.what in ("draw", "review") and entry.time > restarted for entry in logged)
    yield (
        "Killed with SIGKILL while writing",
        f"{rounds * clients_a_round} clients, the server {rounds} times",
    )
    yield "Saves after the last restart", f"{resumed:,}"
    yield from _survival(site, logged)


def _survival(site: Site, logged: list[Logged]) -> Figures:
    stored: Counter[tuple[int, int, str]] = Counter()
    report = Report()
    with site.opened(site.admin) as actor:
        with actor.reading() as tx:
            dataset = datasets.load(tx, site.dataset_id)
            for batch in stored_items.batches(tx, dataset.id):
                touched = {item.id: item for item in batch if item.head}
                for item_id, recorded in history.of_items(tx, list(touched)).items():
                    stored.update((item_id, verdict.validator_id, "") for verdict in recorded.verdicts)
                    for revision in recorded.revisions:
                        drawn = items.document_at(tx, dataset, touched[item_id], revision.number)
                        stored[item_id, revision.author_id, drawn.elements[0].id.partition("-")[0]] += 1
        audit.audit(actor.workspace, report)
    acknowledged = {
        (entry.item_id, entry.member_id, entry.detail if entry.what == "draw" else "")
        for entry in logged
        if entry.what in ("draw", "review")
    }
    yield "Acknowledged saves missing", f"{len(acknowledged - stored.keys())} of {len(acknowledged):,}"
    yield "Saves stored twice", str(stored.total() - len(stored))
    yield "Saves stored without an acknowledgement", str(len(stored.keys() - acknowledged))
    yield "Faults that `audit` finds", str(len(report.findings))
