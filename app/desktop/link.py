"""The line to the database: whether it is up, what waits to be sent, and whether others have written."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Final, TypeAlias, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from app.desktop.background import Worker, explain
from review.workflow import outbox, queue
from review.workflow.errors import Refused
from review.workflow.outbox import Parcel
from review.workflow.workspace import Actor, Workspace
from storage.errors import Offline, StorageError

T = TypeVar("T")
# Told of the refusal, or None, once the database has answered.
Landed: TypeAlias = Callable[[Exception | None], object]

_POLL_MILLISECONDS: Final = 1500
# Leases are renewed this often, as long as the member did something since the last time.
_RENEW_SECONDS: Final = 60.0
# A server that hangs keeps its connections open, so only its silence tells.
_SILENCE_SECONDS: Final = 8.0


class Link(QObject):
    changed = Signal()
    # Someone may have written, or the server is back.
    stirred = Signal()
    restored = Signal()
    # With the parcel and the refusal.
    refused = Signal(object, object)
    locked_out = Signal(str)

    def __init__(self, parent: QObject, workspace: Workspace, actor: Callable[[], Actor]) -> None:
        super().__init__(parent)
        self._workspace, self._actor = workspace, actor
        self.remote = workspace.path is None
        self.offline = False
        # Why parcels are stuck, if it is not an outage.
        self.failure = ""
        self.waiting: list[Parcel] = []
        self.at_risk: set[str] = set()
        # Writes, and the reads that must see them, go in order on this one.
        self.worker = DatabaseWorker(self)
        self._prober = Worker(self)
        self._landed: dict[str, Landed] = {}
        self._sending: set[str] = set()
        # Set on the worker's thread by a parcel that failed, so that later ones do not overtake it.
        self._halted = False
        self._token: object = None
        self._probed_at = 0.0
        self._active, self._renewed_at = False, time.monotonic()
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def post(self, parcel: Parcel, landed: Landed) -> None:
        """The parcel is on disk before this returns, unless it is listed in `at_risk`."""
        try:
            outbox.keep(self._workspace, parcel)
        except OSError:
            self.at_risk.add(parcel.name)
        self._landed[parcel.name] = landed
        self.resume([parcel])

    def resume(self, parcels: list[Parcel]) -> None:
        self.waiting += parcels
        for parcel in parcels:
            self._send(parcel)
        self.changed.emit()

    def is_sending(self, item_id: int) -> bool:
        """A verdict that was undone meanwhile does not count: another can follow it at once."""
        deeds = [
            one.deed
            for one in self.waiting
            if one.item.id == item_id and one.deed not in ("label", "skip", "comment", "park")
        ]
        return bool(deeds) and deeds[-1] != "withdraw"

    def note_activity(self) -> None:
        self._active = True

    def _go_offline(self) -> None:
        self.offline = True
        self.changed.emit()

    @contextmanager
    def closing(self) -> Iterator[None]:
        """Around the waiting for workers, so that a server that hangs cannot keep the window open."""

        def give_up() -> None:
            self.offline = self.remote
            self._workspace.store.interrupt()

        patience = threading.Timer(_SILENCE_SECONDS / 2, give_up)
        patience.start()
        try:
            yield
        finally:
            patience.cancel()

    def close(self) -> None:
        """Parcels that are still not through stay on disk for the next run."""
        self._timer.stop()
        self._prober.close(finish=False)
        self.worker.close()

    def _send(self, parcel: Parcel) -> None:
        def attempt() -> Exception | None:
            if self._halted:
                raise _Halted
            try:
                return outbox.send(self._workspace, parcel)
            except Exception:
                self._halted = True
                raise

        if not self.offline and len(self._sending) == self.waiting.index(parcel):
            self._sending.add(parcel.name)
            self.worker.run(attempt, partial(self._land, parcel), partial(self._stick, parcel))

    def _land(self, parcel: Parcel, refusal: Exception | None) -> None:
        self._sending.discard(parcel.name)
        self.at_risk.discard(parcel.name)
        self.waiting.remove(parcel)
        self.failure = ""
        if refusal:
            self.refused.emit(parcel, refusal)
        if landed := self._landed.pop(parcel.name, None):
            landed(refusal)
        else:
            self.stirred.emit()
        self.changed.emit()

    def _stick(self, parcel: Parcel, error: Exception) -> None:
        self._sending.discard(parcel.name)
        if not isinstance(error, Offline | _Halted):
            self.failure = explain(error)
        self.changed.emit()

    def _poll(self) -> None:
        if self.waiting and not self._sending and not self.offline:
            self._halted = False
            for parcel in self.waiting:
                self._send(parcel)
        if self._prober.pending and time.monotonic() > self._probed_at + _SILENCE_SECONDS:
            self._go_offline()
            self._workspace.store.interrupt()
        if self.remote and not self._prober.pending:
            self._probed_at = time.monotonic()
            renew = self._active and time.monotonic() > self._renewed_at + _RENEW_SECONDS
            if renew:
                self._active, self._renewed_at = False, time.monotonic()
            self._prober.run(partial(self._probe, self._actor(), renew), self._answered, self._unanswered)

    def _probe(self, actor: Actor, renew: bool) -> object:
        token = queue.change_token(self._workspace)
        if renew:
            # A lease that lapses costs nothing but its place in the queue.
            with suppress(StorageError, Refused):
                queue.renew(actor)
        return token

    def _unanswered(self, error: Exception) -> None:
        # Such as a password that was reset meanwhile, which waiting will not mend.
        if not isinstance(error, Offline) and not self.failure:
            self.failure = f"{explain(error)} Your work is kept; connect again to send it."
            self.locked_out.emit(self.failure)
        self._go_offline()

    def _answered(self, token: object) -> None:
        back, self.offline = self.offline, False
        if back:
            self.failure = ""
            self._poll()
            self.changed.emit()
            self.restored.emit()
        # While the last look is still under way, the token is left for the next poll to find.
        if back or (token != self._token and not self.worker.pending):
            self._token = token
            self.stirred.emit()


class DatabaseWorker(Worker):
    """During an outage its tasks fail at once, where each would otherwise wait for a timeout."""

    def __init__(self, link: Link, threads: int = 1) -> None:
        super().__init__(link, threads)
        self._link = link

    def run(
        self,
        task: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        def attempt() -> T:
            if self._link.offline:
                raise Offline("You are offline, and this needs the server.")
            try:
                return task()
            except Offline:
                # Here and not on delivery, for the sake of the tasks that are queued behind this one.
                self._link.offline = True
                raise

        def fail(error: Exception) -> None:
            if isinstance(error, Offline):
                self._link.changed.emit()
            # The window says "Offline" already. Only someone who asked for this needs to hear more.
            if failed:
                failed(error)
            elif not isinstance(error, Offline):
                self.failed.emit(error)

        super().run(attempt, done, fail)


class _Halted(Exception):
    pass
