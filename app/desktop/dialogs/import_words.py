"""An import's advice names flags of the command line. In the window, it names the dialog's fields."""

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


def without_flags(message: str) -> str:
    for old, new in ((" (--into), or replace", ", or replace"), ("its folder (--into)", "its folder")):
        message = message.replace(old, new)
    return _FLAG.sub(lambda found: f"(see {_FIELDS[found[1]]})", message)
