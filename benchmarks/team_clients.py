"""One client process of the team benchmarks. It logs each claim, and each save once it is acknowledged."""

import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from annotators.core.document import Document
from annotators.domains.boxes.shapes import Box
from review.workflow import drafts, items, queue, revisions, verdicts
from review.workflow.errors import Refused
from review.workflow.workspace import Workspace
from storage.errors import Offline, StorageError

T = TypeVar("T")


class Logged(msgspec.Struct, frozen=True):
    what: Literal["ready", "claim", "draw", "review", "refused"]
    time: float
    member_id: int
    item_id: int = 0
    # The item's revision and approvals when claimed, a drawing's own mark, or a refusal's code.
    detail: str = ""
    seconds: float = 0.0
    cpu_seconds: float = 0.0


def drawing(mark: str) -> Document:
    return Document(
        tuple(Box(10.0 * n, 5.0, 10.0 * n + 8, 40.0, id=f"{mark}-{n}", label="part") for n in range(10))
    )


def work(url: str, password: str, name: str, dataset_id: int, task: queue.Task, log: Path) -> None:
    """Goes on until it is killed."""
    # Whatever keeps a workspace from opening, a member would try again.
    with (
        _patiently(partial(Workspace.open, url, password), StorageError) as workspace,
        log.open("ab", buffering=0) as file,
    ):
        actor = _patiently(partial(workspace.acting_as, name))

        def note(entry: Logged) -> None:
            file.write(msgspec.json.encode(entry) + b"\n")

        note(Logged("ready", time.time(), actor.member_id))
        while True:
            began, cpu_before = time.time(), time.process_time()
            item_id = _patiently(partial(queue.claim_next, actor, dataset_id, task))
            if item_id is None:
                time.sleep(0.1)
                continue
            item = _patiently(partial(items.by_id, workspace, item_id))
            note(Logged("claim", time.time(), actor.member_id, item_id, f"{item.head} {item.approvals}"))
            mark = secrets.token_hex(8)
            try:
                if task == "draw":
                    _patiently(partial(revisions.submit, actor, drafts.Work(item_id, 0, drawing(mark))))
                else:
                    _patiently(partial(verdicts.approve, actor, item))
            except Refused as refusal:
                note(Logged("refused", time.time(), actor.member_id, item_id, refusal.code))
            else:
                taken = (time.time() - began, time.process_time() - cpu_before)
                note(Logged(task, time.time(), actor.member_id, item_id, mark, *taken))


def read_logs(folder: Path) -> list[Logged]:
    # The last line is empty, or is still being written.
    lines = (line for log in folder.glob("*.log") for line in log.read_bytes().split(b"\n")[:-1])
    return [msgspec.json.decode(line, type=Logged) for line in lines]


def _patiently(call: Callable[[], T], passing: type[StorageError] = Offline) -> T:
    """Sends the same thing again after an outage, not knowing whether it arrived."""
    while True:
        try:
            return call()
        except passing:
            time.sleep(0.1)
