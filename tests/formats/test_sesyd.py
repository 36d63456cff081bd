"""SESYD's plans."""

import json

import pytest

from annotators.core.images import probe
from tests.formats.making import box, encoded, folder, patched, picture, read

PLAN = """<gom.OHL><ov size="1"><o id="0">
<gom.std.OSymbol label="door" x0="20" y0="30" x1="80" y1="70" resize="2.5" morph="7" direction="90.0"/>
</o></ov><av size="1"><a id="0">
<gom.std.OSymbol label="bed" x0="1.5" y0="9" x1="8" y1="2" resize="0" direction="0"/>
</a></av></gom.OHL>"""
SVG = '<svg width="200" height="100"><image xlink:href="walls.png"/></svg>'


def test_both_lists_are_read_and_models_and_copies_are_no_items(tmp_path):
    files = {"p/0.xml": PLAN, "p/0.tiff": picture(encoding="TIFF"), "p/0.svg": SVG, "p/walls.png": picture()}
    found = read(folder(tmp_path, {**files, "models/door.png": encoded(patched())}))
    assert (found.key, found.only.name, found.errors) == ("sesyd", "p/0.tiff", [])
    assert found.elements == (
        box(orientation_degrees=90, scale=2.5),
        box((1.5, 2, 8, 9), "bed", "e2", orientation_degrees=0),
    )
    assert found.collection.labels.get("door").picture


def test_a_bad_symbol_is_named_and_the_rest_is_read(tmp_path):
    found = read(folder(tmp_path, {"0.xml": PLAN.replace('x0="20"', 'x0="left"')}))
    assert found.errors == ["0.xml:2: x0 of “door” is “left”, which is not a number."]
    assert (found.only.partial, len(found.elements)) == (True, 1)


@pytest.mark.corpus
def test_every_plan_and_model_of_the_corpus(corpus):
    root = corpus / "symbols/corpus"
    expected, found = json.loads((root / "expected.json").read_text()), read(root / "sesyd")
    assert (set(found.samples), found.errors) == ({f"{name}.tiff" for name in expected["sesyd"]}, [])
    for name, plan in expected["sesyd"].items():
        one = found.samples[f"{name}.tiff"]
        assert [one.width, one.height] == plan.get("size", [0, 0])
        for element, symbol in zip(one.document.elements, plan["symbols"], strict=True):
            x0, y0, x1, y1 = symbol["box"]
            assert element.bounds == (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
            stated = symbol["label"], symbol["direction"], symbol["resize"] or None
            assert (element.label, element.orientation_degrees, element.scale) == stated
    assert {label.name for label in found.collection.labels if label.picture} == set(expected["models"])
    for name, size in expected["models"].items():
        (page,) = probe((root / f"sesyd/models/{name}.tiff").read_bytes())
        assert [page.width, page.height] == size
