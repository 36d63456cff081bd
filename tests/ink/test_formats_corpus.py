import json
import re

import pytest

from annotators.core.files.decoding import decode_text
from annotators.core.inkml import open_ink
from annotators.core.report import Report
from annotators.domains.ink.elements import Symbol
from annotators.domains.ink.labelgraph import graph_of, parse_lg
from tests.conftest import CORPUS
from tests.ink.ink_files import converted, facts, load

pytestmark = pytest.mark.corpus

INK = CORPUS / "ink/corpus"
NOT_MATCHED = {"tag_mtable", "converter_differs_from_rules", "reference_to_missing_trace"}
NOT_MATCHED |= {"stroke_in_two_symbols", "duplicate_mathml_id"}


@pytest.fixture(scope="module")
def originals():
    _, samples, report = load(INK / "inkml")
    assert [f.where for f in report.findings if f.severity == "error"] == ["mfrdb/MfrDB3088.inkml"]
    assert len(samples) == 300
    return samples


def test_our_graphs_equal_the_references(originals):
    compared, wrong = 0, []
    for entry in json.loads((INK / "manifest.json").read_bytes())["files"]:
        if entry.get("lg_object") and NOT_MATCHED.isdisjoint(entry["tags"]):
            ours = graph_of(originals[entry["inkml"].removeprefix("inkml/")].document)
            compared += 1
            for name in (entry["lg_object"], entry["lg_primitive"]):
                if ours != parse_lg(decode_text((INK / name).read_bytes(), name, Report()), name, Report()):
                    wrong.append(name)
    assert (compared, wrong) == (256, [])


@pytest.mark.parametrize("key", ["inkml", "xml", "lg"])
def test_every_file_comes_back(tmp_path, originals, key):
    converted(INK / "inkml", tmp_path, key)
    found, back, report = load(tmp_path)
    assert (found, report.failed, back.keys()) == (key, False, originals.keys())
    for name, sample in originals.items():
        if key == "lg" and sample.document:
            assert facts(back[name].document) == facts(sample.document), name
        else:
            assert back[name].document == sample.document, name
        before, after = (INK / "inkml" / name).read_bytes(), (tmp_path / name).read_bytes()
        assert traces(after) == traces(before) if key == "inkml" else after == before


def traces(data):
    found = re.findall(rb'<trace\s+id\s*=\s*"([^"]*)"\s*>([^<]*)', data)
    assert found
    return [(name, text.split()) for name, text in found]


def test_pen_diagrams_keep_their_groups_and_notes(tmp_path):
    files = sorted((CORPUS / "flowchart/corpus/fca").glob("*.inkml"))[:4]
    assert files
    for file in files:
        document = load(file)[1][file.name].document
        assert {"arrow", "text"} <= {symbol.label for symbol in document.of_kind(Symbol)}
        converted(file, tmp_path / file.stem, "inkml")
        assert load(tmp_path / file.stem)[1][file.name].document == document
        before, after = (
            open_ink(f.read_bytes(), "", Report()) for f in (file, tmp_path / file.stem / file.name)
        )
        assert before.ink == after.ink
