"""The text of each item of one side: from lists of words, plain text files or whole pages."""

from typing import Final

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_text
from annotators.core.files.tree import Tree, open_tree
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.metrics import Loaded, Side
from annotators.core.native import reader as native
from annotators.domains.boxes.formats import FORMATS, text_files
from annotators.domains.boxes.formats.icdar_lines import DONT_CARE
from annotators.domains.boxes.shapes import Thing
from annotators.domains.boxes.structure import children_of, text_of

_TRUTH_ENDINGS: Final = (".gt.txt", "-gt.txt")
# Among more files, each is an item's own text.
_MOST_BESIDE_A_LIST: Final = 20


def load(side: Side) -> list[Loaded]:
    if not side.in_memory:
        with open_tree(side.path, side.report) as tree:
            if side.single and not side.format_key and tree.only and tree.with_suffix(".txt"):
                return [Loaded(tree.only, tree.only, _plain_text(tree, tree.only, side))]
            if _is_list_of_ids(tree, side):
                return _listed(tree, tree.asked_for[0], side)
            if files := _plain_files(tree, side):
                side.report.progress.begin(f"Reading the {side.role}", len(files))
                return [Loaded(_item(file), file, _plain_text(tree, file, side)) for file in files]
    items = side.samples(side.format_key)
    loaded = [Loaded(item.name, item.where, _text_in(item, side)) for item in items]
    if loaded and not any(item.value for item in loaded):
        side.report.warn("", "No item has any text.")
    return loaded


def page_text(document: Document) -> str:
    """In reading order, without what is marked "don't care"."""
    children = {
        parent: [thing for thing in things if not thing.dont_care]
        for parent, things in children_of(document).items()
    }
    texts, waiting = [], children.get(None, [])[::-1]
    while waiting:
        thing = waiting.pop()
        if text := text_of(thing, children):
            texts.append(text)
        else:
            waiting += children.get(thing.id, [])[::-1]
    return "\n".join(texts)


def _text_in(item: Loaded, side: Side) -> str | None:
    if not item.usable:
        return None
    document = item.value.document
    text = page_text(document)
    if side.role == "truth" and any(thing.dont_care for thing in document.of_kind(Thing)):
        if not text:
            side.report.tally(item.name, "Not scored: the item is marked “don't care”.")
            return None
        side.report.tally(item.name, "What a result reads in a “don't care” region counts as inserted.")
    return text


def _is_list_of_ids(tree: Tree, side: Side) -> bool:
    """A list whose names are not those of images, which the format `words` cannot tell from prose."""
    files = tree.asked_for
    if side.parameters["plain"] or side.format_key not in (None, "words") or len(files) != 1:
        return False
    if not files[0].lower().endswith((".txt", ".tsv")) or text_files.is_word_list(tree, files[0]):
        return False
    lines = text_files.first_lines(tree, files[0])
    listed = [row[0] for row in map(text_files.name_and_text, lines) if row and row[0]]
    if side.role == "result":
        return not {_key(item.name) for item in side.truth}.isdisjoint(map(_key, listed))
    return len(listed) * 2 > len(lines) and not files[0].lower().endswith(_TRUTH_ENDINGS)


def _listed(tree: Tree, file: str, side: Side) -> list[Loaded]:
    loaded = []
    for at, line in enumerate(decode_text(tree.read(file), file, side.report).split("\n"), start=1):
        side.report.progress.check()
        # An editor strips the tab before an empty text.
        name, text = text_files.name_and_text(line) or (line.strip(), "")
        if name and (text or "\t" in line or " " not in name):
            unread = side.role == "truth" and text.strip() == DONT_CARE
            loaded.append(Loaded(name, f"{file}:{at}", None if unread else text))
            if "\t" in text.strip():
                side.report.tally(file, "A line has a further tab, which was read as part of its text.")
        elif line.strip():
            side.report.error(f"{file}:{at}", "This is not a name, a tab and a text. For prose, use --plain.")
    return loaded


def _plain_files(tree: Tree, side: Side) -> list[str]:
    """The files that each hold one item's text. Empty if the side is in one of the formats."""
    files = tree.with_suffix(".txt")
    if side.format_key or not files:
        return []
    # Truth and results often share a folder.
    marked = [file for file in files if file.lower().endswith(_TRUTH_ENDINGS)]
    others = [file for file in files if not file.lower().endswith(_TRUTH_ENDINGS)]
    files = (marked or others) if side.role == "truth" else (others or marked)
    if side.parameters["plain"]:
        return files
    # YOLO has no text, and takes empty files for its own.
    detected = {known.key for known in FORMATS if known.key != "yolo" and known.detect(tree)}
    if detected - {"words"} or native.detect(tree):
        return []
    items = {_key(item.name) for item in side.truth}
    named_as_items = not tree.only and any(_key(file) in items for file in files)
    return files if named_as_items or not detected else []


def _item(file: str) -> str:
    """Programs name the text of a.png also a-gt.txt, a.png.txt and a.pred.txt."""
    if file.lower().endswith("-gt.txt"):
        return f"{file[: -len('-gt.txt')]}.txt"
    stem = names.without_suffix(file)
    if names.suffix_of(stem) in IMAGE_SUFFIXES | {".pred"}:
        return f"{names.without_suffix(stem)}.txt"
    return file


def _key(name: str) -> str:
    return names.folded(names.base_of(name)).partition(".")[0]


def _plain_text(tree: Tree, file: str, side: Side) -> str | None:
    side.report.progress.step()
    try:
        text = decode_text(tree.read(file), file, side.report)
        if "\0" in text:
            raise InputError("This is not text. Save the file as UTF-8.")
    except InputError as error:
        side.report.error(error.where or file, error.message)
        return None
    may_be_list = not side.parameters["plain"] and len(tree.asked_for) <= _MOST_BESIDE_A_LIST
    if not side.parameters["plain"] and text_files.holds_boxes(text_files.first_lines(tree, file)):
        side.report.tally(file, f"Read as plain text. If it lists boxes, say --{side.role}-format icdar.")
    elif may_be_list and (cause := text_files.nearly_word_list(tree, file)):
        side.report.tally(file, f"Read as plain text. {cause}")
    return text
