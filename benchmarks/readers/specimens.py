"""A small, clean set of files for every reader, and the way to read it."""

import hashlib
import io
import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final, TypeAlias

import msgspec
import numpy as np
from PIL import Image

from annotators.core import images
from annotators.core.document import Document
from annotators.core.files import names
from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.degrade import models
from annotators.domains import all_domains, domain_named
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask, run_lengths
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, WholeImage
from annotators.domains.symmetry.lattice import Lattice, Vertex
from review.benchmark import series
from review.benchmark.protocols import all_protocols, parameters_of, protocol_named
from review.benchmark.scoring import ScoreRequest, score
from review.datasets import guideline_files, label_files, splits_files
from review.datasets.files import ReadRequest, formats_of, reading, write_collection
from review.datasets.verifying import verify
from review.workflow import connections, roster

Files: TypeAlias = Mapping[str, bytes]


@dataclass(frozen=True)
class Specimen:
    files: Files
    # Gives a value that can be compared, and in which no file's name occurs.
    read: Callable[[Path, Report], object]
    # The reader takes the first file, and not the folder or a zip of it.
    single: bool = False
    # Whether it takes a zip in place of the folder.
    zips: bool = True
    # What it may say of files that were saved again, where their very bytes matter.
    causes: tuple[str, ...] = ()


def put(files: Files, folder: Path) -> Path:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def is_text(name: str) -> bool:
    return names.suffix_of(name) not in {*images.IMAGE_SUFFIXES, ".mat", ".pdf"}


@cache
def blank(width: int = 200, height: int = 100) -> bytes:
    png = io.BytesIO()
    Image.new("1", (width, height), 1).save(png, "PNG")
    return png.getvalue()


def pdf(*objects: bytes, resources: bytes = b"") -> bytes:
    """One page of 2 by 1 inches, whose content is the first of `objects`, which has the number 4."""
    frame = (
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 144 72]/Contents 4 0 R/Resources<<%b>>>>" % resources,
    )
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % one for one in enumerate((*frame, *objects), start=1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R>>\n%%%%EOF" % body


def read_set(domain_key: str, path: Path, report: Report, *, results: bool = False) -> object:
    """As an import does: the format is detected, and each document is checked and encoded."""
    domain, found = domain_named(domain_key), []
    with reading(ReadRequest(path, None, domain_key, ReadOptions(results=results)), report) as (
        _,
        collection,
    ):
        for sample in collection.samples:
            if sample.source:
                sample.source.load()
            if sample.document:
                domain.check(sample.document, sample.width, sample.height, collection.labels)
                domain.codec.encode_checked(sample.document)
            found.append((sample.width, sample.height, sample.document, bool(sample.source)))
    return found, [label.name for label in collection.labels]


def _sample(name: str, *elements: Any) -> Sample:
    return Sample(name, 200, 100, Document(elements), Source(blank))


def _example(domain: str, number: int) -> Sample:
    """Without its picture, which would only take time."""
    sample = list(domain_named(domain).examples(number).samples)[-1]
    if domain_named(domain).source == "ink":
        return replace(sample, name="für.inkml")
    return replace(sample, name="für.png", source=Source(partial(blank, sample.width, sample.height)))


@cache
def _samples(kind: str) -> list[Sample]:
    if kind == "shapes":
        ring = ((10.0, 10.0), (40.0, 12.5), (20.0, 45.0))
        runs = run_lengths(np.tri(6, 8, 2, dtype=bool))
        shapes = (
            Box(20.0, 30.0, 80.5, 70.0, id="e1", label="Tür", text="Maß", attributes={"open": True}),
            RotatedBox(100.0, 50.0, 40.0, 20.0, 30.0, id="e2", label="sign"),
            Polygon((ring,), id="e3", label="rug", parent="e1"),
            Circle(150.0, 50.0, 12.0, id="e4", label="lamp"),
            Line(ring, id="e5", label="wire"),
            Dots(ring, id="e6", label="screw"),
            Mask(120.0, 70.0, 128.0, 76.0, 120, 70, 8, 6, runs, id="e7", label="stain"),
        )
        return [_sample("für.png", *shapes)]
    if kind == "text":
        words = (
            Box(10.0, 10.0, 190.0, 50.0, id="b", label="block"),
            Box(10.0, 10.0, 190.0, 30.0, id="l", label="line", text="Tür, zu", parent="b"),
            Box(10.0, 10.0, 90.0, 30.0, id="w1", label="word", text="Tür,", parent="l"),
            Box(100.0, 10.0, 190.0, 30.0, id="w2", label="word", text="zu", parent="l"),
        )
        return [_sample("für.png", *words)]
    if kind == "symbols":
        return [_sample("für.png", WholeImage(id="e1", label="Tür", orientation_degrees=30.0, scale=1.5))]
    if kind == "located":
        return [_sample("für.png", Box(20.0, 30.0, 80.0, 70.0, id="e1", label="Tür"))]
    if kind == "symmetry":
        grid = tuple(Vertex(r, c, 20.0 + 30 * c, 10.0 + 25 * r) for r in range(3) for c in range(3))
        axes, ellipses = (_example(kind, number) for number in (1, 2))
        return [axes, replace(ellipses, name="rose.png"), _sample("wall.png", Lattice(grid, id="e1"))]
    return [_example(kind, 2)]


@cache
def _written(domain: str, key: str, kind: str, *, result: bool = False) -> Files:
    samples = _samples(kind)
    used = (element for sample in samples if sample.document for element in sample.document.elements)
    collection = Collection(domain, samples, LabelSet().covering(used), "set")
    with TemporaryDirectory() as folder:
        write_collection(collection, Path(folder), key, WriteOptions(result_file=result), Report())
        found = (file for file in sorted(Path(folder).rglob("*")) if file.is_file())
        files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in found}
    return {name: data for name, data in files.items() if name != names.REPORT_FILE}


def _typed(files: Mapping[str, object]) -> Files:
    def content(given: object) -> bytes:
        text = given if isinstance(given, str | bytes) else json.dumps(given, indent=1, ensure_ascii=False)
        return text.encode() if isinstance(text, str) else text

    return {name: content(given) for name, given in files.items()}


_KINDS: Final = {"page": "text", "alto": "text", "icdar": "text", "words": "text", "grec": "symbols"}
_VEC: Final = "%VEC-1.0 60 40 300\nL C 5 5 55 5 1.5\nA D 30 20 9 0 270 1\nC C 30 20 15 1\n"
_SVG: Final = """<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="60mm" height="40mm" viewBox="0 0 60 40">
<g id="für"><path d="M5 5L55 35" stroke="black"/></g>
<use href="#für" x="3"/>
</svg>
"""
_HOCR: Final = """<html><head><title></title><meta name="ocr-system" content="test"></head><body>
<div class="ocr_page" title='image "für.png"; bbox 0 0 200 100; ppageno 0'>
<p class="ocr_par" lang="deu" title="bbox 10 10 190 50">
<span class="ocr_line" title="bbox 10 10 190 30; baseline 0.01 -3">
<span class="ocrx_word" title="bbox 10 10 90 30; x_wconf 93">Tür</span>
</span></p></div></body></html>
"""
_SESYD: Final = """<gom.OHL>
<ov><o><gom.std.OSymbol label="Tür" x0="2.5" y0="3" x1="80" y1="70" direction="90" resize="1.5"/></o></ov>
</gom.OHL>
"""
_GRAMMAR: Final = """<grammar>
<rule category="S"><category terminal="true" name="ä"/><category name="T"/></rule>
<rule category="T"><category terminal="true" name="x"/></rule>
</grammar>
"""
_SYMMETRIES: Final = """für.png 20,12 22.5,70
für.png centre 32 14 0.71 fold=4
"für.png" ellipse 50 50 15 12 30 12 ambiguous
für.png lattice 10 20 18 0 0 12 3 2
für.png frieze 0 40 14 0 0 20 4
"""
_RESULTS: Final = [{"image_id": 1, "category_id": 1, "bbox": [20, 30, 60.5, 40], "score": 0.9}]
_LINES: Final = [{"label": "", "shape_type": "line", "points": [[20, 30], [80.5, 70]], "score": 0.5}]


def _unpacked_mat() -> bytes:
    """Damage to a packed variable would never get past zlib."""
    (data,) = (
        data for name, data in _written("symmetry", "mat", "symmetry").items() if name.endswith(".mat")
    )
    parts, at = [data[:128]], 128
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at + 4 : at + 8], "little")
        parts.append(zlib.decompress(data[at + 8 : end]))
        at = end
    return b"".join(parts)


def _formats() -> dict[str, Specimen]:
    found = {}
    for domain in all_domains():
        for known in formats_of(domain):
            if known.read and known.write:
                kind = _KINDS.get(known.key, "shapes") if domain == "boxes" else domain
                files = _written(domain, known.key, kind)
                found[f"{domain} {known.key}"] = Specimen(files, partial(read_set, domain))
    typed: dict[str, dict[str, object]] = {
        "boxes hocr": {"für.hocr": _HOCR},
        "boxes sesyd": {"für.xml": _SESYD},
        "boxes icdar 2013": {"gt_für.txt": '10, 10, 90, 30, "Tür"\n100, 10, 190, 30, "zu"\n'},
        "boxes words beside": {"für.gt.txt": "Tür zu\n"},
        "boxes yolo darknet": {"obj.names": "Tür\nsign\n", "für.txt": "0 0.25 0.5 0.3 0.4\n1 .5 .5 .1 .1\n"},
        "boxes grec description": {"t.test": "[testname]\nt\n[models]\nTür.png\n[images]\nfür.png\n"},
        "symmetry mat unpacked": {"all.mat": _unpacked_mat()},
        "symmetry symmetry-text typed": {"all.txt": _SYMMETRIES},
        "symmetry labelme": {"für.json": {"shapes": _LINES, "imagePath": "für.png"}},
        "symmetry lattice-csv": {
            "für/pts_x.csv": "120.5,150\n121,151\n",
            "für/pts_y.csv": "110,111\n140.5,141\n",
            "für/is_good.csv": "1,1\n1,1\n",
        },
    }
    for name, texts in typed.items():
        found[name] = Specimen(_typed({**texts, "für.png": blank()}), partial(read_set, name.split()[0]))
    found["ink xml"] = replace(found["ink xml"], causes=("SHA-256",))
    predicted = {**found["boxes coco"].files, **_typed({"results.json": _RESULTS})}
    return found | {"boxes coco results": Specimen(predicted, partial(read_set, "boxes", results=True))}


def _scored(protocol_key: str, truth: Files, path: Path, report: Report) -> object:
    protocol = protocol_named(protocol_key)
    with TemporaryDirectory() as folder:
        request = ScoreRequest(put(truth, Path(folder)), path, protocol, parameters_of(protocol.metric, {}))
        return score(request, report).figures


def _results() -> dict[str, Specimen]:
    def result(protocol: str, truth: Files, given: Files | None = None) -> Specimen:
        files = {name: data for name, data in (given or truth).items() if is_text(name)}
        return Specimen(files, partial(_scored, protocol, truth))

    icdar, lines = (
        _written("boxes", "icdar", "text"),
        _typed({"res_für.txt": "10,10,90,10,90,30,10,30,Tür\n"}),
    )
    call = {"item": "für.png", "outcome": "done", "seconds": 0.5, "file": "für.txt"}
    run = {"version": 1, "command": ["a"], "time_limit": 9, "protocol": "text", "complete": True}
    words, symmetry = _typed({"für.gt.txt": "Tür zu\n"}), _written("symmetry", "symmetry-text", "symmetry")
    grec = {"grec": "symbols", "grec-localisation": "located"}
    found = {
        "robust-reading": result(
            "robust-reading", icdar, _typed({"res_für.txt": "10,10,90,10,90,30,10,30\n"})
        ),
        "end-to-end": result("end-to-end", icdar, lines),
        "text": result("text", words, _typed({"für.txt": "Tür zo\n"})),
        "text list": result("text", words, _typed({"all.tsv": "für\tTür zo\n"})),
        "text run": result(
            "text", words, _typed({"truthmark-run.json": {**run, "calls": [call]}, "für.txt": "Tür zo\n"})
        ),
        "coco": result("coco", _written("boxes", "coco", "located"), _typed({"results.json": _RESULTS})),
        "coco set": result("coco", _written("boxes", "coco", "shapes")),
        **{
            key: result(key, _written("boxes", "grec", kind), _written("boxes", "grec", kind, result=True))
            for key, kind in grec.items()
        },
        "clef-ip": result("clef-ip", _written("flowchart", "clef-ip", "flowchart")),
        "crohme": result("crohme", _written("ink", "lg", "ink")),
        **{key: result(key, symmetry) for key in ("reflection", "rotation", "lattice")},
    }
    # Any other is given its domain's example, in the first format that can carry it.
    for key, (domain, _) in all_protocols().items():
        if key not in found:
            own = [one.key for one in domain_named(domain).formats() if one.read and one.write]
            found[key] = result(key, _written(domain, [*own, "xml"][0], domain))
    return {f"score {name}": specimen for name, specimen in found.items()}


def _table(path: Path, report: Report) -> object:
    return splits_files.read_table(path, ["für.png", "b.png"], report)


def _series(path: Path, report: Report) -> object:
    protocol = protocol_named("text")
    tests = series.in_folder(path, protocol, parameters_of(protocol.metric, {})).tests
    return [(test.name, test.degradation, [one.value for one in test.truth(report).items]) for test in tests]


def _verified(path: Path, report: Report) -> object:
    return verify(path, report).dataset


def _drawing(path: Path, report: Report) -> object:
    return [(page.width, page.height, page.encoding) for page in images.probe(path.read_bytes())]


def _release() -> Files:
    digest, time = hashlib.sha256(blank()).hexdigest(), "2026-03-02T10:00:00Z"
    item = {"name": "für.png", "split": "", "revision": 1, "quorum": 1, "authors": ["designer"]}
    item |= {"validators": [{"name": "validator", "time": time}], "submitted": time, "validated": time}
    item |= {"source_sha256": digest, "images": ["für.png"]}
    manifest = {"manifest_version": 1, "dataset": "Türen", "release": "v1", "domain": "boxes", "size": 1}
    manifest |= {"format": "voc", "options": {}, "made_by": "admin", "made": time, "labels": [], "gaps": []}
    manifest |= dict.fromkeys(("notes", "licence", "guideline", "language"), "")
    manifest |= {"withdrawn": None, "supersedes": None, "items": [item]}
    manifest |= {"files": [{"path": "für.png", "size": len(blank()), "sha256": digest}]}
    return _typed({names.MANIFEST_FILE: manifest, "für.png": blank()})


def _others() -> dict[str, Specimen]:
    def single(name: str, content: object, read: Callable[[Path, Report], object]) -> Specimen:
        return Specimen(_typed({name: content}), read, single=True)

    test = {"name": "Tür", "truth": "t/für.gt.txt", "degradation": {"noise": 1}, "size": 5}
    index = {"version": 1, "protocol": "text", "tests": [test]}
    member = {"truthmark-connection": 1, "workspace": "postgresql://db.example/lab", "member": "Prüfer"}
    return {
        "vec": single("a.vec", _VEC + "T 5 25 40 35 0 8 1 1 %Tür\n", _drawing),
        "svg": single("a.svg", _SVG, _drawing),
        "tags": single("tags.csv", 'item,writer,split\nfür.png,"Süd, 2",train\nb.png,7,test\n', _table),
        "members": single(
            "members.csv",
            'name,roles\nPrüfer,validator\nlead,"admin, designer"\n',
            lambda path, report: [(row.problem or row.name, row.roles) for row in roster.read(path, report)],
        ),
        "labels": single("labels.txt", "Tür\nsign\n", lambda path, _: label_files.read_label_list(path)),
        "grammar": single(
            "grammar.xml",
            _GRAMMAR,
            lambda path, _: label_files.read_grammar(path, domain_named("ink")).split(),
        ),
        "connection": single("lab.truthmark-connection", member, lambda path, _: connections.read(path)),
        "guideline": Specimen(
            _typed({"guide.md": "# Türen\n![A door](pictures/für.png)\n", "pictures/für.png": blank()}),
            lambda path, report: [str(one).split() for one in guideline_files.read_guideline(path, report)],
            single=True,
        ),
        "label models": Specimen(
            _typed({"door.vec": _VEC}),
            lambda path, report: [
                msgspec.structs.replace(label, name="") for label in label_files.read_models(path, report)
            ],
        ),
        "test models": Specimen(
            _typed({"door.vec": _VEC}),
            lambda path, report: [model.figure for model in models.read_models(path, report)],
        ),
        "series": Specimen(_typed({series.INDEX_FILE: index, "t/für.gt.txt": "Tür\n"}), _series, zips=False),
        "manifest": Specimen(
            _release(), _verified, causes=("no fault", "no truthmark-manifest.json", "trailing")
        ),
    }


@cache
def specimens() -> Mapping[str, Specimen]:
    return _formats() | _results() | _others()
