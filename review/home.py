"""Where this user's settings, recovery journals and own workspaces live."""

import os
import re
from itertools import count
from pathlib import Path
from typing import Final

import platformdirs

SUFFIX: Final = ".truthmark"


def home() -> Path:
    return Path(os.environ.get("TRUTHMARK_HOME") or platformdirs.user_data_dir("Truthmark", appauthor=False))


def unused_workspace_path(name: str) -> Path:
    """Among the user's own workspaces, for one that is made without asking where."""
    return unused_path(home() / "workspaces", name, SUFFIX)


def unused_path(folder: Path, name: str, suffix: str) -> Path:
    """`name` may be anything that a user typed."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "-", name).strip(". ")[:60] or "Untitled"
    names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    return next(path for one in names if not (path := folder / f"{one}{suffix}").exists())
