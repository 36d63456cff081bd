"""Drafts from several windows, and the journal that saves them from a crash."""

import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from annotators.core.changes import difference
from annotators.core.document import Document
from annotators.core.report import Report
from review.workflow import batches, drafts, journal, revisions, sources
from review.workflow.journal import Journal
from review.workflow.workspace import Actor, Workspace
from tests.formats.making import sample
from tests.workflow.team import Team, bare, drawing, refused


def kept(team):
    view = team.view()
    return (view.draft and view.draft.document, [one.document for one in view.set_aside])


def edited(work, boxes):
    return replace(work, document=drawing(boxes), serial=work.serial + 1)


def journal_edits(team, edits, actor=None):
    """Draws a box with each edit, and saves nothing to the database."""
    work = drafts.resume(team.view())
    log = Journal(actor or team.designer, work, team.dataset.rules.codec)
    for boxes in range(1, edits + 1):
        before, work = work, edited(work, boxes)
        log.record(work, difference(before.document, work.document))
    return log, work


def journals(home):
    return list(home.rglob("*.journal"))


def test_a_draft_is_resumed_and_rewritten_in_place(team):
    drafts.save(team.designer, team.work(drawing(1), active_seconds=4.0))
    work = drafts.resume(team.view())
    assert (work.document, work.active_seconds) == (drawing(1), 4.0)
    assert not drafts.save(team.designer, edited(work, 2))
    assert kept(team) == (drawing(2), [])


def test_a_late_save_does_not_undo_a_newer_one(team):
    older = team.work(drawing(1))
    drafts.save(team.designer, edited(older, 2))
    drafts.save(team.designer, older)
    assert kept(team) == (drawing(2), [])


def test_undoing_everything_leaves_no_draft(team):
    work = team.work(drawing(1))
    drafts.save(team.designer, work)
    drafts.save(team.designer, edited(work, 0))
    assert kept(team) == (None, [])


def test_two_windows_never_overwrite_each_other(team):
    left, right = drafts.resume(team.view()), drafts.resume(team.view())
    assert not drafts.save(team.designer, edited(left, 1))
    assert drafts.save(team.designer, edited(right, 2))
    assert kept(team) == (drawing(2), [drawing(1)])


def test_submitting_in_one_window_keeps_the_draft_of_the_other(team):
    drafts.save(team.designer, team.work(drawing(1)))
    team.submit(document=drawing(2))
    assert kept(team) == (None, [drawing(1)])


def test_a_window_with_nothing_to_keep_leaves_the_draft_of_the_other(team):
    drafts.save(team.designer, team.work(drawing(1)))
    assert not drafts.save(team.designer, team.work(Document()))
    assert not drafts.save(team.designer, team.work(drawing(2)), aside=True)
    assert kept(team) == (drawing(1), [drawing(2)])


def test_edits_that_never_reached_the_database_are_recovered_once(team, own_home):
    """Reported of other tools: saving failed, with no way to keep the work."""
    journal_edits(team, 3)[0].close()
    assert journal.recover(team.designer.workspace) == journal.Recovery(["p1.png"], [])
    assert kept(team) == (drawing(3), [])
    assert team.view(team.both).draft is None
    assert (journal.recover(team.designer.workspace).items, journals(own_home)) == ([], [])


def test_a_torn_last_line_costs_only_that_edit(team, own_home):
    journal_edits(team, 3)[0].close()
    (path,) = journals(own_home)
    path.write_bytes(path.read_bytes()[:-9])
    assert journal.recover(team.designer.workspace).problems == []
    assert kept(team) == (drawing(2), [])


def test_a_damaged_journal_is_reported_and_left(team, own_home):
    journal_edits(team, 3)[0].close()
    (path,) = journals(own_home)
    path.write_bytes(b"not JSON" + path.read_bytes())
    (problem,) = journal.recover(team.designer.workspace).problems
    assert str(path) in problem
    assert path.exists()


def test_a_journal_that_the_database_refuses_does_not_lock_the_workspace_out(team, own_home):
    # As after going back to a copy of the workspace from before this member joined.
    journal_edits(team, 1, Actor(team.designer.workspace, 99))[0].close()
    assert len(journal.recover(team.designer.workspace).problems) == len(journals(own_home)) == 1


def test_the_journal_of_a_running_window_is_left_alone(team):
    log, _ = journal_edits(team, 2)
    assert journal.recover(team.designer.workspace) == journal.Recovery([], [])
    log.close()
    assert journal.recover(team.designer.workspace).items == ["p1.png"]


def test_a_journal_goes_on_from_the_last_save(team, own_home):
    log, saved = journal_edits(team, 2)
    drafts.save(team.designer, saved)
    log.discard(saved)
    assert journals(own_home) == []
    log.record(edited(saved, 3), difference(saved.document, drawing(3)))
    log.close()
    journal.recover(team.designer.workspace)
    assert kept(team) == (drawing(3), [])


def test_work_that_was_submitted_before_the_crash_makes_no_draft(team):
    log, work = journal_edits(team, 2)
    revisions.submit(team.designer, work)
    log.close()
    journal.recover(team.designer.workspace)
    assert kept(team) == (None, [])


def test_a_copy_of_the_workspace_does_not_take_the_journal(team, new_location):
    journal_edits(team, 1)[0].close()
    with closing(Team(Workspace.open(new_location()))) as copy:
        assert journal.recover(copy.designer.workspace).items == []
    assert journal.recover(team.designer.workspace).items == ["p1.png"]


DRAWING_PROGRAM = """
import sys
from review.workflow.workspace import Workspace
from tests.workflow.team import Team, drawing
from tests.workflow.test_drafts import journal_edits

team = Team(Workspace.open(sys.argv[1]))
team.submit(name="p2", document=drawing(2))
log, _ = journal_edits(team, 5)
print("drawn", flush=True)
sys.stdin.read()
"""


def test_a_killed_program_loses_nothing(team, location):
    """Reported of other tools: a crash took the last few images' work with it."""
    command = [sys.executable, "-c", DRAWING_PROGRAM, location]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        assert program.stdout.readline().strip() == b"drawn"
        assert journal.recover(team.designer.workspace).items == []
        program.kill()
    assert journal.recover(team.designer.workspace).items == ["p1.png"]
    assert kept(team) == (drawing(5), [])
    assert (team.view(name="p2").document, team.faults()) == (drawing(2), [])


def test_work_on_a_replaced_source_is_not_submitted_however_late_it_is_saved(team):
    drafts.save(team.designer, team.work(drawing(1)))
    drafts.save(team.designer, team.work(drawing(1), "p2"))
    in_a_window = drafts.resume(team.view())
    log, _ = journal_edits(team, 2)
    log.close()
    width, height = team.item().width, team.item().height
    team.bring(sample("p1.png", size=(2 * width, 2 * height), document=None), replace=True, scale=True)

    batch = batches.submit_all(team.designer, team.dataset, Report())
    assert (batch.done, [(one.where, one.code) for one in batch.refused]) == (
        ["p2.png"],
        [("p1.png", "source-replaced")],
    )
    with refused("source-replaced"):
        revisions.submit(team.designer, edited(in_a_window, 3))
    assert team.view().draft.document == drawing(3)
    assert journal.recover(team.designer.workspace).items == ["p1.png"]
    with refused("source-replaced"):
        revisions.submit_stored(team.designer, team.item().id)

    view = team.view()
    work = drafts.resume(view)
    carried = sources.carried_from(view.history, view.item, work.drawn_on, work.document)
    revisions.submit(team.designer, replace(work, document=carried, drawn_on=sources.stamp_of(view.item)))
    assert [one.bounds for one in team.view().document.elements] == [(0, 60, 16, 140), (20, 60, 36, 140)]


def test_submitting_all_leaves_out_revisions_that_were_not_scaled_with_their_source(team):
    team.bring(*(sample(f"{name}.png", document=drawing()) for name in ("kept", "same", "scaled")))
    team.bring(sample("kept.png", size=(400, 200), document=None), bare("same.png", 7), replace=True)
    team.bring(sample("scaled.png", size=(400, 200), document=None), replace=True, scale=True)
    batch = batches.submit_all(team.lead, team.dataset, Report())
    assert (batch.done, [one.where for one in batch.refused]) == (["same.png", "scaled.png"], ["kept.png"])
    revisions.submit_stored(team.lead, team.item("kept").id)
    assert team.item("kept").state == "in-review"
