"""Any domain's examples pass its checks and the workflow, come back from its formats and can be scored."""

from dataclasses import replace

import pytest
from lxml import etree

import truthmark
from annotators.core.document import Document
from annotators.core.formats import WriteOptions
from annotators.core.native.schema import schema
from annotators.core.report import Report
from review.datasets.files import ReadRequest, formats_of, reading, write_collection
from review.workflow.workspace import Workspace
from tests.releases.exports import export, files_in, release_of
from tests.workflow.fixtures import engine, location, new_location, template
from tests.workflow.team import faults_in

__all__ = ["engine", "location", "new_location", "template"]


@pytest.fixture(scope="module")
def examples(domain):
    made = domain.examples(2)
    return replace(made, samples=list(made.samples))


def read(path, key=None):
    with reading(ReadRequest(path, domain_key=key), report := Report()) as (format_key, collection):
        found = format_key, collection.domain, [sample.document for sample in collection.samples]
    assert not report.failed, report.findings
    return found


def test_examples_are_validated_released_and_read_back_whole(domain, examples, location, tmp_path):
    documents = [sample.document for sample in examples.samples]
    assert all(len(document.elements) > 1 for document in documents)
    with Workspace.open(location) as workspace:
        release_of(workspace, replace(examples, name="set"), ("train", "test"))
        export(workspace, "set", out := tmp_path / "out")
        assert faults_in(workspace) == []
    assert read(out) == ("xml", domain.key, documents)
    assert truthmark.verify(out)
    xsd = etree.XMLSchema(etree.fromstring(schema([domain])))
    for data in (data for name, data in files_in(out).items() if name.endswith(".xml")):
        xsd.assertValid(etree.fromstring(data))


def test_each_format_knows_and_reads_what_it_wrote(domain, examples, tmp_path):
    written = [known for known in formats_of(domain.key) if known.read and known.write]
    # Those of text take none of these examples; tests/formats/test_text_conformance.py has theirs.
    for known in (one for one in written if one.key not in ("icdar", "words")):
        write_collection(examples, tmp_path / known.key, known.key, WriteOptions(), Report())
        found, _, documents = read(tmp_path / known.key, domain.key)
        assert found == known.key
        assert [len(one.elements) for one in documents] == [
            len(sample.document.elements) for sample in examples.samples
        ], known.key


def test_an_item_whose_image_is_missing_is_named_for_where_it_would_lie(domain, examples, tmp_path):
    for known in [one for one in domain.formats() if one.read and one.write][:1]:
        write_collection(examples, tmp_path / "labels", known.key, WriteOptions(images=False), Report())
        with reading(ReadRequest(tmp_path, domain_key=domain.key), Report()) as (_, collection):
            folders = {sample.name.partition("/")[0] for sample in collection.samples}
        assert folders in ({"images"}, {"labels"}, {"JPEGImages"})


@pytest.mark.filterwarnings("ignore::truthmark.FindingWarning")
def test_its_first_protocol_ranks_the_truth_above_an_empty_result(domain, examples, tmp_path):
    empty = [replace(sample, document=Document(answer="nothing")) for sample in examples.samples]
    for name, samples in (("truth", examples.samples), ("empty", empty)):
        write_collection(replace(examples, samples=samples), tmp_path / name, "xml", WriteOptions(), Report())
    for metric in domain.metrics()[:1]:
        measure = metric.measures[0]
        best, worst = (
            measure.of(truthmark.score(tmp_path / "truth", tmp_path / name, metric.key).summary) or 0
            for name in ("truth", "empty")
        )
        assert best > worst if measure.higher_is_better else best < worst
