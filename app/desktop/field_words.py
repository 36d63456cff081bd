"""Advice names flags of the command line. In the window, it names the dialogs' fields."""

import re
from typing import Final

_FIELDS: Final = {
    "into": "Name clashes",
    "replace": "Name clashes",
    "scale": "Scale to the new image",
    "dpi": "PDF pages",
    "model": "Contents",
    "coco-ids": "COCO ids",
    "map-label": "the Labels tab",
    "map-author": "the Authors tab",
}
_FLAG: Final = re.compile(rf"\(--({'|'.join(_FIELDS)})(?: [^()]*)?\)")
_PHRASES: Final = {
    " (--into), or replace": ", or replace",
    "its folder (--into)": "its folder",
    "with --format images": "with the format “Images only”",
    "with --format inkml": "with the format “InkML”",
    "with --format.": "under Format.",
    "with --result-format.": "as the results’ format.",
    "with --level.": "under Level.",
    "(see --level)": "(see Level)",
    "with --turn-sideways": "with “Turn shapes that were drawn on a photo lying sideways”",
    "use --icdar-variant 2015": "choose the format ICDAR and the kind 2015",
    "use --icdar-variant mlt": "choose the format ICDAR and the kind MLT",
    "Use --voc-origin 1": "Choose “VOC counts from 1”",
    "or --voc-origin 0": "or “VOC counts from 0”",
    "use --plain": "tick “Plain text”",
    "as in --image-size ": "as in ",
}


def without_flags(message: str) -> str:
    if "--" not in message:
        return message
    for old, new in _PHRASES.items():
        message = message.replace(old, new)
    return _FLAG.sub(lambda found: f"(see {_FIELDS[found[1]]})", message)
