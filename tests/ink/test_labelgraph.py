"""Reading and writing label graphs, and turning them into documents."""

import csv
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.ink import Ink, Stroke
from annotators.core.report import Report
from annotators.domains.ink.elements import RELATIONS, Relation, Symbol
from annotators.domains.ink.labelgraph import (
    LabelGraph,
    document_of,
    graph_of,
    object_text,
    parse_lg,
    primitive_text,
)
from annotators.domains.ink.labelgraph.inheritance import with_inherited
from tests.ink.graphs import ROOT, SQUARE, STRICT_ROOT


def graph(text, report=None, **options):
    return parse_lg(text, "a.lg", report or Report(), **options)


def document(text, ink=None):
    report = Report()
    return document_of(graph(text), ink, "a.lg", report), " ".join(map(str, report.findings))


def links(found):
    return {(found.get(r.start).label, r.label, found.get(r.end).label) for r in found.of_kind(Relation)}


@pytest.mark.parametrize(
    "text",
    [
        "N,0,x\nN,1,x,0.5\nN,2,2,1\nE,0,1,*,1\nE,1,0,x,1\nE,0,2,Sup,1\nE,1,2,Sup,1\nE,2,0,_,1",
        "# note\n\n o , a , x , 1 , 1, 0,,\nN,2,2,1,,,\n,,,\nE,0,2,Sup,1\nE,1,2,Sup,1",
        SQUARE.replace("R,", "EO,"),
    ],
)
def test_all_styles_give_one_graph(text):
    assert graph(text) == graph(SQUARE)


def test_old_names_are_renamed_except_on_merges():
    text = "N,0,R\nN,1,R\nN,2,COMMA\nE,0,1,R,1\nE,1,0,R,1\nE,0,2,R,1\nE,1,2,R,1"
    assert graph(text) == graph("O,a,R,1,0,1\nO,b,COMMA,1,2\nR,a,b,Right,1")
    assert graph(text).nodes["2"] == {","}
    assert graph(text, rename=False).edges["0", "2"] == {"R"}
    assert graph("O,a,R,1,0\nO,b,R,1,1\nR,a,b,R,1").edges == {("0", "1"): {"Right"}}


def test_faults_that_lgeval_reads_are_read_alike_with_a_warning():
    report = Report()
    found = graph("N,0,x\nN,1,y\nE,0,1,*,1\nE,1,5,Right,1\nR,a,b,Sup,1\nE,0,0,x,1", report)
    assert found.nodes == {"0": {"MergeError"}, "1": {"MergeError"}, "5": {"_"}}
    assert found.edges == {("0", "1"): {"MergeError"}, ("1", "5"): {"Right"}}
    assert [finding.where for finding in report.findings] == ["a.lg:3", "a.lg:5", "a.lg:6"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("N;0;x;1.0", "starts with"),
        ("N, 0, ,, 1.0", "COMMA"),
        ("E, 0, 1", "E, stroke, stroke"),
        ("N, 0, x, 1,0", "N, stroke"),
        ("O, a, x, 1.0", "O, object"),
        ("O, a, x, heavy, 1", "not a number"),
        ("O, a, x, 1, " + ",".join(map(str, range(5000))), "limit"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(InputError, match=f"a.lg:2: .*{cause}"):
        graph(f"N, 0, x\n{line}")


def test_the_second_inside_edge_is_added_but_not_stored():
    found, said = document(ROOT)
    assert (found, said) == document(STRICT_ROOT)
    assert not said
    assert graph_of(found) == graph(ROOT)
    assert graph_of(found, second_inside=False) == graph(STRICT_ROOT)
    indexed = STRICT_ROOT + "O, i, 3, 1, 4\nR, r, i, Above, 1"
    assert graph_of(document(indexed)[0]) == graph(indexed)


def test_a_cycle_keeps_its_edges():
    found, _ = document("O,a,a,1,0\nO,b,b,1,1\nO,c,c,1,2\nR,a,b,Right,1\nR,b,c,Right,1\nR,c,b,Right,1")
    assert links(found) == {("a", "Right", "b"), ("b", "Right", "c"), ("c", "Right", "b")}


def test_bounds_come_from_the_ink_and_strokes_that_it_lacks_are_reported():
    found, said = document(SQUARE, Ink((Stroke("1", ((0, 0), (4, 4))), Stroke("0", ((5, 1),)))))
    assert found.elements == (Symbol(("1", "0"), (0, 0, 5, 4), id="s1", label="x"),)
    assert "the ink does not have" in said


def test_a_matrix_keeps_its_symbols_and_the_relations_within_its_cells():
    found, said = document(
        "O,p,(,1,0\nO,a,a,1,1\nO,n,2,1,2\nO,b,b,1,3\nO,m,*M,1,1,2,3\nO,c,*Cell,1,1,2\nO,d,*Cell,1,3\n"
        "R,p,m,Right,1\nR,a,n,Sup,1\nR,c,d,NcellR,1"
    )
    assert [symbol.label for symbol in found.of_kind(Symbol)] == ["(", "a", "2", "b"]
    assert links(found) == {("a", "Sup", "2")}
    assert "matrix" in said


def test_what_a_document_cannot_hold_is_reported():
    assert "only some strokes" in document("O,a,x,1,0,1\nN,2,y\nE,0,2,Right,1")[1]
    assert "none of Right" in document(SQUARE.replace("Sup", "Src"))[1]
    assert "in two symbols" in document("O,a,x,1,0,1\nO,b,y,1,1,2")[1]


@st.composite
def trees(draw):
    names = st.sampled_from(["x", "R", ",", "a,b", '"', 'say "a"', "", "_", "*", "#", "\\sqrt", "क"])
    symbols, relations, free = [], [], []
    for at in range(draw(st.integers(1, 8))):
        strokes = tuple(str(10 * at + n) for n in range(draw(st.integers(1, 3))))
        symbols.append(Symbol(strokes, id=f"s{at + 1}", label=draw(names)))
        if free:
            start, label = free.pop(draw(st.integers(0, len(free) - 1)))
            relations.append(Relation(start, symbols[-1].id, id=f"r{at}", label=label))
        free += [(symbols[-1].id, label) for label in RELATIONS]
    return Document((*symbols, *relations))


def content(found):
    return found.of_kind(Symbol), {(r.start, r.end, r.label) for r in found.of_kind(Relation)}


@given(trees(), st.sampled_from([object_text, primitive_text]), st.booleans())
def test_a_tree_comes_back_from_either_style_and_from_its_inherited_form(tree, write, inherit):
    made = with_inherited(graph_of(tree)) if inherit else graph_of(tree)
    text = write(made, 'a,"b\nN, 99, x')
    assert content(document(text)[0]) == content(tree)
    rows = [row for row in csv.reader(text.splitlines()) if row and not row[0].startswith("#")]
    assert all(float(row[3 if row[0] in "NO" else 4]) == 1 for row in rows)


FIELD = st.sampled_from(["0", "1", "2", "3", "x", "*", "_", "R", "Sup", "*M"])
LINE = st.tuples(
    st.sampled_from(["N,{},{}", "E,{},{},{},1", "O,{},{},1,{},{}", "R,{},{},{},1"]), *[FIELD] * 4
)


@given(st.lists(LINE.map(lambda parts: parts[0].format(*parts[1:])), max_size=14))
def test_any_graph_that_can_be_read_makes_a_sound_document(lines):
    found, _ = document("\n".join(lines))
    strokes = [stroke for symbol in found.of_kind(Symbol) for stroke in symbol.strokes]
    assert len(strokes) == len(set(strokes))
    assert all(end in found.positions for element in found.elements for end in element.ends)


@given(st.text('NEOR,*"#01 \n\0x', max_size=60))
def test_any_text_is_read_or_refused(text):
    with suppress(InputError):
        assert all(stroke in graph(text).nodes for pair in graph(text).edges for stroke in pair)


@pytest.mark.corpus
def test_the_reference_graphs_survive_writing_and_documents(corpus):
    files = sorted((corpus / "ink/corpus/lg-object").rglob("*.lg"))
    assert len(files) == 279
    for file in files:
        found = graph(file.read_text(errors="replace"))
        assert graph(object_text(found, "")) == graph(primitive_text(found, "")) == found, file
        assert found.has_matrix or graph_of(document_of(found, None, "", Report())) == found, file


def test_symbols_that_overlap_without_end_are_refused():
    # Each stroke lacks one merge, so that each makes a large symbol of its own.
    edges = {(f"{s}{a}", f"{s}{b}"): frozenset(s) for s in "xy" for a in range(60) for b in range(a - 1)}
    edges |= {(f"x{a}", f"y{b}"): frozenset({"Sup"}) for a in range(60) for b in range(60)}
    nodes = {f"{s}{a}": frozenset(s) for s in "xy" for a in range(60)}
    with pytest.raises(InputError, match="overlap"):
        document_of(LabelGraph(nodes, edges), None, "", Report())
