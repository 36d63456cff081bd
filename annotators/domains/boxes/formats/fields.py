"""What these formats' readers share: loosely typed values, and the mark on unvalidated work."""

import json
import math
from typing import Any, Final

from annotators.core.document import Value
from annotators.core.errors import InputError
from annotators.core.files.decoding import number, shortened, whole_number
from annotators.core.files.gathering import Gathering, check_name, check_text
from annotators.core.samples import Sample
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask
from annotators.domains.boxes.shapes import Shape

# The key or tag that holds the state of an item that is not validated.
UNVALIDATED: Final = "truthmark_unvalidated"

_KEPT: Final = {Circle: "A circle", Line: "A line", Dots: "A set of points", Mask: "A mask"}


def unvalidated_mark(sample: Sample) -> dict[str, str]:
    return {UNVALIDATED: sample.unvalidated} if sample.unvalidated else {}


def add_shape(found: Gathering, shape: Shape) -> None:
    found.add(shape)
    if kind := _KEPT.get(type(shape)):
        found.note(f"{kind} was kept. It can be moved, labelled and exported, but not reshaped.")


def an_object(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object, not “{shortened(value)}”.")
    return value


def a_list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{what} is missing." if value is None else f"{what} must be a list.")
    return value


def a_text(value: object, what: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{what} must be text.")
    return "" if value is None else str(value)


def a_flag(value: object, what: str) -> bool:
    word = a_text(value, what).strip().lower()
    if word not in ("", "0", "0.0", "false", "no", "unspecified", "1", "1.0", "true", "yes"):
        raise InputError(f"{what} is “{shortened(value)}”, which is neither 0 nor 1.")
    return word in ("1", "1.0", "true", "yes")


def a_score(value: object) -> float | None:
    return None if value in (None, "") else number(value, "The score")


def a_group(value: object) -> int | None:
    if type(value) is int and abs(value) < 2**63:
        return value
    return None if value in (None, "") else whole_number(value, "group_id")


def values_of(mapping: object, what: str) -> dict[str, Value]:
    """A JSON object as attributes. What is not a single value is kept as its JSON text."""
    values: dict[str, Value] = {}
    for name, value in an_object(mapping or {}, what).items():
        if value is None or not name.strip():
            continue
        check_name(name)
        plain = isinstance(value, str) or (
            isinstance(value, int | float) and abs(value) < (math.inf if isinstance(value, float) else 2**63)
        )
        values[name] = value if plain else json.dumps(value, ensure_ascii=False)
        check_text(str(values[name]))
    return values
