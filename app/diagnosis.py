"""What `doctor` and the window's diagnosis tell about this installation."""

import importlib.metadata
import platform
import subprocess
import sys
import tempfile
from typing import NamedTuple

from PIL import features

from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.domains.boxes import tesseract
from app.launch import window_problem
from review.home import home
from storage.store import sqlite_version

_LIBRARIES = (
    *("PySide6_Essentials", "SQLAlchemy", "alembic", "psycopg", "keyring"),
    *("numpy", "pillow", "shapely", "lxml", "msgspec"),
)
_QT_PROBE = "from PySide6.QtWidgets import QApplication; print(QApplication([]).platformName())"


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    # The command line works without it.
    optional: bool = False


def version() -> str:
    return _installed("truthmark") or "not installed"


def diagnose() -> list[Check]:
    sqlite = sqlite_version()
    checks = [
        Check("Truthmark", True, version()),
        Check("Python", True, f"{platform.python_version()} on {platform.platform()}"),
        Check("SQLite", tuple(map(int, sqlite.split("."))) >= (3, 35), f"{sqlite} (3.35 or newer is needed)"),
    ]
    checks += [Check(name, bool(found := _installed(name)), found or "missing") for name in _LIBRARIES]
    codecs = [name for name in ("jpg", "zlib", "libtiff", "webp", "jpg_2000") if not features.check(name)]
    checks.append(
        Check("Image decoders", not codecs, f"missing: {', '.join(codecs)}" if codecs else "all present")
    )
    return [*checks, _home_folder(), _window(), _tesseract()]


def _installed(name: str) -> str:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return ""


def _home_folder() -> Check:
    try:
        home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        return Check("Settings and recovery", False, f"{home()} cannot be written: {error.strerror}")
    return Check("Settings and recovery", True, str(home()))


def _tesseract() -> Check:
    try:
        found = tesseract.installed(Progress())
    except InputError as error:
        return Check("Tesseract", False, f"Only suggestions of text need it. {error}", optional=True)
    detail = f"{found.version} at {found.path}, with {', '.join(found.languages) or 'no language data'}"
    return Check("Tesseract", bool(found.languages), detail, optional=True)


def _window() -> Check:
    if problem := window_problem():
        return Check("Window", False, problem, optional=True)
    # In a process of its own, because Qt aborts when it cannot start.
    probe = subprocess.run(
        [sys.executable, "-c", _QT_PROBE], capture_output=True, text=True, errors="replace"
    )
    detail = probe.stderr.strip()[-400:] if probe.returncode else f"Qt starts on {probe.stdout.strip()}"
    return Check("Window", probe.returncode == 0, detail, optional=True)
