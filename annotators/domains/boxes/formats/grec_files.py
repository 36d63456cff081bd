"""The three files of the GREC contests: a test's description, its truth and a participant's results."""

import re
from dataclasses import dataclass, field
from typing import Final, Literal

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import Node, decode_text, parse_xml, shortened
from annotators.core.files.tree import Tree
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.limits import MAX_LABELS
from annotators.core.report import Report

# The attributes that keep what a result says about a symbol, by the result's tags.
SECOND: Final = "second_candidate"
THIRD: Final = "third_candidate"
TIME: Final = "time"
CANDIDATES: Final = {"secondcandidate": SECOND, "thirdcandidate": THIRD}
# The item property that names the test which a result answers.
TEST: Final = "test"
# What a generated test has besides: its properties, and the list of the tests beside it.
DESCRIPTION_SUFFIX: Final = ".description.xml"
SERIES_FILE: Final = "truthmark-series.json"
MODEL_SUFFIXES: Final = IMAGE_SUFFIXES | {".vec", ".svg"}

_SECTION: Final = re.compile(r"\[\s*(\w+)\s*\]")
_SINGLE: Final = ("testname", "modelspath", "imagespath")
_SPELLINGS: Final = {"imagepath": "imagespath", "modelpath": "modelspath"}


@dataclass
class ContestFile:
    file: str
    kind: Literal["description", "truth", "result"]
    test: str
    models_path: str = ""
    images_path: str = ""
    # File names by id.
    models: dict[str, str] = field(default_factory=dict)
    # Each with its element, which a description does not have.
    images: list[tuple[str, Node | None]] = field(default_factory=list)
    domain: str = ""
    has_noise: bool = False
    # Made from its models, so nobody drew or validated its truth.
    generated: bool = False


def label_of(model: str) -> str:
    """A model's file name without the extension, and without the split accents of macOS."""
    model = names.composed(model)
    stem, _, suffix = model.rpartition(".")
    return stem if stem and f".{suffix.lower()}" in MODEL_SUFFIXES else model


def test_of(file: str) -> str:
    return re.sub(r"\.gt$", "", names.stem_of(file), flags=re.IGNORECASE)


def text_in(node: Node, tag: str) -> str:
    return (node.findtext(tag) or "").strip()


def parse(tree: Tree, file: str, report: Report) -> ContestFile:
    read = _description if names.suffix_of(file) == ".test" else _xml
    parsed = read(tree.read(file), file, report)
    if len(parsed.models) > MAX_LABELS:
        raise InputError(f"The test has more than {MAX_LABELS:,} models, which is the limit.", file)
    return parsed


def lowered_xml(data: bytes, file: str, report: Report) -> Node:
    """Without namespaces, and with tags and attribute names in lower case."""
    root = parse_xml(data, file, report)
    try:
        for node in root.iter():
            node.tag = node.tag.rpartition("}")[2].lower()
            for key in [key for key in node.attrib if key != key.lower()]:
                node.set(key.lower(), node.attrib.pop(key))
    except ValueError as error:
        raise InputError("A tag or an attribute has a name that is not valid.", file) from error
    return root


def _description(data: bytes, file: str, report: Report) -> ContestFile:
    sections: dict[str, list[str]] = {}
    current = ""
    for at, line in enumerate(map(str.strip, decode_text(data, file, report).split("\n")), start=1):
        if head := _SECTION.fullmatch(line):
            current = _SPELLINGS.get(head[1].lower(), head[1].lower())
            if current not in (*_SINGLE, "models", "images"):
                report.warn(f"{file}:{at}", f"Not read: the unknown section {shortened(line)}.")
            sections.setdefault(current, [])
        elif line and not current:
            raise InputError("A test description starts with a section such as [testname].", f"{file}:{at}")
        elif line and current in _SINGLE and sections[current]:
            raise InputError(f"[{current}] takes one line.", f"{file}:{at}")
        elif line:
            sections[current].append(line)
    if "images" not in sections:
        raise InputError("The test description has no section [images].", file)
    test, models_path, images_path = ("".join(sections.get(key, ())) for key in _SINGLE)
    models = {name: name for name in sections.get("models", ())}
    images: list[tuple[str, Node | None]] = [(name, None) for name in dict.fromkeys(sections["images"])]
    return ContestFile(file, "description", test or test_of(file), models_path, images_path, models, images)


def _xml(data: bytes, file: str, report: Report) -> ContestFile:
    root = lowered_xml(data, file, report)
    if root.tag not in ("test", "testresult"):
        raise InputError("This is not a GREC file, which starts with <test> or <testresult>.", file)
    parsed = ContestFile(
        file,
        "truth" if root.tag == "test" else "result",
        text_in(root, "testname") or test_of(file),
        text_in(root, "modelspath") or text_in(root, "modelpath"),
        text_in(root, "imagespath") or text_in(root, "imagepath"),
        domain=root.get("applicationdomain", "").strip(),
        has_noise=root.find("noise//noiseparam") is not None,
        generated=root.get("generated", "").strip().lower() == "true",
    )
    for node in root.iter("model"):
        # The published description leaves the attribute's name open.
        others = (str(value) for key, value in node.items() if key != "id")
        name = (node.get("name") or next(others, "") or node.text or "").strip()
        key = node.get("id", name).strip()
        if not name:
            report.error(f"{file}:{node.sourceline}", "The <model> has no name.")
        elif parsed.models.setdefault(key, name) != name:
            raise InputError(f"Two models have the id “{shortened(key)}”.", f"{file}:{node.sourceline}")
    holder, symbol = ("testimage", "refmodel") if parsed.kind == "truth" else ("imageresult", "symbol")
    for node in root.iter(holder):
        if name := node.get("name", "").strip() or text_in(node, "imagename"):
            parsed.images.append((name, node))
        else:
            report.error(f"{file}:{node.sourceline}", f"The <{holder}> names no image.")
    for node in root.iter(symbol):
        if next(node.iterancestors(holder), None) is None:
            report.error(f"{file}:{node.sourceline}", f"This <{symbol}> is in no <{holder}>.")
    if not parsed.images and parsed.kind == "truth":
        raise InputError("The file has no <testimage> that can be read.", file)
    return parsed
