"""The workspace, backup and XML that record.py stored for each schema since the fourth must open whole."""

import json
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

import truthmark
from annotators.core.report import Report
from review.benchmark.portal import boards, tasks
from review.benchmark.portal.accounts import Accounts
from review.benchmark.portal.site import Site
from review.datasets import backup
from review.datasets.files import ReadRequest, reading
from review.workflow import verdicts
from review.workflow.workspace import Workspace
from tests.backup.conftest import empty, logins
from tests.formats.test_native import XSD, assert_valid
from tests.portal.contest import PASSWORD
from tests.released.record import CURRENT, HERE
from tests.released.storing import WORKSPACE, facts_of, rows_in, unpack
from tests.releases.exports import export
from tests.workflow.team import Team, drawing, faults_in

__all__ = ["empty", "logins"]

# A copy is a workspace of its own, in which nobody holds an item.
OF_ITS_OWN = {"alembic_version", "workspace", "sqlite_sequence", "lease_by", "lease_until"}


@pytest.fixture(params=sorted(path.name for path in HERE.glob("schema-*") if path.is_dir()))
def facts(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return unpack(HERE / request.param, Path())


def lost(old, new, place="$"):
    """Where `new` lacks or changes what `old` has. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - OF_ITS_OWN:
            yield from lost(old[key], new[key], f"{place}.{key}") if key in new else [f"{place}.{key}"]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from lost(*pair, f"{place}[{at}]")
    elif old != new:
        yield place


def assert_whole(location, facts):
    assert list(lost(facts["datasets"], facts_of(location))) == []
    with Workspace.open(location) as workspace:
        assert faults_in(workspace) == []
        for name, digest in facts["digests"].items():
            assert export(workspace, name, Path(f"again-{name}")).digest == digest
        site = Site(workspace.store)
        assert Accounts(site).with_token(facts["token"]).name == "entrant"
        task = tasks.named(site.store, "symbols")
        for mode in ("offline", "online"):
            assert [one.row.method for one in boards.leaderboard(site.store, task, task.current, mode)] == [
                "One answer"
            ]


def test_todays_schema_has_its_files():
    assert CURRENT.is_dir(), "Store them with `.venv/bin/python -m tests.released.record`."


def test_the_workspace_keeps_every_row_and_work_goes_on(facts):
    before = rows_in(WORKSPACE)
    assert_whole(WORKSPACE, facts)
    assert list(lost(before, rows_in(WORKSPACE))) == []
    with Workspace.open(WORKSPACE) as workspace, closing(Team(workspace)) as team:
        assert Accounts(Site(workspace.store)).log_in("entrant", PASSWORD).name == "entrant"
        assert team.view(name="drafted").draft.document == drawing(4)
        assert verdicts.approve(team.second, team.item("waiting")).state == "validated"
        assert (team.validate("returned").state, team.faults()) == ("validated", [])


def test_the_backup_is_restored_whole_to_a_server_and_to_a_file(facts, empty):
    backup.restore(Path("stored.backup"), url := empty(), Report(), existing_logins=True)
    assert_whole(url, facts)
    backup.restore(Path("stored.backup"), "restored.truthmark", Report())
    assert list(lost(rows_in("stored.backup"), rows_in("restored.truthmark"))) == []


def test_the_xml_reads_whole(facts):
    kinds = set()
    for name in (*facts["digests"], "plans"):
        path, stored = Path(f"{name}.zip"), facts["datasets"][name]["items"]
        assert_valid(path, XSD.read_bytes())
        with reading(ReadRequest(path), report := Report()) as (_, collection):
            read = {
                one.name: {"document": one.document, "authors": one.provenance.authors}
                for one in collection.samples
                if one.document
            }
        read = json.loads(msgspec.json.encode(read))
        wanted = {
            item: {"document": one["document"], "authors": one["authors"]}
            for item, one in stored.items()
            if one["document"].get("elements")
        }
        assert (list(lost(wanted, read)), report.findings) == ([], [])
        assert name == "plans" or truthmark.verify(path, digest=facts["digests"][name])
        kinds.update(element["kind"] for one in read.values() for element in one["document"]["elements"])
    assert len(kinds) >= 16
