"""Times drawing splits and making a release: python -m benchmarks.release_making [ITEMS] [--server]"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.domains.boxes.shapes import Box
from review.datasets import releases, splits_setting
from review.workflow import datasets, members, revisions
from review.workflow.workspace import Actor, Workspace
from scripts.local_server import LocalServer
from storage import addresses, blobs, history, items
from storage.items import NewItem

_PASSWORD = "benchmark"
_BATCH = 500


@contextmanager
def timed(title: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{title}: {time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s CPU)", flush=True)


def fill(lead: Actor, checker: Actor, size: int) -> datasets.Dataset:
    """Validated items, ten to a folder. Their sources are never decoded, so any distinct bytes do."""
    dataset = datasets.create(lead, "items", quorum=1)
    document = Document((Box(1.0, 1.0, 9.0, 9.0, id="a"),))
    for start in range(0, size, _BATCH):
        files = {f"{n // 10}/{n}.png": b"%d" % n for n in range(start, min(start + _BATCH, size))}
        with lead.writing() as tx:
            blobs.put(tx, {blobs.digest(data): data for data in files.values()})
            new = [NewItem(name, blobs.digest(data), 0, 64, 48) for name, data in files.items()]
            items.insert(tx, dataset.id, lead.member_id, new)
            added = items.named(tx, dataset.id, files).values()
            for item in added:
                revisions.append(tx, lead, dataset, item, 1, document, ())
        with checker.writing() as tx:
            for item in added:
                history.add_verdict(tx, item.id, 1, 0, checker.member_id, "approve", "")
    return dataset


def main(size: int, on_server: bool) -> None:
    with ExitStack() as held:
        folder = held.enter_context(tempfile.TemporaryDirectory(prefix="truthmark-"))
        location = str(Path(folder, "items.truthmark"))
        if on_server:
            server = LocalServer(folder)
            server.start()
            held.callback(server.stop, immediately=True)
            location = server.new_database("items")
        workspace = other = held.enter_context(Workspace.create(location, "lead", founder_password=_PASSWORD))
        lead = workspace.acting_as("lead")
        members.add_member(lead, "checker", ["validator"], password=_PASSWORD)
        if on_server:
            login = addresses.with_login(workspace.location, "checker")
            other = held.enter_context(Workspace.open(login, _PASSWORD))
        dataset = fill(lead, other.acting_as("checker"), size)
        with timed(f"Draw by folder, {size:,} items"):
            splits_setting.draw(lead, dataset.id, splits_setting.Draw(by="folder"), Report())
        with timed("Preview"):
            releases.preview(workspace, dataset, Report())
        with timed("Release"):
            first = releases.create(lead, dataset, "1", Report())
        with timed("A second release"):
            releases.create(lead, dataset, "2", Report(), supersedes="1")
        with timed("List"):
            releases.all_of(workspace, dataset)
        with timed("Read every entry"), releases.opened(workspace, first) as entries:
            print(sum(1 for _ in entries), first.splits)


if __name__ == "__main__":
    sizes = [int(word) for word in sys.argv[1:] if word.isdigit()]
    main(sizes[0] if sizes else 100_000, "--server" in sys.argv)
