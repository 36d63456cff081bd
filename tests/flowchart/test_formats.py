"""The formats of the flowchart domain, on small files of our own and on the corpus."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image

import truthmark
from annotators.core.document import Document
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.flowchart.elements import META_NODES, TITLE, Edge, Node
from annotators.domains.flowchart.examples import charts
from review.datasets.files import ReadRequest, reading, write_collection
from review.datasets.import_planning import content
from review.datasets.importing import ImportRequest, run_import
from review.workflow.workspace import Workspace

CHART = """\
MT Title "Fig. 2"
MT NO 3
MT DE 1
MT UE 1
NO 4 oval "Say "hi" \\ (1,2)" (120,40)
NO 7 diamond "Größe?" (120,160)
NO 9 no-box "12"
DE 4 7 plain "yes"
UE 7 9 wiggly ""
"""
YED = """\
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="d6" yfiles.type="nodegraphics"/><key for="edge" id="d9" yfiles.type="edgegraphics"/>
<graph edgedefault="directed">
<node id="g"><graph><node id="g::a"><data key="d6"><y:ShapeNode>
<y:Geometry x="10" y="20" width="30" height="30"/>
<y:NodeLabel>Go<y:LabelModel/></y:NodeLabel>
<y:Shape type="ellipse"/></y:ShapeNode></data></node></graph></node>
<node id="b"><data key="d6"><y:GenericNode configuration="com.yworks.flowchart.decision">
<y:Geometry x="100" y="20" width="80" height="40"/><y:NodeLabel>Ok?</y:NodeLabel>
</y:GenericNode></data></node>
<edge source="g::a" target="b"><data key="d9"><y:PolyLineEdge><y:Path><y:Point x="50" y="90"/>
<y:Point x="70" y="90"/></y:Path><y:LineStyle type="dashed"/><y:Arrows source="standard" target="none"/>
<y:EdgeLabel>no</y:EdgeLabel></y:PolyLineEdge></data></edge>
</graph></graphml>
"""


def picture(kind="PNG"):
    stream = io.BytesIO()
    Image.new("L", (400, 300)).save(stream, kind)
    return stream.getvalue()


def put(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return root


class Read:
    def __init__(self, path, format_key=None):
        report = Report()
        with reading(ReadRequest(path, format_key), report) as (self.format, collection):
            self.samples = {sample.name: sample for sample in collection.samples}
        self.errors = [str(one) for one in report.findings if one.severity == "error"]
        self.warnings = " ".join(str(one) for one in report.findings if one.severity == "warning")

    @property
    def document(self):
        (sample,) = self.samples.values()
        return sample.document


def read(root, text, name="a.txt", format_key=None):
    return Read(put(root, {name: text, "a.png": picture()}), format_key)


def written(document, out, key, **options):
    """The file's text, and the warnings."""
    report, collection = Report(), Collection("flowchart", [Sample("a.png", 400, 300, document, None)])
    write_collection(collection, out, key, WriteOptions(images=False, **options), report)
    return next(out.glob("a.*")).read_text("utf-8"), " ".join(map(str, report.findings))


def test_clef_text_is_read_and_written_back_the_same(tmp_path):
    result = read(tmp_path / "in", CHART)
    assert (result.format, result.errors, result.warnings) == ("clef-ip", [], "")
    first, _, numeral = result.document.of_kind(Node)
    assert (first.text, first.centre, first.known) == ('Say "hi" \\ (1,2)', (120, 40), "centre")
    assert numeral.known == "nothing"
    assert written(result.document, tmp_path / "out", "clef-ip") == (CHART, "")
    strict = CHART.replace(" (120,40)", "").replace(" (120,160)", "")
    assert written(result.document, tmp_path / "2012", "clef-ip", no_positions=True)[0] == strict


@pytest.mark.parametrize(
    "data",
    [
        CHART.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CHART.encode("utf-16"),
        CHART.encode("latin-1"),
        CHART.replace("NO ", "no\t").replace("oval", "OVAL").replace("(120,40)", "( 120, 40 )"),
        "CO a note\n" + CHART[CHART.index("DE 4") :] + CHART[: CHART.index("DE 4")],
    ],
)
def test_clef_text_reads_as_people_save_it(tmp_path, data):
    assert read(tmp_path / "a", data).document == read(tmp_path / "b", CHART).document


def test_what_is_doubtful_is_read_with_a_warning(tmp_path):
    result = read(tmp_path, 'MT NO 5\nNO 1 blob "x"\nNO 2 oval Start\nDE 1 3 zigzag\n')
    assert [one.label for one in result.document.elements] == ["unknown", "oval", "unknown", "unknown"]
    assert not result.errors
    for part in (
        "says 5",
        "“MT DE” is missing",
        "“blob”",
        "“zigzag”",
        "no NO line declares",
        "double quotes",
    ):
        assert part in result.warnings


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('NO 4 oval "again"', "the id 4 already"),
        ('NO 5 oval "open', "no closing quote"),
        ('NO 5 oval "" (1,y)', "not a number"),
        ("DE 4", "end node is missing"),
        ("XY 1 2", "must start with"),
    ],
)
def test_a_faulty_line_is_named_and_the_rest_is_read(tmp_path, line, cause):
    result = read(tmp_path, CHART + line)
    (error,) = result.errors
    assert "a.txt:10" in error
    assert cause in error
    assert result.samples["a.png"].partial
    assert len(result.document.elements) == 5


def test_no_nodes_is_an_answer_but_no_lines_or_too_many_is_an_error(tmp_path):
    assert read(tmp_path, "MT NO 0\nMT DE 0\nMT UE 0\n").document == Document(answer="nothing")
    assert "limit" in read(tmp_path, "DE 1 2 plain\n" * 20_010).errors[0]
    assert "MT NO 0" in Read(put(tmp_path, {"a.txt": ""}) / "a.txt", "clef-ip").errors[0]


def test_meta_nodes_are_kept_and_their_ids_stay_consistent(tmp_path):
    kept = 'MN 1  4 7 "frame"\nDE 9 1 plain ""\nUE 1 4 dotted ""'
    document = read(tmp_path / "in", CHART + kept).document
    assert (document.properties[META_NODES], len(document.elements)) == (kept, 5)
    new = (Node((5, 5, 9, 9), id=f"new{n}", label="oval", number=n) for n in (1, 7, None))
    text, warnings = written(document.remove({"n4"}).put(*new), tmp_path / "out", "clef-ip")
    again = read(tmp_path / "again", text)
    assert [node.number for node in again.document.of_kind(Node)] == [7, 9, 2, 3, 5]
    assert again.document.properties[META_NODES] == kept.rpartition("\n")[0]
    assert "its node is gone" in warnings
    assert "says" not in again.warnings


def test_only_charts_are_taken_for_charts(tmp_path):
    others = {"README.txt": CHART, "notes.txt": 'Lines look\nlike this:\nNO 1 oval "x"\n'}
    result = Read(put(tmp_path / "a", {"a.truth.txt": CHART, "a.result.txt": CHART, **others}))
    assert list(result.samples) == ["a.result.tif", "a.truth.tif"]
    assert read(put(tmp_path / "b", others), "0 0.5 0.5 0.1 0.1\n").format == "yolo"


def test_a_file_without_its_image_attaches_to_the_one_item_of_its_stem(tmp_path):
    images = {"a.png": picture(), "b.tif": picture("TIFF"), "c.png": picture(), "c.tif": picture("TIFF")}
    texts = put(tmp_path / "texts", dict.fromkeys(("a.txt", "b.txt", "c.txt"), CHART))
    with Workspace.create(tmp_path / "w.truthmark", "lead") as workspace:

        def imported(path):
            request = ReadRequest(path, domain_key="flowchart")
            return run_import(workspace.acting_as("lead"), ImportRequest("charts"), request, report).fates

        report = Report()
        imported(put(tmp_path / "images", images))
        assert imported(texts) == {"annotated": 2, "skipped": 1}
        assert "c.png or c.tif" in " ".join(map(str, report.findings))
        assert imported(texts) == {"unchanged": 2, "skipped": 1}
        assert imported(put(tmp_path / "both", {"a.txt": CHART, "a.png": picture()})) == {"unchanged": 1}
        assert imported(put(tmp_path / "named", {"c.tif.txt": CHART})) == {"annotated": 1}


def test_graphml_loses_nothing_and_passes_through_networkx(tmp_path):
    write_collection(charts(3), tmp_path / "out", "graphml", WriteOptions(), report := Report())
    result = Read(tmp_path / "out")
    assert (result.format, result.warnings, list(report.findings)) == ("graphml", "", [])
    for sample in charts(3).samples:
        assert content(result.samples[sample.name].document) == content(sample.document)
    graph = nx.read_graphml(tmp_path / "out/chart-1.graphml")
    assert {directed for *_, directed in graph.edges(data="directed")} == {True, False}
    nx.write_graphml(graph, tmp_path / "out/chart-1.graphml")
    documents = [one.samples["chart-1.png"].document for one in (result, Read(tmp_path / "out"))]
    before, after = (sorted(repr(replace(e, id="")) for e in one.elements) for one in documents)
    assert before == after


def test_graphml_keeps_what_is_unknown_unknown(tmp_path):
    document = read(tmp_path / "in", CHART + 'DE 7 4 plain ""\nMN 1 4 7').document
    text, _ = written(document, tmp_path / "out", "graphml")
    assert 'key="edge-bends"' not in text
    assert content(Read(tmp_path / "out").document) == content(document)


def test_graphml_of_networkx_and_yed(tmp_path):
    graph = nx.Graph([("Start", "Stop", {"weight": 2})])
    nx.set_node_attributes(graph, {"Start": {"shape": "box", "x": 0.5, "y": 1}, "Stop": {"x": -1, "y": 0}})
    result = read(tmp_path, "\n".join(nx.generate_graphml(graph)), "a.graphml")
    start, stop, edge = result.document.elements
    assert (start.text, start.label, start.known, stop.label) == ("Start", "rectangle", "nothing", "unknown")
    assert not edge.directed
    assert "“weight”" in result.warnings
    go, ok, edge = read(tmp_path, YED, "a.graphml").document.elements
    assert (go.label, go.text, go.bounds, ok.label) == ("circle", "Go", (10, 20, 40, 50), "diamond")
    assert edge == Edge(ok.id, go.id, True, ((70, 90), (50, 90)), id=edge.id, label="dotted", text="no")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('target="b"', 'target="z"', "“z” is no node"),
        ('id="b"', 'id="g::a"', "id of its own"),
        ('x="100"', 'x="far"', "not a number"),
        ("</graphml>", "", "not well-formed"),
        ("</graphml>", "<graph/></graphml>", "first graph"),
    ],
)
def test_faulty_graphml_is_named_by_line(tmp_path, old, new, cause):
    error = read(tmp_path, YED.replace(old, new), "a.graphml").errors[0]
    assert "a.graphml:" in error
    assert cause in error


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn", "Zl", "Zp")) | st.sampled_from('"\\<& (,)'))
)
def test_any_text_comes_back(text):
    node = Node((1.5, 2, 30, 1 / 3 + 40), id="n", label="oval", text=text)
    document = Document(
        (node, Edge("n", "n", id="e", label="plain", text=text)), properties={TITLE: f"{text}."}
    )
    for key in ("clef-ip", "graphml"):
        with tempfile.TemporaryDirectory() as folder:
            written(document, Path(folder), key)
            again = Read(Path(folder)).document
        assert ([one.text for one in again.elements], again.properties) == ([text, text], document.properties)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, len(CHART)), st.integers(0, 12), st.text('" (),-1\nNOM', max_size=4))
def test_damaged_text_is_read_or_reported(at, length, inserted):
    with tempfile.TemporaryDirectory() as folder:
        result = read(Path(folder), CHART[:at] + inserted + CHART[at + length :], format_key="clef-ip")
    assert result.errors or result.document.elements


def test_dot_and_mermaid_quote_any_text(tmp_path):
    node = Node((0, 0, 9, 9), id="end", label="diamond", text='"a"\\N\n<b>&lt; #35; end %% `ü`')
    document = Document(
        (node, Edge("end", "end", False, id="e", label="wiggly", text="|")), "", {TITLE: 'F: "1"'}
    )
    text, warnings = written(document, tmp_path / "dot", "dot")
    assert r'n1 [label="\"a\"\\N\n<b>&amp;lt; #35; end %% `ü`", shape=diamond' in text
    assert 'n1 -> n1 [label="|", style=dashed, dir=none' in text
    assert "position and size" in warnings
    assert written(document, tmp_path / "mermaid", "mermaid")[0].splitlines()[1:] == [
        r'title: "F\U0000003a \U000000221\U00000022"',
        "---",
        "flowchart TD",
        '  n1{"#34;a#34;#92;N<br>#60;b#62;#38;lt#59; #35;35#59; end #37;#37; #96;ü#96;"}',
        '  n1 -.-|"#124;"| n1',
    ]


@pytest.mark.parametrize("key", ["dot", "mermaid"])
def test_an_export_that_cannot_be_read_is_its_images(tmp_path, key):
    write_collection(charts(1), tmp_path, key, WriteOptions(), Report())
    result = Read(tmp_path)
    assert (result.format, list(result.samples), result.errors) == ("images", ["chart-1.png"], [])


def test_the_package_gives_a_graph_and_leaves_positions_out(tmp_path):
    (item,) = truthmark.read(put(tmp_path / "in", {"a.txt": CHART, "a.png": picture()}))
    graph = item.graph()
    assert graph.graph["title"] == "Fig. 2"
    assert dict(graph.nodes(data="centre")) == {"n4": (120, 40), "n7": (120, 160), "n9": None}
    assert graph.edges["n7", "n9", "e2"] == {"type": "wiggly", "text": "", "directed": False, "bends": ()}
    truthmark.write([item], tmp_path / "out", "clef-ip", positions=False)
    assert "(120," not in (tmp_path / "out/a.txt").read_text("utf-8")
    (image,) = truthmark.read(tmp_path / "in/a.png")
    with pytest.raises(truthmark.Error, match="Only a flowchart"):
        image.graph()


@pytest.mark.corpus
def test_the_corpus_is_read_and_written_back_line_for_line(corpus, tmp_path):
    def records(file):
        return sorted(line for line in file.read_text("utf-8").splitlines() if not line.startswith("CO"))

    for name in ("made", "fca", "cbd", "hdbpmn", "pairs"):
        folder = corpus / "flowchart/corpus" / name
        with reading(ReadRequest(folder, "clef-ip"), Report()) as (_, collection):
            write_collection(collection, tmp_path / name, "clef-ip", WriteOptions(images=False), Report())
        files = list(folder.glob("*.txt"))
        assert files
        for file in files:
            assert records(tmp_path / name / file.name) == records(file)


@pytest.mark.corpus
def test_the_example_of_the_task_loads_with_warnings(corpus, tmp_path):
    page = (corpus / "papers/clef-ip-2012-flowchart-task.txt").read_text("utf-8")
    result = read(tmp_path, page[page.index('MT Title "') : page.rindex("CO =")])
    assert (len(result.document.of_kind(Node)), len(result.document.of_kind(Edge))) == (10, 9)
    assert not result.errors
    assert "says 10" in result.warnings


def test_the_command_line_leaves_positions_out(tmp_path):
    source = put(tmp_path / "in", {"a.txt": CHART})
    command = [sys.executable, Path(__file__).parents[2] / "main.py", "convert", source, tmp_path / "out"]
    subprocess.run([*command, "--to", "clef-ip", "--no-positions"], check=True, capture_output=True)
    assert 'NO 7 diamond "Größe?"\n' in (tmp_path / "out/a.txt").read_text("utf-8")
