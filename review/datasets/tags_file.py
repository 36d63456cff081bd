"""The table of items' tags that goes with an export in a format that has no place for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Final, TypeAlias

from annotators.core.spreadsheets import csv_text

Tags: TypeAlias = tuple[tuple[str, str], ...]

# The item's image in the export, which a format may have moved or renamed. It is no tag.
FILE_COLUMN: Final = "truthmark_file"
# Before the name of a tag whose column would be taken for something else.
TAG_PREFIX: Final = "tag:"


def table(tagged: Mapping[str, Tags], shown: Iterable[tuple[str, str]]) -> bytes:
    """`tag import` reads it back. The byte order mark makes spreadsheets take it for UTF-8."""
    files = defaultdict(list)
    for item, file in shown:
        files[item].append(file)
    names = sorted({name for tags in tagged.values() for name, _ in tags})
    rows = [["item", FILE_COLUMN, *map(_head, names)]]
    for item, tags in tagged.items():
        values = dict(tags)
        rows += [[item, file, *(values.get(name, "") for name in names)] for file in files.get(item, [""])]
    return csv_text(rows).encode("utf-8-sig")


def _head(name: str) -> str:
    return TAG_PREFIX + name if name in ("item", FILE_COLUMN) or name.startswith(TAG_PREFIX) else name
