"""Nesting, reading order, tightening, splitting and merging, without Qt."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.errors import InputError
from annotators.core.geometry import Matrix
from annotators.core.labels import LabelSet
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.core.tools import Context, Key, Pointer
from annotators.domains.boxes import DOMAIN
from annotators.domains.boxes.nesting import with_drawn
from annotators.domains.boxes.shapes import LEVELS, Box
from annotators.domains.boxes.structure import children_of, in_reading_order, text_of

EXTENT = (0.0, 0.0, 300.0, 100.0)
ACTIONS = {action.name: action for action in DOMAIN.actions}


def box(name, label, *bounds, **more):
    return Box(*map(float, bounds), id=name, label=label, **more)


def page(ink=0, paper=255):
    """Three words, and a speck."""
    image = Image.new("L", (300, 100), paper)
    for word in ((20, 30, 59, 49), (70, 30, 119, 49), (150, 30, 219, 49), (5, 22, 5, 22)):
        ImageDraw.Draw(image).rectangle(word, fill=ink)
    return Pixels(image)


def act(name, document, *selection, **context):
    context = Context(EXTENT, selection=frozenset(selection), **{"pixels": page(), **context})
    return ACTIONS[name].run(document, context, Progress()).document


def drawn(*shapes):
    document = Document()
    for shape in shapes:
        document = with_drawn(document, shape)
    return document


def order(document):
    return "".join(thing.id for thing in in_reading_order(document))


@given(st.permutations(range(4)))
def test_shapes_nest_in_whatever_order_they_are_drawn(turns):
    shapes = [box(str(at), level, at, at, 100 - 9 * at, 60 - 9 * at) for at, level in enumerate(LEVELS)]
    document = drawn(*(shapes[at] for at in turns))
    assert [document.get(str(at)).parent for at in range(4)] == [None, "0", "1", "2"]


@pytest.mark.parametrize(("direction", "wanted"), [("", "Labc"), ("rtl", "Lcba")])
def test_a_word_drawn_late_takes_its_place_in_the_line(direction, wanted):
    words = [box(name, "word", x, 30, x + 40, 50) for name, x in (("a", 20), ("c", 150), ("b", 70))]
    assert order(drawn(box("L", "line", 10, 20, 250, 60, direction=direction), *words)) == wanted


def test_plain_objects_do_not_nest():
    assert drawn(box("a", "room", 0, 0, 90, 90), box("b", "door", 5, 5, 9, 9)).get("b").parent is None


def test_arranging_reads_urdu_from_the_right_and_keys_change_the_order():
    words = (box("a", "word", 20, 30, 60, 50, text="دو"), box("b", "word", 70, 28, 120, 52, text="ایک"))
    document = act(
        "arrange", Document((*words, box("M", "line", 10, 70, 250, 90), box("L", "line", 10, 20, 250, 60)))
    )
    assert (order(document), text_of(document.get("L"), children_of(document))) == ("LbaM", "ایک دو")
    assert order(act("later", document, "L")) == order(act("earlier", document, "M")) == "MLba"


@pytest.mark.parametrize("pixels", [page(), page(ink=230, paper=20)], ids=["dark ink", "light ink"])
def test_a_box_tightens_to_its_ink_and_ignores_a_speck(pixels):
    loose = Document((box("a", "word", 2, 10, 130, 80),))
    assert act("tighten", loose, "a", pixels=pixels).get("a").bounds == (20, 30, 120, 50)


def test_a_box_on_blank_paper_stays():
    blank = Document((box("a", "word", 230, 60, 290, 90),))
    assert act("tighten", blank, "a") == blank


def test_a_line_splits_at_its_widest_gap_with_its_text_words_and_baseline_and_merges_again():
    line = box("L", "line", 20, 30, 220, 50, text="ab cde fghij", baseline=((20.0, 48.0), (220.0, 48.0)))
    before = Document(
        (line, box("a", "word", 20, 30, 60, 50, parent="L"), box("c", "word", 150, 30, 220, 50, parent="L"))
    )
    first, second, a, c = (after := act("split", before, "L")).elements
    assert [(one.bounds, one.text) for one in (first, second)] == [
        ((20, 30, 120, 50), "ab cde"),
        ((150, 30, 220, 50), "fghij"),
    ]
    assert (a.parent, c.parent, second.baseline) == ("L", second.id, ((150, 48), (220, 48)))
    whole, *words = act("merge", after, "L", second.id).elements
    assert (whole.bounds, whole.text, tuple(words)) == (line.bounds, line.text, before.elements[1:])


def test_the_pointer_chooses_the_gap_and_a_conjunct_is_never_cut():
    word = Document((box("a", "word", 20, 30, 220, 50, text="क्षत्रिय"),))
    first, second = act("split", word, "a", pointer=(63.0, 40.0)).elements
    assert (first.x1, second.x0, first.text, second.text) == (60, 70, "क्ष", "त्रिय")


def test_what_cannot_be_split_or_merged_is_refused():
    document = Document((box("a", "word", 22, 32, 58, 48), box("L", "line", 0, 0, 200, 60)))
    with pytest.raises(InputError, match="no gap"):
        act("split", document, "a")
    with pytest.raises(InputError, match="one level"):
        act("merge", document, "a", "L")


@pytest.mark.parametrize("ending", [[], [Key("finish")]], ids=["drag", "clicks"])
def test_a_baseline_goes_to_its_line_and_moves_with_it(ending):
    document = drawn(box("L", "line", 10, 20, 250, 60), box("a", "word", 100, 30, 160, 55))
    clicks = [Pointer("release", (12.0, 50.0)), Pointer("press", (240.0, 52.0))] if ending else []
    gesture = DOMAIN.tools[-1].begin(document, Context(EXTENT), Pointer("press", (12.0, 50.0)))
    *events, last = [None, *clicks, Pointer("release", (240.0, 52.0)), *ending]
    for event in events:
        gesture.send(event)
    with pytest.raises(StopIteration) as stop:
        gesture.send(last)
    assert stop.value.value.document.get("L").transformed(Matrix.shift(1, 2)).baseline == (
        (13, 52),
        (241, 54),
    )


def test_a_suggestion_blocks_submission_until_it_is_accepted_changed_or_deleted():
    def suggested(name, **more):
        return box(name, "word", 1, 1, 9, 9, text="x", suggested_by="a reader", pending=True, **more)

    editor = Editor(Document((suggested("a"), suggested("b"), suggested("c", parent="b"), suggested("d"))))
    editor.apply(editor.document.put(editor.document.get("a").transformed(Matrix.shift(20, 0))))
    editor.apply(act("accept", editor.document, "b"))
    assert [(one.pending, one.suggested_by) for one in editor.document.elements[:3]] == [
        (False, "a reader")
    ] * 3
    found = DOMAIN.check(editor.document, 300, 100, LabelSet.named(["word"]))
    assert [(one.code, one.element_id) for one in found if one.severity == "error"] == [("pending", "d")]
    assert len(act("dismiss", editor.document).elements) == 3
