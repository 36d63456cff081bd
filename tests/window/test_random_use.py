"""A short version of benchmarks/random_use.py. Nothing may raise, and no edit may be lost."""

import gc
import weakref

import pytest

from annotators.domains import all_domains
from app.desktop.bench.autosave import Autosave, OpenItem
from benchmarks.random_memory import Row, verdict
from benchmarks.random_use import Run


@pytest.fixture
def start(qtbot, tmp_path, caplog):
    runs = []

    def begin(key):
        runs.append(Run(tmp_path, all_domains()[key], seed=1, item_count=3))
        return runs[-1]

    yield begin
    for run in runs:
        run.end()
    assert not [record for record in caplog.get_records("call") if record.name == "truthmark"]


@pytest.mark.parametrize("key", all_domains())
def test_random_use_raises_nothing_and_loses_nothing(start, key):
    run = start(key)
    run.visit(35)
    # Back to the item that the run began with.
    place = run.window.settings.recent[0]
    place.page, place.item_id = "annotate", 1
    run.visit(0)
    assert run.faults == []
    assert min(run.edits.total(), run.ledger.returns, run.ledger.stored) > 0


def test_a_closed_workspace_is_let_go(start):
    run, benches = start("flowchart"), []
    run.visit(1, lambda: benches.append(weakref.ref(run.window.view.bench)))
    gc.collect()
    assert benches[0]() is None
    commands = run.window.commands
    assert {one for one in commands.table if commands[one].isEnabled()} <= commands._handlers.keys()


def test_memory_is_judged_by_its_second_half():
    def level(*megabytes):
        return verdict([Row(1000 * n, one, one, 0, 0, 0) for n, one in enumerate(megabytes, 1)])[0]

    assert level(200, 250, 300, 350, 400, 410, 405, 415, 410, 420)
    assert not level(300, 300, 300, 300, 300, 306, 312, 318, 324, 330)


def test_the_run_notices_edits_that_were_not_saved(start, monkeypatch):
    monkeypatch.setattr(Autosave, "unsaved", [])
    monkeypatch.setattr(OpenItem, "record", lambda item, document: None)
    run = start("boxes")
    run.visit(12)
    assert any("is not as lead left it" in fault for fault in run.faults)
