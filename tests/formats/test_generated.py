"""Seeded round trips, and damage done at random to sound files."""

import json
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains.boxes.shapes import Box, Polygon
from review.datasets.files import ReadRequest, convert, inspect
from tests.formats.making import FOREIGN, FORMATS, box, contents, every_shape, folder, read, sample, write

# All that UTF-8 holds. Naming the codec would have every character tried.
texts = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("_x0F1\r\n\0 "), max_size=12)
words = texts.filter(lambda text: "\0" not in text)
reals = st.floats(-1e9, 1e9)
values = (
    st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts
)
shared = {
    "id": texts,
    "label": words.filter(lambda word: word.strip() or not word),
    "text": texts,
    "attributes": st.dictionaries(words.filter(str.strip), values, max_size=2),
    "group": st.none() | st.integers(-5, 5),
    "confidence": st.none() | reals,
}
rings = st.lists(st.tuples(reals, reals), min_size=3, max_size=4).map(tuple)
elements = st.builds(Box, reals, reals, reals, reals, **shared) | st.builds(
    Polygon, st.tuples(rings), **shared
)
junk = st.sampled_from(
    [None, True, -1, 0, 2**70, 1e308, float("nan"), "", "x", "\0", "\ud800", [], [[]], {}, {"": 1}]
)


@given(
    st.lists(elements, max_size=3, unique_by=lambda element: element.id),
    st.dictionaries(texts, values, max_size=2),
)
def test_xml_gives_back_any_document_exactly(listed, properties):
    document = Document(tuple(listed), "", properties)
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch), "xml", sample(document=document))
        assert repr(read(Path(scratch)).only.document) == repr(document)


def spans(length):
    return st.lists(st.integers(0, length), min_size=2, max_size=2, unique=True).map(sorted)


@pytest.mark.parametrize("key", FOREIGN)
@settings(max_examples=25)
@given(
    spans(997),
    spans(61),
    st.text(st.characters(categories=["L", "N", "P", "S", "M"]), min_size=1, max_size=6),
)
def test_a_box_in_whole_pixels_comes_back_exactly(key, xs, ys, label):
    drawn = box(tuple(map(float, (xs[0], ys[0], xs[1], ys[1]))), label)
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch), key, sample("a.png", drawn, size=(997, 61)))
        assert read(Path(scratch)).elements == (drawn,)


@cache
def sound_files(key):
    with tempfile.TemporaryDirectory() as scratch:
        rich = box(
            id="e8", text="A", attributes={"open": True, "floor": 1}, parent="e1", group=1, confidence=0.5
        )
        write(Path(scratch), key, sample("a.png", *every_shape(), rich))
        return {name: data for name, data in contents(Path(scratch)).items() if "report" not in name}


def assert_read_or_refused(files, key, target):
    """Any other exception is a crash, and what was read has to be fit to check, store and write."""
    with tempfile.TemporaryDirectory() as scratch, suppress(InputError):
        path, report = folder(Path(scratch, "in"), files), Report()
        items = inspect(ReadRequest(path, key), report).items
        try:
            assert len(read(path, key).samples) == len(items)
        except InputError as error:
            pytest.fail(f"Read, but not fit for storage: {error}")
        assert all(str(finding).encode() for finding in report.findings)
        convert(ReadRequest(path, key), Path(scratch, "out"), target, WriteOptions(), Report())


@pytest.mark.parametrize("key", FORMATS)
@given(data=st.data())
def test_damaged_bytes_cause_no_crash(key, data):
    files = sound_files(key)
    name = data.draw(st.sampled_from(sorted(files)))
    start = data.draw(st.integers(0, len(files[name])))
    end = start + data.draw(st.sampled_from([0, 1, 2, 20, 10**6]))
    patch = data.draw(
        st.sampled_from([b"", b"-", b"9999999", b"e9", b'"', b"<", b"\0", b"\xff", b"\n", b"0", b" "])
    )
    damaged = files[name][:start] + patch + files[name][end:]
    assert_read_or_refused({**files, name: damaged}, key, data.draw(st.sampled_from(FORMATS)))


def slots(value):
    for key in (
        value if isinstance(value, dict) else range(min(len(value), 8)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize(("key", "name"), [("coco", "annotations.json"), ("labelme", "a.json")])
@given(data=st.data())
def test_json_values_of_the_wrong_type_cause_no_crash(key, name, data):
    content = json.loads(sound_files(key)[name])
    places = list(slots(content))
    holder, slot = places[data.draw(st.integers(0, len(places) - 1))]
    holder[slot] = data.draw(junk)
    files = {**sound_files(key), name: json.dumps(content)}
    assert_read_or_refused(files, key, data.draw(st.sampled_from(FORMATS)))
