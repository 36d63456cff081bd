"""The jobs that `failures` interrupts, and what whole means for each: as in a run that nothing disturbed."""

import gzip
import random
import shutil
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Final

from PIL import Image

from annotators.core.report import Report
from review.workflow import audit, datasets, items
from review.workflow.workspace import Workspace
from storage.items import batches
from storage.store import SCHEMA_VERSION

_NAME: Final = "work.truthmark"
_BACKUP: Final = f"{_NAME}.schema-0001.backup"
_FIRST_SCHEMA: Final = Path(__file__).parents[1] / "tests" / "released" / "schema-0001.truthmark.gz"


def files_in(folder: Path) -> dict[str, bytes | None]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


class Job(ABC):
    title: str

    def __init__(self, start: Path, run: Callable[[list[str]], None]) -> None:
        self._start, self._model = start, start.with_name(f"{start.name}-done")
        self.set_up(self._model)
        run(self.arguments(self._model))
        self._files = files_in(self._model)
        sizes = [len(data or b"") for data in self._files.values()]
        self.written_bytes, self.largest_bytes = sum(sizes), max(sizes, default=0)

    def set_up(self, folder: Path) -> None:
        shutil.copytree(self._start, folder)

    def is_stray(self, name: str) -> bool:
        # SQLite's log is part of the workspace.
        return name not in self._files and name not in (f"{_NAME}-wal", f"{_NAME}-shm")

    def has_begun(self) -> bool:
        """Whether it has stored anything that is no file."""
        return False

    @abstractmethod
    def arguments(self, folder: Path) -> list[str]: ...

    @abstractmethod
    def damage(self, folder: Path) -> Iterator[str]: ...

    @abstractmethod
    def is_done(self, folder: Path) -> bool: ...


class _Import(Job):
    title = "Import"

    def __init__(self, start: Path, run: Callable[[list[str]], None], source: Path) -> None:
        self._source = source
        super().__init__(start, run)
        self.workspace = self._model / _NAME
        self._items = items_in(self.workspace)

    def arguments(self, folder: Path) -> list[str]:
        return ["import", "plans", str(self._source), "--submit", "--db", str(folder / _NAME)]

    def damage(self, folder: Path) -> Iterator[str]:
        yield from _audited(folder / _NAME)
        for name, found in items_in(folder / _NAME).items():
            if found != self._items.get(name):
                yield f"{name} is not whole."

    def is_done(self, folder: Path) -> bool:
        return items_in(folder / _NAME) == self._items


class Export(Job):
    def __init__(
        self, start: Path, run: Callable[[list[str]], None], workspace: Path | str, out: str
    ) -> None:
        self.title, self._workspace, self._out = f"Export to {out}", workspace, out.replace(" ", "-")
        super().__init__(start, run)

    def arguments(self, folder: Path) -> list[str]:
        out = str(folder / self._out)
        return [
            "export",
            "plans",
            out,
            "--format",
            "voc",
            "--include-unvalidated",
            "--db",
            str(self._workspace),
        ]

    def damage(self, folder: Path) -> Iterator[str]:
        if self._visible(folder) not in (self._files, files_in(self._start)):
            yield "Part of the export is there under its own name."

    def is_done(self, folder: Path) -> bool:
        return self._visible(folder) == self._files

    def _visible(self, folder: Path) -> dict[str, bytes | None]:
        return {name: data for name, data in files_in(folder).items() if "/." not in f"/{name}"}


class _Migration(Job):
    title = "Migration"

    def arguments(self, folder: Path) -> list[str]:
        return ["status", "plans", "--db", str(folder / _NAME)]

    def damage(self, folder: Path) -> Iterator[str]:
        old = _dump(self._start / _NAME)
        if (folder / _BACKUP).exists() and _dump(folder / _BACKUP) != old:
            yield "The copy from before the upgrade is not whole."
        if self.is_done(folder):
            yield from _audited(folder / _NAME)
            if items_in(folder / _NAME) != items_in(self._model / _NAME):
                yield "The upgraded workspace holds other items."
        elif _dump(folder / _NAME) != old:
            yield "The workspace is neither the old one nor the new one."

    def is_done(self, folder: Path) -> bool:
        with closing(sqlite3.connect(folder / _NAME)) as connection:
            (version,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
        return version == SCHEMA_VERSION and (folder / _BACKUP).exists()


def jobs(root: Path, item_count: int, run: Callable[[list[str]], None]) -> Iterator[Job]:
    for name in ("import", "folder", "zip", "empty/an-empty-folder", "migration"):
        (root / name).mkdir(parents=True)
    run(["init", "--as", "lead", "--db", str(root / "import" / _NAME)])
    yield (imported := _Import(root / "import", run, voc_files(root / "voc", item_count)))
    for start, out in (("folder", "a new folder"), ("zip", "a.zip"), ("empty", "an empty folder")):
        # Whoever reads a workspace must be able to make its log.
        imported.workspace.parent.chmod(0o777)
        yield Export(root / start, run, imported.workspace, out)
    first_schema_in(root / "migration")
    yield _Migration(root / "migration", run)


def first_schema_in(folder: Path) -> Path:
    (folder / _NAME).write_bytes(gzip.decompress(_FIRST_SCHEMA.read_bytes()))
    return folder / _NAME


def voc_files(folder: Path, count: int) -> Path:
    folder.mkdir()
    chance = random.Random(1)
    for number in range(count):
        Image.frombytes("L", (100, 100), chance.randbytes(10_000)).save(folder / f"{number}.png")
        objects = "".join(
            f"<object><name>kind {chance.randrange(9)}</name><bndbox><xmin>{x}</xmin><ymin>{x}</ymin>"
            f"<xmax>{x + 9}</xmax><ymax>{x + chance.randint(5, 9)}</ymax></bndbox></object>"
            for x in range(1, 90, 10)
        )
        (folder / f"{number}.xml").write_text(
            f"<annotation><filename>{number}.png</filename>{objects}</annotation>"
        )
    return folder


def items_in(path: Path | str) -> dict[str, object]:
    with Workspace.open(path) as workspace:
        everything = datasets.all_datasets(workspace)
        with workspace.store.reading() as tx:
            return {
                one.name: (one.source, one.state, one.head, items.document_at(tx, dataset, one, one.head))
                for dataset in everything
                for batch in batches(tx, dataset.id)
                for one in batch
            }


def _audited(path: Path) -> Iterator[str]:
    with closing(sqlite3.connect(path)) as connection:
        if (verdict := connection.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
            yield verdict
    yield from findings_of(path)


def findings_of(path: Path | str) -> Iterator[str]:
    report = Report()
    with Workspace.open(path) as workspace:
        audit.audit(workspace, report)
    yield from map(str, report.findings)


def _dump(path: Path) -> list[str]:
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())
