"""Builds the XSD from the types. After adding a domain, write its result to resources/schemas."""

from collections.abc import Iterable
from typing import Final

from lxml import etree

from annotators.core.domain import Domain
from annotators.core.files.decoding import Node
from annotators.core.files.encoding import xml_bytes
from annotators.core.native.layout import ROOT, VERSION, Dataset, Item
from annotators.core.native.notation import XS, record_of, xs

_ABOUT: Final = (
    "Truthmark XML, version 1. A file holds one item, or the facts of a dataset. Coordinates are "
    "continuous pixels of the upright image, from its top left corner. In any text, _xHHHH_ stands "
    "for a character that XML cannot hold, and _x005F_ for the underscore of a literal _xHHHH."
)
_NUMBER: Final = r"[\-+]?[0-9]*\.?[0-9]+([eE][\-+]?[0-9]+)?"


def schema(domains: Iterable[Domain]) -> bytes:
    root = etree.Element(f"{{{XS}}}schema", nsmap={"xs": XS})
    xs(xs(root, "annotation"), "documentation").text = _ABOUT
    for name in ("double", "integer"):
        xs(xs(root, "simpleType", name=f"{name}s"), "list", itemType=f"xs:{name}")
    point = xs(xs(xs(root, "simpleType", name="points"), "list"), "simpleType")
    xs(xs(point, "restriction", base="xs:token"), "pattern", value=f"{_NUMBER}(,{_NUMBER})*")

    top = xs(xs(root, "element", name=ROOT), "complexType")
    either = xs(top, "choice")
    record_of(Dataset).describe(xs(either, "element", name="dataset"))
    item = record_of(Item).describe(xs(either, "element", name="item"))
    xs(top, "attribute", name="version", type="xs:positiveInteger", fixed=str(VERSION), use="required")
    xs(top, "attribute", name="domain", type="xs:string", use="required")
    (document,) = item.iterfind("*/*[@name='document']/*/{*}all")
    for domain in sorted(domains, key=lambda domain: domain.key):
        _describe_elements(xs(document, "element", name=domain.key, minOccurs="0"), domain)
    return xml_bytes(root)


def _describe_elements(holder: Node, domain: Domain) -> None:
    kinds = xs(xs(holder, "complexType"), "choice", minOccurs="0", maxOccurs="unbounded")
    for element_type in domain.element_types:
        record_of(element_type).describe(xs(kinds, "element", name=str(element_type.__struct_config__.tag)))
