"""The generated team and dataset that the team benchmarks run on."""

import secrets
import statistics
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final, Self, TypeAlias

from annotators.core.labels import LabelSet
from benchmarks.fixtures import photograph
from review.workflow import datasets, members
from review.workflow.workspace import Actor, Workspace
from scripts.local_server import LocalServer
from storage import blobs, guards
from storage.records import Role, sort_key

# Each measure with its result.
Figures: TypeAlias = Iterator[tuple[str, str]]

_DATABASE: Final = "benchmark"
_SIZE: Final = (640, 480)
_ITEMS: Final = """COPY item (dataset_id, name, folded_name, sort_key, source, page, width, height, added_by)
    FROM STDIN"""


@dataclass(frozen=True)
class Site:
    server: LocalServer
    password: str
    admin: str
    designers: list[str]
    validators: list[str]
    dataset_id: int

    @classmethod
    def found(cls, server: LocalServer, *, designers: int, validators: int, items: int) -> Self:
        url, password = server.new_database(_DATABASE), secrets.token_hex(8)
        sizes: dict[Role, int] = {"designer": designers, "validator": validators}
        names = {role: [f"{role}-{n}" for n in range(size)] for role, size in sizes.items()}
        with Workspace.create(url, "admin", founder_password=password) as workspace:
            admin = workspace.acting_as("admin")
            for role, holders in names.items():
                for name in holders:
                    members.add_member(admin, name, [role], password=password)
            dataset = datasets.create(admin, "scans", labels=LabelSet.named(["part"]))
        _load(url, dataset.id, admin.member_id, items)
        return cls(server, password, "admin", names["designer"], names["validator"], dataset.id)

    def url_of(self, name: str) -> str:
        return self.server.url(_DATABASE, name)

    @property
    def owner_url(self) -> str:
        return self.server.owner_url(_DATABASE)

    @contextmanager
    def opened(self, name: str, port: int | None = None) -> Iterator[Actor]:
        url = self.url_of(name).replace(f":{self.server.port}/", f":{port or self.server.port}/")
        with Workspace.open(url, self.password) as workspace:
            yield workspace.acting_as(name)


def _load(url: str, dataset_id: int, member_id: int, size: int) -> None:
    """In bulk, as the owner: importing is not what is measured."""
    image = photograph(0, _SIZE)
    source = blobs.digest(image)
    with Workspace.open(url) as owner:
        with owner.store.writing() as tx:
            guards.remove(tx)
            blobs.put(tx, {source: image})
            driver = tx.connection.driver_connection
            assert driver is not None
            with driver.cursor().copy(_ITEMS) as rows:
                for name in (f"batch-{n // 1000}/scan-{n}.jpg" for n in range(size)):
                    rows.write_row((dataset_id, name, name, sort_key(name), source, 0, *_SIZE, member_id))
            guards.install(tx)
        # As the server would by itself within a minute of an import.
        owner.store.at_once(lambda tx: tx.exec_driver_sql("VACUUM ANALYZE item"))


def median_and_tail(seconds: Sequence[float]) -> str:
    tail = sorted(seconds)[int(len(seconds) * 0.95)]
    return f"{statistics.median(seconds) * 1000:.1f} / {tail * 1000:.1f} ms"
