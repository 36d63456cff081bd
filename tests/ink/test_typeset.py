import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.domains.ink.classes import CLASSES
from annotators.domains.ink.elements import KEPT_LAYOUT, Symbol
from annotators.domains.ink.typeset import typeset, typeset_latex
from tests.ink.sketches import chain, graphs, sketch


def pieces(document):
    return {piece.symbol_id: piece for piece in typeset(document).pieces}


def boxes(document):
    found = pieces(document)
    return [found[symbol.id].bounds for symbol in document.of_kind(Symbol)]


def with_layout(document, mathml):
    linked = document.put(*(replace(symbol, href=f"(_{symbol.id}") for symbol in document.of_kind(Symbol)))
    return Document(linked.elements, properties={KEPT_LAYOUT: mathml})


def area(outline):
    return sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(outline, outline[1:] + outline[:1], strict=True))


def test_a_fraction_bar_lies_between_its_parts():
    bar, above, below = boxes(sketch("- 1 a", "0 Above 1, 0 Below 2"))
    assert above[3] < bar[1] < bar[3] < below[1]


def test_a_root_sign_and_its_rule_are_one_piece_without_a_hole():
    document = sketch(r"\sqrt x", "0 Inside 1")
    sign, inside = boxes(document)
    assert sign[0] < inside[0] < inside[2] <= sign[2]
    assert [area(outline) > 0 for outline in pieces(document)["0"].outlines] == [True, True]


def test_every_class_has_a_glyph():
    found = pieces(chain(CLASSES))
    assert len(found) == len(CLASSES)
    assert not any(piece.text for piece in found.values())


def test_unattached_symbols_follow_with_a_gap():
    assert typeset(sketch("x y")).size[0] > typeset(chain("x y")).size[0] + 10


@pytest.mark.parametrize("label", ["", " ", "<b>", "&", "&alpha;", "a\0b", "--", "word " * 999, r"\frac{"])
def test_any_label_is_shown(label):
    assert list(pieces(sketch([label]))) == ["0"]


def test_letters_that_the_font_lacks_are_given_as_text():
    assert pieces(sketch(["कमल"]))["0"].text == "कमल"


@settings(max_examples=40)
@given(graphs())
def test_any_graph_has_one_piece_for_each_symbol(document):
    result = typeset(document)
    owned = sorted(piece.symbol_id for piece in result.pieces if piece.symbol_id)
    assert owned == sorted(symbol.id for symbol in document.of_kind(Symbol))
    for x0, y0, x1, y1 in (piece.bounds for piece in result.pieces):
        assert 0 <= x0 < x1 <= result.size[0]
        assert 0 <= y0 < y1 <= result.size[1]


def test_a_matrix_is_set_from_its_kept_layout():
    rows = "".join(f'<mtr><mtd><mn xml:id="(_{at}">0</mn></mtd></mtr>' for at in range(1, 7))
    mathml = f'<math><mo xml:id="(_0">[</mo><mtable>{rows}</mtable><mo xml:id="(_7">]</mo></math>'
    opening, *cells, closing, extra = boxes(with_layout(sketch("[ 1 2 3 4 5 6 ] x"), mathml))
    assert cells[0][3] < cells[1][1]
    assert opening[1] < cells[0][3] < cells[-1][1] < opening[3]
    assert closing[2] < extra[0]


def test_a_limit_may_hold_anything():
    assert set(pieces(sketch(r"\sum x y", "0 Below 1, 1 Inside 2"))) == {"0", "1", "2", None}


def test_a_damaged_layout_shows_the_symbols():
    assert set(pieces(with_layout(sketch("x y"), "<math"))) == {"0", "1"}


def test_an_empty_document_has_no_pieces():
    assert typeset(Document()).pieces == ()


def test_too_much_is_refused():
    nested = sketch("x " * 36, ",".join(f"{at} Right {at + 1}, {at} Sup {at + 2}" for at in range(0, 34, 2)))
    for document in (chain("x " * 2000), chain("x " * 400, "Sup"), nested):
        with pytest.raises(InputError):
            typeset(document)


def test_latex_is_set_like_the_same_document():
    ours, theirs = typeset(sketch("x 2", "0 Sup 1")), typeset_latex("$x^2$")
    assert [piece.outlines for piece in theirs.pieces] == [piece.outlines for piece in ours.pieces]
    assert {piece.symbol_id for piece in theirs.pieces} == {None}


@pytest.mark.parametrize(
    ("latex", "count"), [(r"\hat{x}", 2), (r"\begin {pmatrix} 1 \\ 2 \end {pmatrix}^3", 5)]
)
def test_latex_beyond_relations_is_set_too(latex, count):
    assert len(typeset_latex(latex).pieces) == count


@pytest.mark.parametrize("latex", ["", "{" * 999, "x" * 2000, r"\hat x^", r"\def\a{\a\a}\a"], ids=range(5))
def test_latex_that_cannot_be_set(latex):
    assert typeset_latex(latex) is None
