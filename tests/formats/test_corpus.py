"""Files from other tools, against values that were worked out apart from this code."""

import json
from collections import Counter

import numpy as np
import pytest

from annotators.core.formats import WriteOptions
from annotators.core.images import decode, displayable, probe
from annotators.core.report import Report
from review.datasets.files import ReadRequest, convert
from tests.formats.making import FOREIGN, FORMATS, read

pytestmark = pytest.mark.corpus


@pytest.fixture
def files(corpus):
    return corpus / "boxes" / "corpus"


def expected(files, key):
    listed = json.loads((files / "expected.json").read_bytes())["files"]
    chosen = [(name, facts) for name, facts in listed.items() if facts["format"] == key]
    assert chosen
    return chosen


def in_its_set(files, name, **options):
    """The samples that one annotation file gives when its whole set is read."""
    family, group, file = name.split("/", 2)
    found = read(files / family / group, **options)
    assert (found.key, found.errors) == (family, [])
    return [sample for sample in found.samples.values() if sample.where == file]


@pytest.mark.parametrize("key", FOREIGN)
def test_made_cases(corpus, key):
    cases = [
        (path, json.loads(path.read_bytes())) for path in (corpus / "boxes/cases").glob("*/expected.json")
    ]
    cases = [(path, case) for path, case in cases if case["format"] == key]
    assert cases
    for path, case in cases:
        found = read(path.parent / "input")
        assert (found.key, found.said, found.samples.keys()) == (key, "", case["items"].keys())
        for name, item in case["items"].items():
            sample = found.samples[name]
            assert (sample.width, sample.height) == (item["width"], item["height"])
            boxes = sorted(
                (element.label, element.bounds, element.text) for element in sample.document.elements
            )
            wanted = sorted((box["label"], box["xyxy"], box["text"]) for box in item["boxes"])
            assert boxes == [(label, pytest.approx(xyxy, abs=0.01), text) for label, xyxy, text in wanted]


@pytest.mark.parametrize(("origin", "reading"), [(0, "as_written"), (1, "xyxy_if_one_based")])
def test_voc(files, origin, reading):
    for name, facts in expected(files, "voc"):
        (sample,) = in_its_set(files, name, voc_origin=origin)
        objects = [element for element in sample.document.elements if element.parent is None]
        assert [sample.width, sample.height] == facts["size"]
        assert (sample.name if sample.source else None) == facts["image"]
        assert Counter(element.label for element in objects) == facts["labels"]
        assert len(sample.document.elements) == facts["objects"] + facts["parts"]
        assert sum("difficult" in element.attributes for element in objects) == facts["difficult"]
        for one in facts["samples"]:
            assert objects[one["index"]].bounds == pytest.approx(one[reading], abs=0.001)


def test_coco(files):
    for name, facts in expected(files, "coco"):
        samples = in_its_set(files, name)
        elements = [(sample.name, element) for sample in samples for element in sample.document.elements]
        assert sum(bool(sample.source) for sample in samples) == facts["images"]
        assert Counter(element.label for _, element in elements) == facts["labels"]
        assert sum("iscrowd" in element.attributes for _, element in elements) == facts["crowd"]
        assert sum(len(getattr(e, "rings", ())) > 1 for _, e in elements) == facts["with_several_polygons"]
        for one in facts["samples"]:
            # The expected values are the stated bbox, which a polygon's own bounds miss by up to a pixel.
            assert any(
                element.bounds == pytest.approx(one["xyxy"], abs=1 if element.kind == "polygon" else 0.001)
                for image, element in elements
                if image.endswith(one["image"]) and element.label == one["label"]
            )


@pytest.mark.parametrize("key", ["yolo", "labelme"])
def test_formats_with_a_file_for_each_image(files, key):
    for name, facts in expected(files, key):
        (sample,) = in_its_set(files, name)
        assert ([sample.width, sample.height], len(sample.document.elements)) == (
            facts["size"],
            facts["objects"],
        )
        assert read(files / name).only.document == sample.document
        for one in facts["samples"]:
            element = sample.document.elements[one["index"]]
            assert (element.label, element.bounds) == (one["label"], pytest.approx(one["xyxy"], abs=0.01))
            assert (element.text, element.group) == (one.get("description") or "", one.get("group_id"))


@pytest.mark.parametrize("target", FORMATS)
def test_real_sets_convert_and_come_back(files, target, tmp_path):
    sets = ["voc/voc2012", "coco/polygons", "yolo/coco8-seg", "labelme/groups", "labelme/embedded"]
    for name in sets:
        convert(ReadRequest(files / name), tmp_path / name, target, WriteOptions(), Report())
        before, after = read(files / name), read(tmp_path / name)
        assert list(after.images.values()) == list(before.images.values())
        for old, new in zip(before.samples.values(), after.samples.values(), strict=True):
            slack = 0.5 if target in ("voc", "yolo") else 1e-6
            wanted = [(e.label, pytest.approx(e.bounds, abs=slack)) for e in old.document.elements]
            assert [(e.label, e.bounds) for e in new.document.elements] == wanted


def test_images(files):
    for name, facts in expected(files, "image"):
        data = (files / name).read_bytes()
        pages = probe(data)
        assert [[page.width, page.height] for page in pages] == facts.get(
            "page_sizes", [facts["upright_size"]]
        )
        assert pages[0].orientation == (facts["orientation"] or 1)
        shown = displayable(decode(data, pages[0].number))
        assert list(shown.size) == facts["upright_size"]
        grey = np.asarray(shown.convert("L"))
        if means := facts.get("upright_mean_grey_TL_TR_BL_BR"):
            quarters = [part for half in np.array_split(grey, 2) for part in np.array_split(half, 2, axis=1)]
            assert [quarter.mean() for quarter in quarters] == pytest.approx(means, abs=2)
        if "value_range" in facts:
            assert (grey.min(), grey.max()) == (0, 255)
        if colour := facts.get("rgb_at_10_10_no_profile"):
            assert shown.getpixel((10, 10)) == pytest.approx(colour, abs=2)
        assert (grey == 255).sum() >= facts.get("fully_transparent_pixels", 0)
