"""Relative paths with "/": how they are compared, ordered, joined and made fit for any disk."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from typing import Final

REPORT_FILE: Final = "truthmark-report.json"
MANIFEST_FILE: Final = "truthmark-manifest.json"
TAGS_FILE: Final = "truthmark-tags.csv"
GUIDELINE_FOLDER: Final = "truthmark-guideline"
SPLITS_FOLDER: Final = "truthmark-splits"
IMAGE_FOLDERS: Final = frozenset({"images", "image", "imgs", "img", "jpegimages"})
ANNOTATION_FOLDERS: Final = frozenset({"annotations", "annotation", "anns", "ann", "labels", "label"})
LAYOUT_FOLDERS: Final = IMAGE_FOLDERS | ANNOTATION_FOLDERS

_CLUTTER: Final = frozenset({"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "$recycle.bin"})
_DIGITS: Final = re.compile(r"([0-9]+)")
_ABSOLUTE: Final = re.compile(r"/|[A-Za-z]:/|[a-z]+://")
_SUBSET: Final = re.compile(r"(train|val|test)(?:ing|id|idation)?[0-9]*", re.IGNORECASE)
_FORBIDDEN: Final = re.compile(r'[<>:"|?*\\\x00-\x1f\ud800-\udfff\ufffe\uffff]|^[. ]|[. ]$')
_DEVICE: Final = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(\.|$)", re.IGNORECASE)
# Disks allow 255 bytes; the rest is room for a counter and another extension.
_LONGEST_STEM_BYTES: Final = 220


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for one file."""
    result = name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
    # Indexes of many names then hold each once.
    return name if result == name else result


def tidy(name: str) -> str:
    """Undoes what a system did to a name: backslashes, and the split accents of macOS."""
    name = name.replace("\\", "/")
    if name.isascii():
        return name
    return composed(re.sub("[\ud800-\udfff]", "\ufffd", name))


def composed(name: str) -> str:
    # NFC also splits some Indic letters, and those should stay as they were typed.
    joined = unicodedata.normalize("NFC", name)
    return joined if len(joined) < len(name) else name


def natural_key(name: str) -> tuple[str, str]:
    """Puts page-2 before page-10."""
    parts = _DIGITS.split(name.lower())
    parts[1::2] = [digits.zfill(24) for digits in parts[1::2]]
    return "".join(parts), name


def is_clutter(part: str) -> bool:
    return part.startswith(".") or part.lower() in _CLUTTER


def is_about_export(name: str) -> bool:
    """A file that describes an export, and holds no annotations."""
    is_list = name.endswith(".txt") and base_of(folder_of(name)) == SPLITS_FOLDER
    is_picture = f"{GUIDELINE_FOLDER}/" in name and base_of(folder_of(name)) == GUIDELINE_FOLDER
    return is_list or is_picture or name.endswith((REPORT_FILE, MANIFEST_FILE, TAGS_FILE))


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def base_of(name: str) -> str:
    return name.rpartition("/")[2]


def stem_of(name: str) -> str:
    return without_suffix(base_of(name))


def suffix_of(name: str) -> str:
    return name[len(without_suffix(name)) :].lower()


def without_suffix(name: str) -> str:
    dot = name.rfind(".")
    return name[:dot] if dot > name.rfind("/") + 1 else name


def graph_stem(name: str) -> str:
    """Label graphs are named both a.lg and a.inkml.lg."""
    stem = without_suffix(name)
    return without_suffix(stem) if suffix_of(stem) == ".inkml" else stem


def under(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def folders_above(name: str) -> list[str]:
    """From the file's own folder up to the root, which is ""."""
    parts = name.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def inside(folder: str, path: str) -> str | None:
    """Where a path that a file states leads from `folder`; None if that is not below the root."""
    path = tidy(path)
    if _ABSOLUTE.match(path) or "\0" in path:
        return None
    name = posixpath.normpath(under(folder, path))
    return None if name in (".", "..") or name.startswith("../") else name


def subset_of(folder: str) -> str | None:
    """Gives "train", "val" or "test" for a folder name such as "valid" or "train2017"."""
    match = _SUBSET.fullmatch(folder)
    return match[1].lower() if match else None


def portable(name: str) -> str:
    """A name that stays below its folder, is valid on Windows and is not hidden."""
    return "/".join(_portable_part(part) for part in name.split("/") if part) or "_"


def _portable_part(part: str) -> str:
    part = _FORBIDDEN.sub("_", part)
    if _DEVICE.match(part) or is_clutter(part):
        part = f"_{part}"
    stem = without_suffix(part)
    if len(part.encode()) <= _LONGEST_STEM_BYTES:
        return part
    suffix = part[len(stem) :] if len(part) - len(stem) < 8 else ""
    return (
        part.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").removesuffix(suffix).rstrip(". ") + suffix
    )


class NamePool:
    """Hands out names that differ on every disk. One that clashes gets a number that nobody else wants."""

    def __init__(self, wanted: Iterable[str], taken: Iterable[str] = ()) -> None:
        self._wanted = {folded(name) for name in wanted}
        self._taken = {folded(name) for name in taken}
        self._numbers: dict[str, int] = {}

    def take(self, stem: str, suffix: str = "", *, announced: bool = True) -> str:
        """A name that was not `announced` at the start gives way to those that were."""
        name = stem + suffix
        key = folded(name)
        while folded(name) in self._taken or (not announced and folded(name) in self._wanted):
            self._numbers[key] = self._numbers.get(key, 1) + 1
            name, announced = f"{stem}-{self._numbers[key]}{suffix}", False
        self._taken.add(folded(name))
        return name


def place_of(name: str) -> str:
    """What an image and its annotation file have in common, as in images/a.jpg and labels/a.txt."""
    *folders, stem = folded(without_suffix(name)).split("/")
    return "/".join([*(folder for folder in folders if folder not in LAYOUT_FOLDERS), stem])
