"""The ten rules of the workflow, in order. Export has more in test_export, the guards in test_sqlite_*."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from annotators.core.document import Document
from annotators.core.errors import InputError
from review.workflow import datasets, drafts, items, members, queue, revisions, timeline, verdicts
from review.workflow.errors import REASONS, Incomplete
from review.workflow.workspace import Workspace
from storage import history
from storage.errors import GuardRefusal
from tests.formats.making import sample
from tests.workflow.team import Team, bare, drawing, refused


class TestRoles:
    def test_each_deed_needs_its_role(self, team):
        with refused("not-contributor"):
            datasets.create(team.designer, "other")
        with refused("not-designer"):
            team.submit(team.contributor)
        with refused("not-admin"):
            members.add_member(team.both, "third", ["validator"])
        with refused("not-admin"):
            members.set_roles(team.both, team.member("both"), ["admin"])
        with refused("not-admin"):
            datasets.revise(team.both, team.dataset, quorum=1)
        with refused("not-validator"):
            verdicts.approve(team.contributor, team.submit())

    def test_a_member_without_roles_may_read_and_export(self, team):
        team.validate()
        reader = team.enrol("reader", [])
        assert team.view(reader).item.state == "validated"
        assert list(team.exported(member=reader)[0]) == ["p1.png"]

    def test_a_deactivated_member_cannot_write_and_their_verdict_stands(self, team):
        item = verdicts.approve(team.first, team.submit())
        members.set_active(team.lead, team.member("first"), False)
        with refused("not-validator"):
            verdicts.withdraw(team.first, item)
        assert verdicts.approve(team.second, item).state == "validated"
        members.set_active(team.lead, team.member("first"), True)
        assert verdicts.withdraw(team.first, item).state == "in-review"

    def test_the_last_admin_stays(self, team):
        with refused("last-admin"):
            members.set_active(team.lead, team.member("lead"), False)
        with refused("last-admin"):
            members.set_roles(team.lead, team.member("lead"), ["designer"])
        members.set_roles(team.lead, team.member("both"), ["admin"])
        members.set_active(team.lead, team.member("lead"), False)
        assert members.record(team.workspace, 1)[0].endswith("lead deactivated lead")

    @pytest.mark.parametrize("name", ["DESIGNER", " designer ", "\uff44esigner", "", "a\nb"])
    def test_a_name_must_be_plain_and_unlike_any_other(self, team, name):
        with pytest.raises(InputError):
            members.add_member(team.lead, name, ["validator"])


class TestStates:
    def test_an_item_goes_from_open_through_review_to_validated(self, team):
        assert team.item().state == "open"
        item = team.submit()
        assert (item.state, item.approvals) == ("in-review", 0)
        assert verdicts.approve(team.first, item).state == "in-review"
        assert verdicts.approve(team.second, item).state == "validated"

    def test_a_new_revision_needs_fresh_approvals(self, team):
        verdicts.approve(team.first, team.submit())
        item = verdicts.approve(team.second, team.submit())
        assert (item.state, item.approvals) == ("in-review", 1)

    @pytest.mark.parametrize("document", [drawing(label="unheard-of"), drawing(label=""), Document()])
    def test_errors_in_the_checks_block_submission_and_keep_the_work(self, team, document):
        with pytest.raises(Incomplete):
            team.submit(document=document)
        assert team.item().state == "open"
        assert drafts.resume(team.view()).document == document

    def test_archived_work_takes_no_revision_or_verdict_until_it_is_restored(self, team):
        item = team.submit()
        items.set_archived(team.lead, [item], True)
        with refused("archived"):
            verdicts.approve(team.first, item)
        items.set_archived(team.lead, [item], False)
        datasets.set_archived(team.lead, team.dataset, True)
        with refused("archived"):
            team.submit()
        datasets.set_archived(team.lead, team.dataset, False)
        assert team.approve(item).state == "validated"


class TestHistory:
    def test_history_keeps_every_revision_and_verdict_in_order(self, team):
        verdicts.reject(team.first, team.submit(document=drawing(1)), "One is missing.")
        item = verdicts.reopen(team.lead, team.validate(document=drawing(2)), "New guideline.")
        assert [
            (e.kind, e.member, e.revision, e.detail) for e in timeline.history_of(team.workspace, item)
        ] == [
            ("revision", "designer", 1, ""),
            ("reject", "first", 1, "One is missing."),
            ("revision", "designer", 2, ""),
            ("approve", "first", 2, ""),
            ("approve", "second", 2, ""),
            ("reopen", "lead", 2, "New guideline."),
        ]
        assert items.revision_document(team.workspace, team.dataset, item, 1) == drawing(1)

    def test_a_draft_is_no_part_of_history_and_nobody_else_sees_it(self, team):
        drafts.save(team.designer, team.work())
        view = team.view(team.both)
        assert (view.draft, view.document, view.history.revisions) == (None, Document(), [])

    def test_imported_work_leaves_the_item_open_and_whoever_takes_it_starts_from_it(self, team):
        team.bring(sample("new.png", document=drawing(3)))
        work = drafts.resume(team.view(team.designer, "new"))
        assert (team.item("new").state, work.document) == ("open", drawing(3))
        revisions.submit(team.designer, work)
        written = team.view(name="new").history.revisions
        assert [(r.author_id, r.submitted) for r in written] == [
            (team.lead.member_id, False),
            (team.designer.member_id, True),
        ]


class TestNobodyValidatesTheirOwnWork:
    @pytest.mark.parametrize("judge", [verdicts.approve, lambda a, item: verdicts.reject(a, item, "No.")])
    def test_not_even_an_admin(self, team, judge):
        item = team.submit(team.lead)
        assert team.view(team.lead).why_no_verdict == REASONS["own-work"]
        with refused("own-work"):
            judge(team.lead, item)

    def test_not_after_someone_else_has_redrawn_it(self, team):
        team.submit(team.both)
        with refused("own-work"):
            verdicts.approve(team.both, team.submit(team.designer))

    def test_a_validator_who_fixes_it_becomes_an_author(self, team):
        verdicts.approve(team.first, team.submit())
        with refused("own-work"):
            verdicts.approve(team.first, team.submit(team.first))

    def test_importing_annotations_is_authorship_and_adding_images_is_not(self, team):
        team.bring(sample("new.png", document=drawing()))
        with refused("own-work"):
            verdicts.approve(team.lead, team.submit(name="new"))
        assert verdicts.approve(team.lead, team.submit(name="p1")).approvals == 1

    def test_authorship_follows_pasted_work_through_a_saved_draft(self, team):
        drafts.save(team.designer, team.work(borrowed=frozenset({team.both.member_id})))
        revisions.submit_stored(team.designer, team.item().id)
        with refused("own-work"):
            verdicts.approve(team.both, team.item())


class TestQuorum:
    def test_one_validator_counts_once(self, team):
        item = verdicts.approve(team.first, team.submit())
        with refused("repeated"):
            verdicts.approve(team.first, item)
        verdicts.withdraw(team.first, item)
        assert verdicts.approve(team.first, item).approvals == 1

    def test_one_rejection_returns_it_and_needs_a_reason(self, team):
        item = verdicts.approve(team.first, team.submit())
        with refused("no-reason"):
            verdicts.reject(team.second, item, " \n\u00a0")
        assert verdicts.reject(team.second, item, "Too wide.").state == "returned"
        assert team.view().return_reasons == [("second", "Too wide.")]
        with refused("not-in-review"):
            verdicts.approve(team.both, item)

    def test_the_state_follows_a_changed_verdict_and_history_keeps_both(self, team):
        item = team.validate()
        assert verdicts.reject(team.first, item, "On second thought.").state == "returned"
        assert verdicts.withdraw(team.first, item).state == "in-review"
        assert verdicts.approve(team.first, item).state == "validated"
        assert len(team.view().history.verdicts) == 5
        with refused("no-verdict"):
            verdicts.withdraw(team.both, item)

    def test_the_quorum_is_fixed_when_a_revision_is_submitted(self, team):
        item = team.submit()
        datasets.revise(team.lead, team.dataset, quorum=1)
        assert verdicts.approve(team.first, item).state == "in-review"
        revisions.submit_stored(team.designer, item.id)
        assert verdicts.approve(team.first, team.item()).state == "validated"
        assert "set the quorum of plans to 1" in members.record(team.workspace, 1)[0]

    def test_the_quorum_is_at_least_one(self, team):
        with pytest.raises(InputError, match="between 1"):
            datasets.revise(team.lead, team.dataset, quorum=0)

    def test_approvals_given_at_the_same_time_both_count(self, team):
        waiting = [team.submit(name=name) for name in ("p1", "p2", "p10")]

        def approve_all(name):
            with team.open_as(name) as own:
                for item in waiting:
                    verdicts.approve(own.acting_as(name), item)

        with ThreadPoolExecutor() as pool:
            list(pool.map(approve_all, ["first", "second"]))
        assert datasets.counts(team.workspace, team.dataset.id)["validated"] == 3


class TestReopening:
    def test_validated_work_is_read_only(self, team):
        """Reported of other tools: an annotator could still edit a job marked complete."""
        team.validate(document=drawing(2))
        with refused("validated"):
            team.submit(document=drawing(5))
        assert team.view().why_no_drawing == REASONS["validated"]
        assert team.exported(True, team.designer)[0]["p1.png"].document == drawing(2)

    def test_it_needs_a_reason_a_role_and_a_validated_item(self, team):
        item = team.validate()
        with refused("no-reason"):
            verdicts.reopen(team.lead, item, "")
        with refused("not-reopener"):
            verdicts.reopen(team.contributor, item, "Why not.")
        with refused("not-validated"):
            verdicts.reopen(team.lead, team.submit(name="p2"), "Why not.")

    def test_it_voids_the_approvals_and_returns_the_item(self, team):
        item = verdicts.reopen(team.designer, team.validate(), "I missed one.")
        assert (item.state, item.approvals) == ("returned", 0)
        assert team.view().return_reasons == [("designer", "I missed one.")]
        assert team.validate().state == "validated"

    def test_a_second_look_goes_back_to_review_and_is_no_authorship(self, team):
        before = team.validate()
        item = verdicts.reopen(team.both, before, "Look again.", second_look=True)
        assert (item.state, item.approvals) == ("in-review", 0)
        with refused("stale"):
            verdicts.approve(team.first, before)
        assert verdicts.approve(team.first, verdicts.approve(team.both, item)).state == "validated"


class TestStaleWork:
    def test_a_stale_submission_is_refused_and_the_member_sees_both(self, team):
        """Reported of other tools: two people saving one job got a bare server error."""
        late = team.work(drawing(2))
        team.submit(team.both, document=drawing(3))
        with refused("stale") as caught:
            revisions.submit(team.designer, late)
        assert str(caught.value).startswith("p1.png: The item has changed")
        view = team.view()
        assert (view.document, view.draft.document) == (drawing(3), drawing(2))

        with refused("stale"):
            revisions.submit_stored(team.designer, view.item.id)
        revisions.submit(team.designer, replace(drafts.resume(view), base=view.item.head))
        assert (team.view().document, team.view().draft) == (drawing(2), None)

    def test_a_verdict_never_lands_on_a_revision_that_was_not_seen(self, team):
        seen = team.submit()
        team.submit()
        with refused("stale"):
            verdicts.approve(team.first, seen)


def test_correctness_never_depends_on_a_lease(team):
    queue.hold(team.both, team.item().id)
    item = team.submit(team.designer)
    queue.hold(team.lead, item.id)
    assert team.approve(item).state == "validated"


def test_exports_hold_validated_revisions_only_and_say_what_they_left_out(team):
    team.validate("p1")
    team.submit(name="p2")
    samples, left_out = team.exported()
    assert list(samples) == ["p1.png"]
    assert left_out == {"p2.png": "still in review", "p10.png": "not submitted"}


def test_the_database_refuses_what_goes_around_the_workflow(team):
    item = team.submit(team.both)
    with pytest.raises(GuardRefusal, match="own-work"), team.both.workspace.store.writing() as tx:
        history.add_verdict(tx, item.id, item.head, item.round, team.both.member_id, "approve", "")


def test_names_in_any_script_are_kept_and_found(team, location):
    """Reported of other tools: nothing was saved when the path or the label was not ASCII."""
    team.bring(bare("ഫോൾഡർ/Übersicht.png"))
    datasets.add_label(team.lead, team.dataset.id, "വാതിൽ")
    team.submit(name="ഫോൾഡർ/U\u0308bersicht.png", document=drawing(label="വാതിൽ"))
    with Workspace.open(location) as again:
        assert Team(again).view(name="übersicht").document == drawing(label="വാതിൽ")
