"""A dispute in words."""

from collections.abc import Sequence
from typing import Final

from annotators.canvas.lettering import isolated
from annotators.core.agreement import stated
from annotators.core.document import Document, Element
from annotators.core.domain import Domain
from annotators.core.merging import Dispute, Versions
from app.wording import counted

_ANSWERS: Final = {"nothing": "“Nothing here”", "unusable": "“Unusable”"}
_MOST_NAMED: Final = 4


def sides_of(dispute: Dispute, versions: Versions, domain: Domain) -> tuple[str, str]:
    """What each designer says. Empty for one who has nothing there."""

    def said(document: Document, own: Sequence[Element], rivals: Sequence[Element]) -> str:
        if dispute.kind == "answer":
            return _ANSWERS.get(document.answer) or counted(len(own), "shape")
        if dispute.kind == "property":
            value = stated(document, dispute.name)
            return value and f"{dispute.name}: {isolated(value)}"
        rival = rivals[0] if dispute.kind == "meaning" else None
        names = [_name(element, document, domain, rival) for element in own[:_MOST_NAMED]]
        return " + ".join(names + ["…"] * (len(own) > _MOST_NAMED))

    return said(versions.first, dispute.first, dispute.second), said(
        versions.second, dispute.second, dispute.first
    )


def _name(element: Element, document: Document, domain: Domain, rival: Element | None) -> str:
    rules = domain.pairing()
    words = [rules.label(element) or element.kind.replace("-", " ")]
    if element.text:
        words.append(f"“{isolated(' '.join(element.text.split()))}”")
    if element.ends:
        ends = (end.text or end.label for end in map(document.get, element.ends))
        words.append(f"({(' → ' if element.one_way else ' – ').join(isolated(end[:24]) for end in ends)})")
    if remark := rules.remark(element):
        words.append(f"({remark})")
    if rival:
        words += [
            f"{key}={value}"
            for key, value in element.attributes.items()
            if rival.attributes.get(key) != value
        ]
    return " ".join(words)
