"""Registering, logging in, and an entrant's own pages."""

import re
from collections import defaultdict

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import login_user

from annotators.core.errors import InputError
from app.portal.context import Visitor, address, entrants_only, field, me, portal
from app.portal.failures import form_page
from review.benchmark.portal import boards, figures, posts
from review.benchmark.portal.boards import Entry
from storage.portal.entrants import Entrant

routes = Blueprint("account", __name__)

# A path of this site. Browsers read "//host" and "/\host" as another site.
_LOCAL = re.compile(r"/(?![/\\])[!-~]*")


@routes.route("/register", methods=["GET", "POST"])
def register() -> ResponseReturnValue:
    def act() -> ResponseReturnValue:
        more = {"affiliation": field("affiliation"), "email": field("email"), "address": address()}
        return _welcome(portal().accounts.register(field("name"), _new_password(), **more))

    return form_page("register.html", act)


@routes.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    accounts = portal().accounts
    return form_page(
        "login.html", lambda: _welcome(accounts.log_in(field("name"), field("password"), address()))
    )


@routes.route("/reset", methods=["GET", "POST"])
def reset() -> ResponseReturnValue:
    def act() -> ResponseReturnValue:
        accounts = portal().accounts
        return _welcome(accounts.reset_password(field("name"), field("code"), _new_password(), address()))

    return form_page("reset.html", act)


@routes.post("/logout")
@entrants_only
def log_out() -> ResponseReturnValue:
    # A copy of the cookie would otherwise stay valid.
    portal().accounts.end_sessions(me())
    session.clear()
    return redirect(url_for("tasks.home"), 303)


@routes.get("/me")
@entrants_only
def profile() -> ResponseReturnValue:
    store = portal().site.store
    groups: dict[tuple[int, str], list[Entry]] = defaultdict(list)
    for one in boards.history(store, me()):
        groups[one.edition.id, one.row.mode].append(one)
    return render_template(
        "profile.html",
        groups=list(groups.values()),
        downloads=figures.downloads_of(store, me()),
        proposals=posts.listed(store, entrant_id=me().id),
    )


@routes.route("/me/settings", methods=["GET", "POST"])
@entrants_only
def settings() -> ResponseReturnValue:
    def act() -> ResponseReturnValue:
        accounts, entrant = portal().accounts, me()
        if field("change") == "token":
            return render_template("settings.html", token=accounts.new_token(entrant))
        if field("change") == "password":
            accounts.change_password(entrant, field("old"), _new_password(), address())
            _begin_session(entrant)
            flash("The password is changed. Your other sessions and your token have ended.")
        else:
            accounts.set_profile(entrant, field("affiliation"), field("email"))
            flash("Saved.")
        return redirect(url_for(".settings"), 303)

    return form_page("settings.html", act)


def _new_password() -> str:
    if field("password") != field("again"):
        raise InputError("The two passwords differ.")
    return field("password")


def _begin_session(entrant: Entrant) -> None:
    session.clear()
    login_user(Visitor(entrant, portal().accounts.session_of(entrant)))


def _welcome(entrant: Entrant) -> ResponseReturnValue:
    _begin_session(entrant)
    wanted = request.args.get("next", "")
    return redirect(wanted if _LOCAL.fullmatch(wanted) else url_for(".profile"), 303)
