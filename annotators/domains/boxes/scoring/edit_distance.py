"""How texts are made comparable, and how many edits lie between them."""

import unicodedata
from collections.abc import Sequence
from typing import Final

from annotators.core.errors import InputError
from annotators.core.metrics import Option, Parameters

MAX_CHARACTERS: Final = 200_000
# Putting marks in order takes quadratic time.
MAX_MARKS: Final = 1_000
_WITHOUT_JOINERS: Final = dict.fromkeys((0x200C, 0x200D))

OPTIONS: Final = (
    Option("as_written", "As written", False, "Compare texts without Unicode normalisation (NFC)."),
    Option("ignore_joiners", "Ignore joiners", False, "Leave ZWJ and ZWNJ out of both texts."),
)


def prepared(text: str, parameters: Parameters) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    if parameters["ignore_joiners"]:
        text = text.translate(_WITHOUT_JOINERS)
    if len(text) > MAX_MARKS:
        import regex

        if any(len(run) > MAX_MARKS for run in regex.findall(r"\p{M}+", text)):
            raise InputError(f"A text has more than {MAX_MARKS:,} marks in a row, which is the limit.")
    return " ".join((text if parameters["as_written"] else unicodedata.normalize("NFC", text)).split())


def clusters(text: str) -> list[str]:
    import regex

    return list(regex.findall(r"\X", text))


def distance(first: Sequence[str], second: Sequence[str]) -> int:
    from rapidfuzz.distance import Levenshtein

    return 0 if first == second else Levenshtein.distance(first, second)


def note(parameters: Parameters) -> str:
    form = "as written" if parameters["as_written"] else f"in NFC (Unicode {unicodedata.unidata_version})"
    joiners = "are left out" if parameters["ignore_joiners"] else "count"
    return (
        f"Texts are compared {form}, trimmed, with each run of white space as one space. ZWJ and ZWNJ "
        f"{joiners}. An insertion, a deletion and a replacement each cost 1."
    )
