"""Measures the team page, the flags and the review queue on a generated history.

.venv/bin/python -m benchmarks.team_page [sqlite] [postgresql] [--items N] [--queue] [--keep FOLDER]

The history is loaded in bulk, without the guards. `--queue` measures only "Next", on items that all wait.
"""

import argparse
import os
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.domains.boxes.shapes import Box
from benchmarks.fixtures import photograph
from review.quality import adjudication, figures, figures_members, flags
from review.workflow import datasets, members, queue
from review.workflow.threads import QUICK_REASONS
from review.workflow.workspace import Workspace
from scripts.local_server import LocalServer
from storage import blobs, guards
from storage.listing import Filter
from storage.records import sort_key
from storage.store import Transaction, on_server

_LABELS: Final = [f"symbol {n}" for n in range(20)]
_DESIGNERS, _VALIDATORS = range(2, 12), range(12, 15)
_PASSWORD: Final = "only for this run"
_DAYS: Final = 90
_SERVERS: Final[list[Path]] = []
_COLUMNS: Final = {
    "item": "id dataset_id name folded_name sort_key source page width height added_by"
    " state head quorum approvals",
    "revision": "item_id number author_id submitted quorum origin answer source label_set_version"
    " guideline_version active_seconds notes created_at document",
    "author": "item_id member_id revision cause",
    "summary": "item_id revision position kind value amount",
    "verdict": "item_id revision round validator_id decision reason created_at",
    "item_comment": "item_id revision member_id kind reason token",
    "serving": "item_id member_id kind revision",
    "attempt": "item_id member_id active_seconds matched wrong_label only_revision only_attempt"
    " label_pairs document",
}


def _history(size: int, source: str, document: bytes, waiting: bool) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """One revision in seven is rejected and mended. The last 4% of the items wait, and 3% are untouched."""
    chance, start = random.Random(0), datetime.now(UTC) - timedelta(_DAYS)
    for n in range(1, size + 1):
        name, designer = f"batch-{n // 1000}/scan-{n}.jpg", chance.choice(_DESIGNERS)
        when = f"{start + timedelta(_DAYS * min(n / size / 0.97, 1)):%Y-%m-%d %H:%M:%S.%f}"
        head = 1 if waiting else 0 if n > size * 0.97 else 1 + (chance.random() < 1 / 7)
        approvals = 0 if not head else n % 2 if waiting or n > size * 0.93 else 2
        state = "open" if not head else "validated" if approvals == 2 else "in-review"
        place = (n, 1, name, name, sort_key(name), source, n, 640, 480, 1)
        yield "item", (*place, state, head, 2 * bool(head), approvals)
        for number in range(1, head + 1):
            yield (
                "revision",
                (n, number, designer, True, 2, "drawn", "", source, 1, 1, 60.0, "", when, document),
            )
            for at, label in enumerate(() if waiting else chance.sample(_LABELS, 3)):
                yield "summary", (n, number, 3 * at, "label", label, 3)
                yield "summary", (n, number, 3 * at + 1, "size", f"{5 + n % 2} {label}", 3)
                yield "summary", (n, number, 3 * at + 2, "text", f"part {n}", 1)
            judges = list(_VALIDATORS) if waiting else chance.sample(_VALIDATORS, 2)
            if number < head:
                if chance.random() < 0.1:
                    yield "verdict", (n, number, 0, judges[1], "approve", "", when)
                yield "verdict", (n, number, 0, judges[0], "reject", "See the pin.", when)
                yield "item_comment", (n, number, judges[0], "pin", chance.choice([*QUICK_REASONS]), str(n))
                continue
            yield "author", (n, designer, 1, "drawn")
            for judge in judges[:approvals]:
                yield "verdict", (n, number, 0, judge, "approve", "", when)
        if state == "validated" and chance.random() < 0.05:
            other, wrong = 2 + (designer - 1) % 10, int(chance.random() < 0.2)
            pairs = f'[["symbol 1", "symbol 1", 4], ["symbol 2", "symbol {2 + wrong}", 5]]'
            yield "serving", (n, other, chance.choice(("gold", "duplicate")), head)
            yield "attempt", (n, other, 60.0, 9 - wrong, wrong, 0, 0, pairs, document)


def _insert(tx: Transaction, rows: dict[str, list[tuple[Any, ...]]]) -> None:
    driver = tx.connection.driver_connection
    assert driver is not None
    for table, names in _COLUMNS.items():
        columns, batch = names.split(), rows.pop(table, [])
        if on_server(tx):
            with driver.cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
                for row in batch:
                    copy.write_row(row)
        else:
            marks = ", ".join("?" * len(columns))
            driver.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", batch)


def _fill(location: str, size: int, waiting: bool) -> None:
    with Workspace.create(location, "lead", founder_password=_PASSWORD) as workspace:
        lead = workspace.acting_as("lead")
        for n in _DESIGNERS:
            members.add_member(lead, f"designer {n - 1}", ["designer"], password=_PASSWORD)
        for n in _VALIDATORS:
            members.add_member(lead, f"validator {n - 11}", ["validator"], password=_PASSWORD)
        dataset = datasets.create(lead, "scans", labels=LabelSet.named(_LABELS))
    boxes = (
        Box(61.3 * n, 20.7 * n, 61.3 * n + 40, 20.7 * n + 30, id=f"{n}", label=_LABELS[n]) for n in range(9)
    )
    document, image = dataset.rules.codec.encode(Document(tuple(boxes))), photograph(0, (640, 480))
    with Workspace.open(location) as owner:
        with owner.store.writing() as tx:
            guards.remove(tx)
            blobs.put(tx, {blobs.digest(image): image})
            rows = defaultdict[str, list[tuple[Any, ...]]](list)
            for table, row in _history(size, blobs.digest(image), document, waiting):
                if table == "item" and len(rows[table]) == 10_000:
                    _insert(tx, rows)
                rows[table].append(row)
            _insert(tx, rows)
            guards.install(tx)
        if owner.login:
            owner.store.at_once(lambda tx: tx.exec_driver_sql("VACUUM ANALYZE"))


@contextmanager
def _workspace(engine: str, folder: Path, size: int, waiting: bool) -> Iterator[Callable[[str], Workspace]]:
    """Gives the way to open it for a member."""
    if engine == "sqlite":
        path = folder / f"{'queue' if waiting else 'team'}-{size}.truthmark"
        if not path.exists():
            _fill(str(path), size, waiting)
        yield lambda name: Workspace.open(path)
        return
    with TemporaryDirectory() as scratch, LocalServer(scratch) as server:
        _fill(server.new_database("benchmark"), size, waiting)
        _SERVERS.append(Path(scratch))
        yield lambda name: Workspace.open(server.url("benchmark", name), _PASSWORD)
        _SERVERS.clear()


def _cpu_seconds() -> float:
    """Of this process and, under Linux, of the server that it started."""
    ticks = 0
    for folder in _SERVERS if sys.platform == "linux" else ():
        first = next(folder.rglob("postmaster.pid")).read_text().split()[0]
        for pid in (first, *Path(f"/proc/{first}/task/{first}/children").read_text().split()):
            with suppress(OSError):
                ticks += sum(
                    map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15])
                )
    return time.process_time() + ticks / 100


def _show(measure: str, work: Callable[[], object], times: int = 3) -> None:
    taken = []
    for _ in range(times):
        used, began = _cpu_seconds(), time.perf_counter()
        work()
        taken.append((time.perf_counter() - began, _cpu_seconds() - used))
    wall, cpu = (statistics.median(column) * 1000 for column in zip(*taken, strict=True))
    print(f"| {measure} | {wall:,.1f} | {cpu:,.1f} |", flush=True)


def _parts(workspace: Workspace) -> None:
    dataset, lead = datasets.named(workspace, "scans"), workspace.acting_as("lead")
    for part in (
        *(figures.progress, figures.backlog, figures.label_balance),
        *(figures_members.designers, figures_members.validators, flags.norms),
    ):
        _show(part.__name__, partial(part, workspace, dataset))
    _show("awaiting adjudication", partial(adjudication.waiting, workspace, dataset.id))
    odd = (("label", "symbol 1"), ("size", "5 symbol 2"))
    _show("flagged items", partial(queue.count, lead, Filter(dataset.id, 1, "in-review", flagged=odd)))


def _page(workspace: Workspace) -> None:
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication, QWidget

    from app.desktop.desk import Desk, overview_of
    from app.desktop.settings import Place
    from app.desktop.theme import apply_theme

    QApplication.instance() or QApplication(["truthmark", "-platform", "offscreen"])
    apply_theme("light")
    parent = QWidget()
    desk = Desk(parent, workspace, overview_of(workspace), Place("", member_id=1))
    ticks = [time.perf_counter()]
    from app.desktop.pages.team_figures import MembersFigures, ProgressFigures
    from app.desktop.pages.team_loader import FiguresLoader

    loader, loop, timer = FiguresLoader(desk), QEventLoop(), QTimer(interval=5)
    tabs = [ProgressFigures(desk, loader, lambda view: None), MembersFigures(loader)]
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.timeout.connect(lambda: None if loader.busy else loop.quit())
    timer.start()
    for tab in tabs:
        used, began = _cpu_seconds(), time.perf_counter()
        tab.show()
        loop.exec()
        tab.hide()
        wall, cpu = (time.perf_counter() - began) * 1000, (_cpu_seconds() - used) * 1000
        print(f"| The tab {type(tab).__name__}, complete | {wall:,.1f} | {cpu:,.1f} |")
    longest = max(later - earlier for earlier, later in pairwise(ticks))
    print(f"| Longest pause of the window, with making the tabs | {longest * 1000:,.1f} | |", flush=True)
    desk.close()


def _queue(opened: Callable[[str], Workspace], size: int) -> None:
    for name, who in (("validator 1", "gave every approval so far"), ("validator 2", "gave none")):
        with opened(name) as workspace:
            ahead = partial(queue.peek_next, workspace.acting_as(name), 1, "review", size // 2)
            _show(f"Next, for a validator who {who}", ahead, 31)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--queue", action="store_true")
    parser.add_argument("--keep", type=Path, help="where to keep the SQLite workspace between runs")
    asked = parser.parse_args()
    for engine in asked.engines:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            os.environ["TRUTHMARK_HOME"] = str(scratch / "home")
            opened = stack.enter_context(_workspace(engine, asked.keep or scratch, asked.items, asked.queue))
            print(f"\n{engine}, {asked.items:,} items, load average {os.getloadavg()[0]:.1f}\n")
            print("| Measure | ms | CPU, ms |\n|---|--:|--:|")
            if asked.queue:
                _queue(opened, asked.items)
                continue
            with opened("lead") as workspace:
                _parts(workspace)
                _page(workspace)


if __name__ == "__main__":
    main()
