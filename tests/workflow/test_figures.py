import csv
import io
from datetime import date, timedelta

import pytest

from review.quality import blind, figures, figures_members, figures_tables
from review.quality.figures_rates import Rate, marked
from review.workflow import comments, items, queue, revisions, verdicts
from review.workflow.drafts import Work
from tests.workflow.team import bare, drawing


def by_name(team, find):
    return {one.name: one for one in find(team.workspace, team.dataset)}


def test_a_pin_that_was_taken_back_is_no_reason_for_return(team):
    item = team.submit(name="p1")
    for reason in ("missed", "label"):
        comments.add(team.first, item, comments.pin(reason, at=(1, 1)))
    slip, meant = comments.of_item(team.workspace, item)
    comments.add(team.first, item, comments.resolve(slip))
    item = verdicts.reject(team.first, item, "See the pin.")
    comments.add(team.designer, item, comments.resolve(meant))
    assert by_name(team, figures_members.designers)["designer"].reasons == {"label": 1}


def test_first_pass_reasons_and_time_follow_each_items_story(team):
    team.bring(*(bare(f"q{n}.png", 50 + n) for n in range(4)))
    # Accepted; rejected twice and then validated; undecided, since the rejection was withdrawn.
    team.approve(team.submit(name="p1", active_seconds=30))
    item = team.submit(name="p2", active_seconds=60)
    for reason in ("missed", "missed", "label"):
        comments.add(team.first, item, comments.pin(reason, at=(1, 1)))
    verdicts.reject(team.first, item, "See the pins.")
    verdicts.reject(team.second, team.submit(name="p2", active_seconds=10), "No pin.")
    team.validate("p2")
    verdicts.withdraw(team.first, verdicts.reject(team.first, team.submit(name="p10"), "By mistake."))
    # Reopened for rework; mended by a validator; accepted though another version followed; archived.
    verdicts.reopen(team.lead, team.validate("q0"), "Wrong.")
    team.submit(name="q1")
    team.submit(team.both, "q1")
    verdicts.reopen(team.lead, team.validate("q2"), "Look again.", second_look=True)
    team.submit(name="q2")
    items.set_archived(team.lead, [team.validate("q3")], True)

    found = by_name(team, figures_members.designers)
    designer = found["designer"]
    assert (designer.items, designer.active_seconds, designer.first_pass) == (6, 100, Rate(2, 5))
    assert (designer.returns, designer.reasons) == (2, {"label": 1, "missed": 1, "other": 1})
    assert (found["both"].items, found["both"].first_pass) == (1, Rate())
    assert set(found) == {"lead", "designer", "both"}


def test_an_approval_is_overturned_by_anothers_rejection_or_by_rework(team):
    team.bring(bare("q0.png", 50), bare("q1.png", 51))
    verdicts.reject(team.second, verdicts.approve(team.first, team.submit(name="p1")), "No.")
    verdicts.reopen(team.lead, team.validate("p2"), "Wrong.")
    # Neither a second look, a change of one's own mind, nor a withdrawn rejection overturns.
    verdicts.reopen(team.lead, team.validate("p10"), "Look again.", second_look=True)
    verdicts.reject(team.first, verdicts.approve(team.first, team.submit(name="q0")), "After all, no.")
    rejected = verdicts.reject(team.second, verdicts.approve(team.first, team.submit(name="q1")), "No.")
    verdicts.withdraw(team.second, rejected)

    first, second = (by_name(team, figures_members.validators)[name] for name in ("first", "second"))
    assert (first.rejections, first.overturned) == (1, Rate(2, 4))
    assert (second.rejections, second.overturned_followed, second.overturned_last) == (1, Rate(), Rate(1, 2))


def test_blind_work_counts_only_when_it_is_finished_and_a_duplicate_counts_for_both(team):
    twice, gold = team.submit(name="p1", document=drawing(2)), team.validate("p2", drawing(2))
    before = by_name(team, figures_members.designers)
    blind.serve(team.both, twice, "duplicate")
    blind.serve(team.both, gold, "gold")
    assert by_name(team, figures_members.designers) == before

    revisions.submit(team.both, Work(twice.id, 0, drawing(2).put(drawing(2, "window").elements[1])))
    revisions.submit(team.both, Work(gold.id, 0, drawing(2)))
    found = by_name(team, figures_members.designers)
    assert (
        found["both"].duplicates
        == found["designer"].duplicates
        == figures_members.Blind(Rate(0, 1), 0.5, 0, 2)
    )
    assert (found["both"].gold.whole, found["both"].gold.score) == (Rate(1, 1), 1)
    assert found["designer"].gold.whole == Rate()


def test_progress_backlog_and_labels(team):
    team.validate("p1", drawing(3))
    team.submit(name="p2", document=drawing(9))
    team.submit(name="p2", document=drawing(2))
    progress = figures.progress(team.workspace, team.dataset)
    assert progress.days[-1][1:] == (2, 1)
    assert progress.forecast is None
    backlog = figures.backlog(team.workspace, team.dataset, progress.days[-1].day + timedelta(5))
    assert [age for age, count in backlog.ages.items() if count] == ["3 to 7 days"]
    assert figures.label_balance(team.workspace, team.dataset) == {"door": 5, "window": 0}


def test_the_queue_offers_first_what_one_more_approval_validates(team):
    submitted = [team.submit(name=name) for name in ("p1", "p2", "p10")]
    early, middle, late = (item.id for item in submitted)
    verdicts.approve(team.first, submitted[1])
    dataset_id = team.dataset.id
    assert queue.peek_next(team.first, dataset_id, "review") == early
    assert queue.peek_next(team.second, dataset_id, "review", late) == middle
    assert queue.peek_next(team.second, dataset_id, "review", middle) == late
    assert queue.claim_ahead(team.second, dataset_id, "review", None) == [middle, early, late]


def test_the_forecast_carries_on_the_recent_pace_or_is_withheld():
    today, counts = date(2030, 3, 20), {"open": 50, "in-review": 15, "returned": 5, "validated": 570}

    def forecast(by_age):
        return figures.forecast({today - timedelta(age): n for age, n in by_age.items()}, counts, today)

    assert forecast({100: 500, 13: 30, 5: 30, 0: 10}) == figures.Forecast(70, 14, 3, 14)
    assert forecast({6: 30, 5: 30, 0: 10}) == figures.Forecast(70, 7, 2, 7)
    assert forecast({14: 500, 1: 30, 0: 40}) is None
    assert forecast({2: 6, 1: 6, 0: 7}) is None


def test_wilsons_interval_and_who_stands_out():
    # The worked examples of Newcombe (1998).
    for rate, expected in ((Rate(81, 263), (0.2553, 0.3662)), (Rate(0, 20), (0, 0.1611))):
        assert rate.interval == pytest.approx(expected, abs=1e-4)
    rates = marked({1: Rate(90, 100), 2: Rate(85, 100), 3: Rate(50, 100), 4: Rate(0, 2), 5: Rate(100, 100)})
    assert [key for key, rate in rates.items() if rate.stands_out] == [3]
    assert not marked({1: Rate(0, 100)})[1].stands_out


def test_csv_keeps_names_as_text_and_has_a_heading_without_rows():
    table = figures_tables.validators([figures_members.Validator("=1+1", 4, 0, Rate(1, 4), Rate())])
    (line,) = csv.DictReader(io.StringIO(figures_tables.as_csv(table)))
    assert (line["member"], line["overturned"], line["overturned_sample"]) == ("'=1+1", "0.25", "4")
    assert line["overturned_last"] == ""
    assert figures_tables.as_csv(figures_tables.validators([])).strip().split(",") == list(line)
