"""A server's images, kept on this computer by hash so that each crosses the network once."""

import contextlib
import os
import secrets
import threading
from pathlib import Path
from typing import Final

from review.home import home
from review.workflow.workspace import Workspace
from storage.blobs import digest

_DEFAULT_MEGABYTES: Final = 2000


class ImageCache:
    """Safe to share between threads and programs. A disk that refuses only makes it slower."""

    def __init__(self, workspace: Workspace, limit_bytes: int | None = None) -> None:
        wanted = os.environ.get("TRUTHMARK_CACHE_MB", "")
        megabytes = int(wanted) if wanted.isdecimal() else _DEFAULT_MEGABYTES
        self._workspace, self._folder = workspace, home() / "images"
        self._limit = megabytes * 1_000_000 if limit_bytes is None else limit_bytes
        self._size: int | None = None
        self._counting = threading.Lock()

    def get(self, sha256: str) -> bytes:
        if self._workspace.path is not None or not sha256.isalnum():
            return self._workspace.source_bytes(sha256)
        path = self._folder / sha256
        with contextlib.suppress(OSError):
            data = path.read_bytes()
            if digest(data) == sha256:
                # The time of last use decides what goes first.
                os.utime(path)
                return data
        data = self._workspace.source_bytes(sha256)
        if len(data) <= self._limit:
            with contextlib.suppress(OSError):
                self._keep(path, data)
        return data

    def _keep(self, path: Path, data: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._counting:
            if self._size is None or self._size + len(data) > self._limit:
                self._size = self._trim(int(self._limit * 0.9) - len(data))
            self._size += len(data)
        written = path.with_name(f"{secrets.token_hex(6)}.part")
        try:
            written.write_bytes(data)
            written.replace(path)
        finally:
            written.unlink(missing_ok=True)

    def _trim(self, to_bytes: int) -> int:
        """Returns the size that is left."""
        files = sorted(
            ((path.stat(), path) for path in self._folder.iterdir()), key=lambda one: one[0].st_mtime_ns
        )
        size = sum(status.st_size for status, _ in files)
        for status, path in files:
            if size <= to_bytes:
                break
            path.unlink(missing_ok=True)
            size -= status.st_size
        return size
