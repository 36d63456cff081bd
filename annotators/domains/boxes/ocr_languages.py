"""From BCP 47 tags to the names of Tesseract's language data."""

import re
from collections.abc import Collection
from typing import Final

from annotators.core.errors import InputError
from annotators.domains.boxes.languages import THREE_LETTER_CODES

# Where Tesseract's name is not the language's three-letter code.
_PAIRS: Final = """
ory:ori az-cyrl:aze_cyrl de-latf:frk ku:kmr nb:nor nn:nor sr-latn:srp_latn tl:fil uz-cyrl:uzb_cyrl zh:chi_sim
zh-hans:chi_sim zh-hant:chi_tra zh-hk:chi_tra zh-mo:chi_tra zh-tw:chi_tra pa-arab:script/Arabic
bho:script/Devanagari brx:script/Devanagari doi:script/Devanagari kok:script/Devanagari mai:script/Devanagari
"""
_CODES: Final = THREE_LETTER_CODES | dict(pair.split(":") for pair in _PAIRS.split())


def tesseract_codes(language: str, installed: Collection[str] = ()) -> tuple[str, ...]:
    """Of a tag, a code of Tesseract's own, or several joined by "+". English if there is none."""
    tags = re.findall(r"[^+,\s]+", language)
    return tuple(dict.fromkeys(_code(tag, installed) for tag in tags)) or ("eng",)


def _code(tag: str, installed: Collection[str]) -> str:
    known = {name.lower(): name for name in installed}
    parts = re.split("[-_]", tag.lower())
    code = known.get(tag.lower()) or _CODES.get("-".join(parts[:2])) or _CODES.get(parts[0])
    if code:
        # Debian keeps the data of whole scripts among the languages, and the others in a folder.
        return known.get(code.lower().removeprefix("script/"), code)
    if re.fullmatch(r"[a-z]{3}(_[a-z]+)*|script/\w+", tag, re.IGNORECASE):
        return tag if "/" in tag else tag.lower()
    if len(parts[0]) == 3 and parts[0].isalpha():
        return parts[0]
    raise InputError(f"Tesseract knows no language “{tag}”. Give a tag such as hi, ta or hi+en.")
