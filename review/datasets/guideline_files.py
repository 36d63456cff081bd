"""Reads a guideline from a Markdown file with the pictures beside it, and writes one out again."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Final
from urllib.parse import unquote

from annotators.core import guideline
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_text, shortened
from annotators.core.files.output import open_output
from annotators.core.guideline import Pictures
from annotators.core.report import Report
from review.workflow.guidelines import check_length

GUIDELINE_FILE: Final = "guideline.md"
_MOST_TEXT_BYTES: Final = 4 * guideline.MAX_LETTERS + 4
_MOST_IMAGE_BYTES: Final = 100_000_000
_PATH: Final = r"<[^<>\n]{1,1000}>|(?:[^\s()]|\([^\s()]{0,100}\)){1,1000}"
# A path with spaces is no Markdown, but it is what people write.
_LOOSE_PATH: Final = r"[^\s\"'()<][^\n\"()]{0,1000}?\.[A-Za-z0-9]{2,4}(?=\s{0,9}[)\"'])"
_CAPTION: Final = r"\[(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,1000}\]"
_PIECES: Final = re.compile(
    r"(?P<code>^ {0,3}(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]{1,1000}`)"
    rf"|(?P<start>!{_CAPTION}\( {{0,9}})(?P<path>{_LOOSE_PATH}|{_PATH})"
    rf"|(?P<named>^ {{0,3}}\[(?P<key>[^\[\]\n]{{1,300}})\]: {{0,9}})(?P<target>{_PATH})",
    re.MULTILINE,
)
_BY_KEY: Final = re.compile(r"!\[([^\[\]]{0,300})\](?:\[([^\[\]]{0,300})\])?(?!\()")


def read_guideline(path: Path, report: Report) -> tuple[str, dict[str, bytes]]:
    """The text, in which the pictures that were found now have their stored names, and those pictures.

    Only files in the text's own folder, or below it, are read. Any other picture is reported.
    """
    text = decode_text(_bytes_of(path, _MOST_TEXT_BYTES), str(path), report)
    if "\0" in text:
        raise InputError("This is no text file.", str(path))
    check_length(text)
    keys = {(key or caption).casefold() for caption, key in _BY_KEY.findall(text)}
    pictures: dict[str, bytes] = {}
    taken: dict[str, str] = {}

    def take(piece: re.Match[str]) -> str:
        if piece["code"] or (piece["named"] and piece["key"].casefold() not in keys):
            return piece[0]
        stated = piece["path"] or piece["target"]
        if stated not in taken:
            report.progress.check()
            if len(taken) == guideline.MAX_PICTURES:
                raise InputError(f"A guideline can have up to {guideline.MAX_PICTURES} pictures.", str(path))
            try:
                name, pictures[name] = read_picture(_beside(path, stated))
                taken[stated] = name
            except InputError as error:
                line = text.count("\n", 0, piece.start()) + 1
                report.warn(
                    f"{path}:{line}", f"The picture “{shortened(stated)}” was not taken. {error.message}"
                )
                taken[stated] = stated
        return (piece["start"] or piece["named"]) + taken[stated]

    return _PIECES.sub(take, text), pictures


def read_picture(path: Path) -> tuple[str, bytes]:
    """One that an export wrote stays as it is, so that reading a guideline back changes nothing."""
    data, name = _bytes_of(path, _MOST_IMAGE_BYTES), f"{names.GUIDELINE_FOLDER}/{path.name}"
    with suppress(InputError):
        guideline.check_picture(name, data)
        return name, data
    try:
        return guideline.as_picture(data)
    except InputError as error:
        raise InputError(error.message, str(path)) from error


def write_guideline(out: Path, text: str, pictures: Pictures) -> None:
    """To a new or empty folder, or a zip."""
    with open_output(out) as output:
        output.write(GUIDELINE_FILE, f"{text}\n".encode())
        for name, data in pictures.items():
            output.write(name, data)


def _beside(file: Path, stated: str) -> Path:
    folder, bare = file.parent.resolve(), stated.removeprefix("<").removesuffix(">")
    for spelling in (bare, unquote(bare)):
        name = None if re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", spelling) else names.inside("", spelling)
        with suppress(OSError, RuntimeError, ValueError):
            found = _in_any_case(folder, name).resolve() if name else None
            if found is None or not found.is_relative_to(folder):
                raise InputError("Only files in the guideline's own folder are read. Put it there.")
            if found.is_file():
                return found
    raise InputError("There is no such file.")


def _in_any_case(folder: Path, name: str) -> Path:
    """The text may have been written on a system that ignores letter case."""
    for part in name.split("/"):
        known = (folder / part).exists() or not folder.is_dir()
        alike = (
            [] if known else [one for one in folder.iterdir() if names.folded(one.name) == names.folded(part)]
        )
        folder = alike[0] if len(alike) == 1 else folder / part
    return folder


def _bytes_of(path: Path, most: int) -> bytes:
    if not path.is_file():
        raise InputError("There is no such file.", str(path))
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read ({error.strerror}).", str(path)) from error
    if len(data) > most:
        raise InputError(f"The file has more than {most:,} bytes, which is the limit.", str(path))
    return data
