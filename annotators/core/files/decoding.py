"""Bytes to text, XML, JSON and numbers, in the ways that people's programs really save them."""

import codecs
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Final, TypeAlias

from lxml import etree

from annotators.core.errors import InputError
from annotators.core.limits import (
    MAX_ATTRIBUTES,
    MAX_COORDINATE,
    MAX_JSON_LISTS,
    MAX_JSON_VALUES,
    MAX_LINE_LENGTH,
    MAX_LINES,
    MAX_NESTING,
    MAX_TAGS_AND_ATTRIBUTES,
)
from annotators.core.report import Report

Node: TypeAlias = etree._Element

NO_MEMORY: Final = "There is not enough memory for this file."

# What office programs save when nobody tells them otherwise, at times under the name of a text file.
_OFFICE_STARTS: Final = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf1")
_BYTE_ORDER_MARKS: Final = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_DECLARED_ENCODING: Final = re.compile(rb"""\s*<\?xml[^>]{0,80}encoding\s*=\s*["']([\w.-]+)""")
_DECLARATION: Final = re.compile(r"\s*<\?xml\s[^>]*\?>")
_ROOT_TAG: Final = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)", re.DOTALL)
_JSON_KEY: Final = re.compile(r"""["']([A-Za-z_]{1,24})["']\s*:""")
_JSON_GAP: Final = re.compile(r"[\s,:]*")
_TOO_DEEP: Final = etree.XPath(f"boolean({'/*' * (MAX_NESTING + 1)})")
_CHUNK: Final = 1 << 20
_CROWDED: Final = etree.XPath(f"boolean(/descendant::*/@*[{MAX_ATTRIBUTES + 1}])")
_XML_NO_MEMORY: Final = 2
_NESTING_MESSAGE: Final = f"The file is nested more than {MAX_NESTING} deep, which is the limit."
_DECIMAL_COMMA: Final = re.compile(r"[-+]?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?")
_THOUSANDS: Final = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def decode_text(data: bytes, where: str, report: Report) -> str:
    """For a file that is read line by line. With "\\n" for every kind of line end."""
    text = decode_markup(data, where, report)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"The file has more than {MAX_LINES:,} lines, which is the limit.", where)
    start = 0
    while len(text) - start > MAX_LINE_LENGTH:
        if (end := text.rfind("\n", start, start + MAX_LINE_LENGTH + 1)) < 0:
            message = f"The line has more than {MAX_LINE_LENGTH:,} characters, which is the limit."
            raise InputError(message, f"{where}:{text.count(chr(10), 0, start) + 1}")
        start = end + 1
    return text


def decode_markup(data: bytes, where: str, report: Report) -> str:
    """For XML, HTML and JSON, whose lines may be as many and as long as they like."""
    if data.startswith(_OFFICE_STARTS):
        raise InputError("This is an office program's own format. Save it as CSV or plain text.", where)
    try:
        return _decoded(data, where, report)
    except MemoryError as error:
        raise InputError(NO_MEMORY, where) from error


def _decoded(data: bytes, where: str, report: Report) -> str:
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        if encoding != "utf-8" or data.startswith(codecs.BOM_UTF8):
            raise InputError(f"The text is not valid {encoding}. Save the file as UTF-8.", where) from error
        text = data.decode("cp1252", errors="replace")
        report.tally(
            where, "Not UTF-8, so read as Windows-1252. If letters look wrong, save the file as UTF-8."
        )
    # Old editors end a file with Ctrl+Z.
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number. A list of all would take many times the text's memory."""
    start, first = 0, 1
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        lines = text[start:end].split("\n")
        yield from ((number, line) for number, line in enumerate(lines, first) if line.strip())
        start, first = end, first + len(lines) - 1


def has_more_lines(text: str, most: int) -> bool:
    """Blank ones do not count."""
    return text.count("\n") >= most and next(islice(filled_lines(text), most, None), None) is not None


def decode_start(data: bytes) -> str:
    """The first bytes of a file, well enough to tell what kind it is."""
    try:
        encoding = _encoding(data)
        if encoding == "utf-8" and not data.startswith(codecs.BOM_UTF8):
            # The last letter may be cut in two, which is no sign of another encoding.
            return codecs.utf_8_decode(data, "strict", False)[0]
        return data.decode(encoding, errors="replace").lstrip("\ufeff")
    except (UnicodeError, LookupError):
        return data.decode("cp1252", errors="replace")


def _encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:64]
    if start[1::2].count(0) > len(start) / 4 and not start[::2].count(0):
        return "utf-16-le"
    if start[::2].count(0) > len(start) / 4 and not start[1::2].count(0):
        return "utf-16-be"
    declared = _DECLARED_ENCODING.match(data[:256])
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    if declared and not declared[1].lower().startswith((b"utf", b"unicode", b"us-ascii", b"ascii")):
        return declared[1].decode()
    return "utf-8"


def root_tag(start: str) -> str:
    return next((match[1].lower() for match in _ROOT_TAG.finditer(start) if match[1]), "")


def json_keys(start: str) -> frozenset[str]:
    return frozenset(_JSON_KEY.findall(start))


def parse_xml(data: bytes, where: str, report: Report) -> Node:
    return parse_xml_text(decode_markup(data, where, report), where)


def with_plain_tags(root: Node) -> Node:
    """Changes them to lower case without namespaces, of which every version of a format has its own."""
    for node in root.iter():
        if "}" in (tag := node.tag) or not tag.islower():
            with suppress(ValueError):
                node.tag = tag_of(node).lower()
    return root


def tag_of(node: Node) -> str:
    return str(node.tag).rpartition("}")[2]


def check_tag_count(text: str, where: str) -> None:
    if text.count("<") - text.count("</") + text.count("=") > MAX_TAGS_AND_ATTRIBUTES:
        message = f"The file has more than {MAX_TAGS_AND_ATTRIBUTES:,} tags and attributes"
        raise InputError(f"{message}, which is the limit.", where)


def parse_xml_text(text: str, where: str, nesting: int = MAX_NESTING) -> Node:
    if not text or text.isspace():
        raise InputError("The file is empty.", where)
    check_tag_count(text, where)
    if declaration := _DECLARATION.match(text):
        text = "\n" * declaration[0].count("\n") + text[declaration.end() :]
    if "<!DOCTYPE" in text and "<!ENTITY" in text:
        raise InputError("The file declares XML entities, which are not allowed. Remove its DOCTYPE.", where)
    # Without entities nothing can grow, so long texts such as masks are safe to allow.
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        # CROHME's ids, such as "(_1", are not legal ones.
        collect_ids=False,
    )
    too_deep = InputError(f"The file is nested more than {nesting:,} deep, which is the limit.", where)
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except MemoryError as error:
        raise InputError(NO_MEMORY, where) from error
    except etree.XMLSyntaxError as error:
        if getattr(error, "code", None) == _XML_NO_MEMORY:
            raise InputError(NO_MEMORY, where) from error
        if "Excessive depth" in (error.msg or ""):
            raise too_deep from error
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg or "").strip()
        raise InputError(f"This is not well-formed XML ({cause}).", f"{where}:{error.lineno}") from error
    if _TOO_DEEP(root) and _is_deeper(root, nesting):
        raise too_deep
    # lxml takes quadratic time to list them.
    if text.count("=") > MAX_ATTRIBUTES and _CROWDED(root):
        raise InputError(f"A tag has more than {MAX_ATTRIBUTES:,} attributes, which is the limit.", where)
    if "<!DOCTYPE" in text and any(not isinstance(node.tag, str) for node in root.iter()):
        raise InputError("The file uses XML entities, which are not allowed.", where)
    return root


def _is_deeper(root: Node, nesting: int) -> bool:
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > nesting:
            return True
    return False


def _check_value_count(text: str, where: str) -> None:
    if text.count("[") + text.count("{") > MAX_JSON_LISTS:
        message = f"The file has more than {MAX_JSON_LISTS:,} lists and objects, which is the limit."
        raise InputError(message, where)
    if text.count(",") > MAX_JSON_VALUES:
        raise InputError(f"The file has more than {MAX_JSON_VALUES:,} values, which is the limit.", where)


class JsonFile:
    """A JSON object that can tell on which line an entry of one of its lists stands."""

    def __init__(self, data: bytes, where: str, report: Report) -> None:
        self.where = where
        self._text = decode_markup(data, where, report)
        if not self._text or self._text.isspace():
            raise InputError("The file is empty.", where)
        _check_value_count(self._text, where)
        try:
            value = json.loads(self._text, strict=False)
        except json.JSONDecodeError as error:
            raise InputError(f"This is not valid JSON ({error.msg}).", f"{where}:{error.lineno}") from error
        except MemoryError as error:
            raise InputError(NO_MEMORY, where) from error
        except RecursionError as error:
            raise InputError(_NESTING_MESSAGE, where) from error
        except ValueError as error:
            raise InputError("The file holds a number with too many digits.", where) from error
        self.value: Any = value

    def entries(self, key: str) -> Sequence[Any]:
        entries = self.value.get(key)
        if not isinstance(entries, list | None):
            raise InputError(f"“{key}” must be a list.", self.where)
        return entries or []

    def place(self, key: str, index: int) -> str:
        return f"{self.where}:{self._lines[key][index]}"

    @cached_property
    def _lines(self) -> dict[str, list[int]]:
        # The parser keeps no positions, so the text is walked again, and only if something is wrong.
        text, decode = self._text, json.JSONDecoder(strict=False).raw_decode

        def skip(at: int) -> int:
            gap = _JSON_GAP.match(text, at)
            return gap.end() if gap else at

        lines: dict[str, list[int]] = {}
        line, counted, at = 1, 0, skip(skip(0) + 1)
        while text[at] != "}":
            key, at = decode(text, at)
            at, lines[key] = skip(at), []
            if text[at] != "[":
                at = skip(decode(text, at)[1])
                continue
            at = skip(at + 1)
            while text[at] != "]":
                line, counted = line + text.count("\n", counted, at), at
                lines[key].append(line)
                at = skip(decode(text, at)[1])
            at = skip(at + 1)
        return lines


def number(value: object, what: str) -> float:
    """A coordinate or the like, from JSON or from text."""
    result = math.nan
    if isinstance(value, str):
        # Nearly all are plain, and a large set has millions.
        try:
            if abs(plain := float(value)) <= MAX_COORDINATE and "_" not in value:
                return plain
        except ValueError:
            pass
        text = value.strip().replace("−", "-")
        if _THOUSANDS.fullmatch(text):
            raise InputError(f"{what} is “{text}”, which can be read in two ways. Write it without a comma.")
        with suppress(ValueError):
            if "_" not in text:
                result = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        result = math.inf if abs(value) > MAX_COORDINATE else float(value)
    if abs(result) <= MAX_COORDINATE:
        return result
    if value is None or value == "":
        raise InputError(f"{what} is missing.")
    shown = shortened(value)
    if math.isnan(result):
        raise InputError(f"{what} is “{shown}”, which is not a number.")
    raise InputError(f"{what} is {shown}; the limit is ±{MAX_COORDINATE:,.0f}.")


def whole_number(value: object, what: str) -> int:
    result = number(value, what)
    if not result.is_integer():
        raise InputError(f"{what} is {result:g}, which is not a whole number.")
    return int(result)


def stated_size(width: object, height: object) -> tuple[int, int]:
    """(0, 0) where a file leaves the size out or garbles it: the pixels have the last word anyway."""
    try:
        size = round(number(width, "The width")), round(number(height, "The height"))
    except InputError:
        return 0, 0
    return size if min(size) > 0 else (0, 0)


def shortened(value: object) -> str:
    """A value from a file, fit to be quoted in a message."""
    if isinstance(value, list | dict):
        return "[…]" if isinstance(value, list) else "{…}"
    text = "".join(letter if letter.isprintable() else "\ufffd" for letter in str(value)[:61])
    return text if len(text) <= 60 else f"{text[:60]}…"
