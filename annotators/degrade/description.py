"""NAME.description.xml: all that a participant may know about a test, and nothing of its truth."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

import msgspec
from lxml import etree

from annotators.core.files.decoding import Node
from annotators.core.files.encoding import writable, xml_bytes
from annotators.core.labels import Tag
from annotators.degrade.recipe import Recipe, recipe_json

_ROOT: Final = "testdescription"
_FLAGS: Final = ("segmented", "synthetic", "online")


@dataclass(frozen=True)
class Description:
    name: str
    images: tuple[str, ...]
    # File names.
    models: tuple[str, ...] = ()
    images_path: str = ""
    models_path: str = ""
    # Each kind with its level.
    degradation: Mapping[str, float] = field(default_factory=dict)
    recipe: Recipe | None = None
    # Those of its models, such as their domains and primitives.
    tags: tuple[Tag, ...] = ()
    formats: tuple[str, ...] = ("png",)
    segmented: bool = True
    synthetic: bool = True
    online: bool = False

    @property
    def truth_file(self) -> str:
        return f"{self.name}.gt.xml"


def description_xml(description: Description) -> bytes:
    root = etree.Element(_ROOT, {flag: str(getattr(description, flag)).lower() for flag in _FLAGS})
    add(root, "testname", description.name)
    for key in description.formats:
        add(root, "format", key)
    for tag in description.tags:
        add(root, "tag", name=tag.name, value=tag.value)
    for kind, level in description.degradation.items():
        add(root, "degradation", type=kind, level=f"{level:g}")
    if description.recipe:
        add(root, "recipe", msgspec.json.encode(recipe_json(description.recipe)).decode())
    for kind, path, files in (
        ("model", description.models_path, description.models),
        ("image", description.images_path, description.images),
    ):
        group = add(root, f"{kind}s", path=path, count=str(len(files)))
        for file in files:
            add(group, kind, name=file)
    return xml_bytes(root)


def add(parent: Node, tag: str, text: str | None = None, /, **attributes: str) -> Node:
    node = etree.SubElement(parent, tag, {key: writable(value) for key, value in attributes.items()})
    node.text = None if text is None else writable(text)
    return node
