"""Text, numbers, XML and JSON as every writer spells them."""

import html
import json
import re
from typing import Final

from lxml import etree

NOT_XML: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Those, and tabs and line breaks.
NOT_IN_A_LINE: Final = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    """A character that XML cannot hold becomes U+FFFD."""
    return NOT_XML.sub("\ufffd", text)


def escaped(text: str) -> str:
    """As one line of XML or HTML."""
    return html.escape(NOT_IN_A_LINE.sub(" ", text))


def numbers_text(*values: float) -> str:
    """The shortest digits that read back as the same floats, parted by spaces."""
    return " ".join(repr(float(value)).removesuffix(".0") for value in values)


def xml_bytes(root: etree._Element) -> bytes:
    body = etree.tostring(root, encoding="utf-8", pretty_print=True)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + body


def json_bytes(value: object, *, indent: int | None = 2, ascii_only: bool = False) -> bytes:
    return json.dumps(value, ensure_ascii=ascii_only, indent=indent).encode(errors="replace")
