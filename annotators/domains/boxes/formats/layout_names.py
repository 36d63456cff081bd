"""How PAGE, ALTO and hOCR name languages, scripts, directions and kinds of region."""

import re
from typing import Final

from annotators.domains.boxes.languages import TAG_BY_NAME

_TAG: Final = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")

# By ISO 15924 code. Since 2016 PAGE writes both, as in "Latn - Latin".
SCRIPT_NAMES: Final = {
    "Arab": "Arabic",
    "Beng": "Bengali",
    "Cyrl": "Cyrillic",
    "Deva": "Devanagari (Nagari)",
    "Ethi": "Ethiopic",
    "Grek": "Greek",
    "Gujr": "Gujarati",
    "Guru": "Gurmukhi",
    "Hebr": "Hebrew",
    "Hans": "Han (Simplified variant)",
    "Hant": "Han (Traditional variant)",
    "Knda": "Kannada",
    "Latf": "Latin (Fraktur variant)",
    "Latn": "Latin",
    "Mlym": "Malayalam",
    "Orya": "Oriya",
    "Sinh": "Sinhala",
    "Taml": "Tamil",
    "Telu": "Telugu",
    "Thai": "Thai",
}
_OLD_SCRIPTS: Final = {name: code for code, name in SCRIPT_NAMES.items()} | {
    "Devangari": "Deva",
    "Devanagari": "Deva",
    "Chinese-simplified": "Hans",
    "Chinese-traditional": "Hant",
}

DIRECTIONS: Final = {"ltr": "left-to-right", "rtl": "right-to-left", "ttb": "top-to-bottom"}

# The label of each of PAGE's regions that is not text.
REGIONS: Final = {
    re.sub("(?<=.)(?=[A-Z])", " ", kind).lower(): f"{kind}Region"
    for kind in (
        *("Image", "LineDrawing", "Graphic", "Table", "Chart", "Map", "Separator", "Maths", "Chem"),
        *("Music", "Advert", "Noise", "Unknown"),
    )
}


def is_language_tag(text: str) -> bool:
    return bool(_TAG.fullmatch(text))


def language_tag(stated: str) -> str:
    """Gives "hi" for "Hindi" or "hin", and nothing for what names no known language."""
    stated = stated.strip()
    first = re.split("[_+]", stated)[0]
    return TAG_BY_NAME.get(first.lower()) or (first if is_language_tag(first) else "")


def script_code(stated: str) -> str:
    return _OLD_SCRIPTS.get(stated) or stated.partition(" - ")[0]
