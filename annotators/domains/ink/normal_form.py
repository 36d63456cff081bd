"""One form for the different ways to write the same expression."""

from typing import Final

from annotators.domains.ink.signs import PRIME, WITH_LIMITS, class_of
from annotators.domains.ink.tree import Node, Row, rows_within

_SPELLED_OUT: Final = {
    **{tuple(name): "\\" + name for name in ("sin", "cos", "tan", "lim", "log")},
    (".", ".", "."): r"\ldots",
}
# CROHME has one class for both dots.
_SAME: Final = {r"\cdot": ".", "·": "."}


def with_classes(row: Row) -> Row:
    """Changes the row: aliases become classes, and "s", "i", "n" become one symbol."""
    for inner, _ in rows_within(row):
        joined: Row = []
        for node in inner:
            node.label = _SAME.get(node.label) or class_of(node.label)
            joined.append(node)
            name = _SPELLED_OUT.get(tuple(last.label for last in joined[-3:]))
            if name and not (joined[-3].rows or joined[-2].rows):
                joined[-3:] = [Node(name, joined[-3].id, node.rows)]
        inner[:] = joined
    return row


def normalised(row: Row) -> Row:
    """Changes the row as `with_classes` does. Limits become scripts, and primes lead their base's Sup."""
    for inner, _ in rows_within(with_classes(row)):
        kept: Row = []
        primes: dict[Node, Row] = {}
        for node in inner:
            if node.label in WITH_LIMITS:
                for limit, script in (("Below", "Sub"), ("Above", "Sup")):
                    if limit in node.rows:
                        node.rows.setdefault(script, []).extend(node.rows.pop(limit))
            if node.label == PRIME and kept and kept[-1].label != PRIME:
                primes.setdefault(kept[-1], []).append(Node(PRIME, node.id))
                for relation, hanging in node.rows.items():
                    kept[-1].rows.setdefault(relation, []).extend(hanging)
            else:
                kept.append(node)
        for base, raised in primes.items():
            base.rows["Sup"] = raised + base.rows.get("Sup", [])
        inner[:] = kept
    return row
