"""Which status a refusal has, and how a form is shown again with its reason."""

from collections.abc import Callable
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue

from annotators.core.errors import InputError
from review.benchmark.portal.site import Missing, TooOften
from review.workflow.errors import Refused


def status_of(error: InputError | Refused) -> int:
    if isinstance(error, Refused):
        return 429 if isinstance(error, TooOften) else 403
    return 404 if isinstance(error, Missing) else 400


def form_page(template: str, act: Callable[[], ResponseReturnValue], /, **values: Any) -> ResponseReturnValue:
    if request.method != "POST":
        return render_template(template, **values)
    try:
        return act()
    except (InputError, Refused) as error:
        return render_template(template, problem=error.message, **values), status_of(error)
