"""Single values as XML text, exactly."""

import base64
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from annotators.core.errors import InputError
from annotators.core.files.decoding import shortened
from annotators.core.files.encoding import numbers_text
from annotators.core.limits import MAX_COORDINATE

# XML cannot hold most control characters at all. They are spelt _x001B_, as in office documents.
_UNWRITABLE: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4})")
_SPELT: Final = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_TRUTH: Final = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Scalar:
    # The name of its type in XML Schema.
    name: str
    to_text: Callable[[Any], str]
    from_text: Callable[[str], Any]
    expected: str
    choices: tuple[str, ...] = ()

    def parse(self, text: str, what: str) -> Any:
        try:
            return self.from_text(text)
        except (ValueError, KeyError) as error:
            raise InputError(f"“{what}” is “{shortened(text)}”, which is not {self.expected}.") from error


def escape(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape(text: str) -> str:
    return _SPELT.sub(lambda match: chr(int(match[1], 16)), text)


def _float(text: str, limit: float = math.inf) -> float:
    value = float(text)
    if not math.isfinite(value) or abs(value) > limit or "_" in text:
        raise ValueError(text)
    return value


def _integer(text: str) -> int:
    value = int(text)
    if not -(2**63) <= value < 2**64 or "_" in text:
        raise ValueError(text)
    return value


STRING: Final = Scalar("string", escape, unescape, "text")
BOOLEAN: Final = Scalar(
    "boolean", lambda value: str(value).lower(), lambda text: _TRUTH[text.strip().lower()], "true or false"
)
INTEGER: Final = Scalar("integer", str, _integer, "a whole number")
DOUBLE: Final = Scalar("double", numbers_text, _float, "a number")
COORDINATE: Final = Scalar(
    "double",
    numbers_text,
    lambda text: _float(text, MAX_COORDINATE),
    f"a number within ±{MAX_COORDINATE:,.0f}",
)
BYTES: Final = Scalar(
    "base64Binary", lambda data: base64.b64encode(data).decode(), base64.b64decode, "Base64"
)
