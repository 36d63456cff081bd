import pytest

from tests.formats.making import contents, folder
from tests.ink.ink_files import bare, converted, group, inkml, links, load, said

OBJECTS = "O, x_1, x, 1.0, 0, 1\nO, 2_1, 2, 1.0, 2\nR, x_1, 2_1, Sup, 1.0\n"
PRIMITIVES = "N,0,x,1\nN,1,x,1\nN,2,2,1\nE,0,1,*,1\nE,1,0,*,1\nE,0,2,Sup,1\nE,1,2,Sup,1\n"
ROOT = inkml(
    '<msqrt xml:id="r"><mi xml:id="a_1">a</mi><mi xml:id="b_1">b</mi></msqrt>',
    [group(r"\sqrt", 0, href="r"), group("a", 1), group("b", 2)],
    strokes=4,
)


@pytest.mark.parametrize(
    ("graph", "source"),
    [
        ("a/b.lg", "a/b.inkml"),
        ("b.LG", "B.InkML"),
        ("b.inkml.lg", "b.inkml"),
        ("lg/b.lg", "inkml/b.inkml"),
        ("lg/test/b.lg", "inkml/test/b.inkml"),
    ],
)
@pytest.mark.parametrize(("key", "text"), [("lg", OBJECTS), ("lg-primitive", PRIMITIVES)])
def test_a_graph_is_put_on_its_ink(tmp_path, graph, source, key, text):
    folder(tmp_path, {graph: text, source: bare()})
    for path in (tmp_path, tmp_path / graph):
        found, samples, report = load(path)
        (sample,) = samples.values()
        assert (found, links(sample.document), said(report)) == (key, ["x Sup 2"], "")
        assert source.endswith(sample.name)
        assert sample.document.elements[0].bounds == (0.5, 0, 18, 20)


def test_without_ink_the_item_has_the_name_that_its_ink_would(tmp_path):
    _, samples, report = load(folder(tmp_path, {"a/b.lg": OBJECTS}))
    assert (samples["a/b.inkml"].source, links(samples["a/b.inkml"].document)) == (None, ["x Sup 2"])
    assert "InkML file was not found" in said(report)


def test_of_several_inks_of_one_stem_only_the_mirrored_one_is_taken(tmp_path):
    inks = {"inkml/one/b.inkml": bare(), "inkml/two/b.inkml": bare()}
    _, samples, report = load(folder(tmp_path, {**inks, "lg/two/b.lg": OBJECTS, "b.lg": OBJECTS}))
    assert {name for name, sample in samples.items() if sample.document} == {"inkml/two/b.inkml", "b.inkml"}
    assert "Several InkML files" in said(report)


def test_symbols_of_an_ink_without_a_graph_are_not_dropped_in_silence(tmp_path):
    _, samples, report = load(folder(tmp_path, {"a.lg": OBJECTS, "a.inkml": bare(), "b.inkml": inkml()}))
    assert samples["b.inkml"].document is None
    assert "b.inkml: Only the strokes were read" in said(report)


@pytest.mark.parametrize(
    ("text", "cause"), [("", "is empty"), ("O, x\n", "a.lg:1"), ("O, x, x, 1, 77\n", "None of its strokes")]
)
def test_a_bad_graph_is_an_error_and_the_rest_is_read(tmp_path, text, cause):
    _, samples, report = load(folder(tmp_path, {"a.lg": text, "a.inkml": bare(), "b.lg": OBJECTS}))
    assert (report.failed, samples["a.inkml"].document) == (True, None)
    assert cause in said(report)
    assert links(samples["b.inkml"].document) == ["x Sup 2"]


@pytest.mark.parametrize("key", ["lg", "lg-primitive"])
@pytest.mark.parametrize(("strict", "insides"), [(False, 2), (True, 1)])
def test_the_second_inside_edge_is_written_but_not_stored(tmp_path, key, strict, insides):
    report = converted(folder(tmp_path / "in", {"a.inkml": ROOT}), tmp_path / "out", key, strict_tree=strict)
    files = contents(tmp_path / "out")
    assert (files["a.lg"].count(b"Inside"), files["a.inkml"]) == (insides, ROOT.encode())
    assert "belongs to no symbol was left out" in said(report)
    assert links(load(tmp_path / "out")[1]["a.inkml"].document) == [r"\sqrt Inside a", "a Right b"]


def test_without_sources_only_graphs_are_written(tmp_path):
    source = folder(tmp_path / "in", {"a.inkml": inkml(), "b.inkml": bare()})
    report = converted(source, tmp_path / "out", "lg", images=False)
    assert set(contents(tmp_path / "out")) == {"a.lg", "truthmark-report.json"}
    assert "b.inkml: Left out" in said(report)
