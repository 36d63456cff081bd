"""Handwritten mathematics: strokes grouped into symbols, and the symbols related in a tree."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.domain import Domain
from annotators.core.formats import Format
from annotators.core.report import Finding
from annotators.core.samples import Collection
from annotators.domains.ink.actions import ACTIONS
from annotators.domains.ink.classes import LABELS, glyph
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.grouping import placed_on
from annotators.domains.ink.look import look
from annotators.domains.ink.tools import TOOLS

if TYPE_CHECKING:
    from annotators.core.metrics import Metric
    from annotators.core.pairing import Pairing


def _formats() -> tuple[Format, ...]:
    from annotators.domains.ink.formats import FORMATS

    return FORMATS


def _metrics() -> "tuple[Metric, ...]":
    from annotators.domains.ink.scoring import METRICS

    return METRICS


def _findings(document: Document, setting: Setting) -> Iterable[Finding]:
    from annotators.domains.ink.checks import findings

    return findings(document, setting)


def _check_grammar(text: str) -> object:
    from annotators.domains.ink.grammar import read_grammar

    return read_grammar(text)


def _pairing() -> "Pairing":
    from annotators.domains.ink.pairing import PAIRING

    return PAIRING


def _examples(count: int) -> Collection:
    from annotators.domains.ink.examples import expressions

    return expressions(count)


DOMAIN = Domain(
    key="ink",
    title="Handwritten math",
    element_types=(Symbol, Relation),
    tools=TOOLS,
    formats=_formats,
    findings=_findings,
    examples=_examples,
    pairing=_pairing,
    source="ink",
    actions=ACTIONS,
    metrics=_metrics,
    look=look,
    abilities=frozenset(),
    labels=LABELS,
    glyph=glyph,
    placed_on=lambda document, setting: placed_on(document, setting.ink) if setting.ink else document,
    check_grammar=_check_grammar,
)
