"""Random members do random things. The database, a simple model and `audit` must always agree."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotators.core.report import Report
from annotators.core.samples import Sample
from review.datasets import releases
from review.workflow import (
    crews,
    datasets,
    drafts,
    filters,
    items,
    members,
    questions,
    queue,
    recalling,
    reopening,
    revisions,
    verdicts,
    voiding,
)
from review.workflow.errors import Refused
from review.workflow.workspace import Workspace
from storage.listing import Filter
from storage.records import STATES
from tests.formats.making import sample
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
    # Who submitted the head; empty if it is unsubmitted.
    submitter: str = ""
    ever_judged: bool = False
    # Whether anyone has drawn on it, if only in a draft.
    human: bool = False
    set_aside: set = field(default_factory=set)
    # By role, whom the crew leaves out.
    barred: dict = field(default_factory=lambda: {"designer": set(), "validator": set()})
    predictors: set = field(default_factory=set)
    asker: str = ""

    @property
    def approvals(self):
        return list(self.votes.values()).count("approve")

    @property
    def state(self):
        if not self.submitter:
            return "open"
        if self.sent_back or "reject" in self.votes.values():
            return "returned"
        return "validated" if self.approvals >= self.needed else "in-review"

    @property
    def designers(self):
        return DESIGNERS - self.inactive - self.barred["designer"]

    @property
    def validators(self):
        return VALIDATORS - self.inactive - self.barred["validator"]

    def may_judge(self, who):
        return who in self.validators - self.authors - self.set_aside

    def revise(self, who, *, submitted):
        self.head, self.needed, self.submitter = self.head + 1, self.quorum, who if submitted else ""
        self.ever_judged = False
        self.authors.add(who)
        self.begin_round(sent_back=False)

    def begin_round(self, *, sent_back):
        self.votes, self.set_aside, self.sent_back = {}, set(), sent_back


class Workflow(RuleBasedStateMachine):
    def __init__(self, location, reached):
        super().__init__()
        self.team, self.model, self.reached = Team(Workspace.open(location)), Model(), reached
        self.item, self.size, self.released = self.team.item(), 100, None
        self.stored = self.token = None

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
            self.recall("designer")
            self.submit("designer", False)
        if start == "returned":
            self.judge("first", "reject", False)
        if start in ("validated", "reopened"):
            self.all_approve(["first", "second"])
        if start == "reopened":
            self.release()
            self.set_aside("first")
            self.all_approve(["first", "both"])
            self.reopen("designer", False)

    @rule(who=st.sampled_from(["designer"] * 3) | anyone, stale=rarely)
    def submit(self, who, stale):
        model, work = self.model, self.team.work()
        has_role = who in model.designers or (who in model.validators and model.state == "in-review")
        allowed = has_role and model.state != "validated" and not stale
        if self.attempt(allowed, revisions.submit, who, replace(work, base=work.base - stale)):
            model.revise(who, submitted=True)
        else:
            # The refused work is a draft now, which a change of the crew would hand over.
            drafts.save(getattr(self.team, who), work, aside=True)
        model.human = True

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
            model.votes[who], model.ever_judged = decision, True
            if decision == "withdraw":
                del model.votes[who]

    @rule(everyone=st.permutations(sorted(VALIDATORS)))
    def all_approve(self, everyone):
        for who in everyone:
            self.judge(who, "approve", False)

    @rule(who=anyone, second_look=st.booleans())
    def reopen(self, who, second_look):
        model = self.model
        allowed = who in model.designers | model.validators and model.state == "validated"
        if self.attempt(allowed, verdicts.reopen, who, self.item, "Again.", second_look=second_look):
            model.begin_round(sent_back=not second_look)
            self.reached["reopened"] += 1

    @rule(who=st.sampled_from(["designer"] * 2) | anyone)
    def recall(self, who):
        model = self.model
        allowed = who == model.submitter and who in model.designers and not model.ever_judged
        if self.attempt(allowed and not model.sent_back, recalling.recall, who, self.item):
            model.revise(who, submitted=False)
            self.reached["recalled"] += 1

    @rule(who=st.sampled_from(sorted(VALIDATORS)))
    def set_aside(self, who):
        model, lead = self.model, self.team.lead
        plan = voiding.preview(
            lead, self.team.member(who), voiding.Period(date(2000, 1, 1), date(2999, 1, 1))
        )
        was = model.state
        if plan.approvals:
            voiding.set_aside(lead, plan, "Careless.", Report())
        if model.votes.get(who) == "approve":
            del model.votes[who]
            model.set_aside.add(who)
            self.reached["set aside"] += 1
        assert len(plan.back_to_review) == (was != model.state)

    @rule(role=st.sampled_from(["designer", "validator"]), left_out=anyone)
    def name_crew(self, role, left_out):
        holders = DESIGNERS if role == "designer" else VALIDATORS
        named = (holders - {left_out} - self.model.inactive) | {"lead"} if left_out in holders else set()
        crews.name_crew(
            self.team.lead, self.team.dataset, **{f"{role}s": [self.team.member(n).id for n in named]}
        )
        self.model.barred[role] = holders - named if named else set()

    @rule(who=anyone)
    def park_or_answer(self, who):
        if self.model.asker:
            questions.answer(self.team.lead, self.item, "Yes.")
            self.model.asker = ""
        elif self.attempt(
            who not in self.model.inactive and self.model.state != "validated",
            questions.park,
            who,
            self.item,
            "A door?",
        ):
            self.model.asker = who

    @rule(who=st.sampled_from(sorted(DESIGNERS)))
    def predict(self, who):
        model, found = self.model, Sample("p1.png", 0, 0, self.team.work().document, None)
        if who in model.designers:
            result, _ = self.team.bring(found, actor=getattr(self.team, who), model="net")
            assert result.fates["annotated"] or model.human
            if result.fates["annotated"]:
                assert model.authors <= model.predictors
                model.predictors.add(who)
                model.revise(who, submitted=False)

    @rule(scale=st.booleans())
    def replace_source(self, scale):
        model, self.size = self.model, self.size + 10
        self.team.bring(
            sample("p1.png", size=(self.size * 2, self.size), document=None), replace=True, scale=scale
        )
        if model.submitter:
            model.begin_round(sent_back=True)
        if scale and model.head:
            model.predictors |= {"lead"} if model.authors <= model.predictors else set()
            model.revise("lead", submitted=False)

    @rule(second_look=st.booleans())
    def change_rules_and_reopen_what_is_old(self, second_look):
        team = self.team
        datasets.revise(team.lead, team.dataset, guideline=f"{team.dataset.guideline}!")
        old = filters.resolved(
            team.workspace, team.dataset, filters.Criteria(guideline="old"), team.lead.member_id
        )
        plan = reopening.plan(team.lead, old, Report(), second_look=second_look)
        assert len(plan.items) == (self.model.state == "validated")
        if reopening.carry_out(team.lead, plan, "New rules.", Report()).done:
            self.model.begin_round(sent_back=not second_look)

    @precondition(lambda self: self.model.state == "validated" and not self.released)
    @rule()
    def release(self):
        made = releases.create(self.team.lead, self.team.dataset, "1", Report())
        self.released = (made, self.entries(made))
        self.reached["released"] += 1

    def entries(self, release):
        with releases.opened(self.team.workspace, release) as entries:
            return [(one.sha256, one.sample.document, one.sample.provenance) for one in entries]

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
        # Many steps are refused. Asking again is of use only if anything was committed.
        if (token := self.team.workspace.store.change_token()) != self.token:
            self.token, self.stored = token, self.read_and_audit()
        model, (item, judgeable, offered) = self.model, self.stored
        assert (item.state, item.head, item.approvals) == (model.state, model.head, model.approvals)
        waits = (
            model.state == "in-review"
            and model.may_judge("both")
            and "both" not in model.votes
            and not model.asker
        )
        assert (judgeable, offered == item.id) == (waits, waits)
        self.reached[item.state] += 1

    def read_and_audit(self):
        item = self.item = items.by_id(self.team.workspace, self.item.id)
        both = self.team.both
        assert self.team.faults() == []
        assert not self.released or self.entries(self.released[0]) == self.released[1]
        judgeable = queue.count(both, Filter(item.dataset_id, both.member_id, having=("judgeable",)))
        return item, judgeable, queue.peek_next(both, item.dataset_id, "review")

    def teardown(self):
        self.team.close()


def test_the_database_the_model_and_audit_agree(new_location, engine):
    # On a server every example begins with a new database and a login for each member.
    examples = 25 if engine == "sqlite" else 10
    reached = Counter()
    # Shrinking a failure would take minutes.
    run_state_machine_as_test(
        lambda: Workflow(new_location(), reached),
        settings=settings(max_examples=examples, stateful_step_count=30, phases=[Phase.generate]),
    )
    assert set(reached) == {*STATES, "reopened", "recalled", "set aside", "released"}
