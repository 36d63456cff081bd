"""What PAGE and ALTO have no field for, in the syntax of PAGE's `custom`: `name {key:value;}`."""

import json
import re
from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.files.decoding import number, shortened
from annotators.domains.boxes.formats.fields import a_flag, a_group, values_of
from annotators.domains.boxes.shapes import LEVELS, Level

Notes: TypeAlias = dict[str, dict[str, str]]

OWN: Final = "truthmark"
ATTRIBUTES: Final = "truthmark_attributes"
# Starts the id of a parent that only the format asks for. Editors keep ids, even where they drop notes.
MADE_UP: Final = "truthmark_wrapper_"

_SPECIAL: Final = re.compile(r"[\\{}:;\s\x00-\x1f\ufffe\uffff]")
_ESCAPE: Final = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")


def parse_notes(text: str) -> Notes:
    notes: Notes = {}
    for group in text.split("}"):
        name, brace, body = group.partition("{")
        if brace:
            pairs = (pair.partition(":") for pair in body.split(";"))
            notes.setdefault(
                name.strip(), {_plain(key): _plain(value) for key, colon, value in pairs if colon}
            )
    return notes


def notes_text(notes: Notes) -> str:
    bodies = {
        name: " ".join(f"{_escaped(key)}:{_escaped(value)};" for key, value in pairs.items())
        for name, pairs in notes.items()
    }
    return " ".join(f"{name} {{{body}}}" for name, body in bodies.items() if body)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _plain(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text.strip())


def noted_values(values: Mapping[str, Value]) -> dict[str, str]:
    """As JSON, so that the text "1" and the number 1 stay apart."""
    return {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}


def values_in(notes: Notes) -> dict[str, Value]:
    try:
        values = {name: json.loads(text) for name, text in notes.get(ATTRIBUTES, {}).items()}
    except (ValueError, RecursionError) as error:
        raise InputError(f"A value in {ATTRIBUTES} is not valid JSON.") from error
    return values_of(values, ATTRIBUTES)


def fields_in(notes: Notes) -> dict[str, Any]:
    """The fields of a shape that its notes state."""
    own, fields = notes.get(OWN, {}), dict[str, Any]()
    for key, text in own.items():
        if key in ("id", "label", "suggested_by"):
            fields[key] = text
        elif key in ("dont_care", "pending"):
            fields[key] = a_flag(text, key)
        elif key in ("orientation_degrees", "scale", "confidence"):
            fields[key] = number(text, key)
        elif key == "group":
            fields[key] = a_group(text)
        elif key in ("level", "direction"):
            if text not in ("none", *(LEVELS if key == "level" else ("ltr", "rtl", "ttb"))):
                raise InputError(f"“{shortened(text)}” is no {key}.")
            fields[key] = "" if text == "none" else text
    return fields


def implied_level(label: str, tier: Level) -> Level:
    """What a reader gives an element with this label in this place, if no note says otherwise."""
    if not tier and label.lower() in LEVELS:
        return "block"
    return "" if label.lower() == tier else tier
