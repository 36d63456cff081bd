from annotators.core.document import Document
from annotators.core.walking import walk
from annotators.domains.boxes.shapes import Box, WholeImage


def order(*elements):
    document = Document(elements)
    return walk(document, lambda one: document.get(one).extent(document))


def test_shapes_go_row_by_row_after_what_is_about_the_whole_image():
    boxes = (Box(0, 50, 9, 60, id="c"), Box(50, 0, 59, 10, id="b"), Box(0, 3, 9, 13, id="a"))
    assert order(*boxes, WholeImage(id="all")) == ["all", "a", "b", "c"]


def test_text_keeps_its_reading_order_and_nesting():
    right, left = Box(50, 0, 59, 9, id="right", parent="line"), Box(0, 0, 9, 9, id="left", parent="line")
    others = (Box(0, 0, 59, 9, id="line"), Box(0, 20, 59, 29, id="next"))
    assert order(right, *others, left) == ["line", "right", "left", "next"]
