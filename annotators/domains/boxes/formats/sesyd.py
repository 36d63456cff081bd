"""SESYD's synthetic drawings: an XML file of upright boxes for each image, paired with it by name."""

import re
from functools import partial
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples, gather_entries
from annotators.core.files.decoding import Node, number, shortened
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import ImageFinder
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.label_models import by_stem, model_label, possible_models, with_models
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats.grec_files import lowered_xml
from annotators.domains.boxes.formats.grec_reader import stated_scale
from annotators.domains.boxes.shapes import Box

_ROOT: Final = "gom.ohl"
_SYMBOL: Final = "gom.std.osymbol"
_LINK: Final = re.compile(r"""href\s*=\s*["']([^"']{1,255})["']""")


def _is_sesyd(signs: frozenset[str]) -> bool:
    return _ROOT in signs


def detect(tree: Tree) -> bool:
    return tree.holds(".xml", _is_sesyd)


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = tree.claim(".xml", _is_sesyd)
    annotated = {names.folded(names.without_suffix(file)) for file in files}
    models = [
        image
        for image in possible_models(tree)
        if names.base_of(names.folder_of(image)).lower() == "models"
        and names.folded(names.without_suffix(image)) not in annotated
    ]
    tree.used.update(models)
    _set_copies_aside(tree, annotated)
    labels = []
    for stem, group in by_stem(models).items() if options.wants_images else ():
        report.progress.check()
        labels.append(model_label(tree, stem, group, report.warn))
    finder = ImageFinder(tree, report)

    def entry_of(file: str) -> Entry:
        name = f"{names.without_suffix(file)}.tiff"
        return Entry(file, finder.for_file(file), name, partial(_read_file, tree))

    samples = Samples(tree, gather_entries(files, entry_of, report), options, report, apart=True)
    return Collection("boxes", samples, with_models(LabelSet(), filter(None, labels)), size=samples.size)


def _set_copies_aside(tree: Tree, annotated: set[str]) -> None:
    """A plan comes as pixels and as SVG, which links a picture of the bare walls. Those make one item."""
    drawings = [name for name in tree.names if names.suffix_of(name) == ".svg"]
    rasters = {names.folded(names.without_suffix(name)) for name in tree.images}
    for drawing in drawings:
        stem = names.folded(names.without_suffix(drawing))
        if stem not in annotated:
            continue
        if stem in rasters:
            tree.used.add(drawing)
        for link in _LINK.findall(tree.start(drawing)):
            linked = tree.find(names.inside(names.folder_of(drawing), link))
            if linked and names.folded(names.without_suffix(linked)) not in annotated:
                tree.used.add(linked)


def _read_file(tree: Tree, found: Gathering) -> None:
    root = lowered_xml(tree.read(found.where), found.where, found.report)
    if root.tag != _ROOT:
        raise InputError("This is not SESYD, which starts with <gom.OHL>.", found.where)
    # The symbols under <av> are in the image as much as those under <ov>.
    symbols = list(root.iter(_SYMBOL))
    found.expect(len(symbols))
    for node in root.iterfind("*/*/*"):
        if node.tag != _SYMBOL:
            found.note(f"Not read: <{shortened(node.tag)}>, which is no symbol.")
    for node in symbols:
        try:
            found.add(_box(node, found))
        except InputError as error:
            found.skip(f"{found.where}:{node.sourceline}", error)


def _box(node: Node, found: Gathering) -> Box:
    if not (label := node.get("label", "").strip()):
        raise InputError("The symbol has no label.")
    of = f"of “{shortened(label)}”"
    x0, y0, x1, y1 = (number(node.get(key), f"{key} {of}") for key in ("x0", "y0", "x1", "y1"))
    direction, resize = (
        number(node.get(key), f"{key} {of}") if node.get(key) else None for key in ("direction", "resize")
    )
    if x0 > x1 or y0 > y1:
        found.note("A box had its corners swapped, and was put right.")
    box = Box(
        x0,
        y0,
        x1,
        y1,
        id=found.next_id,
        label=label,
        orientation_degrees=direction,
        scale=stated_scale(resize, found),
    )
    return box.spanning((x0, y0), (x1, y1))
