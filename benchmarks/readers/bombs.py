"""Files beyond each limit: how long the refusal takes, and how much memory. For Linux.

python -m benchmarks.readers.bombs [WORD...]
"""

import base64
import bz2
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final, NamedTuple

from annotators.core import limits
from benchmarks.readers.specimens import blank, pdf, put

_MB: Final = 1_000_000
_ROOT: Final = Path(__file__).resolve().parents[2]
_BOX: Final = b"<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
_OBJECT: Final = b"<object><name>a</name>%b</object>" % _BOX
_MAT: Final = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
_SVG: Final = b'<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99">%b</svg>'


class Bomb(NamedTuple):
    file: str
    # The content, or the size of a file that is one hole.
    make: Callable[[], bytes | int]
    # What the refusal says.
    cause: str
    reader: str = "boxes"
    # It is small to make and to refuse, so the tests use it too.
    quick: bool = False
    beside: Mapping[str, bytes] = {}


class Refusal(NamedTuple):
    said: str
    seconds: float
    megabytes: int


def _deflated(start: bytes, unit: bytes, megabytes: int) -> bytes:
    """Without packing all of it: a block that follows a full flush can be repeated."""
    packer = zlib.compressobj(9, wbits=-15)
    head = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(unit * (_MB // len(unit))) + packer.flush(zlib.Z_FULL_FLUSH)
    return head + block * megabytes + packer.flush()


def _zip(packed: bytes, size: int, method: int = zipfile.ZIP_DEFLATED, *, files: Iterable[str]) -> bytes:
    """Every file has the same data, and `size` need not be true."""
    names = [name.encode() for name in files]
    facts = struct.pack("<5H3I", 20, 0, method, 0, 33, 0, len(packed), size)
    body = b"PK\3\4" + facts + struct.pack("<2H", len(names[0]), 0) + names[0] + packed
    listed = b"".join(b"PK\1\2\x14\0" + facts + struct.pack("<H16x", len(name)) + name for name in names)
    return body + listed + struct.pack("<4s4x2H2I2x", b"PK\5\6", *[len(names)] * 2, len(listed), len(body))


def _crowded_zip() -> bytes:
    count, entry = limits.MAX_FILES + 1, struct.pack("<4s24xH16x5s", b"PK\1\2", 5, b"a.png")
    size = count * len(entry)
    end = struct.pack("<4sQ12x4Q", b"PK\6\6", 44, count, count, size, 0)
    end += struct.pack("<4sIQI", b"PK\6\7", 0, size, 1) + b"PK\5\6\0\0\0\0" + b"\xff" * 12 + b"\0\0"
    return entry * count + end


def _vast_zip() -> bytes:
    return _zip(b"", 4_000 * _MB, files=(f"{at}.png" for at in range(130)))


def _png(side: int) -> bytes:
    head = b"IHDR" + struct.pack(">2I", side, side) + blank()[24:29]
    return blank()[:12] + head + struct.pack(">I", zlib.crc32(head)) + blank()[33:]


def _tiff(pages: int) -> bytes:
    tags = ((256, 1), (257, 1), (258, 8), (262, 1), (273, 0), (279, 1))
    page = struct.pack("<H", len(tags)) + b"".join(struct.pack("<2H2I", tag, 4, 1, v) for tag, v in tags)
    following = (*(8 + at * (len(page) + 4) for at in range(1, pages)), 0)
    return b"II*\0\x08\0\0\0" + b"".join(page + struct.pack("<I", at) for at in following)


def _entities() -> bytes:
    levels = b"".join(b'<!ENTITY e%d "%b">' % (at + 1, b"&e%d;" % at * 10) for at in range(10))
    return b'<!DOCTYPE annotation [<!ENTITY e0 "ha">%b]><annotation>&e10;</annotation>' % levels


def _aliases() -> bytes:
    levels = b"".join(b"a%d: &a%d [%b]\n" % (at + 1, at + 1, b"*a%d," % at * 10) for at in range(10))
    return b"a0: &a0 ha\n%bnames: *a10\n" % levels


def _uses() -> bytes:
    return _SVG % b"".join(
        b'<g id="g%d">%b</g>' % (at + 1, b'<use href="#g%d"/>' % at * 10) for at in range(10)
    )


def _forms() -> bytes:
    def stream(head: bytes, content: bytes) -> bytes:
        return b"<<%b/Length %d>>stream\n%b\nendstream" % (head, len(content), content)

    form = b"/Subtype/Form/BBox[0 0 144 72]/Resources<</XObject<</F %d 0 R>>>>"
    forms = (stream(form % (6 + at), b"0 0 9 9 re f " + b"/F Do " * 10 * (at < 10)) for at in range(11))
    return pdf(stream(b"", b"/F Do"), *forms, resources=b"/XObject<</F 5 0 R>>")


def _pages() -> bytes:
    count = limits.MAX_PAGES + 1
    return pdf(b"<<>>").replace(b"[3 0 R]/Count 1", b"[%b]/Count %d" % (b"3 0 R " * count, count))


def _array(kind: int, rows: int, content: bytes, name: bytes = b"gtS", size: int = 0) -> bytes:
    body = struct.pack("<4I4I2H4s", 6, 8, kind, 0, 5, 8, rows, 1, 1, len(name), name) + content
    return struct.pack("<2I", 14, size or len(body)) + body


def _packed_mat() -> bytes:
    packed = b"\x78\xda" + _deflated(_array(6, 1, b"", size=4_000 * _MB), b"\0", 4_000)
    return _MAT + struct.pack("<2I", 15, len(packed)) + packed


def _nested_mat() -> bytes:
    array = _array(1, 0, b"")
    for _ in range(2_000):
        array = _array(1, 1, array)
    return _MAT + array


def _coco(annotation: object) -> bytes:
    images, categories = [{"id": 1, "file_name": "a.png"}], [{"id": 1, "name": "a"}]
    listed = [{"id": 1, "image_id": 1, "category_id": 1, "segmentation": annotation}]
    return json.dumps({"images": images, "categories": categories, "annotations": listed}).encode()


def _categories() -> bytes:
    return b"".join(b'{"id": %d, "name": "%d"},' % (at + 2, at) for at in range(limits.MAX_LABELS))


def _masked() -> bytes:
    shape = {"label": "a", "shape_type": "mask", "points": [[0, 0], [9, 9]]}
    return json.dumps({"shapes": [{**shape, "mask": base64.b64encode(_png(10**5)).decode()}]}).encode()


def _many(pattern: bytes, count: int) -> bytes:
    return b"".join(pattern % at for at in range(count))


_YOLO: Final = {"a.txt": b"0 .5 .5 .1 .1\n"}
_PAST: Final = limits.MAX_ELEMENTS + 1
_XML, _JSON = ["a.xml"], ["a.json"]
BOMBS: Final[Mapping[str, Bomb]] = {
    "Zip: 800 MB of tags in 1 MB": Bomb(
        "a.zip",
        lambda: _zip(_deflated(b"<annotation>", b"<a/>", 800), 800 * _MB, files=_XML),
        "200 times",
        quick=True,
    ),
    "Zip: 4 GB that claim to be 1 MB": Bomb(
        "a.zip", lambda: _zip(_deflated(b"{", b" ", 4_000), _MB, files=_JSON), "cannot be read", quick=True
    ),
    "Zip: 1.2 GB of bzip2 that claim to be 1 MB": Bomb(
        "a.zip", lambda: _zip(bz2.compress(bytes(1_200 * _MB)), _MB, 12, files=_JSON), "cannot be read"
    ),
    "Zip: 10,000 files that share their data": Bomb(
        "a.zip",
        lambda: _zip(_deflated(b"", b"\0", 9), 9 * _MB, files=(f"{at}.png" for at in range(10_000))),
        "overlap",
        quick=True,
    ),
    "Zip: 520 GB declared": Bomb("a.zip", _vast_zip, "unpacks to more", quick=True),
    "Zip: 5,000,001 files": Bomb("a.zip", _crowded_zip, "5,000,000 files"),
    "A file of 901 MB": Bomb("a.png", lambda: 901 * _MB, "limit is 900,000,000", quick=True),
    "PNG: 10,000 megapixels declared": Bomb("a.png", lambda: _png(10**5), "megapixels", quick=True),
    "TIFF: 100,000 pages": Bomb("a.tif", lambda: _tiff(100_000), "10,000 pages"),
    "PDF: 10,001 pages": Bomb("a.pdf", _pages, "10,000 pages"),
    "PDF: a page of 200 × 200 inches": Bomb(
        "a.pdf", lambda: pdf(b"<<>>").replace(b"144 72", b"14400 14400"), "megapixels"
    ),
    "PDF: forms that draw 10¹⁰ parts": Bomb("a.pdf", _forms, "too much memory", "show"),
    "SVG: `<use>` for 10¹⁰ parts": Bomb("a.svg", _uses, "500,000 parts", quick=True),
    "SVG: 500,001 parts": Bomb("a.svg", lambda: _SVG % (b"<g/>" * 500_001), "500,000 parts"),
    "SVG: 800 MB": Bomb("a.svg", lambda: 800 * _MB, "limit is 100,000,000", quick=True),
    "SVG: a picture of 10,000 megapixels": Bomb(
        "a.svg",
        lambda: _SVG % b'<image href="data:image/png;base64,%b"/>' % base64.b64encode(_png(10**5)),
        "megapixels",
        quick=True,
    ),
    "VEC: 5 million parts": Bomb("a.vec", lambda: b"%VEC-1.0 9 9\n" + b"C C 1 1 1 1\n" * 5 * _MB, "500,000"),
    "XML: entities for 20 GB": Bomb("a.xml", _entities, "entities", quick=True),
    "XML: nested 100,000 deep": Bomb("a.xml", lambda: b"<annotation>" * 100_000, "nested", quick=True),
    "XML: 25 million tags": Bomb(
        "a.xml", lambda: b"<annotation>" + b"<a/>" * 25 * _MB, "tags and attributes"
    ),
    "XML: 100,000 attributes of one tag": Bomb(
        "a.xml", lambda: b"<gom.OHL %b/>" % _many(b'A%d="" ', 100_000), "attributes"
    ),
    "hOCR: nested 100,000 deep": Bomb("a.hocr", lambda: b"<div>" * 100_000, "nested", quick=True),
    "hOCR: 100,000 attributes of one tag": Bomb(
        "a.hocr", lambda: b'<div class="ocr_page" %b>' % _many(b'a%d="" ', 100_000), "attributes"
    ),
    "VOC: 200,001 objects": Bomb(
        "a.xml", lambda: b"<annotation>%b</annotation>" % (_OBJECT * _PAST), "200,000 elements"
    ),
    "JSON: nested a million deep": Bomb("a.json", lambda: b'{"shapes":' + b"[" * _MB, "nested", quick=True),
    "JSON: 30 million lists": Bomb("a.json", lambda: b'{"shapes":[' + b"[]," * 30 * _MB, "lists and objects"),
    "JSON: 151 million numbers": Bomb("a.json", lambda: b'{"shapes":[' + b"0," * 151 * _MB, "values"),
    "COCO: 30 million lists": Bomb(
        "a.json", lambda: b'{"images":[],"annotations":[%b[]]}' % (b"[]," * 30 * _MB), "lists and objects"
    ),
    "COCO: 50,001 categories": Bomb(
        "a.json",
        lambda: _coco([]).replace(b'"categories": [', b'"categories": [' + _categories()),
        "50,000 labels",
    ),
    "COCO: a mask of 10¹⁸ pixels": Bomb(
        "a.json", lambda: _coco({"size": [10**9] * 2, "counts": [0, 9]}), "the limit", quick=True
    ),
    "labelme: a mask of 10,000 megapixels": Bomb("a.json", _masked, "megapixels", quick=True),
    "YAML: aliases for 10¹⁰ names": Bomb("data.yaml", _aliases, "single value", quick=True, beside=_YOLO),
    "YAML: nested a million deep": Bomb("data.yaml", lambda: b"names: " + b"[" * _MB, "nested", beside=_YOLO),
    "YAML: 2 million names": Bomb(
        "data.yaml", lambda: b"names: [%b]" % (b"a," * 2 * _MB), "the limit", beside=_YOLO
    ),
    "YOLO: class 999,999,999": Bomb("a.txt", lambda: b"999999999 .5 .5 .1 .1", "must lie", quick=True),
    "YOLO: 5 million boxes": Bomb("a.txt", lambda: _YOLO["a.txt"] * 5 * _MB, "200,000 elements"),
    "ICDAR: 5 million boxes": Bomb("gt_a.txt", lambda: b"1,1,9,1,9,9,1,9,a\n" * 5 * _MB, "200,000 elements"),
    "Text: 100 million lines": Bomb("a.txt", lambda: _YOLO["a.txt"] + b"\n" * 100 * _MB, "lines"),
    "Text: a line of 100 MB": Bomb("a.txt", lambda: _YOLO["a.txt"] + b"0 " * 50 * _MB, "characters"),
    "Words: 5,000,001 lines": Bomb("a.tsv", lambda: b"a.png\ta\n" * (5 * _MB + 1), "5,000,000 lines"),
    "InkML: 800 MB": Bomb("a.inkml", lambda: 800 * _MB, "limit is 50,000,000", "ink", quick=True),
    "InkML: 2 million strokes": Bomb(
        "a.inkml", lambda: b"<ink>%b</ink>" % (b"<trace>1 1</trace>" * 2 * _MB), "limit is 50,000", "ink"
    ),
    "Label graph: 10⁸ edges in one line": Bomb(
        "a.lg", lambda: b"O, a, x, 1.0" + _many(b", %d", 10_000), "limit", "ink"
    ),
    "Label graph: a million strokes": Bomb("a.lg", lambda: _many(b"N, %d, x, 1.0\n", _MB), "limit", "ink"),
    "MAT: 4 GB packed in 4 MB": Bomb("a.mat", _packed_mat, "unpacks to more", "symmetry", quick=True),
    "MAT: 2 billion cells declared": Bomb(
        "a.mat", lambda: _MAT + _array(1, 2_000 * _MB, b""), "arrays", "symmetry", quick=True
    ),
    "MAT: nested 2,000 deep": Bomb("a.mat", _nested_mat, "nested", "symmetry", quick=True),
    "Lattice: 10¹⁸ tiles declared": Bomb(
        "a.txt", lambda: b"a.png lattice 1 1 5 0 0 5 999999999 999999999", "vertices", "symmetry", quick=True
    ),
    "Symmetry: 5 million axes": Bomb(
        "a.txt", lambda: b"a.png axis 1 1 5 5\n" * 5 * _MB, "750,000 lines", "symmetry"
    ),
    "GraphML: a million nodes": Bomb(
        "a.graphml",
        lambda: b"<graphml><graph>%b</graph></graphml>" % _many(b'<node id="%d"/>', _MB),
        "20,000 nodes",
        "flowchart",
    ),
    "Table of tags: 30 million rows": Bomb("a.csv", lambda: b"item,a\n" + b"a\n" * 30 * _MB, "lines", "tags"),
    "Table of tags: 9 million faulty rows": Bomb(
        "a.csv", lambda: b"item,a\n" + b"a\n" * 9 * _MB, "faulty", "tags"
    ),
    "List of members: a million rows": Bomb(
        "a.csv", lambda: b"name\n" + b"a\n" * 999_000, "2,000", "members"
    ),
    "List of labels: 500,000 names": Bomb("a.txt", lambda: _many(b"%d\n", 500_000), "50,000", "labels"),
    "Manifest: nested a million deep": Bomb(
        "truthmark-manifest.json", lambda: b'{\n"a":' + b"[" * _MB, "nested", "manifest"
    ),
}


def planted(bomb: Bomb, folder: Path) -> Path:
    """The path to read."""
    content = bomb.make()
    pictured = bomb.file.endswith((".xml", ".json", ".txt", ".yaml")) and bomb.reader in ("boxes", "symmetry")
    put({**bomb.beside, **({"a.png": blank()} if pictured else {})}, folder)
    path = put({bomb.file: b"" if isinstance(content, int) else content}, folder) / bomb.file
    if isinstance(content, int):
        os.truncate(path, content)
    return path


def refusals(planted: Sequence[tuple[Bomb, Path]]) -> list[Refusal]:
    """From one process, so a refusal's memory is the most that any took up to there."""
    command = [sys.executable, "-m", "benchmarks.readers.capped"]
    command += [word for bomb, path in planted for word in (bomb.reader, str(path))]
    # Each thread of the linear algebra reserves address space that it never uses.
    alone = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=_ROOT, env=alone, capture_output=True, timeout=120, check=False)
    found = [Refusal(*json.loads(line)) for line in done.stdout.splitlines()]
    return found + [Refusal(done.stderr.decode()[-300:], 0, 0)] * (len(planted) - len(found))


def main(words: list[str]) -> int:
    failed = False
    print("| Input | Its size | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
    for title, bomb in BOMBS.items():
        if words and not any(word in title for word in words):
            continue
        with TemporaryDirectory() as folder:
            path = planted(bomb, Path(folder))
            size = path.stat().st_size
            try:
                (refusal,) = refusals([(bomb, path)])
            except subprocess.TimeoutExpired:
                refusal = Refusal("It was stopped.", 0, 0)
        shown = f"{size / _MB:.0f} MB" if size >= _MB else f"{max(size / 1000, 1):.0f} kB"
        print(f"| {title} | {shown} | {refusal.seconds:.2f} | {refusal.megabytes} |", flush=True)
        if bomb.cause not in refusal.said or not refusal.megabytes:
            print(f"NOT REFUSED AS IT SHOULD BE: {refusal.said!r}", flush=True)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
