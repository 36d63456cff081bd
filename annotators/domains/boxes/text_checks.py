"""Faults in typed text that the eye misses. They are only reported: text is stored as typed."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Final, Literal, NamedTuple

from annotators.core.checks import finding_on
from annotators.core.document import Document
from annotators.core.report import Finding, clipped
from annotators.domains.boxes.languages import main_language
from annotators.domains.boxes.shapes import Thing
from annotators.domains.boxes.structure import Children, children_of, language_of, text_of

ZWNJ, ZWJ = "\u200c", "\u200d"
_SHORT_NAMES: Final = {
    ZWNJ: "ZWNJ",
    ZWJ: "ZWJ",
    "\ufeff": "BOM",
    "\xa0": "NBSP",
    "\u200b": "ZWSP",
    "\xad": "SHY",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\u061c": "ALM",
    "\t": "TAB",
    "\r": "CR",
}
# Formatting characters by category, which are drawn all the same, and the space of Chinese and Japanese.
_SEEN: Final = "\n \u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u3000"
_INDIC: Final = frozenset(
    ("DEVANAGARI", "BENGALI", "GURMUKHI", "GUJARATI", "ORIYA", "TAMIL", "TELUGU", "KANNADA", "MALAYALAM")
)
# Others, such as those of Japanese, mix by right.
_KEPT_APART: Final = _INDIC | {"LATIN", "GREEK", "CYRILLIC", "ARABIC"}
# The other Greek letters stand beside Latin ones in units and formulas.
_GREEK_LIKE_LATIN: Final = re.compile(
    "[\u0391\u0392\u0395-\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a5\u03a7\u03bf]"
)
_ONLY_URDU: Final = re.compile("[\u0679\u0688\u0691\u06ba\u06c1\u06d2]")
_URDU_FOR_ARABIC: Final = {"\u064a": "\u06cc", "\u0649": "\u06cc", "\u0643": "\u06a9", "\u0647": "\u06c1"}
# From Devanagari to Odia, the scripts that end a sentence with a danda.
_BAR: Final = re.compile("[\u0900-\u0b7f] ?[|]")
_INNER_COLON: Final = re.compile("[\u0900-\u0963\u0980-\u09e3]:[\u0904-\u0939\u0985-\u09b9]")
_LAST_COLON: Final = re.compile("[\u0900-\u0963]:")
# Bengali's "æ" and Malayalam's half u put a virama after a vowel.
_VIRAMA_AFTER_VOWEL: Final = ("\u0985\u09cd", "\u098f\u09cd", "\u0d41\u0d4d")
_MOST_FAULTS: Final = 3
_LONGEST_QUOTE: Final = 24

_Part = Literal["consonant", "vowel", "vowel sign", "virama", "nukta", "sign", ""]


class Fault(NamedTuple):
    code: str
    # Follows "has".
    what: str


def text_findings(document: Document, dataset_language: str = "") -> Iterator[Finding]:
    written = [thing for thing in document.of_kind(Thing) if thing.text and not thing.dont_care]
    children = children_of(document) if written else {}
    for thing in written:
        language = "" if thing.text.isascii() else language_of(document, thing, dataset_language)
        for fault in faults_in(thing.text, language, fragment=thing.tier == "glyph"):
            yield finding_on(thing, "warning", fault.code, f"has {fault.what}.")
        if thing.id in children and (stale := disagreement(thing, children)):
            yield finding_on(thing, "warning", stale.code, f"has {stale.what}.")


def disagreement(thing: Thing, children: Children) -> Fault | None:
    """Between its own text and that of its parts, if they all have some. Spacing does not count."""
    parts = [part for part in children.get(thing.id, []) if part.tier]
    texts = [text_of(part, children) for part in parts]
    if not (thing.text and parts and all(texts)) or any(part.dont_care for part in parts):
        return None
    own, theirs = (unicodedata.normalize("NFC", "".join(one.split())) for one in (thing.text, "".join(texts)))
    if own == theirs:
        return None
    end = 0
    for number, text in enumerate(texts, start=1):
        start, end = end, end + len(unicodedata.normalize("NFC", "".join(text.split())))
        if own[start:end] != theirs[start:end]:
            return Fault("text-differs", f"other text than its {parts[0].tier} {number}, “{_quoted(text)}”")
    return Fault("text-differs", f"more text than its {parts[0].tier}s")


def faults_in(text: str, language: str = "", *, fragment: bool = False) -> list[Fault]:
    """The first few. A fragment, such as a glyph, may begin with a sign."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return []
    language, found = main_language(language), []
    urdu = language == "ur" or (not language and bool(_ONLY_URDU.search(text)))
    words = re.findall("[^ \n]+", text)
    for number, word in enumerate(words, start=1):
        for code, what in _word_faults(word, urdu, language == "sa", fragment):
            place = f"word {number}, " if len(words) > 1 else ""
            found.append(Fault(code, f"{what} in {place}“{_quoted(word)}”"))
        if len(found) >= _MOST_FAULTS:
            break
    if bar := _BAR.search(text):
        found.append(Fault("look-alike", f"a bar (U+007C) for a danda (U+0964) at character {bar.end()}"))
    return found[:_MOST_FAULTS]


def revealed(text: str) -> str:
    """With a name in the place of each invisible character."""
    return "".join(
        f"⟨{_SHORT_NAMES.get(one, f'U+{ord(one):04X}')}⟩" if is_invisible(one) else one for one in text
    )


def is_invisible(character: str) -> bool:
    return character not in _SEEN and unicodedata.category(character) in ("Cc", "Cf", "Zs", "Zl", "Zp")


def described(character: str) -> str:
    name = unicodedata.name(character, _SHORT_NAMES.get(character, ""))
    return f"U+{ord(character):04X} {name}".strip()


def _quoted(word: str) -> str:
    return revealed(clipped(word, _LONGEST_QUOTE))


@lru_cache(maxsize=20_000)
def _word_faults(word: str, urdu: bool, sanskrit: bool, fragment: bool) -> tuple[Fault, ...]:
    """The first of each kind."""
    # Composed, so that a vowel sign that was typed in its two halves counts as one.
    kinds = (
        ("invisible", _invisible(word)),
        ("mixed-scripts", _mixed(word)),
        ("look-alike", _look_alike(word, urdu, sanskrit)),
        ("broken-sequence", _broken(unicodedata.normalize("NFC", word), fragment)),
    )
    return tuple(Fault(code, what) for code, what in kinds if what)


def _invisible(word: str) -> str:
    for at, character in enumerate(word):
        if character in (ZWJ, ZWNJ):
            if not _joins(word[at - 1 : at], character, word[at + 1 : at + 2]):
                return f"a needless {described(character)}"
        elif is_invisible(character):
            return f"the invisible {described(character)}"
    return ""


def _joins(before: str, joiner: str, after: str) -> bool:
    """Whether it can change what is drawn."""
    if before == joiner:
        return False
    if any(one and unicodedata.combining(one) == 9 for one in (before, after)):
        return True
    if _part(before) in ("consonant", "nukta") and _part(after) == "vowel sign":
        return True
    arabic = [_script(one) == "ARABIC" for one in (before, after)]
    if joiner == ZWNJ:
        return all(arabic)
    return any(arabic) or bool(after and unicodedata.category(after) == "So")


def _mixed(word: str) -> str:
    """Digits and punctuation part a word, as in "PDF-" and a Hindi ending."""
    last = ""
    for character in word:
        script = _script(character)
        if script not in _KEPT_APART:
            last = last if unicodedata.category(character) in ("Mn", "Cf") else ""
            continue
        pair = {script, _script(last)}
        if (
            last
            and len(pair) == 2
            and (pair != {"GREEK", "LATIN"} or _GREEK_LIKE_LATIN.search(last + character))
        ):
            return f"mixed scripts, {described(character)} after {_script(last).title()},"
        last = character
    return ""


def _look_alike(word: str, urdu: bool, sanskrit: bool) -> str:
    for arabic, own in _URDU_FOR_ARABIC.items() if urdu else ():
        if arabic in word:
            return f"{described(arabic)} for Urdu’s U+{ord(own):04X}"
    # Outside Sanskrit, one at the end of a word is as likely to be a true colon.
    if colon := (_LAST_COLON if sanskrit else _INNER_COLON).search(word):
        return f"a colon (U+003A) for a visarga (U+{ord(colon[0][0]) & ~0x7F | 3:04X})"
    return ""


def _broken(word: str, fragment: bool) -> str:
    last = ""
    for character in word:
        part, before = _part(character), _part(last)
        if character in (ZWJ, ZWNJ):
            continue
        attached = before in ("consonant", "nukta") or last == "◌" or last + character in _VIRAMA_AFTER_VOWEL
        if part in ("vowel sign", "virama") and not attached and (last or not fragment):
            after = {"vowel": "an independent vowel", "": "no letter"}.get(before, f"a {before}")
            return f"{described(character)} after {after}"
        last = character
    return ""


@cache
def _script(character: str) -> str:
    """Of a letter or a sign that belongs to one script."""
    if not character or unicodedata.category(character)[0] not in "LM" or "\u0951" <= character <= "\u0954":
        return ""
    return unicodedata.name(character, "").partition(" ")[0]


@cache
def _part(character: str) -> _Part:
    """What it is in an Indic syllable."""
    if _script(character) not in _INDIC:
        return ""
    name = unicodedata.name(character).partition(" ")[2]
    if name.startswith("LETTER"):
        return (
            "vowel" if re.fullmatch(r"LETTER ((SHORT |CANDRA )?[AEIOU]+|VOCALIC \w+)", name) else "consonant"
        )
    if name.startswith("VOWEL SIGN"):
        return "vowel sign"
    return "virama" if name == "SIGN VIRAMA" else "nukta" if name == "SIGN NUKTA" else "sign"
