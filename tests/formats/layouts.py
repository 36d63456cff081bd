"""Generated pages, and what PAGE and ALTO both have to do with them."""

import tempfile
from itertools import count
from pathlib import Path

from hypothesis import strategies as st

from annotators.domains.boxes.shapes import LEVELS, Box, Polygon
from tests.formats.making import box, contents, read, sample, write

TEXTS = st.text('ab<&"{};:\\ \n\tक्ष\u200d\u095bک', max_size=5)
_NAMES = st.sampled_from(["door", "heading", "table", "image", "separator", "a b; {c}", " edge "])
_VALUES = st.one_of(st.booleans(), st.integers(-5, 5), st.just(0.25), TEXTS)
_RARE = {
    "language": st.sampled_from(["hi", "en-GB", "pa", "mai", "hin"]),
    "direction": st.sampled_from(["ltr", "rtl", "ttb"]),
    "dont_care": st.just(True),
    "pending": st.just(True),
    "suggested_by": st.just("Reader 1.0 (hin)"),
    "confidence": st.sampled_from([0.0, 0.5, 87.0]),
    "group": st.integers(0, 2),
    "orientation_degrees": st.sampled_from([0.0, 90.0]),
    "scale": st.just(1.5),
    "attributes": st.dictionaries(st.sampled_from(["script", "a:b", "region"]), _VALUES | st.just("Deva")),
}


@st.composite
def pages(draw, *, any_text):
    """In reading order. Without `any_text`, only things without parts have text, and a glyph one letter."""
    things, numbers = [], count(1)

    def add(parent, least, depth):
        for _ in range(draw(st.integers(0, 2 if depth < 4 and least < 4 else 0))):
            tier = draw(st.sampled_from([*LEVELS[least:], *([] if least else [""])]))
            label = draw(_NAMES | st.sampled_from([tier, "Word"] if tier else ["door"]))
            name = draw(st.sampled_from(["e", "7", "a b", "truthmark_wrapper_"])) + str(next(numbers))
            at = len(things)
            add(name, LEVELS.index(tier) + 1 if tier not in ("", "block") else 0, depth + 1)
            text = draw(TEXTS) if any_text or at == len(things) else ""
            x, y = float(draw(st.integers(0, 150))), float(draw(st.integers(0, 50)))
            shared = {
                key: draw(_RARE[key])
                for key in sorted(draw(st.sets(st.sampled_from(list(_RARE)), max_size=2)))
            }
            shared |= {"id": name, "label": label, "parent": parent, "level": "" if label == tier else tier}
            shared["text"] = "क" if tier == "glyph" and not any_text else text
            if tier == "line" and draw(st.booleans()):
                shared["baseline"] = ((x, y + 8), (x + 30, y + 9))
            ring = ((x, y), (x + 30, y + 2), (x + 9, y + 20))
            things.insert(
                at, Polygon((ring,), **shared) if draw(st.booleans()) else Box(x, y, x + 30, y + 9, **shared)
            )

    add(None, 0, 0)
    return tuple(things)


def through(key, things):
    """The things as they come back, what the writer said, and the file."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        said = write(out, key, sample("a.png", *things))
        back = read(out)
        assert (back.key, back.errors) == (key, [])
        return back.elements, said, contents(out)["a.xml"]


def part(name, label, parent=None, text="", bounds=(20.0, 30.0, 80.0, 70.0), **more):
    return box(bounds, label, name, parent=parent, text=text, **more)


def outline(found):
    return [(element.id, element.tier, element.parent, element.text) for element in found.elements]
