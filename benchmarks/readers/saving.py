"""Every reader against every way in which people save files.

python -m benchmarks.readers.saving [READER...]
"""

import csv
import io
import sys
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final, Literal, NamedTuple, TypeAlias

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.report import Report
from benchmarks.readers.specimens import Files, Specimen, is_text, put, specimens

Change: TypeAlias = Callable[[Files], Files]


class Way(NamedTuple):
    change: Change = dict
    # How the files are packed, if they are.
    packing: int | None = None
    # What a message says where a reader may refuse the files, or warn of them.
    cause: str = ""


class Outcome(NamedTuple):
    value: object
    said: list[str]


def _texts(save: Callable[[str], str], encoding: str = "utf-8") -> Change:
    return lambda files: {
        name: save(data.decode()).encode(encoding) if is_text(name) else data for name, data in files.items()
    }


def _named(rename: Callable[[str], str]) -> Change:
    return lambda files: {rename(name): data for name, data in files.items()}


def _parted(mark: str, quoting: Literal[0, 1] = csv.QUOTE_MINIMAL, start: str = "") -> Change:
    def saved(data: bytes) -> bytes:
        text = io.StringIO()
        rows = csv.reader(io.StringIO(data.decode()))
        csv.writer(text, delimiter=mark, quoting=quoting).writerows(rows)
        return (start + text.getvalue()).encode()

    return lambda files: {
        name: saved(data) if name.endswith(".csv") else data for name, data in files.items()
    }


def _cluttered(files: Files) -> Files:
    forks = {names.under(names.folder_of(name), f"._{names.base_of(name)}"): b"\0\5\26\7" for name in files}
    folders = {"", *map(names.folder_of, files)}
    litter = ("Thumbs.db", ".DS_Store", "desktop.ini")
    dropped = {names.under(folder, name): b"\xd0\xcf\0" for folder in folders for name in litter}
    return {**files, **forks, **dropped}


def _from_finder(files: Files) -> Files:
    forks = {f"__MACOSX/my set/._{names.base_of(name)}": b"\0\5\26\7" for name in files}
    return {**_named(lambda name: unicodedata.normalize("NFD", f"my set/{name}"))(files), **forks}


def _chain(*changes: Change) -> Change:
    def changed(files: Files) -> Files:
        for change in changes:
            files = change(files)
        return files

    return changed


_crlf = partial(_texts, lambda text: text.replace("\n", "\r\n"))
_blank_lines = _texts(lambda text: "\n" + text.replace("\n", "\n\n") + "\n\n")
_upper_suffixes = _named(lambda name: names.without_suffix(name) + names.suffix_of(name).upper())
# The last is for a way that changes nothing in a set, such as semicolons in XML.
GOOD: Final = ("same", "same with a note", "refused", "no matter")
_ZIP: Final = zipfile.ZIP_DEFLATED
WAYS: Final[Mapping[str, Way]] = {
    "byte order mark": Way(_texts(str, "utf-8-sig")),
    "UTF-16": Way(_texts(str, "utf-16")),
    "UTF-16 LE without a mark": Way(_texts(str, "utf-16-le")),
    "UTF-16 BE without a mark": Way(_texts(str, "utf-16-be")),
    "UTF-32": Way(_texts(str, "utf-32")),
    "Windows-1252": Way(_texts(str, "cp1252"), cause="UTF-8"),
    "CRLF": Way(_crlf()),
    "CR": Way(_texts(lambda text: text.replace("\n", "\r"))),
    "CR CR LF": Way(_texts(lambda text: text.replace("\n", "\r\r\n")), cause="Blank lines"),
    "no last line end": Way(_texts(lambda text: text.rstrip("\n"))),
    "Ctrl+Z at the end": Way(_texts(lambda text: text + "\x1a")),
    "blank lines": Way(_blank_lines, cause="Blank lines"),
    "semicolons": Way(_parted(";")),
    "tabs": Way(_parted("\t")),
    "all cells quoted": Way(_parted(",", csv.QUOTE_ALL)),
    "sep= line": Way(_parted(";", start="sep=;\r\n")),
    "upper-case extensions": Way(_upper_suffixes),
    "upper-case names": Way(_named(str.upper)),
    "split accents in names": Way(_named(partial(unicodedata.normalize, "NFD"))),
    "Thumbs.db and the like": Way(_cluttered),
    "zip": Way(packing=_ZIP),
    "zip with bzip2": Way(packing=zipfile.ZIP_BZIP2),
    "zip with LZMA": Way(packing=zipfile.ZIP_LZMA),
    "zip with a top folder": Way(_named("my set/".__add__), _ZIP),
    "zip with two top folders": Way(_named("my set/my set/".__add__), _ZIP, cause="paired by name"),
    "zip with ./": Way(_named("./".__add__), _ZIP),
    "zip with backslashes": Way(_named(lambda name: f"set/{name}".replace("/", "\\")), _ZIP),
    "zip from macOS": Way(_from_finder, _ZIP),
    "all of Windows": Way(_chain(_parted(";"), _texts(str), _crlf("utf-16"), _cluttered)),
    "all of macOS": Way(
        _chain(_texts(lambda text: text.replace("\n", "\r"), "utf-8-sig"), _from_finder), _ZIP
    ),
}


def outcome(specimen: Specimen, files: Files, folder: Path, packing: int | None = None) -> Outcome:
    if packing is None:
        path = put(files, folder / "set") / (next(iter(files)) if specimen.single else "")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path := folder / "set.zip", "w", packing) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    report = Report()
    try:
        return Outcome(specimen.read(path, report), [finding.message for finding in report.findings])
    except InputError as error:
        return Outcome(None, [error.message, *(finding.message for finding in report.findings)])


def verdict(specimen: Specimen, way: Way, clean: Outcome, folder: Path) -> str:
    """One of GOOD, or else what went wrong."""
    files = way.change(specimen.files)
    if files == specimen.files if way.packing is None else specimen.single or not specimen.zips:
        return "no matter"
    found = outcome(specimen, files, folder, way.packing)
    news = [message for message in found.said if message not in clean.said]
    if found.value == clean.value and not news:
        return "same"
    causes = list(filter(None, (way.cause, *specimen.causes)))
    explained = news and all(any(cause in message for cause in causes) for message in news)
    if explained and found.value in (clean.value, None):
        return "same with a note" if found.value else "refused"
    return " ".join(news) or f"Silently {found.value}, not {clean.value}"


def main(wanted: list[str]) -> int:
    counts: Counter[str] = Counter()
    for name in wanted or specimens():
        specimen = specimens()[name]
        with TemporaryDirectory() as folder:
            clean = outcome(specimen, specimen.files, Path(folder, "clean"))
            if clean.value is None:
                print(f"{name}: {clean.said}")
            for at, (title, way) in enumerate(WAYS.items()):
                said = verdict(specimen, way, clean, Path(folder, str(at)))
                if said not in GOOD:
                    print(f"{name}, {title}: {said[:250]}")
                    said = "wrong"
                counts[said] += 1
    print(f"{len(wanted or specimens())} readers, {len(WAYS)} ways: {dict(counts)}")
    return bool(counts["wrong"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
