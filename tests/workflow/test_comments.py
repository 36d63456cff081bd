import pytest

from annotators.core.errors import InputError
from review.workflow import comments, fixing, items, outbox, timeline, verdicts
from review.workflow.outbox import Parcel
from review.workflow.threads import reason_from
from tests.workflow.team import refused


def test_a_thread_from_pin_to_resolution_makes_no_author_and_shows_in_history(team):
    item = team.submit()
    comments.add(team.first, item, comments.pin("label", element_id="e0", at=(8.0, 30.5)))
    comments.add(team.first, item, comments.pin("missed", "A door\0", at=(1.0, 2.0)))
    comments.add(team.first, item, comments.pin("extra"))
    label, missed, slip = team.view().threads
    comments.add(team.first, item, comments.resolve(slip))
    assert (label.pin.element_id, label.place) == ("e0", (8.0, 30.5))
    assert reason_from(team.view().threads) == "(1) Wrong label; (2) Missed: A door\ufffd"
    verdicts.reject(team.first, item, "See the pins.")
    comments.add(team.contributor, item, comments.reply(missed, "It is a window."))
    comments.add(team.designer, item, comments.resolve(label))
    comments.add(team.designer, item, comments.resolve(missed))
    comments.add(team.first, team.submit(), comments.reopen(missed))

    view = team.view()
    assert [(one.is_open, one.taken_back) for one in view.threads] == [(0, 0), (1, 0), (0, 1)]
    assert view.author_ids == {team.designer.member_id}
    assert [entry.kind for entry in timeline.history_of(team.workspace, item)] == [
        *("revision", "pin", "pin", "pin", "resolve", "reject"),
        *("reply", "resolve", "resolve", "revision", "unresolve"),
    ]
    assert not team.faults()


def test_unsent_comments_show_at_once_and_count_once_however_often_they_are_sent(team):
    item, me = team.submit(), team.first
    pin = comments.pin("missed", at=(5.0, 5.0))
    [thread] = items.threads_of(comments.with_unsent([], [(me.member_id, item, pin)]))
    remarks = [pin, comments.reply(thread, "Here.")]
    for remark in remarks * 2:
        outbox.keep(me.workspace, Parcel("comment", me.member_id, item, remark=remark))
    assert outbox.send_left_over(me.workspace) == []
    stored = team.view().history.comments
    assert [one.words for one in team.view().threads] == ["Missed: Here."]
    assert len(stored) == 2
    assert comments.with_unsent(stored, [(me.member_id, item, one) for one in remarks]) == stored


def test_what_is_refused(team):
    item = team.submit()
    with pytest.raises(InputError, match="no revision"):
        comments.add(team.first, team.item("p2"), comments.pin("missed"))
    for bad in ({}, {"reason": "odd"}, {"text": "x" * 4001}, {"text": "x", "at": (float("nan"), 0)}):
        with pytest.raises(InputError):
            comments.pin(**bad)
    comments.add(team.first, item, comments.pin("missed"))
    reply = comments.reply(team.view().threads[0], "Where?")
    with refused("no-thread"):
        comments.add(team.designer, team.submit(name="p2"), reply)
    items.set_archived(team.lead, [item], True)
    parcel = Parcel("comment", team.first.member_id, item, remark=reply)
    told = outbox.describe(parcel, outbox.send(team.first.workspace, parcel))
    assert "archived" in told
    assert "Where?" in told


def test_a_fixer_is_told_who_can_still_sign(team):
    verdicts.approve(team.second, team.submit())
    told = fixing.consequences(team.view(team.first))
    assert "lead, both, second can still sign" in told
    assert "void" in told
    assert not fixing.may_fix(team.view(team.designer))
    for author in (team.lead, team.both):
        team.submit(author)
    assert "only second can still sign, so it will be stuck" in fixing.consequences(team.view(team.first))
