"""Accounts, entries, leaderboards and posts, without the pages."""

import io
import zipfile
from datetime import date

import pytest
from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.report import Report
from annotators.degrade.recipe import Recipe
from review.benchmark.portal import boards, entering, judging, managing, online, posts, scorer, tasks
from review.benchmark.portal.entering import About
from review.benchmark.portal.posts import Content
from review.benchmark.portal.scorer import Scorer
from review.benchmark.portal.site import Missing
from review.datasets import generated, releases
from storage.portal import entrants
from tests.portal.contest import PASSWORD, TRUTH, grec, settings
from tests.workflow.team import refused


def test_accounts_are_hashed_throttled_reset_and_blocked(contest):
    accounts, clock, lead = contest.accounts, contest.site.now, contest.team.lead
    entrant = accounts.register("  Entrant\u202e \0A ", PASSWORD)
    assert entrant.name == "Entrant \ufffdA"
    assert entrant.name not in [member.name for member in contest.team.workspace.members()]
    token, session = accounts.new_token(entrant), accounts.session_of(entrant)
    kept = contest.site.store.at_once(lambda tx: entrants.credential_of(tx, entrant.id))
    assert kept.password_hash.startswith("$argon2id$")
    assert token not in kept.token_hash
    for name, password, why in (
        ("ENTRANT \ufffda", PASSWORD, "taken"),
        ("B", "short", "10 to"),
        ("--", PASSWORD, "letter"),
    ):
        with pytest.raises(InputError, match=why):
            accounts.register(name, password)

    for _ in range(5):
        with pytest.raises(InputError, match="wrong"):
            accounts.log_in(entrant.name, "a guess", "127.0.0.2")
    with refused("too-often"):
        accounts.log_in(entrant.name, PASSWORD, "127.0.0.2")
    assert accounts.log_in(entrant.name, PASSWORD.replace("é", "e\u0301"), "127.0.0.3") == entrant
    clock.forward(minutes=16)
    assert accounts.log_in(entrant.name, PASSWORD, "127.0.0.2") == accounts.in_session(session) == entrant

    with refused("not-admin"):
        managing.reset_code(contest.team.designer, entrant)
    code = managing.reset_code(lead, entrant)
    accounts.reset_password(entrant.name, code, "another password")
    assert (accounts.in_session(session), accounts.with_token(token)) == (None, None)
    late = managing.reset_code(lead, entrant)
    clock.forward(days=4)
    for spent in (code, late):
        with pytest.raises(InputError, match="expired"):
            accounts.reset_password(entrant.name, spent, PASSWORD)
    managing.set_blocked(lead, entrant, True)
    assert accounts.in_session(accounts.session_of(entrant)) is None
    with refused("blocked"):
        accounts.log_in(entrant.name, "another password")


def test_entries_are_ranked_limited_edited_deleted_and_scored_anew(contest):
    site, lead = contest.site, contest.team.lead
    one, two = contest.register("A"), contest.register("B")
    half, _, best = (
        contest.submit(one, right, method=name) for name, right in (("half", 1), ("tie", 1), ("best", 2))
    )
    private = contest.submit(two, 2, method="private", public=False)
    assert contest.board() == [(1, "best"), (2, "half"), (2, "tie")]
    assert contest.board(viewer=two) == [(1, "best"), (1, "private"), (2, "half"), (2, "tie")]
    assert contest.board(days=(date(2001, 1, 1), date(2001, 1, 2))) == contest.board("online") == []
    for attempt in (
        lambda: boards.entry(site.store, private, one),
        lambda: entering.edit(site, one, private, About("mine", public=True)),
        lambda: entering.delete(site, one, private),
    ):
        with pytest.raises(Missing):
            attempt()
    entering.edit(site, two, private, About("shown", public=True))
    entering.delete(site, one, best)
    managing.set_hidden(lead, half, True)
    assert contest.board() == [(1, "shown"), (2, "tie")]
    assert [(e.row.method, e.rank) for e in boards.history(site.store, one)] == [("tie", 2), ("half", None)]

    # An unreadable upload is free, and a deleted entry is not given back.
    broken = contest.entry(one, contest.submit(one, data=b"<testresult>\n<oops>"))
    assert (broken.state, broken.outcome.notes[0][:14]) == ("failed", "results.xml:2:")
    contest.submit(one), contest.submit(one)
    with refused("too-often"):
        contest.submit(one)
    site.now.forward(days=1)
    contest.submit(one, 0, method="next day")
    contest.score()

    managing.change(lead, contest.task, settings("grec-localisation", "grec", title="Plans"), Report())
    assert boards.entry(site.store, private, two).state == "waiting"
    assert contest.board(by=contest.task.column("recognition_rate"))[-2:] == [(4, "tie"), (5, "next day")]
    assert {rank for rank, _ in contest.board()} == {1}
    managing.change(lead, contest.task, replace(contest.task.settings, state="closed"), Report())
    with refused("closed"):
        contest.submit(two)
    releases.withdraw(lead, releases.named(lead.workspace, contest.team.dataset, "1.0"), "Flawed.")
    with refused("withdrawn"):
        contest.submit(two)


def test_who_worked_on_the_data_cannot_enter_unless_it_was_degraded(contest):
    team, entrant = contest.team, contest.register("A")
    contest.submit(entrant)
    for name in ("lead", "designer", "second"):
        managing.link(team.lead, entrant, team.member(name))
        assert contest.board() == []
        with refused("insider"):
            contest.submit(entrant)
    copy = generated.degrade_dataset(team.lead, team.dataset, "noisy", Recipe((1, 2)), 0, Report()).dataset
    task = managing.add_release(
        team.lead, contest.task, releases.create(team.lead, copy, "1.0", Report()), Report()
    )
    contest.submit(entrant, method="degraded")
    assert contest.board() == [(1, "degraded")]
    with pytest.raises(Missing, match=r"plans/1\.0, noisy/1\.0"):
        task.edition("1.0")
    managing.remove(team.lead, task, task.edition("noisy/1.0"))
    managing.link(team.lead, entrant, team.member("both"))
    assert contest.board() == [(1, "M")]


def test_uploads_are_limited(contest, monkeypatch):
    entrant = contest.register("A")

    def packed(method=zipfile.ZIP_DEFLATED, **files):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return buffer.getvalue()

    good = packed(**{"out/results.xml": contest.results(), "../outside.xml": b""})
    made = contest.entry(entrant, contest.submit(entrant, data=good, file="C:\\..\\my results.ZIP"))
    assert (made.outcome.figures["grec.recognition_rate"], len(made.outcome.notes)) == (1, 1)
    for name, most in (("MAX_UPLOAD_BYTES", 900), ("MAX_UNPACKED_BYTES", 5000), ("MAX_PACKED_FILES", 2)):
        monkeypatch.setattr(entering, name, most)
    for data, why in (
        (b"x" * 901, "An upload can have"),
        (packed(a=b" " * 5001), "can unpack to"),
        (packed(a=b"", b=b"", c=b""), "at most 2 files"),
        (packed(zipfile.ZIP_BZIP2, a=b""), "deflate"),
        (packed(a=b"")[:40], "damaged"),
    ):
        with pytest.raises(InputError, match=why):
            contest.submit(entrant, data=data)


def test_scoring_survives_a_restart_and_gives_up_on_what_keeps_stopping_it(contest, monkeypatch):
    entrant = contest.register("A")
    once = contest.submit(entrant)

    def die(folder):
        raise SystemExit

    def stop_while_scoring():
        with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
            patch.setattr(judging, "judge", die)
            contest.score()

    stop_while_scoring()
    assert contest.entry(entrant, once).rank == 1
    always = contest.submit(entrant)
    for _ in range(scorer.MOST_TRIES):
        stop_while_scoring()
    assert contest.entry(entrant, always).state == "failed"
    slow = contest.submit(entrant)
    Scorer(contest.site, seconds=0).catch_up()
    assert "more than 0 seconds" in contest.entry(entrant, slow).outcome.failure


def test_online_items_come_one_at_a_time_against_the_clock(contest):
    site, entrant, task = contest.site, contest.register("A"), contest.task
    known = {public: TRUTH[name] for name, public in contest.public_names.items()}
    upload = contest.submit(entrant, method="Same")
    entry_id, total = online.start(site, entrant, task, task.current, About("same", public=True))
    with pytest.raises(Missing):
        online.answer(site, entrant, entry_id, 1, ".xml", b"")
    with pytest.raises(Missing):
        online.next_item(site, contest.register("B"), entry_id)
    first = online.next_item(site, entrant, entry_id)
    site.now.forward(seconds=10)
    again = online.next_item(site, entrant, entry_id)
    assert (total, first.seconds_left, again.seconds_left, again.data) == (4, 30, 20, first.data)
    site.now.forward(seconds=21)
    assert online.answer(site, entrant, entry_id, 1, ".xml", grec({first.name: "door"})) == (31, False)
    names = [first.name]
    while item := online.next_item(site, entrant, entry_id):
        names.append(item.name)
        site.now.forward(seconds=2)
        # An answer speaks for its own item only, and the first one stands.
        for answer in (
            grec(known) if item.number == 4 else grec({"x.png": "stairs"}),
            grec({item.name: "door"}),
        ):
            assert online.answer(site, entrant, entry_id, item.number, ".xml", answer) == (2, True)
    assert (len(set(names)), set(known) < set(names)) == (4, True)
    made = contest.entry(entrant, entry_id)
    outcome = made.outcome
    assert (outcome.on_offline, outcome.on_fresh, outcome.uploaded, outcome.gap) == (0, 0, 1, 1)
    assert (made.flagged, outcome.answered, outcome.timing.mean, outcome.timing.late) == (True, 2, 2, 1)
    assert contest.entry(entrant, upload).flagged
    left, _ = online.start(site, entrant, task, task.current, About("left"))
    site.now.forward(minutes=16)
    assert "stayed away" in contest.entry(entrant, left).outcome.failure
    assert online.next_item(site, entrant, left) is None


def test_proposals_wait_for_an_admin_and_papers_are_found_and_cited(contest):
    site, lead, entrant = contest.site, contest.team.lead, contest.register("A")
    paper = Content(
        title="50% {of} R&D\\", authors="Éntrant, A; Entrant B", year=2020, link="https://x.invalid/{"
    )
    number = posts.propose(site, entrant, "paper", paper)
    assert posts.listed(site.store, state="approved") == []
    with refused("not-admin"):
        posts.decide(contest.team.designer, posts.by_id(site.store, number), approve=True)
    posts.decide(lead, posts.by_id(site.store, number), approve=True, reply="Thanks.")
    papers = posts.listed(site.store, state="approved")
    assert (posts.search(papers, "entrant, 2020 r&d"), posts.search(papers, "2021")) == (papers, [])
    assert posts.bibtex(papers[0]).splitlines() == [
        f"@misc{{entrant2020-{number},",
        r"  title = {50\% \textbraceleft{}of\textbraceright{} R\&D\textbackslash{}},",
        "  author = {Éntrant, A and Entrant B},",
        "  year = {2020},",
        "  url = {https://x.invalid/%7B}",
        "}",
    ]
    first, last = date(2030, 1, 1), date(2030, 1, 31)
    for kind, content, why in (
        ("news", paper, "kind is one of"),
        ("task", Content(title="T", link="javascript:alert(1)"), "starts with https"),
        ("challenge", Content(title="C", opens=first), "closing date"),
        ("challenge", Content(title="C", opens=last, closes=first), "lies before"),
    ):
        with pytest.raises(InputError, match=why):
            posts.propose(site, entrant, kind, content)
    challenge = posts.by_id(
        site.store, posts.publish(lead, "challenge", Content(title="C", opens=first, closes=last))
    )
    days = (date(2029, 12, 31), first, last, date(2030, 2, 1))
    assert [challenge.phase(day) for day in days] == ["upcoming", "open", "open", "closed"]

    words = settings(title="Plans", language="Hindi", purpose="Detection", tags=("a", "b"))
    every = [managing.change(lead, contest.task, words, Report())]
    assert (
        tasks.matching(every, {"language": ["hindi"], "tag": ["a", "B"], "modality": [""]}, "plan") == every
    )
    assert tasks.matching(every, {"tag": ["c"]}) == tasks.matching(every, {"modality": ["Hindi"]}) == []
