"""The pages' guards, which a browser cannot show, and the commands."""

import io
import re

from app.cli import serve
from app.portal.application import create_app
from app.portal.serving import portal_of
from review.benchmark.portal import posts
from tests.portal.contest import PASSWORD

MARKUP = '<script>alert("x")</script>'


def test_forms_need_their_token_and_strangers_text_stays_text(contest):
    with portal_of(contest.site, "Benchmarks") as parts:
        client = create_app(parts).test_client()

        def post(path, status=303, **fields):
            token = re.search(r'name="csrf_token" value="(.*?)"', client.get("/login").text)[1]
            response = client.post(path, data={"csrf_token": token, **fields})
            assert response.status_code == status, response.text
            return response

        for path in ("/tasks/plans/data/test", "/tasks/plans/enter", "/me", "/propose"):
            assert client.get(path).location.startswith("/login?next=")
        assert client.get("/api/v1/tasks/plans/data/test").status_code == 401
        account = {"name": MARKUP, "affiliation": MARKUP, "password": PASSWORD, "again": PASSWORD}
        assert client.post("/register", data=account).status_code == 400
        assert post("/register?next=//elsewhere.invalid", **account).location == "/me"
        # The API takes no cookie, since it asks for no token of a form.
        assert client.post("/api/v1/tasks/plans/evaluations", data={"method": "M"}).status_code == 401

        words = dict.fromkeys(("method", "description", "title", "text", "authors", "venue"), MARKUP)
        post("/tasks/plans/enter", 400, **words)
        post("/tasks/plans/enter", results=(io.BytesIO(contest.results()), "<b>.xml"), public="no", **words)
        assert client.post("/entries/1/delete").status_code == 400
        post("/entries/1/edit", public="yes", **words)
        today = str(contest.site.now().date())
        for kind in posts.PROPOSABLE:
            post(f"/propose?kind={kind}", opens=today, closes=today, task="plans", **words)
        assert "alert" not in client.get("/papers").text
        for one in posts.listed(contest.site.store):
            posts.decide(contest.team.lead, one, approve=True, reply=MARKUP)
        contest.score()
        for path in (
            *(
                "/",
                "/me",
                "/me/settings",
                "/tasks/plans?page=7",
                "/entries/1",
                "/entries/1/edit",
                "/entries/1/delete",
            ),
            *("/papers?q=alert", "/challenges", "/challenges/4", "/community", f"/tasks?q={MARKUP}"),
        ):
            response = client.get(path)
            assert (response.status_code, "&lt;script&gt;" in response.text) == (200, True), path
            assert not re.search(r'<script|(src|href)="(?![/#])|="//', response.text), path
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert client.get("/papers.bib").text.startswith("@misc{")
        for path in ("/tasks/none", "/tasks/plans?sort=x", "/tasks/plans/data/truth", f"/entries/{10**30}"):
            assert client.get(path).status_code == 404

        post("/entries/1/delete")
        assert "alert" not in client.get("/tasks/plans").text
        cookie = client.get_cookie("truthmark")
        post("/logout")
        client.set_cookie("truthmark", cookie.value)
        assert (cookie.http_only, client.get("/me").status_code) == (True, 302)
        for status in (400, 400, 400, 400, 400, 429):
            post("/login", status, name=MARKUP, password="a guess")
        assert (
            "Secure" in create_app(parts, behind_tls=True).test_client().get("/login").headers["Set-Cookie"]
        )


def test_the_commands_manage_tasks_entrants_and_posts(contest, location, run, monkeypatch):
    monkeypatch.setenv("TRUTHMARK_DB", location)
    monkeypatch.setenv("TRUTHMARK_USER", "lead")
    contest.submit(contest.register("A"))
    contest.score()
    run("task add two plans 1.0 --protocol crohme", status=2)
    run("task add two plans 1.0 --protocol grec --as designer", status=3)
    run("task add two plans 1.0 --protocol grec --online unseen", status=1)
    run("task add two plans 1.0 --protocol coco,grec --option max-detections=200 --tag a --keep-names")
    changed = run("task set two --state draft --entries-per-day 2 --json").json["task"]
    assert (changed["tags"], changed["state"], changed["entries_per_day"]) == (["a"], "draft", 2)
    assert changed["protocols"][0] == {"protocol": "coco", "parameters": {"max_detections": 200}}
    run("task truth two truth")
    assert set(run("score truth truth --protocol grec --json").json["items"]) == {"p2", "p10"}
    run("release plans 1.1")
    assert "2 releases" in run("task add-release two plans 1.1").out
    run("task remove two", status=2)
    run("task remove two --yes")
    assert [(one["name"], one["entries"]) for one in run("task list --json").json["tasks"]] == [("plans", 1)]
    assert "100.00%" in run("task board plans").out
    for doing, undoing in (
        ("task hide 1", "task hide 1 --undo"),
        ("entrant link a first", "entrant unlink a"),
        ("entrant block a", "entrant block a --undo"),
    ):
        run(doing)
        assert run("task board plans --json").json["entries"] == []
        run(undoing)
    assert run("task board plans --json").json["entries"][0]["figures"]["grec.recognition_rate"] == 1
    contest.accounts.reset_password("A", run("entrant reset A --json").json["code"], "another password")
    assert run("entrant list --json").json["entrants"][0]["member"] is None
    run("post add challenge C --opens 2030-01-01 --closes 31.1.2030", status=1)
    run("post add challenge C --opens 2030-01-01 --closes 2030-01-31 --task plans")
    posted = run("post set 1 --venue Online --json").json["post"]
    assert (posted["closes"], posted["task"], posted["venue"]) == ("2030-01-31", "plans", "Online")
    assert run("post decline 1 --reply No --json").json["post"]["state"] == "declined"
    run("post remove 1")
    assert run("post list --json").json["posts"] == []
    assert "has no logins" in run("portal-login portal", status=1).err
    monkeypatch.setattr(serve, "_EXTRA", ("flask", "not_installed"))
    assert 'pip install ".[portal]"' in run("serve", status=1).err
