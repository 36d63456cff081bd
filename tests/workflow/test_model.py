"""Random members do random things. The database, a simple model and `audit` must always agree."""

from collections import Counter
from dataclasses import dataclass, field, replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from review.workflow import datasets, items, members, queue, revisions, verdicts
from review.workflow.errors import Refused
from review.workflow.workspace import Workspace
from storage.listing import Filter
from storage.records import STATES
from tests.workflow.team import Team

DESIGNERS = {"designer", "both"}
VALIDATORS = {"both", "first", "second"}
anyone = st.sampled_from(["first", "second", "designer", "both", "contributor"])
rarely = st.sampled_from([False] * 7 + [True])


@dataclass
class Model:
    quorum: int = 2
    inactive: set = field(default_factory=set)
    head: int = 0
    needed: int = 0
    authors: set = field(default_factory=set)
    votes: dict = field(default_factory=dict)
    sent_back: bool = False

    @property
    def approvals(self):
        return list(self.votes.values()).count("approve")

    @property
    def state(self):
        if not self.head:
            return "open"
        if self.sent_back or "reject" in self.votes.values():
            return "returned"
        return "validated" if self.approvals >= self.needed else "in-review"

    def may_judge(self, who):
        return who in VALIDATORS - self.inactive - self.authors


class Workflow(RuleBasedStateMachine):
    def __init__(self, location, reached):
        super().__init__()
        self.team, self.model, self.reached = Team(Workspace.open(location)), Model(), reached
        self.item = self.team.item()

    def attempt(self, allowed, act, who, *arguments, **options):
        try:
            act(getattr(self.team, who), *arguments, **options)
            done = True
        except Refused:
            done = False
        assert done == allowed
        self.item = items.by_id(self.team.workspace, self.item.id)
        return done

    @initialize(start=st.sampled_from([*STATES, "reopened"]))
    def begin(self, start):
        """Chance alone seldom gets as far as the later states."""
        if start != "open":
            self.submit("designer", False)
        if start == "returned":
            self.judge("first", "reject", False)
        if start in ("validated", "reopened"):
            self.all_approve(["first", "second"])
        if start == "reopened":
            self.reopen("designer", False)

    @rule(who=st.sampled_from(["designer"] * 3) | anyone, stale=rarely)
    def submit(self, who, stale):
        model, work = self.model, self.team.work()
        has_role = who in DESIGNERS or (who in VALIDATORS and model.state == "in-review")
        allowed = has_role and who not in model.inactive and model.state != "validated" and not stale
        if self.attempt(allowed, revisions.submit, who, replace(work, base=work.base - stale)):
            model.head, model.needed, model.votes, model.sent_back = model.head + 1, model.quorum, {}, False
            model.authors.add(who)

    @rule(who=anyone, decision=st.sampled_from(["approve", "reject", "withdraw"]), stale=rarely)
    def judge(self, who, decision, stale):
        model = self.model
        allowed = (
            model.may_judge(who)
            and not stale
            and (model.state == "in-review" or who in model.votes)
            and decision != model.votes.get(who, "withdraw")
        )
        seen, reason = replace(self.item, head=self.item.head - stale), ["Wrong."] * (decision == "reject")
        if self.attempt(allowed, getattr(verdicts, decision), who, seen, *reason):
            model.votes[who] = decision
            if decision == "withdraw":
                del model.votes[who]

    @rule(everyone=st.permutations(sorted(VALIDATORS)))
    def all_approve(self, everyone):
        for who in everyone:
            self.judge(who, "approve", False)

    @rule(who=anyone, second_look=st.booleans())
    def reopen(self, who, second_look):
        model = self.model
        allowed = who in (DESIGNERS | VALIDATORS) - model.inactive and model.state == "validated"
        if self.attempt(allowed, verdicts.reopen, who, self.item, "Again.", second_look=second_look):
            model.votes, model.sent_back = {}, not second_look
            self.reached["reopened"] += 1

    @rule(quorum=st.integers(1, 3))
    def set_quorum(self, quorum):
        datasets.revise(self.team.lead, self.team.dataset, quorum=quorum)
        self.model.quorum = quorum

    @rule(who=anyone, leaves=rarely)
    def set_active(self, who, leaves):
        members.set_active(self.team.lead, self.team.member(who), not leaves)
        self.model.inactive = self.model.inactive | {who} if leaves else self.model.inactive - {who}

    @invariant()
    def all_agree(self):
        item, model, both = self.item, self.model, self.team.both
        assert (item.state, item.head, item.approvals) == (model.state, model.head, model.approvals)
        waits = model.state == "in-review" and model.may_judge("both") and "both" not in model.votes
        assert queue.count(both, Filter(item.dataset_id, both.member_id, having=("judgeable",))) == waits
        assert self.team.faults() == []
        self.reached[item.state] += 1

    def teardown(self):
        self.team.close()


def test_the_database_the_model_and_audit_agree(new_location, engine):
    # On a server every example begins with a new database and a login for each member.
    examples = 25 if engine == "sqlite" else 10
    reached = Counter()
    run_state_machine_as_test(
        lambda: Workflow(new_location(), reached),
        settings=settings(max_examples=examples, stateful_step_count=30),
    )
    assert set(reached) == {*STATES, "reopened"}
