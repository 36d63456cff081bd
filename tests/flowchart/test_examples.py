"""The generated flowcharts."""

import io

from PIL import Image

from annotators.core.labels import LabelSet
from annotators.domains.flowchart import DOMAIN
from annotators.domains.flowchart.elements import TITLE, Edge, Node
from annotators.domains.flowchart.examples import charts
from annotators.domains.flowchart.shapes import NODE_TYPES


def test_the_charts_show_every_type_and_are_sound():
    samples = list(charts(14).samples)
    assert {node.label for one in samples for node in one.document.of_kind(Node)} == set(NODE_TYPES)
    for number, sample in enumerate(samples, 1):
        document = sample.document
        assert document.properties[TITLE] == f"FIG. {number}"
        assert {edge.label for edge in document.of_kind(Edge)} == {"plain", "dotted", "wiggly"}
        assert not list(DOMAIN.check(document, sample.width, sample.height, LabelSet()))
        for x0, y0, x1, y1 in (element.extent(document) for element in document.elements):
            assert 0 < x0 <= x1 < sample.width
            assert 0 < y0 <= y1 < sample.height


def test_the_truth_lies_on_the_ink_and_never_varies():
    for sample, again in zip(charts(7).samples, charts(7).samples, strict=True):
        assert (sample.document, sample.source.load()) == (again.document, again.source.load())
        image = Image.open(io.BytesIO(sample.source.load()))
        assert image.size == (sample.width, sample.height)
        for element in sample.document.elements:
            if element.label not in ("no-box", "dotted"):
                for x, y in element.marks(sample.document)[0].points:
                    assert image.crop((x - 3, y - 3, x + 3, y + 3)).getextrema()[0] == 0
