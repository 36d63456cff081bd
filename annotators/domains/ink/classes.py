"""The 101 symbol classes of CROHME, and how each is shown."""

from typing import Final

from annotators.core.labels import LabelSet

_SIGNS: Final = {
    r"\{": "{",
    r"\}": "}",
    r"\pm": "±",
    r"\times": "×",
    r"\div": "÷",
    r"\neq": "≠",
    r"\lt": "<",
    r"\gt": ">",
    r"\leq": "≤",
    r"\geq": "≥",
    r"\rightarrow": "→",
    r"\in": "∈",
    r"\exists": "∃",
    r"\forall": "∀",
    r"\prime": "\u2032",
    r"\ldots": "…",
    r"\infty": "∞",
    r"\sqrt": "√",
    r"\sum": "∑",
    r"\int": "∫",
    r"\alpha": "\u03b1",
    r"\beta": "β",
    r"\gamma": "\u03b3",
    r"\theta": "θ",
    r"\lambda": "λ",
    r"\mu": "μ",
    r"\pi": "π",
    r"\sigma": "\u03c3",
    r"\phi": "ϕ",
    r"\Delta": "Δ",
    r"\sin": "sin",
    r"\cos": "cos",
    r"\tan": "tan",
    r"\lim": "lim",
    r"\log": "log",
}
# The digits come first and in keyboard order, so that the keys for labels 1 to 10 name them.
CLASSES: Final = (*"1234567890abcdefghijklmnopqrstuvwxyzABCEFGHILMNPRSTVXY+-=/!,.()[]|", *_SIGNS)
LABELS: Final = LabelSet.named(CLASSES)
# Other spellings that people and files use.
ALIASES: Final = {
    **{sign: name for name, sign in _SIGNS.items()},
    "'": r"\prime",
    r"\frac": "-",
    r"\le": r"\leq",
    r"\ge": r"\geq",
    r"\ne": r"\neq",
    r"\to": r"\rightarrow",
    r"\dots": r"\ldots",
    r"\cdots": r"\ldots",
    "COMMA": ",",
}


def glyph(name: str) -> str:
    return _SIGNS.get(name, name)


def is_math(labels: LabelSet) -> bool:
    """False once the label set has been replaced, as for diagrams, which need no layout tree."""
    return not labels or any(label.name in _SIGNS for label in labels.offered)
