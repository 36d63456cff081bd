"""What is the same in the labelme files of every domain."""

import base64

from annotators.core.errors import InputError
from annotators.core.files.decoding import JsonFile
from annotators.core.files.tree import Tree
from annotators.core.report import Report


def is_labelme(signs: frozenset[str]) -> bool:
    return not signs.isdisjoint({"shapes", "imagePath", "imageData"})


def parse(tree: Tree, file: str, report: Report) -> JsonFile:
    parsed = JsonFile(tree.read(file), file, report)
    if not isinstance(parsed.value, dict) or "shapes" not in parsed.value:
        raise InputError("This is not a labelme file: it has no “shapes”.", file)
    return parsed


def embedded(tree: Tree, file: str) -> bytes:
    return from_base64(parse(tree, file, Report()).value.get("imageData"), "imageData")


def from_base64(text: object, what: str) -> bytes:
    if not isinstance(text, str):
        raise InputError(f"{what} is missing, or is not Base64 text.")
    try:
        # Web tools put "data:image/png;base64," in front.
        return base64.b64decode(text.rpartition(",")[2] + "==")
    except ValueError as error:
        raise InputError(f"{what} is not valid Base64.") from error
