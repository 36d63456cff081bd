import pytest
from hypothesis import given

from annotators.core.document import Document
from annotators.domains.ink.elements import KEPT_LAYOUT, Symbol
from annotators.domains.ink.latex import agrees, disagreement, offers, symbols_of, to_latex
from annotators.domains.ink.tree import rows_of, walk
from tests.ink.sketches import chain, graphs, ink_for, sketch, trees

SUM = sketch(r"\sum i n x", "0 Below 1, 0 Above 2, 0 Right 3")
PRIMED = sketch(r"f \prime x", "0 Sup 1, 0 Right 2")


@pytest.mark.parametrize(
    ("document", "latex"),
    [
        (
            sketch(
                "- 1 a F ( x 2 )", "0 Above 1, 0 Below 2, 0 Right 3, 3 Right 4, 4 Right 5, 5 Sup 6, 5 Right 7"
            ),
            r"\frac{1}{a} F(x^{2})",
        ),
        (chain(r"- 1 2 \lt \pi r - 1 . 5"), r"-12 < \pi r - 1.5"),
        (SUM, r"\sum_{i}^{n} x"),
        (sketch(r"\sqrt 3 x", "0 Above 1, 0 Inside 2"), r"\sqrt[3]{x}"),
        (sketch(r"\sqrt x y", "0 Inside 1, 0 Inside 2, 1 Right 2"), r"\sqrt{xy}"),
        (sketch("- 1", "0 Above 1"), r"\frac{1}{}"),
        (sketch("= a", "0 Above 1"), r"\overset{a}{=}"),
        (sketch(["x", ""]), r"x \quad \square"),
        (sketch("a b c", "1 Right 2, 2 Right 0, 0 Right 1"), "abc"),
        (sketch("S a b", "0 Sub 2, 0 Sub 1"), "S_{ab}"),
        (chain(["%", "a_b}", r"\input"]), r"\% \text{a\_b\}} \text{\textbackslash{}input}"),
        (Document(), ""),
    ],
)
def test_latex_is_tidy(document, latex):
    assert to_latex(document) == latex


@given(graphs())
def test_any_graph_gives_each_symbol_once(document):
    walked = [node.id for row in rows_of(document) for node in walk(row)]
    assert sorted(walked) == sorted(symbol.id for symbol in document.of_kind(Symbol))
    assert to_latex(document).count("2") == sum(s.label == "2" for s in document.of_kind(Symbol))


@given(trees())
def test_a_tree_agrees_with_its_own_latex(document):
    assert agrees(document, to_latex(document))


def test_long_and_deep_expressions_need_no_recursion():
    row, tower = chain("x " * 2000), chain("x " * 2000, "Sup")
    assert to_latex(row) == "x" * 2000
    assert agrees(row, "x" * 2000)
    assert to_latex(tower).count("^") == 1999
    assert agrees(tower, "x^x") is False
    assert agrees(tower, to_latex(tower)) is None
    assert symbols_of(r"\sqrt" * 2000) == []


@pytest.mark.parametrize(
    ("document", "latex"),
    [
        *((SUM, latex) for latex in (r"$\sum\limits^n_i x$", r"{\sum}_{i}^{{n}}\,\mbox{x}")),
        *((PRIMED, latex) for latex in ("f'x", r"f^\prime x", r"f\prime x", "f^{'}x")),
        (chain(r"f \prime x"), "f'x"),
        (sketch(r"f \prime \prime 1", "0 Sup 1, 1 Right 2, 0 Sub 3"), "f''_1"),
        (chain(r"\sin ( x \leq \ldots )"), r"sin\left(x \le ...\right)"),
        (chain("a < b"), r"a \lt b"),
        (sketch("- 1 2", "0 Above 1, 0 Below 2"), r"{1 \over 2}"),
        (sketch("( a ) 2", "0 Right 1, 1 Right 2, 2 Sup 3"), "{(a)}^2"),
    ],
)
def test_spelling_makes_no_difference(document, latex):
    assert agrees(document, latex) is True
    assert disagreement(document, latex) is None


@pytest.mark.parametrize(
    ("latex", "message", "symbol_id"),
    [
        ("x^3", "has “3” as a superscript of “x”, not “2”.", "1"),
        ("x_2", "has “2” as a subscript of “x”.", "0"),
        ("x2", "has nothing as a superscript of “x”, not “2”.", "1"),
        ("x^21", "has “1” after “x”.", "0"),
        (r"\frac x2", "has a fraction bar at the start, not “x”.", "0"),
    ],
)
def test_the_first_difference_is_named(latex, message, symbol_id):
    found = disagreement(sketch("x 2", "0 Sup 1"), latex)
    assert (found.message, found.symbol_id) == (f"The file's LaTeX {message}", symbol_id)


def test_unattached_symbols_do_not_agree():
    assert agrees(sketch("x y"), "xy") is False


@pytest.mark.parametrize("latex", ["", "$ $", r"\hat{x}", r"\begin{matrix}x\end{matrix}", r"\mine x", "^2x"])
def test_some_latex_cannot_be_judged(latex):
    assert agrees(sketch("x"), latex) is None
    assert disagreement(sketch("x"), latex) is None


def test_a_kept_layout_cannot_be_judged():
    assert agrees(Document(sketch("x").elements, properties={KEPT_LAYOUT: "<math/>"}), "y") is None


@pytest.mark.parametrize(
    ("latex", "classes"),
    [
        (r"\frac{a+1}{b} < x'", r"a + 1 - b \lt x \prime"),
        (r"\left. sin\,\mbox{A} \right|_0^1", r"\sin A | 0 1"),
        (r"\sqrt[3]{12}", r"\sqrt 3 1 2"),
        (r"\hat{x}\in\mathbb{R}", r"\hat x \in \mathbb{R}"),
        (r"\begin {pmatrix} 1 & 2 \\3 \end {pmatrix}", "( 1 2 3 )"),
    ],
)
def test_symbols_come_in_writing_order(latex, classes):
    assert symbols_of(latex) == classes.split()


def test_offers_leave_out_what_is_used():
    assert offers(Document(), ink_for(5, "x+x+y")) == ["x", "+", "y"]
    assert offers(sketch("x + x"), ink_for(5, "x+x+y")) == ["+", "y"]
    assert offers(sketch("x"), ink_for(2)) == []


def test_offers_go_on_past_what_was_not_written():
    assert offers(sketch("a b"), ink_for(3, r"\Rightarrow abc")) == ["c", r"\Rightarrow"]


def test_a_dash_brings_the_fraction_bar_forward():
    assert offers(Document(), ink_for(3, r"\frac ab", dashes=[0]))[0] == "-"
    assert offers(sketch("a"), ink_for(3, r"\frac ab", dashes=[2]))[0] == "b"
