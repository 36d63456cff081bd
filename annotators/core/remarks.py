"""What a protocol found right and wrong in one item, so that it can be listed and drawn."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from annotators.core.document import Document, Mark
from annotators.core.ink import Ink
from annotators.core.report import clipped

Kind: TypeAlias = Literal["wrong", "missed", "false", "right", "ignored"]
# By the matrix's title, the counts by the truth's label and the result's.
Confusions: TypeAlias = Mapping[str, Mapping[tuple[str, str], int]]

ERRORS: Final[tuple[Kind, ...]] = ("wrong", "missed", "false")
# In a confusion matrix: the column of what was missed, and the row of what is false.
NOTHING: Final = "(nothing)"
_LONGEST: Final = 80


class Case(NamedTuple):
    """One item as a protocol measured it."""

    # As `measure` got them.
    truth: Any
    result: Any
    tally: Any
    parameters: Mapping[str, Any]
    # The truth as it was drawn. It is empty, and there is no ink, where they are not at hand.
    document: Document = Document()
    ink: Ink | None = None


class Remark(NamedTuple):
    kind: Kind
    text: str
    # Where it is in the truth, and what the system gave. Results may lack geometry.
    truth: tuple[Mark, ...] = ()
    result: tuple[Mark, ...] = ()
    # Of the truth.
    element_id: str = ""
    # The truth's and the result's, for a confusion matrix.
    labels: tuple[str, str] | None = None


def quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{clipped(line, _LONGEST)}”" if line else "nothing"


def confusions_in(title: str, remarks: Iterable[Remark]) -> Confusions:
    return {title: Counter(remark.labels for remark in remarks if remark.labels)}
