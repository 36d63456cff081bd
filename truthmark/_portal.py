"""A client of the benchmark portal."""

import base64
import os
import shutil
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from annotators.core.files.output import check_free
from truthmark._errors import Error, FindingWarning, translated


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """Results that were entered for a task."""

    id: int
    task: str
    release: str
    mode: Literal["offline", "online"]
    entrant: str
    method: str
    public: bool
    state: Literal["running", "waiting", "scored", "failed"]
    # Among the public entries; for a private one, where it would stand.
    rank: int | None
    # By protocol and measure, as in "grec.recognition_rate".
    figures: dict[str, float | None]
    # Online: how much worse it did on fresh items, and whether that is flagged as likely overfitting.
    gap: float | None
    flagged: bool
    mean_seconds: float | None
    # Only of one's own entries.
    failure: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class OnlineItem:
    """One item of an online evaluation. `data` is a PNG, VEC or InkML file, as `name` says."""

    # From 1 to `total`.
    number: int
    total: int
    name: str
    width: int
    height: int
    seconds_left: float
    data: bytes = field(repr=False)


class Portal:
    """The token comes from the portal's Settings page, and defaults to $TRUTHMARK_TOKEN.

    It is sent unencrypted only to this computer, or with `allow_http`. Every failure raises Error.
    """

    def __init__(self, url: str, token: str | None = None, *, allow_http: bool = False) -> None:
        from truthmark._portal_line import Line

        self._line = Line(url, token or os.environ.get("TRUTHMARK_TOKEN", ""), allow_http)

    def tasks(self) -> list[dict[str, Any]]:
        """Each with its name, title, releases, protocols, measures and limits."""
        return list(self._line.json("GET", ("tasks",))["tasks"])

    def leaderboard(
        self, task: str, *, release: str | None = None, mode: str = "offline", sort: str | None = None
    ) -> list[Entry]:
        query = {"release": release, "mode": mode, "sort": sort}
        return [
            _entry(one) for one in self._line.json("GET", ("tasks", task, "leaderboard"), query)["entries"]
        ]

    def download(
        self,
        task: str,
        part: Literal["training", "test"],
        out: str | os.PathLike[str],
        *,
        release: str | None = None,
        format: str = "xml",
    ) -> Path:
        """Writes a new zip, whole or not at all. `format` is that of the training data's truth."""
        path, query = Path(out), {"release": release, "format": format}
        partial = path.with_name(f".{path.name}.partial")
        with translated():
            check_free(path)
            try:
                while True:
                    with self._line.open("GET", ("tasks", task, "data", part), query) as response:
                        if response.status == 200:
                            with partial.open("wb") as file:
                                shutil.copyfileobj(response, file)
                            if response.length:
                                raise Error("The download broke off. Try again.")
                            return partial.replace(path)
                    time.sleep(2)
            finally:
                partial.unlink(missing_ok=True)

    def submit(
        self,
        task: str,
        results: str | os.PathLike[str],
        *,
        method: str,
        description: str = "",
        public: bool = False,
        release: str | None = None,
        wait: bool = True,
    ) -> Entry:
        """Uploads one file or a zip. With `wait` it returns the scored entry, and raises if that failed."""
        form = _about(method, description, public, release)
        with translated():
            file = Path(results).name, Path(results).read_bytes()
        made = _entry(self._line.json("POST", ("tasks", task, "entries"), form=form, file=file))
        return self.entry(made.id, wait=True) if wait else made

    def evaluate(
        self,
        task: str,
        recognise: Callable[[OnlineItem], bytes | str | None],
        *,
        method: str,
        suffix: str = ".xml",
        description: str = "",
        public: bool = False,
        release: str | None = None,
        wait: bool = True,
    ) -> Entry:
        """`recognise` returns the content of a result file of that suffix, or None for no result.

        An exception in it, or an answer that is too late or too large, costs that item and is warned of.
        """
        form = _about(method, description, public, release)
        started = self._line.json("POST", ("tasks", task, "evaluations"), form=form)
        entry_id, most = started["id"], started["answer_bytes"]
        while served := self._line.json("POST", ("evaluations", entry_id, "next"), again=True):
            item = OnlineItem(**_known(OnlineItem, served, data=base64.b64decode(served["data"])))
            try:
                answer = recognise(item) or b""
            except Exception as error:
                warnings.warn(
                    f"{item.name}: The recogniser failed ({error!r}).", FindingWarning, stacklevel=2
                )
                answer = b""
            if not isinstance(answer, bytes | str):
                raise Error(f"`recognise` must return bytes, text or None, not {type(answer).__name__}.")
            route = ("evaluations", entry_id, "answers", item.number)
            body = answer.encode() if isinstance(answer, str) else answer
            if len(body) > most:
                warnings.warn(
                    f"{item.name}: The answer exceeds {most:,} bytes.", FindingWarning, stacklevel=2
                )
                body = b""
            if not self._line.json("PUT", route, {"suffix": suffix}, body=body, again=True)["in_time"]:
                warnings.warn(f"{item.name}: The answer came too late.", FindingWarning, stacklevel=2)
        return self.entry(entry_id, wait=wait)

    def entry(self, entry_id: int, *, wait: bool = False) -> Entry:
        """With `wait` it returns once the entry is scored, and raises if that failed."""
        pause = 0.05
        while True:
            found = _entry(self._line.json("GET", ("entries", entry_id), again=True))
            if not wait or found.state == "scored":
                return found
            if found.state == "failed":
                raise Error(" ".join((f"Entry {found.id} failed.", found.failure, *found.notes[:3])))
            time.sleep(pause)
            pause = min(pause * 1.5, 5)


def _about(method: str, description: str, public: bool, release: str | None) -> dict[str, str]:
    return {
        "method": method,
        "description": description,
        "public": str(bool(public)),
        "release": release or "",
    }


def _known(kind: type[Any], values: dict[str, Any], **converted: Any) -> dict[str, Any]:
    """A newer portal may send more."""
    return {one.name: values[one.name] for one in fields(kind) if one.name in values} | converted


def _entry(values: dict[str, Any]) -> Entry:
    return Entry(**_known(Entry, values, notes=tuple(values.get("notes", ()))))
