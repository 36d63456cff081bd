"""The home page, the list of tasks, a task with its leaderboards, and its downloads."""

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue

from app.portal.context import PACKING_SECONDS, entrants_only, me, portal, viewer
from review.benchmark.portal import boards, downloads, figures, material, posts, tasks
from review.benchmark.portal.tasks import Task
from storage.portal.entrants import Entrant

routes = Blueprint("tasks", __name__)


@routes.get("/")
def home() -> str:
    site = portal().site
    every, today = tasks.all_tasks(site.store), site.now().date()
    approved = posts.listed(site.store, state="approved")
    coming = [one for one in approved if one.kind in ("event", "challenge") and one.phase(today) != "closed"]
    counts = figures.of_portal(site.store, every)
    return render_template(
        "home.html",
        counts=counts,
        papers=sum(one.kind == "paper" for one in approved),
        tasks=sorted(every, key=lambda task: -counts.entries[task.id])[:6],
        news=[one for one in approved if one.kind == "news"][:5],
        events=sorted(coming, key=lambda one: one.days)[:5],
        today=today,
    )


@routes.get("/tasks")
def listing() -> str:
    store = portal().site.store
    every = tasks.all_tasks(store)
    facets = tasks.facets(every)
    wanted = {name: request.args.getlist(name) for name in facets}
    found = tasks.matching(every, wanted, request.args.get("q", ""))
    counts = figures.of_portal(store, every)
    return render_template("tasks.html", tasks=found, total=len(every), facets=facets, counts=counts)


@routes.get("/tasks/<name>")
def task(name: str) -> str:
    store, asked = portal().site.store, request.args
    found = tasks.named(store, name)
    edition, mode = found.edition(asked.get("release")), boards.mode_named(asked.get("mode"))
    column = found.column(asked.get("sort"))
    return render_template(
        "task.html",
        task=found,
        edition=edition,
        mode=mode,
        column=column,
        board=boards.leaderboard(store, found, edition, mode, by=column, viewer=viewer()),
        sizes=store.at_once(lambda tx: material.sizes(tx, found, edition)),
        formats=downloads.training_formats(found),
    )


@routes.get("/tasks/<name>/data/<part>")
@entrants_only
def data(name: str, part: str) -> ResponseReturnValue:
    found = tasks.named(portal().site.store, name)
    if sent := zip_of(me(), found, part):
        return sent
    return render_template("packing.html", task=found), 202, {"Refresh": "5"}


def zip_of(entrant: Entrant, of: Task, part: str) -> Response | None:
    """None while it is being packed."""
    edition, format_key = of.edition(request.args.get("release")), request.args.get("format", "xml")
    path = portal().downloads.fetch(entrant, of, edition, part, format_key, PACKING_SECONDS)
    return send_file(path, as_attachment=True, download_name=f"{of.name}-{part}.zip") if path else None
