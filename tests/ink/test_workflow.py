"""Ink from import to export, on both engines."""

import pytest
from msgspec.structs import replace

import truthmark
from annotators.core.formats import WriteOptions
from annotators.core.inkml import read_ink
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.ink.elements import Symbol
from review.datasets import exporting
from review.datasets.files import ReadRequest, write_collection
from review.datasets.importing import ImportRequest, run_import
from review.workflow import revisions
from review.workflow.errors import Incomplete
from tests.formats.making import read
from tests.ink.written import ENERGY, LIMIT, ink_of, meaning, truth_of, write_bare
from tests.workflow.fixtures import location, new_location, server_template, team, template

__all__ = ["location", "new_location", "server_template", "team", "template"]


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request):
    return request.param


@pytest.fixture
def math(team, tmp_path):
    """The team, on two bare equations."""
    team.dataset_name = "math"
    assert bring(team, write_bare(tmp_path / "ink", ENERGY, LIMIT, latex=True)) == ({"added": 2}, False)
    return team


def bring(team, path):
    report = Report()
    return run_import(team.lead, ImportRequest("math"), ReadRequest(path), report).fates, report.failed


def as_lg(out, document):
    sample = Sample("ink-1.inkml", *ink_of(ENERGY).size, document, None)
    write_collection(Collection("ink", [sample]), out, "lg", WriteOptions(), Report())
    return out


def test_an_import_makes_a_dataset_of_ink_and_keeps_the_files(math, tmp_path):
    assert (math.dataset.domain, len(math.dataset.labels.offered)) == ("ink", 101)
    assert (
        math.workspace.source_bytes(math.item("ink-1").source) == (tmp_path / "ink/ink-1.inkml").read_bytes()
    )
    assert bring(math, tmp_path / "ink") == ({"unchanged": 2}, False)


def test_a_submission_is_checked_against_the_ink(math):
    truth = truth_of(ENERGY)
    first, *_, last = truth.of_kind(Symbol)
    with pytest.raises(Incomplete, match="stroke 99, which the ink lacks"):
        math.submit(name="ink-1", document=truth.put(replace(first, strokes=("99",))))
    assert math.item("ink-1").state == "open"
    warnings = revisions.submit(math.designer, math.work(truth.remove({last.id}), "ink-1"))
    assert {finding.code for finding in warnings} == {"ungrouped", "disagreement"}
    assert revisions.submit(math.designer, math.work(truth_of(LIMIT), "ink-2")) == []


def test_a_label_graph_joins_the_ink_that_is_there(math, tmp_path):
    graphs = as_lg(tmp_path / "graphs", truth_of(ENERGY))
    assert bring(math, graphs) == ({"annotated": 1}, False)
    document = math.view(name="ink-1").document
    assert meaning(document) == meaning(truth_of(ENERGY))
    assert all(one.bounds == ink_of(ENERGY).bounds_of(one.strokes) for one in document.of_kind(Symbol))
    assert bring(math, graphs) == ({"unchanged": 1}, False)
    assert bring(math, as_lg(tmp_path / "other", truth_of(ENERGY).remove({"e5"}))) == ({"conflict": 1}, True)
    assert math.item("ink-1").head == 1


def test_validated_ink_is_exported_alike_in_every_format(math, tmp_path):
    math.validate("ink-2", truth_of(LIMIT))
    for key in ("inkml", "lg", "lg-primitive", "xml"):
        chosen = exporting.Selection(math.dataset.id)
        exporting.export(math.workspace, chosen, tmp_path / key, key, WriteOptions(), Report())
        found = read(tmp_path / key)
        assert meaning(found.only.document) == meaning(truth_of(LIMIT))
        assert read_ink(found.images["ink-2.inkml"]).strokes == ink_of(LIMIT).strokes
    assert truthmark.score(tmp_path / "inkml", tmp_path / "lg", "crohme").items["ink-2"]["D_B"] == 0
    assert math.faults() == []
