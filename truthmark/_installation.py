"""Truthmark's packages have everyday names, which a module beside a user's script can take."""

import importlib.metadata
import importlib.util
import sys
import warnings
from pathlib import Path
from typing import Final

_NEEDED: Final = ("annotators", "resources", "review", "storage")


def check_names() -> None:
    for name in _NEEDED:
        if place := _stranger(name):
            raise ImportError(
                f"{place} hides Truthmark's own package “{name}”. Rename it, or run from another folder.",
                name="truthmark",
            )
    # The API imports nothing from this one, so a script named app.py is no reason to stop.
    if place := _stranger("app"):
        warnings.warn(
            f"{place} hides Truthmark's own package “app”. The Python API works without it, but this "
            "process cannot open the window. Rename it to be rid of this warning.",
            RuntimeWarning,
            stacklevel=3,
        )


def version() -> str:
    try:
        return importlib.metadata.version("truthmark")
    except importlib.metadata.PackageNotFoundError:
        return "0+unknown"


def _stranger(name: str) -> str:
    """Where `import name` would lead, unless that is to our package. Nothing is imported to find out."""
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None) or f"The module “{name}”"
    else:
        spec = importlib.util.find_spec(name)
        origin = (spec and spec.origin) or ""
    ours = Path(__file__).resolve().parents[1] / name
    return "" if not origin or Path(origin).resolve().parent == ours else origin
