"""What a request works with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final, TypeVar, cast

from flask import current_app, request
from flask_login import current_user, login_required

from review.benchmark.portal.accounts import Accounts
from review.benchmark.portal.downloads import Downloads
from review.benchmark.portal.entering import About
from review.benchmark.portal.scorer import Scorer
from review.benchmark.portal.site import Site
from storage.portal.entrants import Entrant

View = TypeVar("View", bound=Callable[..., Any])

KEY: Final = "truthmark"
# After this long, a download that is still being packed is answered with "come back".
PACKING_SECONDS: Final = 10


@dataclass(frozen=True)
class Portal:
    site: Site
    title: str
    accounts: Accounts
    downloads: Downloads
    scorer: Scorer


@dataclass(frozen=True)
class Visitor:
    """An entrant who has logged in, as Flask-Login wants one."""

    entrant: Entrant
    session: str
    is_authenticated = is_active = True
    is_anonymous = False

    def get_id(self) -> str:
        return self.session


def portal() -> Portal:
    found: Portal = current_app.extensions[KEY]
    return found


def entrants_only(view: View) -> View:
    return cast(View, login_required(view))


def viewer() -> Entrant | None:
    return me() if current_user.is_authenticated else None


def me() -> Entrant:
    entrant: Entrant = current_user.entrant
    return entrant


def field(name: str) -> str:
    return request.form.get(name, "")


def address() -> str:
    return request.remote_addr or ""


def about_in_form() -> About:
    return About(field("method"), field("description"), field("public") == "yes")
