"""Takes splits from folder names and VOC's ImageSets, and splits or other tags from a CSV file."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.archives import READ_ERRORS, open_zip
from annotators.core.files.decoding import decode_text, shortened
from annotators.core.files.names import SPLITS_FOLDER, subset_of, without_suffix
from annotators.core.files.single import text_of
from annotators.core.files.tree import open_tree
from annotators.core.report import Report, some
from review.datasets import splits
from review.datasets.splits_setting import assign
from review.datasets.tags_file import FILE_COLUMN, TAG_PREFIX
from review.workflow import tags
from review.workflow.tags import SPLIT
from review.workflow.workspace import Actor
from storage import releases
from storage import tags as stored_tags
from storage.records import folded

_LIST: Final = re.compile(
    r"(|.*/)(?:imagesets|truthmark-splits)/(?:([^/]+)/)?(train|val|valid|validation|test)\.txt"
)
_ITEM_COLUMNS: Final = ("item", "filename", "file_name", "file", "image", "path", "name")
# An export puts this apostrophe before text that a spreadsheet would run.
_GUARDED_FORMULA: Final = re.compile(r"^'(?=\s*[-=+@].)")
_MOST_BYTES: Final = 64_000_000
_MOST_COLUMNS: Final = 100
_MOST_FAULTS: Final = 1000


class _Finder:
    """An item by its whole name or, where only one fits, without its first folders or its extension."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._short: dict[str, list[str]] = defaultdict(list)
        for name in self._names:
            forms = [form.split("/") for form in (folded(name), without_suffix(folded(name)))]
            for short in {"/".join(parts[at:]) for parts in forms for at in range(len(parts))}:
                self._short[short].append(name)

    def find(self, typed: str, under: str = "") -> str:
        wanted = typed.strip().replace("\\", "/").removeprefix("./")
        if wanted in self._names:
            return wanted
        fitting = self._short.get(folded(wanted), [])
        if under and len(fitting) > 1:
            fitting = [name for name in fitting if f"/{under}" in f"/{folded(name)}"] or fitting
        if len(fitting) > 1:
            raise InputError(f"Several items fit: {some(fitting)}. Give the whole name.")
        if not fitting:
            raise InputError(f"There is no item “{shortened(wanted)}”.")
        return fitting[0]


def from_folders(names: Iterable[str]) -> dict[str, str]:
    """The innermost folder that is named like a split decides."""
    found = {}
    for name in names:
        for subset in filter(None, map(subset_of, name.split("/")[:-1])):
            found[name] = splits.spelled(subset)
    return found


def is_release(path: Path) -> bool:
    """Whether this is an export with split lists of ours."""
    if path.is_dir():
        return (path / SPLITS_FOLDER).is_dir()
    with suppress(InputError, *READ_ERRORS), open_zip(path) as archive:
        return any(f"/{SPLITS_FOLDER}/" in f"/{name}" for name in archive.namelist())
    return False


def adopt_imported(
    actor: Actor, dataset_id: int, stored_as: Mapping[str, str], lists: Path | None, report: Report
) -> dict[str, int]:
    """After an import, for its items that have no split. The import stands, so a fault only warns."""
    wanted, faults = from_folders(stored_as.values()), Report(report.progress)
    if lists:
        wanted |= {stored_as[name]: split for name, split in _image_sets(lists, stored_as, faults).items()}
    done = {}
    if wanted:
        with tags.tagging(actor, dataset_id) as tx:
            tagged = stored_tags.values(tx, dataset_id, SPLIT)
            new = [
                one for one in releases.candidates(tx, dataset_id) if not (one.archived or one.id in tagged)
            ]
            by_id = {one.id: wanted[one.name] for one in new if one.name in wanted}
            done = assign(tx, dataset_id, by_id, faults.error)
    for fault in faults.findings[:20]:
        report.warn(fault.where, f"No split was taken from this. {fault.message}")
    if len(faults.findings) > 20:
        report.warn("", f"No split was taken in {len(faults.findings) - 20:,} more cases.")
    return splits.in_order(Counter(done.values()))


def import_splits(actor: Actor, dataset_id: int, path: Path | None, report: Report) -> int:
    """From a CSV file, a folder or zip with ImageSets, or else the items' own folders. Returns how many."""
    report.progress.begin("Reading the splits")
    names = _names(actor, dataset_id)
    if path is None:
        wanted = from_folders(names)
        nothing = "No item lies in a folder named train, val, valid or test."
    elif path.is_dir() or path.suffix.lower() == ".zip":
        wanted = _image_sets(path, names, report)
        nothing = "No train.txt, val.txt or test.txt under ImageSets lists an item."
    else:
        wanted = read_table(path, names, report, only=SPLIT).get(SPLIT, {})
        nothing = "No row gives an item a split."
    if not wanted and not report.failed:
        raise InputError(nothing, str(path or ""))
    return _store(actor, dataset_id, {SPLIT: wanted}, report)[SPLIT]


def import_tags(actor: Actor, dataset_id: int, path: Path, report: Report) -> dict[str, int]:
    """Each column but the item's is a tag. Returns how many items got each."""
    report.progress.begin("Reading the tags")
    columns = read_table(path, _names(actor, dataset_id), report)
    if not columns and not report.failed:
        raise InputError("No row gives an item a tag.", str(path))
    return _store(actor, dataset_id, columns, report)


def _names(actor: Actor, dataset_id: int) -> list[str]:
    return [one.name for one in actor.at_once(lambda tx: releases.candidates(tx, dataset_id))]


def _store(
    actor: Actor, dataset_id: int, columns: Mapping[str, Mapping[str, str]], report: Report
) -> dict[str, int]:
    done = {}
    with tags.tagging(actor, dataset_id) as tx:
        ids = {one.name: one.id for one in releases.candidates(tx, dataset_id) if not one.archived}
        for tag, values in columns.items():
            by_id = {ids[name]: value for name, value in values.items() if name in ids}
            for name in values:
                if name not in ids:
                    report.tally(name, "It is archived, and was left as it is.")
            if tag == SPLIT:
                by_id = assign(tx, dataset_id, by_id, report.error)
            else:
                tags.put(tx, tag, by_id)
            done[tag] = len(by_id)
            report.progress.check()
    return done


def _image_sets(path: Path, names: Iterable[str], report: Report) -> dict[str, str]:
    """Where there is a folder Main it alone counts, since VOC's other tasks split differently."""
    claims = _Claims(report)
    with open_tree(path, Report(report.progress)) as tree:
        files = (*tree.names, *tree.about_export)
        lists = [(file, match) for file in files if (match := _LIST.fullmatch(file.lower()))]
        with_main = {match[1] for _, match in lists if match[2] == "main"}
        finder = _Finder(names if lists else ())
        for file, match in lists:
            if match[1] in with_main and match[2] != "main":
                continue
            try:
                lines = decode_text(tree.read(file), file, report).split("\n")
            except InputError as error:
                report.error(error.where or file, error.message)
                continue
            for number, line in enumerate(lines, 1):
                report.progress.check()
                try:
                    if line.strip():
                        name = finder.find(line, folded(match[1]))
                        claims.add(SPLIT, name, splits.spelled(match[3]), f"{file}:{number}")
                except InputError as error:
                    report.error(f"{file}:{number}", error.message)
    return claims.agreed().get(SPLIT, {})


def read_table(path: Path, names: Iterable[str], report: Report, only: str = "") -> dict[str, dict[str, str]]:
    """Each tag's values by item. An empty cell changes nothing."""
    finder, claims, rows, faults = _Finder(names), _Claims(report), _rows(path, report), 0
    if (first := next(rows, None)) is None:
        raise InputError("The file is empty.", str(path))
    line, cells = first
    heads = [folded(cell.strip()) for cell in cells]
    if only and only not in heads and len(heads) == 2 and subset_of(heads[1]):
        heads, rows = ["item", only], chain([first], rows)
    named = [head for head in heads if head]
    key = next((heads.index(head) for head in _ITEM_COLUMNS if head in heads), None)
    if key is None or len(named) < 2 or len(set(named)) < len(named) or (only and only not in heads):
        message = f"The first row must name each column once, such as: item,{only or 'writer'}."
        raise InputError(message, f"{path}:{line}")
    if len(heads) > _MOST_COLUMNS:
        raise InputError(f"A table can have up to {_MOST_COLUMNS} columns.", f"{path}:{line}")
    taken = {
        at: head.removeprefix(TAG_PREFIX)
        for at, head in enumerate(heads)
        if head not in ("", FILE_COLUMN) and at != key and only in ("", head)
    }
    for line, cells in rows:
        report.progress.check()
        try:
            if len(cells) < len(named) or any(cell.strip() for cell in cells[len(heads) :]):
                raise InputError(f"This row has {len(cells)} cells, and the first has {len(heads)}.")
            cells += [""] * (len(heads) - len(cells))
            name = finder.find(cells[key])
            values = {
                tags.tag_name(tag): splits.spelled(cells[at]) if tag == SPLIT else tags.tag_value(cells[at])
                for at, tag in taken.items()
                if cells[at].strip()
            }
        except InputError as error:
            report.error(f"{path}:{line}", error.message)
            if (faults := faults + 1) > _MOST_FAULTS:
                message = f"More than {_MOST_FAULTS:,} rows are faulty, so none was taken."
                raise InputError(f"{message} Line {line}: {error.message}", str(path)) from error
        else:
            for tag, value in values.items():
                claims.add(tag, name, value, f"{path}:{line}")
    return claims.agreed()


def _rows(path: Path, report: Report) -> Iterator[tuple[int, list[str]]]:
    text = text_of(path, _MOST_BYTES, report)
    first = text.lstrip().partition("\n")[0]
    if re.fullmatch(r"sep=.", first):
        # A spreadsheet's hint, which names the delimiter.
        text = text.replace(first, "", 1)
    reader = csv.reader(
        io.StringIO(text), delimiter=max(",;\t", key=first.count), skipinitialspace=True, strict=True
    )
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, [_GUARDED_FORMULA.sub("", cell) for cell in cells]
    except csv.Error as error:
        raise InputError(f"This is no CSV file ({error}).", f"{path}:{reader.line_num}") from error


class _Claims:
    """An item that is given two values gets neither."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._values: dict[str, dict[str, str]] = defaultdict(dict)
        self._disputed: set[tuple[str, str]] = set()

    def add(self, tag: str, name: str, value: str, where: str) -> None:
        if (before := self._values[tag].setdefault(name, value)) != value:
            self._disputed.add((tag, name))
            self._report.error(where, f"{name} is given both “{before}” and “{value}” as its {tag}.")

    def agreed(self) -> dict[str, dict[str, str]]:
        return {
            tag: {name: value for name, value in values.items() if (tag, name) not in self._disputed}
            for tag, values in self._values.items()
        }
