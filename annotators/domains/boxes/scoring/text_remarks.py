"""Where a recognised text departs from the true one: word by word, and character by character."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Final

from annotators.core.document import Document
from annotators.core.metrics import Parameters
from annotators.core.remarks import NOTHING, Case, Confusions, Kind, Remark, quoted
from annotators.domains.boxes.scoring import edit_distance
from annotators.domains.boxes.shapes import Thing
from annotators.domains.boxes.structure import readable_children_of, text_of

CHARACTERS: Final = "Characters"
_SPACE: Final = "(space)"


def character_pairs(truth: str, result: str) -> Counter[tuple[str, str]]:
    """By cluster, along one of the shortest ways from one text to the other."""
    from rapidfuzz.distance import Levenshtein

    true, given = (
        [_SPACE if one == " " else one for one in edit_distance.clusters(t)] for t in (truth, result)
    )
    pairs = Counter[tuple[str, str]]()
    for step in Levenshtein.opcodes(true, given):
        sides = true[step.src_start : step.src_end], given[step.dest_start : step.dest_end]
        pairs.update(zip_longest(*sides, fillvalue=NOTHING))
    return pairs


def confusions(case: Case) -> Confusions:
    return {CHARACTERS: character_pairs(case.tally.truth, case.tally.result)}


def remarks(case: Case) -> Iterator[Remark]:
    from rapidfuzz.distance import Levenshtein

    true, given = case.tally.truth.split(), case.tally.result.split()
    words = list(_words(case.document, case.parameters))
    owners = [thing for _, thing in words] if [word for word, _ in words] == true else [None] * len(true)
    for step in Levenshtein.opcodes(true, given):
        ours, theirs = range(step.src_start, step.src_end), given[step.dest_start : step.dest_end]
        if step.tag == "insert":
            after = f" after {quoted(true[step.src_start - 1])}" if step.src_start else ""
            yield Remark("false", quoted(" ".join(theirs)) + after)
            continue
        kind: Kind = "right" if step.tag == "equal" else "missed" if step.tag == "delete" else "wrong"
        for owner, group in groupby(ours, key=owners.__getitem__):
            places = list(group)
            text = quoted(" ".join(true[at] for at in places))
            if kind == "wrong":
                text += f" read as {quoted(' '.join(theirs[at - ours.start] for at in places))}"
            yield Remark(
                kind, text, owner.marks(case.document) if owner else (), (), owner.id if owner else ""
            )


def _words(document: Document, parameters: Parameters) -> Iterator[tuple[str, Thing]]:
    """Each word of the page's text, with the smallest element that holds it."""
    children = readable_children_of(document)

    def split(thing: Thing) -> list[str]:
        return edit_distance.prepared(text_of(thing, children), parameters).split()

    waiting = children.get(None, [])[::-1]
    while waiting:
        thing = waiting.pop()
        own, parts = split(thing), children.get(thing.id, [])
        if not own or own == [word for part in parts for word in split(part)]:
            waiting += parts[::-1]
        else:
            yield from ((word, thing) for word in own)
