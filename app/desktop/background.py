"""Work off the window's thread. Results come back on it."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Final, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from annotators.core.errors import Cancelled
from review.home import home
from review.workflow.errors import EXPECTED

T = TypeVar("T")

UNEXPECTED: Final = "Something went wrong"


class Worker(QObject):
    """With one thread, it runs its tasks in the order given."""

    failed = Signal(object)
    _finished = Signal(object, object)

    def __init__(self, parent: QObject, threads: int = 1) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(threads)
        self._closed = False
        self.pending = 0
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        task: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        def attempt() -> None:
            try:
                result = task()
            except Exception as error:
                self._finished.emit(failed or self.failed.emit, error)
            else:
                # Wrapped, because a signal would copy a list or a dict.
                self._finished.emit(lambda _: done and done(result), None)

        if not self._closed:
            self.pending += 1
            self._pool.submit(attempt)

    def close(self, *, finish: bool = True) -> None:
        """Waits for the running task, and with `finish` for the queued ones. No result is delivered."""
        self._closed = True
        self._pool.shutdown(cancel_futures=not finish)

    def _deliver(self, receiver: Callable[[Any], object], value: object) -> None:
        try:
            if not self._closed:
                receiver(value)
        finally:
            self.pending -= 1


def explain(error: BaseException) -> str:
    """What to tell the user. A bug also goes to the log."""
    if isinstance(error, EXPECTED):
        return str(error)
    if isinstance(error, Cancelled):
        return "Cancelled."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    # Only its kind is shown, since its text may quote a password.
    kind, log = type(error).__name__, home() / "errors.log"
    text = f"{UNEXPECTED} ({kind}). Your drafts are kept. The details are in {log}."
    logging.getLogger("truthmark").error(text, exc_info=error)
    return text
