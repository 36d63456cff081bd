import pytest
from hypothesis import given
from msgspec.structs import replace

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.domains.ink.checks import findings
from annotators.domains.ink.classes import LABELS
from annotators.domains.ink.elements import KEPT_LAYOUT
from annotators.domains.ink.fixes import mended
from annotators.domains.ink.latex import to_latex
from tests.ink.sketches import SUMS, chain, graphs, ink_for, sketch, trees

WITH_GRAMMAR = LabelSet(LABELS.labels, SUMS)


def check(document, ink=None, labels=LABELS):
    return list(findings(document, Setting(None, labels, ink)))


def codes(*arguments, **options):
    return [finding.code for finding in check(*arguments, **options)]


def with_strokes(*strokes):
    document = chain("x y")
    return document.put(replace(document.get("1"), strokes=strokes))


def test_sound_documents_have_no_findings():
    assert check(chain("x + x"), ink_for(3, "x+x"), WITH_GRAMMAR) == []
    assert check(Document(answer="nothing"), ink_for(3, "x")) == []
    assert check(chain("x Q"), labels=LabelSet()) == []


@pytest.mark.parametrize(
    ("document", "severity", "code", "element_id"),
    [
        (chain(["x", ""]), "error", "no-label", "1"),
        (chain("x Q"), "error", "unknown-label", "1"),
        (with_strokes(), "error", "no-strokes", "1"),
        (with_strokes("1", "0"), "error", "shared-stroke", "1"),
        (sketch("x y", "0 Right 1, 1 Sup 0"), "error", "cycle", "r1"),
        (sketch("x", "0 Right 0"), "error", "cycle", "r0"),
        (sketch("x y", "0 Right 1, 0 Near 1"), "error", "unknown-relation", "r1"),
        (sketch("x y", "0 Right 1, 0 Sup r0"), "error", "not-a-symbol", "r1"),
        (sketch("x y z"), "warning", "no-relations", None),
        (sketch("x y z", "1 Right 2"), "warning", "unattached", "0"),
        (sketch("x y z", "0 Sub 1, 0 Sub 2"), "warning", "two-children", "0"),
        (sketch("x y z", "0 Right 1, 1 Right 2, 0 Sup 2"), "warning", "two-parents", "2"),
        (chain(r"x \prime \prime"), "warning", "prime", "1"),
        (
            Document(sketch("x y").elements, properties={KEPT_LAYOUT: "<math/>"}),
            "warning",
            "kept-layout",
            None,
        ),
    ],
)
def test_each_fault_gives_one_finding(document, severity, code, element_id):
    assert [(f.severity, f.code, f.element_id) for f in check(document)] == [(severity, code, element_id)]


def test_strokes_are_checked_against_the_ink():
    assert codes(chain("x y"), ink_for(1)) == ["missing-stroke"]
    assert [finding.message for finding in check(chain("x y"), ink_for(4))] == ["2 strokes are in no symbol."]


def test_a_diagram_needs_no_tree():
    assert codes(sketch("box arrow"), ink_for(2, "x"), LabelSet.named(["box", "arrow"])) == []


def test_disagreement_points_at_the_symbol():
    assert [(f.code, f.element_id) for f in check(chain("x y"), ink_for(2, "xz"))] == [("disagreement", "1")]
    assert codes(chain("a b c d"), ink_for(5, "abcde")) == ["ungrouped", "disagreement"]


def test_unfinished_work_is_not_compared():
    assert codes(chain("x y"), ink_for(5, "xy+12"), WITH_GRAMMAR) == ["ungrouped"]
    assert codes(chain(["x", ""]), ink_for(2, "xy"), WITH_GRAMMAR) == ["no-label"]
    assert codes(sketch("x y"), ink_for(2, "xy"), WITH_GRAMMAR) == ["no-relations"]


def test_the_grammar_tests_the_files_latex_while_that_agrees():
    [own] = check(chain("x +"), labels=WITH_GRAMMAR)
    assert own.message == "The grammar rejects “x +”. It ends too early."
    [files] = check(chain("x + x"), ink_for(3, "x+{x}"), WITH_GRAMMAR)
    assert files.message == "The grammar rejects “x+{x}”. It stops at “{” after “x +”."
    assert codes(chain("x + x"), ink_for(3, "x+y"), WITH_GRAMMAR) == ["disagreement"]


def test_a_broken_grammar_is_a_warning():
    assert codes(chain("x"), labels=LabelSet(LABELS.labels, "<a/>")) == ["grammar-untested"]


def test_long_rows_are_checked():
    assert codes(chain("x " * 2000), ink_for(2000, "x" * 2000), WITH_GRAMMAR) == ["grammar-untested"]
    assert to_latex(mended(chain(r"x \prime " * 1000), LABELS)).count(r"x^{\prime}") == 1000


def test_other_spellings_are_mended():
    document = chain("a < b")
    assert codes(document, labels=LABELS.covering(document.elements)) == ["alias"]
    assert mended(document, LABELS) == chain(r"a \lt b")
    assert mended(document, LabelSet.named("ab<")) == document


@pytest.mark.parametrize(
    ("document", "latex"),
    [
        (chain("f ' ( x )"), r"f^{\prime}(x)"),
        (chain(r"f \prime \prime x \prime"), r"f^{\prime \prime} x^{\prime}"),
        (sketch(r"x 2 \prime y", "0 Sup 1, 0 Right 2, 2 Right 3"), r"x^{\prime 2} y"),
        (sketch(r"x \prime 1 2", "0 Right 1, 1 Sub 2, 1 Sup 3"), r"x_{1}^{\prime 2}"),
        (sketch(r"e x \prime", "0 Sup 1, 1 Right 2"), r"e^{x^{\prime}}"),
        (sketch(r"x \prime", "0 Above 1"), r"x^{\prime}"),
    ],
)
def test_primes_are_raised(document, latex):
    fixed = mended(document, LABELS)
    assert to_latex(fixed) == latex
    assert check(fixed) == []


@given(trees())
def test_mending_leaves_a_tree_without_low_primes(document):
    assert check(mended(document, LABELS)) == []


@given(graphs())
def test_any_graph_is_checked_and_mended(document):
    assert all(
        f.element_id in (None, *document.positions) for f in check(document, ink_for(5, "x^2"), WITH_GRAMMAR)
    )
    fixed = mended(document, LABELS)
    assert fixed.positions == document.positions
    assert "alias" not in codes(fixed)
