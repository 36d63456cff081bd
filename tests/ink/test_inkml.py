import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.inkml import open_ink, read_ink
from annotators.core.report import Report
from annotators.domains.ink.elements import KEPT_LAYOUT, RELATIONS, Relation, Symbol, with_strokes
from annotators.domains.ink.formats.inkml_reading import document_in
from annotators.domains.ink.formats.inkml_writing import inkml_of
from tests.ink.ink_files import bare, facts, group, ink, inkml, links, said

A, B, C = (f'<mi xml:id="{name}_1">{name}</mi>' for name in "abc")
ABC = [group(name, at) for at, name in enumerate("abc")]
MATRIX = f"<mtable><mtr><mtd>{A}</mtd><mtd>{B}{C}</mtd></mtr></mtable>"


def read(text):
    report = Report()
    return document_in(open_ink(text.encode(), "a", report), "a", report), said(report)


def write(text, document):
    report = Report()
    return inkml_of(open_ink(text.encode(), "a", Report()), document, "a", report).decode(), said(report)


def graph(labels, *edges):
    strokes = read_ink(bare(len(labels)).encode())
    symbols = [
        with_strokes(Symbol((), id=f"s{at + 1}", label=label), [str(at)], strokes)
        for at, label in enumerate(labels)
    ]
    ordered = sorted(edges, key=lambda edge: (edge[0], RELATIONS.index(edge[1]), edge[2]))
    relations = [
        Relation(f"s{start + 1}", f"s{end + 1}", id=f"r{at + 1}", label=label)
        for at, (start, label, end) in enumerate(ordered)
    ]
    return Document((*symbols, *relations))


def test_symbols_have_their_strokes_and_bounds():
    document, warnings = read(inkml())
    assert document.elements == (
        Symbol(("0", "1"), (0.5, 0, 18, 20), id="s1", label="x"),
        Symbol(("2",), (20.5, 0, 28, 20), id="s2", label="2"),
        Relation("s1", "s2", id="r1", label="Sup"),
    )
    assert not warnings


def test_a_file_without_groups_has_no_document():
    assert read(bare()) == (None, "")
    assert read(ink('<traceGroup brushRef="#b"><trace>1 2</trace></traceGroup>')) == (None, "")


@pytest.mark.parametrize(
    ("math", "expected", "warning"),
    [
        (f"<msup><mrow>{A}{B}</mrow>{C}</msup>", ["a Right b", "b Sup c"], ""),
        (f"<msub>{A}{B}</msub>{C}", ["a Right c", "a Sub b"], ""),
        (f"<munderover>{A}{B}{C}</munderover>", ["a Above c", "a Below b"], ""),
        (f'<mfrac xml:id="a_1">{B}{C}</mfrac>', ["a Above b", "a Below c"], ""),
        (f'<mroot xml:id="a_1">{B}{C}</mroot>', ["a Above c", "a Inside b"], ""),
        (f'<msqrt xml:id="a_1">{B}{C}</msqrt>', ["a Inside b", "b Right c"], ""),
        (f"{A}<mstyle>{B}{C}</mstyle>", ["a Right b", "b Right c"], ""),
        (f"<msub>{A}</msub>{B}{C}", ["a Right b", "b Right c"], "too few children"),
        (f"{A}<mo>(</mo>{B}{C}", ["a Right b", "b Right c"], "has no id"),
        (f'{A}<mi xml:id="other">b</mi>{C}', [], "matches no MathML id"),
        (f"<msub><msub>{A}{B}</msub>{C}</msub>", ["a Sub b", "a Sub c"], "two children by one relation"),
        ("", [], "layout is missing"),
    ],
)
def test_mathml_gives_relations(math, expected, warning):
    document, warnings = read(inkml(math, ABC))
    assert (links(document), len(document.of_kind(Symbol))) == (expected, 3)
    assert warning in warnings if warning else not warnings


@pytest.mark.parametrize(
    ("second", "symbols", "warning"),
    [
        (group("2", 2, href=""), {("2",): "2"}, "no href"),
        (group("2", 1, 2), {("2",): "2"}, "listed twice"),
        (group("2", 2, 9), {("2",): "2"}, "trace that is not there"),
        (group("2", 2, href="x_1"), {("2",): "2"}, "one id"),
        (group("2", more=group("", 2, href="")), {("2",): ""}, "without strokes"),
        (group("<", 2, href="2_1"), {("2",): "<"}, r"CROHME calls it “\lt”"),
        ("", {}, "belongs to no symbol"),
    ],
)
def test_faulty_groups_are_read_with_a_warning(second, symbols, warning):
    document, warnings = read(inkml(groups=[group("x", 0, 1), second]))
    assert facts(document)[0] == {("0", "1"): "x", **symbols}
    assert warning in warnings


def test_part_of_a_trace_is_refused():
    with pytest.raises(InputError, match="only part of a trace"):
        read(inkml().replace('traceDataRef="2"', 'traceDataRef="2" from="1" to="1"'))


def test_a_long_row_may_nest_to_the_right():
    count = 300
    math = "".join(f'<mrow><mi xml:id="a{at}">a</mi>' for at in range(count)) + "</mrow>" * count
    document, _ = read(inkml(math, [group("a", at, href=f"a{at}") for at in range(count)], count))
    assert links(document) == ["a Right a"] * (count - 1)


def test_the_standard_s_ways_are_read_and_survive():
    text = ink(
        '<trace xml:id="t1">1 2,\'1\'1</trace><traceGroup><annotation type="truth">a</annotation>'
        '<annotation type="style">bold</annotation><traceView traceDataRef="#t1"/></traceGroup>'
        '<traceGroup brushRef="#b"><annotation type="truth">b</annotation><trace>5 6</trace></traceGroup>'
    )
    document, _ = read(text)
    assert facts(document)[0] == {("t1",): "a", ("1",): "b"}
    written, _ = write(text, document)
    assert (read(written)[0], read_ink(written.encode())) == (document, read_ink(text.encode()))
    assert all(part in written for part in ("1 2,'1'1", '"#t1"', ">bold<", 'brushRef="#b"'))


@st.composite
def trees(draw):
    labels = draw(
        st.lists(st.sampled_from(["a", "1", "-", r"\sqrt", r"\sum", "<", ""]), min_size=1, max_size=9)
    )
    order = draw(st.permutations(range(len(labels))))
    free, edges = [], []
    for symbol in order:
        if free:
            edges.append((*free.pop(draw(st.integers(0, len(free) - 1))), symbol))
        free += [(symbol, label) for label in RELATIONS]
    return graph(labels, *edges)


@given(trees())
def test_any_tree_comes_back_exactly(document):
    written, warnings = write(bare(len(document.of_kind(Symbol))), document)
    assert (read(written)[0], warnings) == (document, "")


@pytest.mark.parametrize("label", ["a", "-", r"\sqrt"])
@pytest.mark.parametrize("relation", RELATIONS)
def test_each_relation_can_stand_alone(label, relation):
    document = graph([label, "b"], (0, relation, 1))
    assert read(write(bare(2), document)[0])[0] == document


@given(st.sets(st.tuples(st.integers(0, 4), st.sampled_from(RELATIONS), st.integers(0, 4)), max_size=8))
def test_any_graph_gains_nothing_and_its_losses_are_reported(edges):
    document = graph("abcde", *edges)
    written, warnings = write(bare(5), document)
    (symbols, relations), back = facts(document), facts(read(written)[0])
    assert back[0] == symbols
    assert back[1] <= relations
    assert ("was lost" in warnings) == (back[1] != relations)


@pytest.mark.parametrize(
    ("edges", "kept", "warning"),
    [
        ([(0, "Right", 1)], 1, "unattached symbol"),
        ([(0, "Right", 1), (2, "Sup", 3)], 2, "several trees"),
        ([(0, "Right", 1), (1, "Sup", 0)], 1, "“Sup” was lost, as MathML cannot express a cycle"),
        ([(0, "Right", 1), (0, "Right", 2)], 1, "two children by this relation"),
        ([(0, "Right", 1), (2, "Sub", 1)], 1, "two parents"),
    ],
)
def test_what_mathml_cannot_express_is_named(edges, kept, warning):
    written, warnings = write(bare(4), graph("abcd", *edges))
    assert len(links(read(written)[0])) == kept
    assert warning in warnings


def test_a_tower_of_scripts_is_cut_where_it_could_not_be_read_back():
    written, warnings = write(bare(600), graph("a" * 600, *((at, "Sup", at + 1) for at in range(599))))
    assert 400 < len(links(read(written)[0])) < 599
    assert "lies this deep" in warnings


def test_the_file_s_latex_stays_only_while_it_agrees():
    text = inkml(notes='<annotation type="writer">w1</annotation>')
    document, _ = read(text)
    written, warnings = write(text, document)
    assert (read_ink(written.encode()), warnings) == (read_ink(text.encode()), "")
    assert '<trace id="0">0.50 0 7, 8 20 09</trace>' in written
    written, warnings = write(text, document.put(replace(document.get("r1"), label="Sub")))
    assert read_ink(written.encode()).latex == "x_{2}"
    assert read_ink(written.encode()).notes == {"writer": "w1", "formerTruth": "$x^2$"}
    assert "disagrees" in warnings


def test_a_matrix_keeps_its_layout():
    text = inkml(MATRIX, ABC, latex="matrix")
    document, warnings = read(text)
    assert "a matrix" in warnings
    assert (links(document), "<mtable>" in document.properties[KEPT_LAYOUT]) == ([], True)
    for source in (text, bare(latex="matrix")):
        written, warnings = write(source, document)
        assert (read(written)[0], read_ink(written.encode()).latex, warnings) == (document, "matrix", "")
    assert "no longer fit" in write(text, document.remove({"s2"}))[1]


def test_mathml_without_groups_stays_until_symbols_take_its_place():
    text = inkml(groups=[])
    assert 'xml:id="x_1"' in write(text, Document())[0]
    written, warnings = write(text, graph("x"))
    assert ('xml:id="x_1"' in written, "own MathML" in warnings) == (False, True)


def test_a_diagram_keeps_its_own_layout_and_links():
    chart = '<annotationXML type="truth"><flowchart><node xml:id="data_1"/></flowchart></annotationXML>'
    text = inkml("", [group("data", 0, 1), group("arrow", 2)], latex="1b", notes=chart)
    document = read(text)[0].remove({"s2"})
    written, _ = write(text, document)
    assert (read(written)[0], read_ink(written.encode()).latex) == (document, "1b")
    assert '<node xml:id="data_1"/>' in written
    assert 'href="data_1"' in written
