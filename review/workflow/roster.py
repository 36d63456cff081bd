"""Reads a list of people to enrol, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.decoding import shortened
from annotators.core.files.single import text_of
from annotators.core.report import Report
from review.workflow.workspace import clean_name
from storage.records import ROLES, Role, folded

MOST_ROWS: Final = 2000
_MOST_BYTES: Final = 2_000_000
_MOST_TITLE_ROWS: Final = 10
# Best first: a sheet with both a login and a full name means the login.
_NAME_COLUMNS: Final = ("login", "username", "member", "membername", "name", "names", "fullname")
_ROLE_COLUMNS: Final = ("roles", "role")
_YES: Final = ("x", "yes", "y", "true", "1", "1.0", "✓", "✔")
_NO: Final = ("", "no", "n", "false", "0", "0.0", "-")
_SPREADSHEET_FAULT: Final = re.compile(r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NULL!|NUM!)|\d([.,]\d+)?E\+\d+|=.*")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    name: str
    # Empty where the row names none.
    roles: frozenset[Role] = frozenset()
    problem: str = ""


@dataclass(frozen=True, slots=True)
class _Layout:
    name: int
    roles: int | None
    ticks: dict[int, Role]
    width: int


def read(path: Path, report: Report) -> list[Row]:
    """A row that cannot be used says why."""
    text, where = text_of(path, _MOST_BYTES, report), str(path)
    delimiter, first, layout = _layout(text, where, report)
    records = [one for one in islice(_records(text, delimiter), MOST_ROWS + 20) if one[0] >= first]
    if len(records) > MOST_ROWS:
        raise InputError(f"A list can have up to {MOST_ROWS:,} members.", where)
    if not records:
        raise InputError("The list names nobody.", where)
    return [_row(line, cells, layout) for line, cells in records if not _is_heading(cells, layout)]


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with its first line. A quote that never closes spoils only its own line, which has no cells."""
    lines, at = io.StringIO(text).readlines(), 0
    while at < len(lines):
        # A spreadsheet may save a million empty rows.
        if not lines[at].strip(f"{delimiter} \t\n"):
            at += 1
            continue
        reader = csv.reader(lines[at : at + 20], delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, taken = next(reader, []), reader.line_num
        except csv.Error:
            cells, taken = _loosely(lines[at], delimiter), 1
            if not cells:
                yield at + 1, []
        if any(cell.strip() for cell in cells):
            yield at + 1, [cell.strip() for cell in cells]
        at += max(taken, 1)


def _loosely(line: str, delimiter: str) -> list[str]:
    """Such as a space after a closing quote."""
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return []
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _layout(text: str, where: str, report: Report) -> tuple[str, int, _Layout]:
    """The delimiter, the first line with a member, and what the columns mean."""
    starts = {one: list(islice(_records(text, one), _MOST_TITLE_ROWS)) for one in ",;\t|"}
    headings = [
        (sum(_is_known(_head(cell)) for cell in cells), len(cells), -line, delimiter, cells)
        for delimiter, records in starts.items()
        for line, cells in records
        if any(_head(cell) in _NAME_COLUMNS for cell in cells)
    ]
    if headings:
        *_, back, delimiter, cells = max(headings, key=lambda one: one[:3])
        for line, above in starts[delimiter]:
            if line < -back and not "".join(above).startswith("sep="):
                report.warn(f"{where}:{line}", "This line stands above the headings, and is not read.")
        return delimiter, 1 - back, _columns(cells, f"{where}:{-back}", report)
    for delimiter, records in starts.items():
        if records and len(records[0][1]) > 1 and _are_roles(records[0][1][1]):
            return delimiter, 1, _Layout(0, 1, {}, 2)
    if not text.strip():
        raise InputError("The file is empty.", where)
    raise InputError("The first row must name the columns, such as: name,roles.", f"{where}:1")


def _columns(cells: list[str], where: str, report: Report) -> _Layout:
    heads = [_head(cell) for cell in cells]
    name = next(heads.index(head) for head in _NAME_COLUMNS if head in heads)
    listed = [at for at, head in enumerate(heads) if head in _ROLE_COLUMNS]
    ticks = {at: role for at, head in enumerate(heads) for role in ROLES if head in (role, f"{role}s")}
    if heads.count(heads[name]) > 1 or len(listed) > 1 or len(set(ticks.values())) < len(ticks):
        raise InputError("A column for the name or the roles appears twice.", where)
    if unread := [cell for at, cell in enumerate(cells) if cell and at not in (name, *listed, *ticks)]:
        report.warn(where, f"These columns are not read: {', '.join(map(shortened, unread[:10]))}.")
    if any("password" in head for head in heads):
        report.warn(where, "Passwords are never taken from a list. Delete them from this file.")
    width = max(at for at, cell in enumerate(cells) if cell) + 1
    return _Layout(name, listed[0] if listed else None, ticks, width)


def _is_heading(cells: list[str], layout: _Layout) -> bool:
    """Lists that were pasted together repeat it."""
    heads = dict(enumerate(map(_head, cells)))
    return heads.get(layout.name) in _NAME_COLUMNS and (
        layout.roles is None or heads.get(layout.roles) in _ROLE_COLUMNS
    )


def _row(line: int, cells: list[str], layout: _Layout) -> Row:
    if not cells:
        return Row(line, "", problem="A quote in this line is never closed.")
    cells = cells + [""] * (layout.width - len(cells))
    # Cells that were pasted from elsewhere bring spaces that cannot be seen, or typed at a login.
    typed = re.sub(r"[^\S\n]+", " ", re.sub("[\u200b\u200e\u200f\ufeff]", "", cells[layout.name]))
    try:
        name, beyond = clean_name(typed, "A member"), " ".join(cells[layout.width :]).strip()
        if _SPREADSHEET_FAULT.fullmatch(name):
            raise InputError("This is a spreadsheet's formula, error or rounded number, and no name.")
        if "\ufffd" in name or "??" in name:
            raise InputError("Letters of this name were lost in saving. Save the list as CSV UTF-8.")
        if not any(map(str.isalnum, name)):
            raise InputError("A name needs a letter or a digit.")
        # Roles typed without quotes spill into further cells.
        if beyond and not (layout.roles == layout.width - 1 and _are_roles(beyond)):
            raise InputError("This row has more cells than there are columns. Put quotes around commas.")
        roles = frozenset[Role]() if layout.roles is None else _roles(f"{cells[layout.roles]} {beyond}")
        return Row(line, name, roles | {r for at, r in layout.ticks.items() if _is_ticked(cells[at], r)})
    except InputError as error:
        return Row(line, shortened(typed), problem=error.message)


def _roles(text: str) -> frozenset[Role]:
    words = [word for word in re.split(r"[\s,;/|+&]+", folded(text)) if word not in ("", "and")]
    for word in words:
        if word.removesuffix("s") not in ROLES:
            raise InputError(f"There is no role “{shortened(word)}”. The roles are: {', '.join(ROLES)}.")
    return frozenset(role for role in ROLES if role in words or f"{role}s" in words)


def _are_roles(text: str) -> bool:
    try:
        return bool(_roles(text))
    except InputError:
        return False


def _is_ticked(cell: str, role: Role) -> bool:
    if folded(cell) not in (*_YES, *_NO):
        raise InputError(f"The column “{role}” holds “{shortened(cell)}”. Write yes or no.")
    return folded(cell) in _YES


def _head(cell: str) -> str:
    return re.sub(r"[\s_*:.()-]+", "", folded(cell))


def _is_known(head: str) -> bool:
    return head in _NAME_COLUMNS or head in _ROLE_COLUMNS or head.removesuffix("s") in ROLES
