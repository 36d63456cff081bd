"""Ground truth from Truthmark workspaces and annotation files. Only the names listed here are public.

with truthmark.open("plans.truthmark") as workspace:
    for item in workspace.dataset("plans").items():
        print(item.name, [(element.label, element.bounds) for element in item.elements])
"""

from truthmark import _installation

# Before the imports below, which would otherwise fail obscurely or run a user's own module.
_installation.check_names()

from truthmark._errors import Error, Finding, FindingWarning  # noqa: E402
from truthmark._files import Collection, read, write  # noqa: E402
from truthmark._items import Element, Item, Label  # noqa: E402
from truthmark._portal import Entry, OnlineItem, Portal  # noqa: E402
from truthmark._predictions import Attachment, Prediction  # noqa: E402
from truthmark._scoring import Scores, score  # noqa: E402
from truthmark._verifying import Verification, verify  # noqa: E402
from truthmark._workspace import Dataset, Release, Workspace, open  # noqa: E402

__version__: str = _installation.version()

__all__ = [
    "Attachment",
    "Collection",
    "Dataset",
    "Element",
    "Entry",
    "Error",
    "Finding",
    "FindingWarning",
    "Item",
    "Label",
    "OnlineItem",
    "Portal",
    "Prediction",
    "Release",
    "Scores",
    "Verification",
    "Workspace",
    "__version__",
    "open",
    "read",
    "score",
    "verify",
    "write",
]
