"""Uploading results, and looking at, changing and deleting an entry."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.portal.context import about_in_form, entrants_only, me, portal, viewer
from app.portal.failures import form_page, status_of
from review.benchmark.portal import boards, entering, tasks
from review.datasets.files import formats_of
from review.workflow.errors import Refused

routes = Blueprint("entries", __name__)


@routes.route("/tasks/<name>/enter", methods=["GET", "POST"])
@entrants_only
def enter(name: str) -> ResponseReturnValue:
    site = portal().site
    task = tasks.named(site.store, name)
    edition = task.edition(request.args.get("release"))
    try:
        left = site.store.at_once(lambda tx: entering.check_allowed(site, tx, me(), task, edition))
    except Refused as refusal:
        return render_template("enter.html", task=task, edition=edition, problem=refusal.message), status_of(
            refusal
        )

    def submit() -> ResponseReturnValue:
        file = request.files.get("results")
        name, data = (file.filename or "", file.read()) if file else ("", b"")
        entry_id = entering.submit(site, me(), task, edition, about_in_form(), name, data)
        portal().scorer.wake()
        return redirect(url_for(".entry", entry_id=entry_id), 303)

    formats = [known.title for known in formats_of(task.domain) if known.read]
    most = entering.MAX_UPLOAD_BYTES // 10**6
    return form_page("enter.html", submit, task=task, edition=edition, left=left, formats=formats, most=most)


@routes.get("/entries/<int:entry_id>")
def entry(entry_id: int) -> ResponseReturnValue:
    who = viewer()
    found = boards.entry(portal().site.store, entry_id, who)
    page = render_template("entry.html", entry=found, own=bool(who and who.id == found.entrant.id))
    return page, {"Refresh": "2"} if found.state in ("waiting", "running") else {}


@routes.route("/entries/<int:entry_id>/edit", methods=["GET", "POST"])
@entrants_only
def edit(entry_id: int) -> ResponseReturnValue:
    site = portal().site

    def save() -> ResponseReturnValue:
        entering.edit(site, me(), entry_id, about_in_form())
        flash("Saved.")
        return redirect(url_for(".entry", entry_id=entry_id), 303)

    return form_page("edit.html", save, row=site.store.at_once(lambda tx: entering.own(tx, me(), entry_id)))


@routes.route("/entries/<int:entry_id>/delete", methods=["GET", "POST"])
@entrants_only
def delete(entry_id: int) -> ResponseReturnValue:
    site = portal().site

    def remove() -> ResponseReturnValue:
        entering.delete(site, me(), entry_id)
        flash("The entry was deleted.")
        return redirect(url_for("account.profile"), 303)

    return form_page(
        "delete.html", remove, row=site.store.at_once(lambda tx: entering.own(tx, me(), entry_id))
    )
