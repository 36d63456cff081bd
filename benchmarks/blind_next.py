"""Times "Next" and the item list on 100,000 items, with and without blind work, on both engines.

.venv/bin/python -m benchmarks.blind_next
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import sqlalchemy as sa

from annotators.core.document import Document
from benchmarks.team_site import median_and_tail
from review.quality import blind
from review.workflow import datasets, members, queue, revisions
from review.workflow.drafts import Work
from review.workflow.workspace import Actor, Workspace
from scripts.local_server import LocalServer
from storage import blobs, guards, history
from storage.listing import Filter

_PASSWORD: Final = "for this benchmark"
# 90,000 are validated, and the tenth of them that is due has its duplicate, so each search reads them all.
_ROWS: Final = (
    """WITH RECURSIVE n (n) AS (SELECT 100000 UNION ALL SELECT n + 1 FROM n WHERE n < 199999)
    INSERT INTO item (dataset_id, name, folded_name, sort_key, source, page, width, height, added_by, state,
        head, quorum)
    SELECT 1, 'p' || n, 'p' || n, 'p006' || n, :source, 0, 9, 9, 1,
        CASE WHEN n < 190000 THEN 'validated' ELSE 'open' END,
        CASE WHEN n < 190000 THEN 1 ELSE 0 END, 2 FROM n""",
    """INSERT INTO revision (item_id, number, author_id, submitted, quorum, origin, answer, source,
        label_set_version, guideline_version, active_seconds, notes, document)
    SELECT id, 1, 1, true, 2, 'drawn', 'nothing', source, 1, 1, 0, '', :document FROM item WHERE head = 1""",
    "INSERT INTO author SELECT item_id, 1, 1, 'drawn' FROM revision",
    """INSERT INTO verdict (item_id, revision, round, validator_id, decision)
    SELECT item_id, 1, 0, m.id, 'approve' FROM revision, member m WHERE m.name LIKE 'validator%'""",
    """INSERT INTO serving (item_id, member_id, kind, revision)
    SELECT item_id, 2 + item_id % 3, 'duplicate', 1
    FROM revision WHERE CAST(item_id AS bigint) * 2654435761 % 4294967296 * 100 / 4294967296 < 10""",
    """INSERT INTO attempt (item_id, member_id, active_seconds, matched, wrong_label, only_revision,
        only_attempt, label_pairs, document)
    SELECT item_id, member_id, 0, 1, 0, 0, 0, '[]', :document FROM serving""",
)


def _measure(owner: str, address: Callable[[str], str]) -> None:
    nothing = Document(answer="nothing")
    with Workspace.create(owner, "admin", founder_password=_PASSWORD) as workspace:
        admin = workspace.acting_as("admin")
        for name in ("designer-0", "designer-1", "designer-2"):
            members.add_member(admin, name, ["designer"], password=_PASSWORD)
        for name in ("validator-0", "validator-1"):
            members.add_member(admin, name, ["validator"], password=_PASSWORD)
        dataset = datasets.create(admin, "scans")
        with Workspace.open(owner) as own:
            with own.store.writing() as tx:
                guards.remove(tx)
                blobs.put(tx, {blobs.digest(b"x"): b"x"})
                stored = history.pack(dataset.rules.codec.encode(nothing))
                for statement in _ROWS:
                    tx.execute(sa.text(statement), {"source": blobs.digest(b"x"), "document": stored})
                guards.install(tx)
            if own.login:
                own.store.at_once(lambda tx: tx.exec_driver_sql("VACUUM ANALYZE"))
        with Workspace.open(address("designer-0"), _PASSWORD) as theirs:
            designer = theirs.acting_as("designer-0")
            for duplicates, gold in ((0, 0), (0, 10), (10, 10)):
                blind.set_sampling(admin, dataset, duplicate_percent=duplicates, gold_percent=gold)
                print(f"| Next, {duplicates}% duplicates, {gold}% gold | {_next(designer, nothing)} |")
            opened = Filter(dataset.id, designer.member_id, "open")
            for title, read in {
                "Count the open items": lambda: queue.count(designer, opened),
                "First page of them": lambda: queue.page(designer, opened, 0, 100),
                "Tally": lambda: queue.tally(designer, dataset.id),
            }.items():
                print(f"| {title} | {median_and_tail([_timed(read) for _ in range(20)])} |")


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _next(designer: Actor, document: Document) -> str:
    seconds, at = [], None
    for _ in range(60):
        start = time.perf_counter()
        at = queue.next_for(designer, 1, "draw", at)
        seconds.append(time.perf_counter() - start)
        revisions.submit(designer, Work(at or 0, 0, document))
    return median_and_tail(seconds)


def main() -> None:
    print(f"Median / 95th percentile. Load average {os.getloadavg()[0]:.1f}, {os.cpu_count()} cores")
    with TemporaryDirectory() as scratch:
        os.environ["TRUTHMARK_HOME"] = str(Path(scratch, "home"))
        print("SQLite")
        path = str(Path(scratch, "large.truthmark"))
        _measure(path, lambda _: path)
        print("PostgreSQL")
        with LocalServer(scratch) as server:
            _measure(server.new_database("blind"), lambda name: server.url("blind", name))


if __name__ == "__main__":
    main()
