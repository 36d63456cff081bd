"""Grammars in CROHME's XML form, and whether one accepts a string of LaTeX."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, NamedTuple, TypeAlias

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, parse_xml, tag_of
from annotators.core.report import Report

MAX_GRAMMAR_CHARACTERS: Final = 1_000_000
MAX_RULES: Final = 5_000
MAX_TOKENS: Final = 1_000
# An ambiguous grammar takes cubic time, and the checks run after every edit.
_MAX_STEPS: Final = 2_000_000

_DROPPED: Final = re.compile(r"\$|\\mbox|\\mathrm|\\[ ,;>!]")
_TOKEN: Final = re.compile(r"\\[A-Za-z]+|\\\\(?![A-Za-z])|\\[{}()\[\]|]|\S")


class Part(NamedTuple):
    """A token or a category. They can share a name, as "S" does."""

    name: str
    terminal: bool = False


@dataclass(frozen=True, eq=False)
class Grammar:
    start: Part
    rules: tuple[tuple[Part, tuple[Part, ...]], ...]
    # The rules' numbers by their first part.
    led_by: Mapping[Part, Sequence[int]]
    # The categories with which each category's rules begin.
    openings: Mapping[Part, frozenset[Part]]


@dataclass(frozen=True)
class Verdict:
    accepted: bool
    tokens: tuple[str, ...]
    # How many tokens begin something that the grammar accepts. The next one, if any, is where it stopped.
    reached: int


# A rule's number, how many of its parts are matched, and the position where it began.
_Item: TypeAlias = tuple[int, int, int]


def tokens(latex: str) -> list[str]:
    """As CROHME's checker splits it."""
    return _TOKEN.findall(_DROPPED.sub(" ", latex).replace("&lt;", "<").replace("&gt;", ">"))


@lru_cache(maxsize=8)
def read_grammar(text: str) -> Grammar:
    """The start is the category "S", or else that of the first rule."""
    if len(text) > MAX_GRAMMAR_CHARACTERS:
        raise InputError(f"A grammar can have at most {MAX_GRAMMAR_CHARACTERS:,} characters.")
    body = text.lstrip("\ufeff")
    # The text is decoded already, so a byte order mark overrules whatever encoding it declares.
    root = parse_xml(body.encode("utf-8-sig", errors="replace"), "Grammar", Report())
    if _tag(root) != "grammar":
        raise _fault(root, f"A grammar starts with <grammar>, not with <{_tag(root)}>.")
    if not len(root):
        raise _fault(root, "The grammar has no rules.")
    if len(root) > MAX_RULES:
        raise _fault(root, f"A grammar can have at most {MAX_RULES:,} rules.")
    rules = tuple(_rule(node) for node in root)
    led_by: defaultdict[Part, list[int]] = defaultdict(list)
    openings: defaultdict[Part, set[Part]] = defaultdict(set)
    for number, (head, parts) in enumerate(rules):
        led_by[parts[0]].append(number)
        openings[head].update(() if parts[0].terminal else parts[:1])
    for node, (_, parts) in zip(root, rules, strict=True):
        for part in parts:
            if not part.terminal and part not in openings:
                raise _fault(node, f'No rule defines “{part.name}”. If it is a token, add terminal="true".')
    start = Part("S") if Part("S") in openings else rules[0][0]
    return Grammar(start, rules, dict(led_by), {head: frozenset(first) for head, first in openings.items()})


def _tag(node: Node) -> str:
    return tag_of(node).lower()


def _fault(node: Node, problem: str) -> InputError:
    return InputError(problem, f"Grammar, line {node.sourceline}")


def _rule(node: Node) -> tuple[Part, tuple[Part, ...]]:
    if _tag(node) != "rule":
        raise _fault(node, f"A grammar holds only <rule>, not <{_tag(node)}>.")
    head = node.get("category", "").strip()
    if not head:
        raise _fault(node, "The rule has no category.")
    if not len(node):
        raise _fault(node, f"A rule for “{head}” is empty.")
    return Part(head), tuple(_part(child) for child in node)


def _part(node: Node) -> Part:
    if _tag(node) != "category":
        raise _fault(node, f"A rule holds only <category>, not <{_tag(node)}>.")
    name = node.get("name", "").strip()
    if not name:
        raise _fault(node, "The category has no name.")
    return Part(name, node.get("terminal", "false").strip().lower() not in ("false", "0", "no"))


@lru_cache(maxsize=64)
def verdict(grammar: Grammar, latex: str) -> Verdict:
    """By Earley's method. Raises InputError if the expression is too long to be tested."""
    found = tuple(tokens(latex))
    if len(found) > MAX_TOKENS:
        raise InputError(f"The expression has more than {MAX_TOKENS:,} tokens, too many to test.")
    # For each position: the items that wait there, by the part that they need, and what may begin there.
    waiting: list[Mapping[Part, list[_Item]]] = [{}]
    expected = [_predicted(grammar, [grammar.start])]
    matched: set[tuple[Part, int]] = set()
    steps = 0
    for position, token in enumerate(found):
        agenda = [(Part(token, True), position)]
        matched = set(agenda)
        items: set[_Item] = set()
        needs: defaultdict[Part, list[_Item]] = defaultdict(list)
        while agenda:
            part, origin = agenda.pop()
            led = grammar.led_by.get(part, ())
            begun = [(rule, 0, origin) for rule in led if grammar.rules[rule][0] in expected[origin]]
            held = waiting[origin].get(part, ())
            steps += len(led) + len(held)
            if steps > _MAX_STEPS:
                raise InputError("The expression is too long to test against this grammar.")
            for rule, dot, start in (*held, *begun):
                item = (rule, dot + 1, start)
                if item in items:
                    continue
                items.add(item)
                head, parts = grammar.rules[rule]
                if dot + 1 < len(parts):
                    needs[parts[dot + 1]].append(item)
                elif (head, start) not in matched:
                    matched.add((head, start))
                    agenda.append((head, start))
        if not items:
            return Verdict(False, found, position)
        waiting.append(needs)
        expected.append(_predicted(grammar, list(needs)))
        steps += len(expected[-1])
    return Verdict((grammar.start, 0) in matched, found, len(found))


def _predicted(grammar: Grammar, needed: list[Part]) -> set[Part]:
    expected = set(needed)
    while needed:
        new = grammar.openings.get(needed.pop(), frozenset()) - expected
        expected |= new
        needed += new
    return expected
