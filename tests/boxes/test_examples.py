"""The demo's plans and pages."""

import numpy as np
import pytest

from annotators.core.images import decode
from annotators.domains.boxes import DOMAIN, example_pages
from annotators.domains.boxes.shapes import RotatedBox
from annotators.domains.boxes.structure import children_of, in_reading_order


@pytest.mark.parametrize("make", [DOMAIN.examples, *DOMAIN.more_examples])
def test_the_truth_passes_every_check(make):
    examples = make(3)
    examples.labels.validate()
    found = [DOMAIN.check(one.document, one.width, one.height, examples.labels) for one in examples.samples]
    assert found == [[], [], []]


def test_symbols_have_models_and_orientations():
    plans = DOMAIN.examples(1)
    symbols = {label.name: label for label in plans.labels if not label.has_text}
    for label in symbols.values():
        assert [tag.name for tag in label.tags] == ["domain", "primitives"]
        assert np.ptp(np.asarray(decode(label.picture))) > 100
    for shape in plans.samples[0].document.elements:
        turn = shape.angle_degrees % 360 if isinstance(shape, RotatedBox) else 0
        assert shape.orientation_degrees == (turn if shape.label in symbols else None)


def test_the_words_of_a_page_hold_all_its_ink_and_spell_its_lines():
    for sample in example_pages.pages(14).samples:
        document, ink = sample.document, np.asarray(decode(sample.source.load())) < 200
        assert tuple(in_reading_order(document)) == document.elements
        assert sum(one.dont_care for one in document.elements) == 1
        for one in document.elements:
            x0, y0, x1, y1 = map(int, one.bounds)
            if one.tier == "word":
                assert ink[y0:y1, x0:x1].any()
                ink[y0:y1, x0:x1] = False
            elif one.tier == "line":
                assert one.text == " ".join(word.text for word in children_of(document)[one.id])
                assert y0 < one.baseline[0][1] <= y1
        assert not ink.any()


@pytest.mark.parametrize(
    ("fonts", "shaping", "languages"),
    [
        (example_pages._DEVANAGARI_FONTS, True, ["hi", "en"]),
        (example_pages._DEVANAGARI_FONTS, False, ["en"]),
        (("absent.ttf", "NotoSansTamil-Regular.ttf"), True, ["en"]),
    ],
)
def test_hindi_is_set_only_where_it_comes_out_right(monkeypatch, fonts, shaping, languages):
    monkeypatch.setattr(example_pages, "_DEVANAGARI_FONTS", fonts)
    monkeypatch.setattr(example_pages.features, "check", lambda name: shaping)
    monkeypatch.setattr(example_pages, "_devanagari_font", example_pages._devanagari_font.__wrapped__)
    pages = example_pages.pages(1)
    assert pages.labels.language == "+".join(languages)
    assert {one.language for one in pages.samples[0].document.elements} == {"", *languages}
