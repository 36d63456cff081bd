"""A file that a user names, outside any set, and the files that it names in turn."""

from contextlib import suppress
from pathlib import Path

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_text
from annotators.core.report import Report


def bytes_of(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read ({error.strerror}).", str(path)) from error
    if len(data) > most:
        raise InputError(f"The file has more than {most:,} bytes, which is the limit.", str(path))
    return data


def text_of(path: Path, most: int, report: Report) -> str:
    text = decode_text(bytes_of(path, most), str(path), report)
    if "\0" in text:
        raise InputError("This is no text file. Save it as UTF-8.", str(path))
    return text


def within(folder: Path, stated: str) -> Path | None:
    """Where a stated path leads, in any letter case. None if it, or a link on its way, leaves the folder."""
    if (name := names.inside("", stated)) is None:
        return None
    with suppress(OSError, RuntimeError, ValueError):
        found = folder
        for part in name.split("/"):
            known = (found / part).exists() or not found.is_dir()
            others = () if known else found.iterdir()
            alike = [one for one in others if names.folded(one.name) == names.folded(part)]
            found = alike[0] if len(alike) == 1 else found / part
        if found.resolve().is_relative_to(folder.resolve()):
            return found
    return None
