"""Finds and runs the Tesseract program."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.report import Progress

_VARIABLE: Final = "TRUTHMARK_TESSERACT"
_WINDOWS_INSTALLER: Final = "the installer from github.com/UB-Mannheim/tesseract"
_POLL_SECONDS: Final = 0.05
_ANSWER_SECONDS: Final = 20


class Tesseract(NamedTuple):
    path: str
    version: str
    # Its own codes, such as "hin".
    languages: tuple[str, ...]

    def require(self, codes: Sequence[str]) -> None:
        if missing := [code for code in codes if code not in self.languages]:
            packages = " ".join(f"tesseract-ocr-{re.sub('[_/]', '-', code.lower())}" for code in missing)
            raise InputError(
                f"Tesseract has no data for {', '.join(missing)}. Linux: “sudo apt install {packages}”. "
                f"macOS: “brew install tesseract-lang”. Windows: run {_WINDOWS_INSTALLER} again, "
                "and tick the language under “Additional language data”."
            )


def installed(progress: Progress) -> Tesseract:
    """Asked anew each time, so that a new installation or language needs no restart."""
    path = _program()
    version = re.match(rb"tesseract v?(\S+)", run([path, "--version"], b"", progress, _ANSWER_SECONDS))
    if version is None:
        raise InputError(f"{path} is not Tesseract 4 or newer. Set {_VARIABLE} to the program’s path.")
    listed = run([path, "--list-langs"], b"", progress, _ANSWER_SECONDS).decode(errors="replace")
    names = (line.strip().replace("\\", "/") for line in listed.splitlines()[1:])
    # "osd" tells scripts apart, and reads nothing.
    languages = tuple(name for name in names if name not in ("", "osd"))
    return Tesseract(path, version[1].decode(errors="replace"), languages)


def run(command: Sequence[str], given: bytes, progress: Progress, limit_seconds: float) -> bytes:
    """Its standard output. The streams are files, because a full pipe would keep a cancel waiting."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    else:
        flags = 0
    # Its threads wait for each other so busily that one alone is faster.
    environment = {"OMP_THREAD_LIMIT": "1", **os.environ}
    deadline, scratch = time.monotonic() + limit_seconds, tempfile.TemporaryFile
    try:
        with scratch() as stdin, scratch() as stdout, scratch() as stderr:
            stdin.write(given)
            stdin.seek(0)
            progress.check()
            child = subprocess.Popen(
                command, stdin=stdin, stdout=stdout, stderr=stderr, env=environment, creationflags=flags
            )
            try:
                while not _has_ended(child):
                    progress.check()
                    if time.monotonic() > deadline:
                        raise InputError(f"Tesseract was stopped after {limit_seconds:g} seconds.")
            finally:
                child.kill()
                child.wait()
            stdout.seek(0)
            stderr.seek(0)
            if child.returncode:
                said = " ".join(stderr.read().decode(errors="replace").split())[-300:]
                raise InputError(f"Tesseract failed with status {child.returncode}. {said}".strip())
            return stdout.read()
    except OSError as error:
        raise InputError(f"{command[0]} could not be run: {error.strerror or error}.") from error


def _has_ended(child: "subprocess.Popen[bytes]") -> bool:
    try:
        child.wait(_POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True


def _program() -> str:
    if named := os.environ.get(_VARIABLE, "").strip('" '):
        if path := shutil.which(named) or shutil.which("tesseract", path=named):
            return path
        raise InputError(f"{_VARIABLE} names {named}, but Tesseract is not there. Correct or unset it.")
    if path := shutil.which("tesseract") or shutil.which("tesseract", path=os.pathsep.join(usual_folders())):
        return path
    raise InputError(
        "Tesseract is not installed. Linux: “sudo apt install tesseract-ocr”. "
        f"macOS: “brew install tesseract tesseract-lang”. Windows: run {_WINDOWS_INSTALLER}. "
        f"If it is in an unusual place, set {_VARIABLE} to its path."
    )


def usual_folders() -> list[str]:
    """The Windows installer leaves PATH alone, and a program started from the Finder has a short one."""
    if os.name != "nt":
        return ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin", "/snap/bin"]
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    return [str(Path(root, within, "Tesseract-OCR")) for root in roots for within in ("", "Programs")]
