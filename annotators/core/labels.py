"""A dataset's labels and the attributes that they declare."""

import colorsys
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Final, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from annotators.core.document import Document, Element, Value
from annotators.core.errors import InputError
from annotators.core.limits import MAX_LABELS, MAX_PICTURE_BYTES, MAX_PICTURE_SIDE, MAX_TAGS

AttributeKind: TypeAlias = Literal["choice", "yes-no", "number", "text"]

UNLABELLED_COLOUR: Final = "#9aa4b2"
_PNG_START: Final = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_FIRST_COLOURS: Final = (
    *("#2f9bff", "#ff8a1f", "#22c55e", "#f43f7e", "#a970ff"),
    *("#14c8c8", "#eab308", "#ef4444", "#84cc16", "#e879f9"),
)


class Attribute(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: AttributeKind
    choices: tuple[str, ...] = ()

    def accepts(self, value: Value) -> bool:
        match self.kind:
            case "choice":
                return value in self.choices
            case "yes-no":
                return isinstance(value, bool)
            case "number":
                return not isinstance(value, bool | str) and math.isfinite(value)
            case "text":
                return isinstance(value, str)


class Tag(Struct, frozen=True):
    """Such as "domain" and "architecture"."""

    name: str
    value: str


class Label(Struct, frozen=True, omit_defaults=True):
    name: str
    colour: str
    attributes: tuple[Attribute, ...] = ()
    # Elements with this label are transcribed: drawing one asks for its text.
    has_text: bool = False
    # A retired label is no longer offered, but keeps its class number.
    retired: bool = False
    # Stored documents never change, so a rename is applied when they are read.
    former_names: tuple[str, ...] = ()
    # A small PNG of the symbol that it stands for.
    picture: bytes = b""
    tags: tuple[Tag, ...] = ()


class LabelSet(Struct, frozen=True, dict=True, omit_defaults=True):
    """A label's position is its class number in exports."""

    labels: tuple[Label, ...] = ()
    # How the labels may be combined, in a form that the domain reads.
    grammar: str = ""
    # Of the dataset's text, as a BCP 47 tag such as "hi". An element may have another.
    language: str = ""

    @staticmethod
    def named(names: Iterable[str]) -> "LabelSet":
        return LabelSet(tuple(Label(name, colour_for(at)) for at, name in enumerate(dict.fromkeys(names))))

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        return {label.name: number for number, label in enumerate(self.labels)}

    @cached_property
    def renames(self) -> Mapping[str, str]:
        return {old: label.name for label in self.labels for old in label.former_names}

    @property
    def offered(self) -> list[Label]:
        return [label for label in self.labels if not label.retired]

    def get(self, name: str) -> Label | None:
        number = self.numbers.get(self.renames.get(name, name))
        return None if number is None else self.labels[number]

    def colour(self, name: str) -> str:
        label = self.get(name)
        return label.colour if label else UNLABELLED_COLOUR

    def holding(self, labels: Iterable[Label]) -> "LabelSet":
        """Other labels, with the same grammar and language."""
        return replace(self, labels=tuple(labels))

    def put(self, label: Label) -> "LabelSet":
        at = self.numbers.get(label.name, len(self.labels))
        return self.holding((*self.labels[:at], label, *self.labels[at + 1 :]))

    def merged(self, other: Iterable[Label]) -> "LabelSet":
        """Adds the labels that are new here at the end, so that no class number shifts."""
        added = [label for label in other if self.get(label.name) is None]
        if not added:
            return self
        taken = {label.colour for label in self.labels}
        labels = list(self.labels)
        for label in added:
            colour = colour_for(len(labels)) if label.colour in taken else label.colour
            former = tuple(name for name in label.former_names if self.get(name) is None)
            labels.append(replace(label, colour=colour, former_names=former))
        return self.holding(labels)

    def replaced(self, names: Iterable[str]) -> "LabelSet":
        """Offers exactly these. The others are retired, because stored documents may use them."""
        wanted = [self.renames.get(name, name) for name in names]
        grown, offered = self.merged(LabelSet.named(wanted)), set(wanted)
        return self.holding(replace(one, retired=one.name not in offered) for one in grown)

    def covering(self, elements: Iterable[Element]) -> "LabelSet":
        """Adds the labels and attributes that `elements` use and this set does not declare."""
        grown: dict[str, Label] = {}
        # Each label's attributes by name. One new set is made at the end, since a file may bring thousands.
        attributes: dict[str, dict[str, Attribute]] = {}
        count = len(self)
        for element in elements:
            if not element.label or element.own_labels is not None:
                continue
            label = self.get(element.label) or grown.get(element.label)
            if label is None:
                if count >= MAX_LABELS:
                    raise InputError(f"A dataset can have at most {MAX_LABELS:,} labels.")
                label = Label(element.label, colour_for(count), has_text=bool(element.text))
                grown[label.name], count = label, count + 1
            if element.attributes:
                if (declared := attributes.get(label.name)) is None:
                    declared = attributes[label.name] = {one.name: one for one in label.attributes}
                for name, value in element.attributes.items():
                    if name not in declared:
                        declared[name], grown[label.name] = declare(name, value), label
        if not grown:
            return self
        labels = {label.name: label for label in self.labels} | grown
        for name in grown.keys() & attributes.keys():
            labels[name] = replace(labels[name], attributes=tuple(attributes[name].values()))
        return self.holding(labels.values())

    def current(self, document: Document) -> Document:
        """The document with today's names for its labels."""
        if not self.renames:
            return document
        renamed = (e for e in document.elements if e.label in self.renames and e.own_labels is None)
        return document.put(*(replace(e, label=self.renames[e.label]) for e in renamed))

    def validate(self) -> None:
        if len(self.labels) > MAX_LABELS:
            raise InputError(f"A dataset can have at most {MAX_LABELS:,} labels.")
        seen: set[str] = set()
        for label in self.labels:
            if not label.name.strip():
                raise InputError("A label needs a name.")
            for name in (label.name, *label.former_names):
                if name in seen:
                    raise InputError(f"The name “{name}” belongs, or once belonged, to another label.")
                seen.add(name)
            if not re.fullmatch("#[0-9a-fA-F]{6}", label.colour):
                raise InputError(f"The colour of “{label.name}” must look like #2f9bff.")
            if label.picture:
                check_picture(label.picture, f"The picture of “{label.name}”")
            if len(label.tags) > MAX_TAGS:
                raise InputError(f"“{label.name}” has more than {MAX_TAGS} tags, which is the limit.")
            if not all(tag.name.strip() for tag in label.tags):
                raise InputError(f"Each tag of “{label.name}” needs a property, such as “domain”.")
            names = [attribute.name for attribute in label.attributes]
            if len(set(names)) != len(names) or not all(name.strip() for name in names):
                raise InputError(f"Each attribute of “{label.name}” needs a name of its own.")
            for attribute in label.attributes:
                if attribute.kind == "choice" and not attribute.choices:
                    raise InputError(f"“{attribute.name}” of “{label.name}” needs at least one choice.")


def check_picture(picture: bytes, what: str = "A label's picture") -> None:
    """From the header alone, so that no decoder is given a huge picture or another kind of file."""
    sides = [int.from_bytes(picture[at : at + 4]) for at in (16, 20)]
    fits = len(picture) <= MAX_PICTURE_BYTES and all(0 < side <= MAX_PICTURE_SIDE for side in sides)
    # A decoder would heed a second header.
    if not (fits and picture.startswith(_PNG_START) and picture.count(b"IHDR") == 1):
        raise InputError(
            f"{what} must be a PNG of at most {MAX_PICTURE_SIDE} × {MAX_PICTURE_SIDE} pixels "
            f"and {MAX_PICTURE_BYTES:,} bytes."
        )


def colour_for(number: int) -> str:
    if number < len(_FIRST_COLOURS):
        return _FIRST_COLOURS[number]
    # Steps of the golden ratio keep neighbouring hues apart however many there are.
    red, green, blue = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.75, 0.95)
    return f"#{round(red * 255):02x}{round(green * 255):02x}{round(blue * 255):02x}"


def declare(name: str, value: Value) -> Attribute:
    if isinstance(value, bool):
        return Attribute(name, "yes-no")
    return Attribute(name, "text" if isinstance(value, str) else "number")


def own_labels_of(elements: Iterable[Element]) -> tuple[str, ...] | None:
    """None unless they all have the same labels of their own."""
    kinds = {element.own_labels for element in elements}
    return kinds.pop() if len(kinds) == 1 else None
