"""What becomes of a bug on any thread: it is logged without passwords, and the member can copy the log."""

import contextlib
import logging
import platform
import re
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator
from typing import Final
from urllib.parse import quote

from PySide6.QtCore import QObject, Qt, Signal

from app.desktop.background import UNEXPECTED, explain
from app.desktop.notice import Notice
from app.desktop.theme import application
from app.desktop.widgets import Offer
from review.home import home

_MOST_KEPT: Final = 20
_LARGEST_FILE_BYTES: Final = 1 << 20
_SECRET_NAME: Final = re.compile("password|secret|verifier", re.IGNORECASE)
_SECRET_TEXTS: Final = (
    # People paste passwords unescaped, so all up to the last "@" of the line counts as one.
    re.compile(r"(\w://[^:/\s]*:).*(?=@)"),
    re.compile(r"""(password['"]?\s*[=:]\s*)(?:'[^']*'|"[^"]*"|[^\s&]+)""", re.IGNORECASE),
    re.compile(r"(SCRAM-SHA-256\$)\S+"),
)


class _Relay(QObject):
    logged = Signal(str)
    raised = Signal(str)


class Log(logging.Handler):
    """Kept in memory too, so that it can be copied when the disk is full."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(logging.ERROR)
        self._notice, self._relay = notice, _Relay(notice)
        self._entries = deque[str](maxlen=_MOST_KEPT)
        self._last = ""
        # Queued: it must come on the window's thread, and after the message of whoever caught the error.
        self._relay.logged.connect(self._offer, Qt.ConnectionType.QueuedConnection)
        self._relay.raised.connect(self._complain, Qt.ConnectionType.QueuedConnection)

    def uncaught(self, error: BaseException | None) -> None:
        if error and not (text := explain(error)).startswith(UNEXPECTED):
            self._relay.raised.emit(text)

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        text = described(error) if error else _scrubbed(record.getMessage())
        # A bug in painting comes again with every frame.
        if text != self._last:
            self._last = text
            self._entries.append(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {record.threadName}\n{text}")
            _write(self._entries[-1])
        self._relay.logged.emit(record.getMessage())

    def _offer(self, text: str) -> None:
        self._complain(text, ("Copy the log", self._copy))

    def _complain(self, text: str, *offers: Offer) -> None:
        if not self._notice.shows(text, offers):
            self._notice.complain(text, offers)

    def _copy(self) -> None:
        from app.diagnosis import version

        head = f"Truthmark {version()}, Python {platform.python_version()} on {platform.platform()}"
        application().clipboard().setText("\n\n".join([head, *self._entries]))
        self._notice.tell("The log is copied. It may name your files, but holds no password.")


def catch_all(notice: Notice) -> Log:
    log = Log(notice)
    logging.getLogger("truthmark").addHandler(log)
    sys.excepthook = lambda _kind, error, _trace: log.uncaught(error)
    threading.excepthook = lambda raised: log.uncaught(raised.exc_value)
    return log


def described(error: BaseException) -> str:
    """Its traceback. An error may quote anything that the failing code held, so that is looked through."""
    text = "".join(traceback.format_exception(error))
    for secret in sorted(set(_secrets(error)), key=len, reverse=True):
        for spelling in (
            secret,
            repr(secret)[1:-1],
            ascii(secret)[1:-1],
            quote(secret.encode(errors="replace")),
        ):
            text = text.replace(spelling, "***")
    return _scrubbed(text)


def _secrets(error: BaseException) -> Iterator[str]:
    waiting, seen = [error], set[int]()
    while waiting:
        one = waiting.pop()
        seen.add(id(one))
        waiting += [cause for cause in (one.__cause__, one.__context__) if cause and id(cause) not in seen]
        for frame, _ in traceback.walk_tb(one.__traceback__):
            names = {**getattr(frame.f_locals.get("self"), "__dict__", {}), **frame.f_locals}
            for table in (names, *(value for value in names.values() if type(value) is dict)):
                for name, value in list(table.items()):
                    if isinstance(value, str) and value and _SECRET_NAME.search(str(name)):
                        yield value


def _scrubbed(text: str) -> str:
    for pattern in _SECRET_TEXTS:
        text = pattern.sub(r"\1***", text)
    return text


def _write(entry: str) -> None:
    path = home() / "errors.log"
    with contextlib.suppress(OSError):
        if sys.stderr:
            print(entry, file=sys.stderr)
    with contextlib.suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _LARGEST_FILE_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            print(entry, file=file)
