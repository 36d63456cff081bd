from annotators.core.inkml import read_ink
from annotators.domains.ink.classes import CLASSES
from annotators.domains.ink.elements import RELATIONS, Relation, Symbol, ungrouped
from annotators.domains.ink.examples import expressions


def written(count):
    return [(sample, read_ink(sample.source.load())) for sample in expressions(count).samples]


def test_examples_are_the_same_each_time_and_differ_from_one_another():
    first, again = written(40), written(40)
    assert [(s.name, s.document, ink) for s, ink in first] == [(s.name, s.document, ink) for s, ink in again]
    assert first[0][0].name == "equation-01.inkml"
    assert len({ink.strokes for _, ink in first}) == 40
    assert len({ink.latex for _, ink in first[:14]}) == 14


def test_the_truth_fits_the_ink():
    for sample, ink in written(18):
        symbols = list(sample.document.of_kind(Symbol))
        assert 5 <= len(symbols) <= 20
        assert list(sample.document.elements[: len(symbols)]) == symbols
        assert [key for symbol in symbols for key in symbol.strokes] == [stroke.id for stroke in ink.strokes]
        assert not ungrouped(sample.document, ink)
        assert all(s.bounds == ink.bounds_of(s.strokes) and s.label in CLASSES for s in symbols)
        assert (sample.width, sample.height) == ink.size
        assert b"traceGroup" not in sample.source.load()


def test_the_truth_is_a_tree_and_shows_every_relation():
    seen = set()
    for sample, _ in written(18):
        relations = list(sample.document.of_kind(Relation))
        assert len({r.end for r in relations}) == len(relations) == len(sample.document.elements) // 2
        assert len({(r.start, r.label) for r in relations}) == len(relations)
        seen |= {relation.label for relation in relations}
    assert seen == set(RELATIONS)
