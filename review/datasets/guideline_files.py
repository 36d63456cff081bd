"""Reads a guideline from a Markdown file with the pictures beside it, and writes one out again."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Final
from urllib.parse import unquote

from annotators.core import guideline
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import shortened
from annotators.core.files.output import open_output
from annotators.core.files.single import bytes_of, text_of, within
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
    text = text_of(path, _MOST_TEXT_BYTES, report)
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
    data, name = bytes_of(path, _MOST_IMAGE_BYTES), f"{names.GUIDELINE_FOLDER}/{path.name}"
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
    bare = stated.removeprefix("<").removesuffix(">")
    for spelling in (bare, unquote(bare)):
        found = None if re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", spelling) else within(file.parent, spelling)
        if found is None:
            raise InputError("Only files in the guideline's own folder are read. Put it there.")
        if found.is_file():
            return found
    raise InputError("There is no such file.")
