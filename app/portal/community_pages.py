"""Papers, challenges, news, and the one form for proposals."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.portal.context import entrants_only, field, me, portal
from app.portal.failures import form_page
from review.benchmark.portal import boards, posts, tasks
from review.benchmark.portal.posts import Content, Post

routes = Blueprint("community", __name__)


@routes.get("/papers")
def papers() -> str:
    return render_template("papers.html", papers=_papers(), bibtex=posts.bibtex)


@routes.get("/papers.bib")
def bibliography() -> Response:
    text = "".join(f"{posts.bibtex(paper)}\n\n" for paper in _papers())
    return Response(text, mimetype="text/plain", headers={"Content-Disposition": "attachment"})


@routes.get("/challenges")
def challenges() -> str:
    site = portal().site
    found, today = posts.listed(site.store, kind="challenge", state="approved"), site.now().date()
    found.sort(
        key=lambda one: (("open", "upcoming", "closed").index(one.phase(today)), abs(today - one.days[1]))
    )
    return render_template("challenges.html", challenges=found, today=today)


@routes.get("/challenges/<int:post_id>")
def challenge(post_id: int) -> str:
    site, asked = portal().site, request.args
    found = posts.by_id(site.store, post_id, kind="challenge", state="approved")
    values = {"challenge": found, "today": site.now().date()}
    task = next((one for one in tasks.all_tasks(site.store) if one.id == found.task_id), None)
    if task is None:
        return render_template("challenge.html", **values)
    edition, mode = task.edition(asked.get("release")), boards.mode_named(asked.get("mode"))
    column = task.column(asked.get("sort"))
    board = boards.leaderboard(site.store, task, edition, mode, by=column, days=found.days)
    return render_template(
        "challenge.html", task=task, edition=edition, mode=mode, column=column, board=board, **values
    )


@routes.get("/community")
def community() -> str:
    site = portal().site
    approved = posts.listed(site.store, state="approved")
    lists = {kind: [one for one in approved if one.kind == kind] for kind in posts.KINDS}
    lists["event"].sort(key=lambda one: one.days, reverse=True)
    return render_template("community.html", lists=lists, today=site.now().date())


@routes.route("/propose", methods=["GET", "POST"])
@entrants_only
def propose() -> ResponseReturnValue:
    site, kind = portal().site, request.args.get("kind", "paper")

    def act() -> ResponseReturnValue:
        content = Content(
            title=field("title"),
            text=field("text"),
            link=field("link"),
            authors=field("authors"),
            venue=field("venue"),
            bibtex=field("bibtex"),
            year=posts.year(field("year")),
            opens=posts.day(field("opens"), "The opening date"),
            closes=posts.day(field("closes"), "The closing date"),
        )
        posts.propose(
            site, me(), kind, content, tasks.named(site.store, field("task")) if field("task") else None
        )
        flash("Thank you. The proposal waits for an organiser, whose answer will show here.")
        return redirect(url_for("account.profile"), 303)

    kind = kind if kind in posts.PROPOSABLE else "paper"
    return form_page(
        "propose.html", act, kind=kind, kinds=posts.PROPOSABLE, tasks=tasks.all_tasks(site.store)
    )


def _papers() -> list[Post]:
    return posts.search(
        posts.listed(portal().site.store, kind="paper", state="approved"), request.args.get("q", "")
    )
