"""The files that give YOLO's class numbers their names."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

import yaml

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_text, shortened, whole_number
from annotators.core.files.gathering import check_name
from annotators.core.files.tree import Tree
from annotators.core.limits import MAX_LABELS, MAX_NESTING
from annotators.core.report import Report

# Holds the sizes of images that an export left out, without which its numbers mean nothing.
SIZES_FILE: Final = "truthmark-sizes.json"

_LISTS: Final = ("classes.txt", "_darknet.labels")
_NAMES_KEY: Final = re.compile(r"""(^|[{,])[ \t]*["']?names["']?\s*:""", re.MULTILINE)
# The parser is slow, and the longest list of classes allowed is far shorter.
_LONGEST_YAML_BYTES: Final = 5_000_000
_TOO_DEEP: Final = f"The file is nested more than {MAX_NESTING} deep, which is the limit."
_MOST_YAML_VALUES: Final = 4 * MAX_LABELS


@dataclass(frozen=True, slots=True)
class Classes:
    file: str
    names: tuple[str, ...]
    task: str = ""
    # For pose sets: how many keypoints follow a box, and how many numbers each has.
    keypoints: tuple[int, int] | None = None


def class_files(tree: Tree) -> list[str]:
    """The most telling first."""
    files = []
    for file in tree.names:
        lower = file.lower()
        if lower.endswith((".yaml", ".yml")):
            if _NAMES_KEY.search(tree.start(file).replace("\r", "\n")) or names.stem_of(lower) in (
                "data",
                "dataset",
            ):
                files.append(file)
        elif lower.endswith(".names") or names.base_of(lower) in _LISTS:
            files.append(file)
    return sorted(files, key=lambda file: (not _is_yaml(file), names.stem_of(file.lower()) != "data"))


def read_classes(tree: Tree, file: str, report: Report) -> Classes:
    text = decode_text(tree.read(file, _LONGEST_YAML_BYTES), file, report)
    if _is_yaml(file):
        return _from_yaml(text, file, report)
    lines = [line.strip() for line in text.strip().split("\n")]
    if text.strip() and not all(lines):
        report.warn(file, "Blank lines between the names were not counted as classes.")
    return Classes(file, _complete(dict(enumerate(filter(None, lines))), file, report))


def _is_yaml(file: str) -> bool:
    return names.suffix_of(file) in (".yaml", ".yml")


def _from_yaml(text: str, file: str, report: Report) -> Classes:
    # Only the tree of nodes is built: no tag can run anything, and a class called "no" stays a word.
    try:
        _check_size(text, file)
        root = yaml.compose(text, Loader=yaml.SafeLoader)
    except RecursionError as error:
        raise InputError(_TOO_DEEP, file) from error
    except (yaml.YAMLError, ValueError) as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f"{file}:{mark.line + 1}" if mark else file
        raise InputError(f"This is not valid YAML ({cause or 'it is damaged'}).", where) from error
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    top = {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}
    listed = top.get("names")
    numbered: dict[int, str] = {}
    if isinstance(listed, yaml.SequenceNode):
        numbered = {number: _word(node, file) for number, node in enumerate(listed.value)}
    elif isinstance(listed, yaml.MappingNode):
        for key, node in listed.value:
            number = _count(key, file)
            if numbered.setdefault(number, _word(node, file)) != _word(node, file):
                raise InputError(f"Class {number} has two names.", f"{file}:{key.start_mark.line + 1}")
    else:
        raise InputError("“names” must list the classes, or map their numbers to names.", file)
    if isinstance(count := top.get("nc"), yaml.ScalarNode) and count.value not in ("", str(len(numbered))):
        report.warn(file, f"“nc” is {shortened(count.value)}, but {len(numbered)} classes are named.")
    shape, task = top.get("kpt_shape"), top.get("task")
    keypoints = None
    if isinstance(shape, yaml.SequenceNode) and len(shape.value) == 2:
        keypoints = _count(shape.value[0], file), max(_count(shape.value[1], file), 2)
    task_name = task.value if isinstance(task, yaml.ScalarNode) else ""
    return Classes(file, _complete(numbered, file, report), task_name, keypoints)


def _check_size(text: str, file: str) -> None:
    """With the quick parser where there is one. What is wrong otherwise, the slow one says better."""
    depth = 0
    with suppress(yaml.YAMLError):
        for count, event in enumerate(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise InputError(_TOO_DEEP, file)
            if count > _MOST_YAML_VALUES:
                raise InputError(
                    f"The file has more than {_MOST_YAML_VALUES:,} values, which is the limit.", file
                )


def _word(node: yaml.Node, file: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError("A single value is expected here.", f"{file}:{node.start_mark.line + 1}")
    # JSON, which is YAML too, spells rare letters as two halves.
    return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _count(node: yaml.Node, file: str) -> int:
    word, where = _word(node, file), f"{file}:{node.start_mark.line + 1}"
    try:
        count = whole_number(word, "The number")
    except InputError as error:
        raise InputError(error.message, where) from error
    if not 0 <= count < MAX_LABELS:
        raise InputError(f"The number {count:,} must lie between 0 and {MAX_LABELS - 1:,}.", where)
    return count


def _complete(numbered: dict[int, str], file: str, report: Report) -> tuple[str, ...]:
    """A name of its own for every number, so that none shifts when the set is exported again."""
    if len(numbered) > MAX_LABELS:
        raise InputError(f"A dataset can have at most {MAX_LABELS:,} labels.", file)
    complete: dict[str, None] = {}
    for number in range(max(numbered, default=-1) + 1):
        name = numbered.get(number) or str(number)
        check_name(name)
        while name in complete:
            name = f"{name} ({number})"
        if name != numbered.get(number):
            report.tally(file, "A class without a name of its own was named with its number.")
        complete[name] = None
    return tuple(complete)
