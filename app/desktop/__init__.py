"""The window."""

import builtins

import PySide6.QtCore  # noqa: F401

from app.desktop.overrides import guard_overrides

# For `from __feature__ import`, which is not used here, PySide reads the source of every module that is
# imported after it, and slows each import statement inside a function.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

guard_overrides()
