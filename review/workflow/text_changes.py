"""How two versions of a text differ, line by line and within a line word by word."""

import re
from collections.abc import Iterator, Sequence
from typing import Final, Literal, NamedTuple, TypeAlias

Piece: TypeAlias = tuple[str, bool]

_WORDS: Final = re.compile(r"\s+|[.,;:!?]|[^\s.,;:!?]+")
_LEAST_ALIKE: Final = 0.5
_NEARBY: Final = 8
# Matching costs the product of two lengths. Beyond this, one text simply replaces the other.
_MOST_PAIRS: Final = 400_000_000


class Line(NamedTuple):
    # A "heading" says where the lines after it stand, and "kept" is the line before or after them.
    kind: Literal["added", "removed", "kept", "heading", "gap"]
    # Its text, in pieces. Those that differ from the line that it replaces, or is replaced by, are True.
    pieces: tuple[Piece, ...] = ()

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)


def changed_lines(before: str, after: str) -> list[Line]:
    """Blank lines and spaces at a line's end do not count."""
    old, new = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (before, after))
    lines: list[Line] = []
    shown = 0
    for start, end, first, last in _differing(old, new):
        if lines and shown < first - 1:
            lines.append(_plain("kept", new[shown]))
            shown += 1
        if shown < first - 1:
            lines += [Line("gap")] * bool(lines)
            headings = (
                [] if _is_heading(new[first - 1]) else list(filter(_is_heading, new[shown : first - 1]))
            )
            lines += [_plain("heading", one) for one in headings[-1:]]
        if shown < first:
            lines.append(_plain("heading" if _is_heading(new[first - 1]) else "kept", new[first - 1]))
        lines += _replaced(old[start:end], new[first:last])
        shown = last
    return lines + [_plain("kept", one) for one in new[shown : shown + 1] if lines]


def as_text(lines: Sequence[Line]) -> str:
    signs = {"added": "+ ", "removed": "- ", "gap": "  …"}
    return "\n".join(signs.get(line.kind, "  ") + line.text for line in lines)


def _differing(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """The ranges of both between the parts that they share."""
    from rapidfuzz.distance import Indel

    numbers = {text: number for number, text in enumerate((*old, *new))}
    coded = [[numbers[text] for text in side] for side in (old, new)]
    shared = Indel.editops(*coded).as_matching_blocks() if len(old) * len(new) <= _MOST_PAIRS else []
    start = first = 0
    for end, last, size in (*((one.a, one.b, one.size) for one in shared), (len(old), len(new), 0)):
        if (start, first) != (end, last) and list(old[start:end]) != list(new[first:last]):
            yield start, end, first, last
        start, first = end + size, last + size


def _replaced(old: Sequence[str], new: Sequence[str]) -> list[Line]:
    removed, added = [_plain("removed", one) for one in old], [_plain("added", one) for one in new]
    for at, partner in _partners(old, new):
        pair = (old[at], new[partner])
        words = [_WORDS.findall(text) for text in pair]
        ranges = list(_differing(*words))
        marked = [{n for one in ranges for n in range(*one[side : side + 2])} for side in (0, 2)]
        sides = [
            tuple((word, n in own) for n, word in enumerate(side))
            for side, own in zip(words, marked, strict=True)
        ]
        kept = sum(len(word) for side in sides for word, differs in side if not differs and word.strip())
        if kept >= _LEAST_ALIKE * sum(len("".join(text.split())) for text in pair):
            removed[at], added[partner] = Line("removed", sides[0]), Line("added", sides[1])
    return [*removed, *added]


def _partners(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each old line with the nearby new one that shares the most words with it."""
    words, start = [set(re.findall(r"\w+", text)) for text in new], 0
    for at, text in enumerate(old):
        own = set(re.findall(r"\w+", text))
        shares = {
            n: len(own & words[n]) / (len(own | words[n]) or 1)
            for n in range(start, min(start + _NEARBY, len(new)))
        }
        best = max(shares, key=shares.__getitem__, default=None)
        if best is not None and shares[best] >= _LEAST_ALIKE / 2:
            yield at, best
            start = best + 1


def _plain(kind: Literal["added", "removed", "kept", "heading"], text: str) -> Line:
    return Line(kind, ((text, False),))


def _is_heading(line: str) -> bool:
    return bool(re.match("#{1,6} ", line))
