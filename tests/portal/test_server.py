"""On PostgreSQL: who may do what, and that copies carry the portal whole."""

import secrets
from contextlib import closing

import psycopg
import pytest

from annotators.core.report import Report
from review.benchmark.portal import managing, online, posts
from review.benchmark.portal.downloads import Downloads
from review.benchmark.portal.entering import About
from review.benchmark.portal.posts import Content
from review.benchmark.portal.site import Site, set_portal_login
from review.datasets import backup, purge
from review.workflow import datasets
from review.workflow.workspace import Workspace
from storage.errors import ConnectError
from storage.portal.tables import CREDENTIALS, metadata
from tests.backup.looking import rows
from tests.portal.contest import PASSWORD, Contest, add_task, grec
from tests.workflow.team import faults_in, password_of, refused


@pytest.fixture
def engine():
    return "postgresql"


def denied(url, *statements):
    with psycopg.connect(url, autocommit=True, options="-c search_path=truthmark,portal") as sql:
        for statement in statements:
            try:
                changed = sql.execute(statement).rowcount
            except psycopg.errors.InsufficientPrivilege:
                continue
            assert (statement.split()[0], changed) in (("UPDATE", 0), ("DELETE", 0)), statement


def test_the_portal_has_its_own_login_and_copies_carry_it_whole(server, team, location, tmp_path, request):
    database, login = location.rpartition("/")[2], f"portal {secrets.token_hex(3)}"
    owner_url, portal_url = server.owner_url(database), server.url(database, login, "p'w")
    owner = Workspace.open(owner_url)
    request.addfinalizer(owner.close)
    with refused("not-owner"):
        set_portal_login(team.workspace, login, "p'w")
    with refused("name-taken"):
        set_portal_login(owner, "designer", "p'w")
    set_portal_login(owner, login, "p'w")
    for opening, url in ((Site.open, location), (Site.open, owner_url), (Workspace.open, portal_url)):
        with pytest.raises(ConnectError, match=r"login of its own|no member"):
            opening(url)

    site = Site.open(portal_url)
    request.addfinalizer(site.close)
    contest = Contest(team, site, task := add_task(team))
    entrant = contest.register("A")
    contest.accounts.cookie_secret()
    contest.accounts.reset_password("A", managing.reset_code(team.lead, entrant), PASSWORD)
    assert contest.accounts.with_token(contest.accounts.new_token(entrant)) == entrant
    managing.reset_code(team.lead, entrant)
    managing.link(team.lead, entrant, team.member("both"))
    with closing(Downloads(site)) as downloads:
        assert downloads.fetch(entrant, task, task.current, "training", "voc", 30)
    contest.submit(entrant)
    entry_id, _ = online.start(site, entrant, task, task.current, About("live", public=True))
    while item := online.next_item(site, entrant, entry_id):
        online.answer(site, entrant, entry_id, item.number, ".xml", grec({item.name: "door"}))
    assert (contest.board(), contest.board("online")) == ([(1, "M")], [(1, "live")])
    number = posts.propose(site, entrant, "task", Content(title="More"), task)
    posts.decide(team.lead, posts.by_id(site.store, number), approve=True)

    denied(
        portal_url,
        *(f"SELECT FROM {name}" for name in ("member", "revision", "blob", "item", "draft", "release_item")),
        *(
            "DELETE FROM portal_task",
            "UPDATE portal_edition SET release_id = 2",
            "UPDATE dataset SET quorum = 1",
        ),
        *("UPDATE portal_entrant SET member_id = NULL", "UPDATE portal_entry SET hidden = false"),
        "INSERT INTO portal_post VALUES (9, 'news', 'approved', '', NULL, 1, NULL, '', now())",
    )
    secret = [f"SELECT FROM {table.name}" for table in CREDENTIALS]
    denied(
        location,
        *secret,
        "UPDATE portal_entry SET outcome = ''",
        "UPDATE portal_credential SET token_hash = ''",
    )
    denied(
        server.url(database, "designer", password_of("designer")),
        *(*secret, "DELETE FROM portal_task", "UPDATE portal_entrant SET member_id = NULL"),
        "INSERT INTO portal_reset VALUES ('known', 1, now())",
    )

    before = rows(owner_url)
    assert all(before[name] for name in metadata.tables)
    backup.backup(owner, tmp_path / "whole", whole := Report())
    backup.backup(team.workspace, tmp_path / "members", partial := Report())
    assert (whole.findings, "not their passwords" in partial.findings[-1].message) == ([], True)
    assert rows(tmp_path / "members") == before | {table.name: [] for table in CREDENTIALS}
    restored = server.new_database(f"{database}_again")
    request.addfinalizer(lambda: server.drop_database(f"{database}_again"))
    backup.restore(tmp_path / "whole", restored, Report(), existing_logins=True)
    assert rows(restored) == before
    with Workspace.open(restored) as again:
        set_portal_login(again, f"{login} 2", "pw")
    with closing(Site.open(server.url(f"{database}_again", f"{login} 2", "pw"))) as moved:
        there = Contest(team, moved, task)
        there.submit(there.accounts.log_in("A", PASSWORD), 1, method="later")
        assert there.board() == [(1, "M"), (2, "later")]

    purge.purge_image(owner, team.item("p10"), Report())
    assert contest.entry(entrant, entry_id).outcome.items == 2
    datasets.set_archived(team.lead, team.dataset, True)
    purge.purge_dataset(owner, team.dataset, report := Report())
    left = {name for name, found in rows(owner_url).items() if found and name in metadata.tables}
    assert left == {"portal_entrant", "portal_post", *(table.name for table in CREDENTIALS)}
    assert (faults_in(owner), "task of the portal" in report.findings[-1].message) == ([], True)
    with owner.store.writing() as tx:
        tx.exec_driver_sql("GRANT SELECT ON portal_credential TO designer")
    assert "portal_credential" in faults_in(owner)[0]
