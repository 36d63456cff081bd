"""The marks that part the fields of a line, where a spreadsheet or a script has put others than the usual."""

import re
from collections.abc import Iterable
from typing import Final

_NAMES: Final = {",": "commas", ";": "semicolons", "|": "vertical bars", "\t": "tabs", " ": "spaces"}
_QUOTED_CELL: Final = re.compile(r'"((?:[^"]|"")*+)"')


def named(marks: Iterable[str]) -> str:
    return " and ".join(_NAMES.get(mark, f"“{mark}”") for mark in dict.fromkeys(marks))


def in_quotes(cell: str, mark: str, *, always: bool = False) -> str | None:
    """What a spreadsheet had to quote. Other quotes are part of the text."""
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match and (always or mark in match[1] or '"' in match[1]) else None


def note_on_further(mark: str) -> str:
    return f"The fields are parted by {named(mark)}, and a further one was read as part of a text."
