"""What a class or a LaTeX command stands for."""

import unicodedata
from typing import Final

from annotators.domains.ink.classes import ALIASES, CLASSES, glyph

BAR: Final = "-"
ROOT: Final = r"\sqrt"
PRIME: Final = r"\prime"
FUNCTIONS: Final = frozenset(
    "\\" + name
    for names in (
        "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan",
        "log ln lg exp lim min max sup inf det dim deg gcd ker arg",
    )
    for name in names.split()
)
# Their limits are written as scripts, whether they stand beside the sign or over and under it.
WITH_LIMITS: Final = frozenset(
    "\\" + name
    for name in ("sum", "int", "lim", "prod", "oint", "iint", "bigcup", "bigcap", "min", "max", "sup", "inf")
)
_CLASSES: Final = frozenset(CLASSES)


def class_of(label: str) -> str:
    return ALIASES.get(label, label)


def character_of(name: str) -> str | None:
    """The text of a command that is one symbol and takes no argument. None for anything else."""
    if not name.startswith("\\") or len(name) < 2:
        return None
    if name in _CLASSES or name in FUNCTIONS:
        return glyph(name).removeprefix("\\")
    if not name[1:].isalpha():
        return {r"\|": "‖"}.get(name, name[1] if len(name) == 2 and name[1] in "%&#$_" else None)
    if name.startswith((r"\over", r"\under")):
        return None
    from latex2mathml.symbols_parser import convert_symbol

    code = convert_symbol(name)
    character = chr(int(code, 16)) if code else ""
    # Accents are marks.
    return character if character and unicodedata.category(character)[0] in "LNPS" else None
