"""Version 1 of the API, which the client in the `truthmark` package speaks. Its routes and keys are fixed."""

import base64
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Unauthorized

from annotators.core.errors import InputError
from app.portal.context import portal
from app.portal.task_pages import zip_of
from review.benchmark.portal import boards, entering, figures, online, tasks
from review.benchmark.portal.entering import About
from storage.portal.entrants import Entrant

routes = Blueprint("api", __name__, url_prefix="/api/v1")


@routes.get("/tasks")
def listing() -> ResponseReturnValue:
    return {"tasks": [figures.task_json(one) for one in tasks.all_tasks(portal().site.store)]}


@routes.get("/tasks/<name>/leaderboard")
def leaderboard(name: str) -> ResponseReturnValue:
    store, asked = portal().site.store, request.args
    task = tasks.named(store, name)
    edition, mode = task.edition(asked.get("release")), boards.mode_named(asked.get("mode"))
    board = boards.leaderboard(store, task, edition, mode, by=task.column(asked.get("sort")))
    return {"entries": [boards.entry_json(one) for one in board]}


@routes.get("/tasks/<name>/data/<part>")
def data(name: str, part: str) -> ResponseReturnValue:
    sent = zip_of(_entrant(), tasks.named(portal().site.store, name), part)
    return sent or ({"state": "packing"}, 202, {"Retry-After": "5"})


@routes.post("/tasks/<name>/entries")
def submit(name: str) -> ResponseReturnValue:
    entrant, site = _entrant(), portal().site
    task, file = tasks.named(site.store, name), request.files.get("results")
    edition = task.edition(request.form.get("release"))
    file_name, content = (file.filename or "", file.read()) if file else ("", b"")
    entry_id = entering.submit(site, entrant, task, edition, _about(), file_name, content)
    portal().scorer.wake()
    return _entry(entrant, entry_id), 201


@routes.post("/tasks/<name>/evaluations")
def start(name: str) -> ResponseReturnValue:
    entrant, site = _entrant(), portal().site
    task = tasks.named(site.store, name)
    entry_id, total = online.start(site, entrant, task, task.edition(request.form.get("release")), _about())
    limits = {"item_seconds": task.settings.item_seconds, "answer_bytes": online.answer_bytes(total)}
    return {"id": entry_id, "items": total, **limits}, 201


@routes.post("/evaluations/<int:entry_id>/next")
def next_item(entry_id: int) -> ResponseReturnValue:
    served = online.next_item(portal().site, _entrant(), entry_id)
    if served is None:
        portal().scorer.wake()
        return "", 204
    keys = ("number", "total", "name", "width", "height", "seconds_left")
    return {key: getattr(served, key) for key in keys} | {"data": base64.b64encode(served.data).decode()}


@routes.put("/evaluations/<int:entry_id>/answers/<int:number>")
def answer(entry_id: int, number: int) -> ResponseReturnValue:
    entrant, suffix = _entrant(), request.args.get("suffix", ".xml")
    content = request.stream.read(online.MAX_ANSWER_BYTES + 1)
    seconds, in_time = online.answer(portal().site, entrant, entry_id, number, suffix, content)
    return {"seconds": seconds, "in_time": in_time}


@routes.get("/entries/<int:entry_id>")
def entry(entry_id: int) -> ResponseReturnValue:
    return _entry(_entrant(), entry_id)


def _entry(entrant: Entrant, entry_id: int) -> dict[str, Any]:
    found = boards.entry(portal().site.store, entry_id, entrant)
    return boards.entry_json(found, own=found.entrant.id == entrant.id)


def _entrant() -> Entrant:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (found := portal().accounts.with_token(token)):
        return found
    raise Unauthorized("This needs a valid token. Make one under Settings in the portal.")


def _about() -> About:
    form = request.form
    if (public := form.get("public", "false").lower()) not in ("true", "false"):
        raise InputError("`public` is true or false.")
    return About(form.get("method", ""), form.get("description", ""), public == "true")
