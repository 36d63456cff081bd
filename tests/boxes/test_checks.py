import pytest

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.domains import domain_named
from annotators.domains.boxes.shapes import Box


@pytest.mark.parametrize("others", [0, 40])
def test_a_near_copy_is_found_among_few_shapes_and_among_many(others):
    shapes = (
        Box(0, 0, 100, 100, id="first", label="a"),
        Box(2, 1, 101, 100, id="copy", label="a"),
        Box(0, 0, 100, 100, id="other-label", label="b"),
        Box(8, 8, 108, 108, id="shifted", label="a"),
        Box(40, 40, 60, 60, id="within", label="a"),
        *(Box(20 * at, 200, 20 * at + 15, 220, id=f"far{at}", label="a") for at in range(others)),
    )
    findings = domain_named("boxes").check(Document(shapes), 1000, 1000, LabelSet.named(["a", "b"]))
    assert [(one.code, one.element_id) for one in findings] == [("duplicate", "copy")]
