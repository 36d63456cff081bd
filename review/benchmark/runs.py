"""The record that a recogniser's run leaves beside its results: whose file is whose, and how long it took."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Final, Literal

import msgspec
from msgspec import Meta, Struct

from annotators.core.errors import InputError
from annotators.core.files.archives import READ_ERRORS, open_zip
from annotators.core.files.decoding import JsonFile
from annotators.core.report import Report

RUN_FILE: Final = "truthmark-run.json"


class Call(Struct, frozen=True, omit_defaults=True):
    item: str
    outcome: Literal["done", "crashed", "timed-out", "no-output", "no-input"]
    seconds: Annotated[float, Meta(ge=0, le=1e9)]
    # The result's path in the folder, if the call is done.
    file: str = ""
    # Why it failed, with the end of what the program printed.
    message: str = ""
    # Of the input, so that a run goes on only with what has stayed the same.
    sha256: str = ""


class Run(Struct, frozen=True):
    version: Literal[1]
    command: tuple[str, ...]
    time_limit: float
    protocol: str
    # False if it was stopped before the last item.
    complete: bool
    calls: tuple[Call, ...]

    @property
    def failures(self) -> list[Call]:
        return [call for call in self.calls if call.outcome != "done"]


def holds_run(path: Path) -> bool:
    with suppress(InputError, *READ_ERRORS):
        if path.is_dir():
            return (path / RUN_FILE).is_file()
        if path.is_file():
            with open_zip(path) as archive:
                return any(name.rpartition("/")[2] == RUN_FILE for name in archive.namelist())
    return False


def parse_run(data: bytes, where: str) -> Run:
    try:
        return msgspec.convert(JsonFile(data, where, Report()).value, Run)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"This record of a run is damaged ({error}).", where) from error


def write_run(run: Run, folder: Path) -> None:
    written = folder / f".{RUN_FILE}.partial"
    written.write_bytes(msgspec.json.format(msgspec.json.encode(run), indent=1) + b"\n")
    written.replace(folder / RUN_FILE)
