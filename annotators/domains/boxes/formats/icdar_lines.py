"""What the lines of ICDAR Robust Reading files mean. No file says, so the whole set has to tell."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from annotators.core.formats import ReadOptions
from annotators.core.report import Progress, Report
from annotators.domains.boxes.formats import separators

DONT_CARE: Final = "###"
# The attribute that holds MLT's ninth field.
SCRIPT: Final = "script"

_SCRIPTS: Final = frozenset(
    {"arabic", "latin", "chinese", "japanese", "korean", "bangla", "hindi", "symbols", "mixed", "none"}
    | {"english", "french", "german", "italian", "bengali", "devanagari", "tamil", "telugu", "kannada"}
    | {"malayalam", "gurmukhi", "punjabi", "odia", "oriya", "gujarati", "marathi", "urdu", "null"}
)
_NUMBER: Final = r"[-+−]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,3})?"
_IS_NUMBER: Final = re.compile(_NUMBER)
_FORMS: Final = {
    count: {
        mark: re.compile(
            rf"\s*+({_NUMBER}(?:\s++{_NUMBER}){{{count - 1}}})(?:\s++(.*))?"
            if mark == " "
            else rf"\s*+({_NUMBER}(?:\s*+[{mark}]\s*+{_NUMBER}){{{count - 1}}})\s*+(?:[{mark}](.*))?",
            re.DOTALL,
        )
        for mark in ", ;|"
    }
    for count in (4, 8)
}
_MIXED_EIGHT: Final = re.compile(rf"\s*+{_NUMBER}(?:[,;|\s]++{_NUMBER}){{7}}(?:[,;|\s]|$)")
_ANY_GAP: Final = r'[^\w.+\-−"#]'
_PARTED_ANYHOW: Final = re.compile(rf"\s*+{_NUMBER}(?:{_ANY_GAP}++{_NUMBER}){{3,7}}{_ANY_GAP}?")
_ALL_QUOTED: Final = re.compile(rf'"{_NUMBER}"([,;|\s])(?:"{_NUMBER}"\1){{2}}"{_NUMBER}"')
_FIRSTS_KEPT: Final = 100
_DECIMAL_COMMA: Final = re.compile(r"[01],[0-9]{1,30}")
_ESCAPE: Final = re.compile(r'\\(["\\])')


class Parts(NamedTuple):
    numbers: list[str]
    rest: str
    # What parts the numbers, and so the fields of the rest too.
    mark: str


def parted(line: str, count: int) -> Parts | None:
    """The first `count` numbers, and the rest of the line."""
    for mark, form in _FORMS[count].items():
        if match := form.fullmatch(line):
            numbers = match[1].replace(mark, " ").split()
            return Parts(numbers, match[2] or "", "\t" if mark == " " and "\t" in match[1] else mark)
    return None


def has_eight_numbers(line: str) -> bool:
    """Even if their separators differ, as with decimal commas."""
    return _MIXED_EIGHT.match(line) is not None


def wrong_separators(line: str) -> str:
    """Says so, if it is they that keep the line from being read."""
    if match := _ALL_QUOTED.match(line):
        return f"The numbers are parted by {separators.named(match[1])}. They must not be in quotes."
    match = _PARTED_ANYHOW.match(line)
    if match is None or numbers_in(line) >= (8 if has_eight_numbers(line) else 4):
        return ""
    marks = [gap.strip(" ")[:1] or " " for gap in _IS_NUMBER.split(match[0].lstrip()) if gap]
    return (
        f"The numbers are parted by {separators.named(marks)}. Use one separator throughout a line "
        "(a comma, semicolon, tab or space), and points for decimals."
    )


def numbers_in(line: str) -> int:
    """8, 4 or 0."""
    return next((count for count in (8, 4) if parted(line, count)), 0)


def first_field(rest: str, mark: str) -> tuple[str, str | None]:
    if mark not in ", ":
        first, found, after = rest.rstrip("\t").partition(mark)
        first = first.strip()
        return first.replace(",", ".") if _DECIMAL_COMMA.fullmatch(first) else first, after if found else None
    first, comma, after = rest.partition(",")
    if _IS_NUMBER.fullmatch(first.strip()) or len(first.split()) < 2:
        return first.strip(), after if comma else None
    # Files that part their numbers by spaces part the confidence so too.
    first, after = rest.split(maxsplit=1)
    return (first, after) if mark == " " or after.startswith('"') else (rest, None)


def is_quoted(text: str) -> bool:
    text = text.strip()
    return len(text) > 1 and text[0] == text[-1] == '"'


def unquoted(text: str) -> str:
    return _ESCAPE.sub(r"\1", text.strip()[1:-1]) if is_quoted(text) else text


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


@dataclass(frozen=True, slots=True)
class Layout:
    numbers: int = 8
    confidence: bool = False
    script: bool = False


class Signs(NamedTuple):
    """Counts of what the lines of one file look like."""

    by_numbers: dict[int, int]
    seen: dict[str, int]
    # The first few values of the field after the corners.
    firsts: list[str]


def signs_in(lines: Iterable[str], progress: Progress) -> Signs:
    found = Signs({8: 0, 4: 0, 0: 0}, {}, [])
    for line in lines:
        progress.check()
        parts = parted(line, 8) or parted(line, 4)
        found.by_numbers[len(parts.numbers) if parts else 0] += 1
        if not parts or not parts.rest.strip():
            continue
        first, after = first_field(parts.rest, parts.mark)
        value = float(first.replace("−", "-")) if _IS_NUMBER.fullmatch(first) else None
        signs = {
            "rest": True,
            "two fields": after is not None,
            # Unlike the "1,250" and "STRAPS," that are one word each.
            "word second": bool(after and after.strip() and not after[0].isdigit()),
            "script first": first.lower() in _SCRIPTS and after is not None,
            "script second": first_field(after or "", parts.mark)[0].lower() in _SCRIPTS,
            "number": value is not None,
            "share": value is not None and 0 <= value <= 1,
            "fraction": value is not None and not first.isdigit(),
        }
        for sign, holds in signs.items():
            if holds:
                found.seen[sign] = found.seen.get(sign, 0) + 1
        if len(found.firsts) < _FIRSTS_KEPT and first not in found.firsts:
            found.firsts.append(first)
    return found


@dataclass
class Evidence:
    """The signs of all the files of a set."""

    by_numbers: Counter[int] = field(default_factory=Counter)
    seen: Counter[str] = field(default_factory=Counter)
    firsts: set[str] = field(default_factory=set)

    def add(self, signs: Signs) -> None:
        self.by_numbers.update(signs.by_numbers)
        self.seen.update(signs.seen)
        for first in signs.firsts:
            if len(self.firsts) < _FIRSTS_KEPT:
                self.firsts.add(first)

    def decide(self, options: ReadOptions, results: bool, where: str, report: Report) -> Layout:
        variant, confidence = options.icdar_variant, options.confidences
        boxes = variant == "2013" if variant else self.by_numbers[4] > self.by_numbers[8]
        if confidence is None:
            confidence = results and self._has_confidences(where, report)
        if variant or boxes:
            script = variant == "mlt" and (not confidence or self._most("script second"))
        else:
            script = self._most("script second") if confidence else self._has_scripts(where, report)
        return Layout(4 if boxes else 8, confidence, script)

    def _most(self, sign: str) -> bool:
        return self.seen[sign] * 2 > self.seen["rest"]

    def _all(self, sign: str) -> bool:
        return self.seen[sign] == self.seen["rest"] > 0

    def _has_confidences(self, where: str, report: Report) -> bool:
        if not self._most("number"):
            return False
        if self._all("share") and self.seen["fraction"]:
            return True
        found = (
            self._most("fraction")
            or self._most("word second")
            or (self._all("share") and self.seen["rest"] > 2)
        )
        taken, other = ("a confidence", "--no-confidences") if found else ("text", "--confidences")
        report.warn(where, f"The number after the corners was read as {taken}. If it is not, use {other}.")
        return found

    def _has_scripts(self, where: str, report: Report) -> bool:
        if self._most("script first"):
            return True
        few = len(self.firsts) * 2 <= min(self.seen["rest"], _FIRSTS_KEPT)
        # Sets made after MLT have names or numbers of their own there, which only repetition gives away.
        named = self.seen["rest"] > 3 and all(map(str.isalnum, self.firsts))
        if few and named and self._all("two fields") and self._most("word second"):
            advice = "If it is part of the text, use --icdar-variant 2015."
            report.warn(where, f"The field after the corners was read as a script, as in MLT. {advice}")
            return True
        if self.seen["script first"]:
            advice = "If the set is MLT, use --icdar-variant mlt."
            report.warn(where, f"Some texts start with a script's name, which was read as text. {advice}")
        return False
