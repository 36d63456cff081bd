"""How a typed value is written as XML, read back and described in the schema, all from its type.

A single value is an attribute, and anything else a child. Lists of numbers or points are text.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Final, Protocol

import msgspec
from lxml import etree
from msgspec import inspect as types

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node
from annotators.core.native.scalars import BOOLEAN, BYTES, COORDINATE, DOUBLE, INTEGER, STRING, Scalar

XS: Final = "http://www.w3.org/2001/XMLSchema"

# Running text reads better between tags than in an attribute.
_PROSE: Final = frozenset({"text", "guideline", "reason", "grammar"})
_SCALARS: Final[Mapping[type, Scalar]] = {
    types.StrType: STRING,
    types.BoolType: BOOLEAN,
    types.IntType: INTEGER,
    types.FloatType: COORDINATE,
    types.BytesType: BYTES,
}
_BY_VALUE: Final[Mapping[type, Scalar]] = {bool: BOOLEAN, int: INTEGER, float: DOUBLE, str: STRING}
_SEQUENCES: Final = (types.VarTupleType, types.ListType, types.FrozenSetType)


class BadNode(InputError):
    def __init__(self, message: str, node: Node) -> None:
        super().__init__(message)
        self.line = node.sourceline


class Notation(Protocol):
    def write(self, node: Node, value: Any) -> None: ...

    def read(self, node: Node) -> Any:
        """Plain lists and dicts, for msgspec to check and convert."""

    def describe(self, element: Node) -> Node:
        """Gives an xs:element its type, and returns where attributes can be declared."""


def xs(parent: Node, tag: str, /, **attributes: str) -> Node:
    return etree.SubElement(parent, f"{{{XS}}}{tag}", attributes)


@dataclass(frozen=True)
class _Text:
    scalar: Scalar

    def write(self, node: Node, value: Any) -> None:
        node.text = self.scalar.to_text(value)

    def read(self, node: Node) -> Any:
        with _at(node):
            return self.scalar.parse(_text_of(node), node.tag)

    def describe(self, element: Node) -> Node:
        return _simple_content(element, f"xs:{self.scalar.name}")


@dataclass(frozen=True)
class _AnyValue:
    """A value that may be of several types says which it is."""

    def write(self, node: Node, value: Any) -> None:
        scalar = _BY_VALUE[type(value)]
        node.set("type", scalar.name)
        node.text = scalar.to_text(value)

    def read(self, node: Node) -> Any:
        for scalar in _BY_VALUE.values():
            if scalar.name == node.get("type"):
                return _Text(scalar).read(node)
        raise BadNode(f"<{node.tag}> needs a type: boolean, integer, double or string.", node)

    def describe(self, element: Node) -> Node:
        content = _simple_content(element, "xs:string")
        kinds = tuple(scalar.name for scalar in _BY_VALUE.values())
        _declare_attribute(content, "type", replace(STRING, choices=kinds), required=True)
        return content


@dataclass(frozen=True)
class _Numbers:
    """Parted by spaces. With `group`, each entry is that many numbers parted by commas: "1,2 3,4"."""

    scalar: Scalar
    group: int = 0

    def write(self, node: Node, value: Any) -> None:
        text = self.scalar.to_text
        node.text = " ".join(",".join(map(text, entry)) if self.group else text(entry) for entry in value)

    def read(self, node: Node) -> Any:
        parse, tag = self.scalar.parse, node.tag
        with _at(node):
            entries = _text_of(node).split()
            if self.group:
                return [[parse(part, tag) for part in entry.split(",")] for entry in entries]
            return [parse(entry, tag) for entry in entries]

    def describe(self, element: Node) -> Node:
        return _simple_content(element, "points" if self.group else f"{self.scalar.name}s")


@dataclass(frozen=True)
class _Entries:
    """One child for each entry of a list, or with `keyed` of a dict."""

    tag: str
    entry: Notation
    keyed: bool = False

    def write(self, node: Node, value: Any) -> None:
        for entry in sorted(value) if isinstance(value, frozenset) else value:
            child = etree.SubElement(node, self.tag, {"key": STRING.to_text(entry)} if self.keyed else {})
            self.entry.write(child, value[entry] if self.keyed else entry)

    def read(self, node: Node) -> Any:
        _refuse_text(node)
        entries: dict[object, Any] = {}
        for child in node:
            key = child.get("key") if self.keyed else len(entries)
            if child.tag != self.tag:
                raise BadNode(f"<{node.tag}> can hold only <{self.tag}>, not <{child.tag}>.", child)
            if key is None or key in entries:
                raise BadNode(f"Each <{self.tag}> needs a key of its own.", child)
            if self.keyed:
                del child.attrib["key"]
            entries[key] = self.entry.read(child)
        if self.keyed:
            return {STRING.from_text(str(key)): entry for key, entry in entries.items()}
        return list(entries.values())

    def describe(self, element: Node) -> Node:
        content = xs(element, "complexType")
        child = xs(xs(content, "sequence"), "element", name=self.tag, minOccurs="0", maxOccurs="unbounded")
        inner = self.entry.describe(child)
        if self.keyed:
            _declare_attribute(inner, "key", STRING, required=True)
        return content


@dataclass(frozen=True)
class _Field:
    name: str
    # The name that msgspec knows it by.
    stored_name: str
    notation: Scalar | Notation
    # None is written by leaving the field out, so any other value has to be written.
    nullable: bool
    default: Any

    @property
    def required(self) -> bool:
        return self.default is msgspec.NODEFAULT and not self.nullable


@dataclass(frozen=True)
class Record:
    """A struct. Fields that have their default are left out."""

    fields: Mapping[str, _Field]
    # The field and value by which msgspec tells the structs of a union apart.
    tag: tuple[str, object] | None = None

    def write(self, node: Node, value: Any) -> None:
        for tag, field in self.fields.items():
            part = getattr(value, field.name)
            if part is None or (not field.nullable and part == field.default and repr(part) != "-0.0"):
                continue
            if isinstance(field.notation, Scalar):
                node.set(tag, field.notation.to_text(part))
            else:
                field.notation.write(etree.SubElement(node, tag), part)

    def read(self, node: Node) -> Any:
        _refuse_text(node)
        parts: dict[str, Any] = dict([self.tag] if self.tag else [])
        for name, text in node.items():
            field = self.fields.get(str(name))
            if field is None or not isinstance(field.notation, Scalar):
                raise BadNode(f"<{node.tag}> cannot have the attribute “{name!s}”.", node)
            try:
                parts[field.stored_name] = field.notation.parse(str(text), str(name))
            except InputError as error:
                raise BadNode(error.message, node) from error
        for child in node:
            field = self.fields.get(child.tag)
            if field is None or isinstance(field.notation, Scalar) or field.stored_name in parts:
                raise BadNode(f"<{child.tag}> does not belong here in <{node.tag}>.", child)
            parts[field.stored_name] = field.notation.read(child)
        for tag, field in self.fields.items():
            if field.nullable:
                parts.setdefault(field.stored_name, None)
            elif field.stored_name not in parts and field.required:
                raise BadNode(f"<{node.tag}> lacks “{tag}”.", node)
        return parts

    def describe(self, element: Node) -> Node:
        content = xs(element, "complexType")
        children = xs(content, "all")
        for tag, field in self.fields.items():
            if isinstance(field.notation, Scalar):
                _declare_attribute(content, tag, field.notation, required=field.required)
            else:
                field.notation.describe(xs(children, "element", name=tag, minOccurs=str(int(field.required))))
        if not len(children):
            content.remove(children)
        return content


@dataclass(frozen=True)
class _Row:
    """A tuple whose entries differ in type."""

    entries: Sequence[Notation]

    def write(self, node: Node, value: Any) -> None:
        for place, (notation, entry) in enumerate(zip(self.entries, value, strict=True), start=1):
            notation.write(etree.SubElement(node, f"entry-{place}"), entry)

    def read(self, node: Node) -> Any:
        if [child.tag for child in node] != [f"entry-{at + 1}" for at in range(len(self.entries))]:
            raise BadNode(f"<{node.tag}> needs <entry-1> to <entry-{len(self.entries)}>.", node)
        return [notation.read(child) for notation, child in zip(self.entries, node, strict=True)]

    def describe(self, element: Node) -> Node:
        content = xs(element, "complexType")
        children = xs(content, "sequence")
        for place, notation in enumerate(self.entries, start=1):
            notation.describe(xs(children, "element", name=f"entry-{place}"))
        return content


@cache
def record_of(struct: type) -> Record:
    info = types.type_info(struct)
    assert isinstance(info, types.StructType)
    return _record(info)


def read_struct(node: Node, struct: type) -> Any:
    try:
        return msgspec.convert(record_of(struct).read(node), struct)
    except msgspec.ValidationError as error:
        raise BadNode(f"<{node.tag}> is not valid ({error}).", node) from error


def _record(info: types.StructType) -> Record:
    fields = {}
    # What names an element comes first, for the sake of people who read the file.
    for field in sorted(info.fields, key=lambda field: field.name not in ("id", "label")):
        kind, tag = _bare(field.type), field.encode_name.replace("_", "-")
        nullable = isinstance(kind, types.UnionType) and kind.includes_none
        if isinstance(kind, types.UnionType) and nullable:
            rest = tuple(part for part in kind.types if not isinstance(part, types.NoneType))
            kind = _bare(rest[0]) if len(rest) == 1 else types.UnionType(rest)
        notation = (None if tag in _PROSE else _scalar(kind)) or _notation(kind, tag)
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        fields[tag] = _Field(field.name, field.encode_name, notation, nullable, default)
    return Record(fields, (info.tag_field, info.tag) if info.tag_field else None)


def _bare(kind: types.Type) -> types.Type:
    return kind.type if isinstance(kind, types.Metadata) else kind


def _scalar(kind: types.Type) -> Scalar | None:
    if not isinstance(kind, types.LiteralType):
        return _SCALARS.get(type(kind))
    scalar = _BY_VALUE[type(kind.values[0])]
    return replace(scalar, choices=tuple(map(scalar.to_text, kind.values)))


def _row_of(kind: types.Type) -> list[types.Type]:
    if isinstance(kind, types.NamedTupleType):
        return [_bare(field.type) for field in kind.fields]
    return list(map(_bare, kind.item_types)) if isinstance(kind, types.TupleType) else []


def _common_number(kinds: list[types.Type]) -> Scalar | None:
    scalars = {_scalar(kind) for kind in kinds}
    return scalars.pop() if scalars in ({INTEGER}, {COORDINATE}) else None


def _notation(kind: types.Type, tag: str) -> Notation:
    kind = _bare(kind)
    singular = f"{tag[:-3]}y" if tag.endswith("ies") else tag[:-1] if tag.endswith("s") else "entry"
    if scalar := _scalar(kind):
        return _Text(scalar)
    if isinstance(kind, types.StructType):
        return _record(kind)
    if isinstance(kind, types.UnionType) and all(type(_bare(part)) in _SCALARS for part in kind.types):
        return _AnyValue()
    if isinstance(kind, types.DictType) and isinstance(kind.key_type, types.StrType):
        return _Entries(singular, _notation(kind.value_type, singular), keyed=True)
    if row := _row_of(kind):
        number = _common_number(row)
        return _Numbers(number) if number else _Row([_notation(part, "entry") for part in row])
    if isinstance(kind, _SEQUENCES):
        entry = _bare(kind.item_type)
        if number := _common_number(_row_of(entry) or [entry]):
            return _Numbers(number, len(_row_of(entry)))
        return _Entries(singular, _notation(entry, singular))
    raise TypeError(f"The XML format has no notation for {kind}, the type of “{tag}”.")


def _simple_content(element: Node, base: str) -> Node:
    return xs(xs(xs(element, "complexType"), "simpleContent"), "extension", base=base)


def _declare_attribute(content: Node, name: str, scalar: Scalar, *, required: bool) -> None:
    attribute = xs(content, "attribute", name=name)
    if scalar.choices:
        restriction = xs(xs(attribute, "simpleType"), "restriction", base=f"xs:{scalar.name}")
        for choice in scalar.choices:
            xs(restriction, "enumeration", value=choice)
    else:
        attribute.set("type", f"xs:{scalar.name}")
    if required:
        attribute.set("use", "required")


def _text_of(node: Node) -> str:
    if len(node):
        raise InputError(f"<{node.tag}> can hold only text.")
    return node.text or ""


def _refuse_text(node: Node) -> None:
    if (node.text or "").strip() or any((child.tail or "").strip() for child in node):
        raise BadNode(f"<{node.tag}> cannot hold text of its own.", node)


@contextmanager
def _at(node: Node) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise BadNode(error.message, node) from error
