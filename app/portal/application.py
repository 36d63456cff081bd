"""Puts the portal together, and turns each failure into a page or into JSON."""

import logging
from datetime import UTC, date, datetime, timedelta
from typing import Final

from flask import Flask, Response, jsonify, make_response, render_template, request
from flask_login import LoginManager
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from annotators.core.errors import InputError
from app.portal import account_pages, api, community_pages, entry_pages, task_pages
from app.portal.context import KEY, Portal, Visitor, portal, viewer
from app.portal.failures import status_of
from review.benchmark.portal.accounts import MIN_PASSWORD
from review.benchmark.portal.entering import MAX_UPLOAD_BYTES
from review.benchmark.portal.tasks import label_of
from review.workflow.errors import Refused
from storage.errors import StorageError

# Of a form without a file.
_MAX_FORM_BYTES: Final = 300_000
# The pages have no scripts at all, and take nothing from elsewhere.
_HEADERS: Final = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_log: Final = logging.getLogger("truthmark.portal")


def create_app(parts: Portal, *, behind_tls: bool = False) -> Flask:
    app = Flask(__name__)
    app.extensions[KEY] = parts
    app.config.update(
        SECRET_KEY=parts.accounts.cookie_secret(),
        SESSION_COOKIE_NAME="truthmark",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=behind_tls,
        PERMANENT_SESSION_LIFETIME=timedelta(days=14),
        MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES + _MAX_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=_MAX_FORM_BYTES,
        MAX_FORM_PARTS=50,
        WTF_CSRF_TIME_LIMIT=None,
        SEND_FILE_MAX_AGE_DEFAULT=3600,
    )
    # The API takes only tokens, which no browser sends by itself.
    CSRFProtect(app).exempt(api.routes)
    logins = LoginManager(app)
    logins.login_view, logins.login_message, logins.session_protection = "account.log_in", None, None
    logins.user_loader(_visitor)
    for pages in (task_pages, entry_pages, account_pages, community_pages, api):
        app.register_blueprint(pages.routes)
    for kind in (InputError, Refused, StorageError, HTTPException):
        app.register_error_handler(kind, _failure)
    app.after_request(_with_headers)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        site_title=parts.title, viewer=viewer, label_of=label_of, as_int=int, min_password=MIN_PASSWORD
    )
    app.jinja_env.filters.update(day=_day, moment=_moment, counted=_counted)
    return app


def _visitor(session: str) -> Visitor | None:
    entrant = portal().accounts.in_session(session)
    return Visitor(entrant, session) if entrant else None


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response


def _failure(error: Exception) -> Response:
    status, message = 503, "The database cannot be reached. Try again in a moment."
    if isinstance(error, InputError | Refused):
        status, message = status_of(error), error.message
    elif isinstance(error, CSRFError):
        status, message = 400, "This form has expired, or came from another site. Load its page again."
    elif isinstance(error, RequestEntityTooLarge):
        status, message = 413, f"This is too large. An upload can have {MAX_UPLOAD_BYTES // 10**6} MB."
    elif isinstance(error, HTTPException):
        status = error.code or 500
        message = "There is no such page." if status == 404 else error.description or error.name
    else:
        # It names the server and the login.
        _log.error("%s", error)
    if request.path.startswith("/api/"):
        return make_response(jsonify(error=message), status)
    # Without the navigation's account, which would need the database again.
    return make_response(render_template("failure.html", message=message, bare=status >= 500), status)


def _day(when: date) -> str:
    when = when.astimezone(UTC) if isinstance(when, datetime) else when
    return f"{when.day} {when:%b} {when.year}"


def _moment(when: datetime) -> str:
    return f"{_day(when)}, {when.astimezone(UTC):%H:%M} UTC"


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
