"""Keeps a bug in an event handler from crashing the program on Python 3.11.

There, an error that the interpreter itself raises, such as an IndexError, is no object until something
catches it. PySide 6.12 reads it as one when it leaves an overridden method: a segmentation fault.
"""

import functools
import re
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, Final

from PySide6.QtCore import QObject

# No slots, such as `reject`: Qt counts a slot's parameters, which a wrapper would hide.
_CALLED_BY_QT: Final = re.compile(
    r"event|eventFilter|paint|paintSection|data|flags|[a-z]\w*(Event|Hint|Count|Data)"
)


def guard_overrides() -> None:
    """Of every subclass of QObject, present or future."""
    if sys.version_info < (3, 12):
        QObject.__init_subclass__ = classmethod(_guard_new)  # type: ignore[assignment]
        _guard(QObject)


def _guard_new(kind: type[QObject], /, **options: Any) -> None:
    # Generic, for one, has work of its own to do here.
    super(QObject, kind).__init_subclass__(**options)
    _guard(kind)


def _guard(kind: type[QObject]) -> None:
    for name, method in list(vars(kind).items()):
        if isinstance(method, FunctionType) and _CALLED_BY_QT.fullmatch(name):
            setattr(kind, name, _catching(method))
    for subclass in kind.__subclasses__():
        _guard(subclass)


def _catching(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def guarded(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except BaseException:
            # Catching it has made it an object.
            raise

    return guarded
