"""The window, demo, doctor and the desktop's menu."""

from pathlib import Path

from cyclopts import App

from annotators.core.errors import InputError
from app.cli.common import FAILED, NO_OPTIONS, Common, table
from app.diagnosis import Check, diagnose
from app.launch import open_window, window_problem
from review.workflow.errors import EXPECTED


def register(program: App) -> None:
    program.default(window)
    program.command(demo)
    program.command(doctor)
    menu = App(name="menu", help="Put Truthmark into the desktop's menu of applications, or take it out.")
    menu.command(add_to_menu, name="add")
    menu.command(remove_from_menu, name="remove")
    program.command(menu)


def window(path: str | None = None, /, *, common: Common = NO_OPTIONS) -> int:
    """Open the window.

    Parameters
    ----------
    path
        A workspace, or a folder to import. Without it, the window opens where you left off.
    """
    _need_display()
    return open_window(path or common.db, common.member)


def demo(out: Path | None = None, /, *, no_window: bool = False, common: Common = NO_OPTIONS) -> int:
    """Open the window on a generated workspace with work in every state.

    Parameters
    ----------
    out
        Where to create the workspace. By default it goes among your own.
    no_window
        Only create it.
    """
    from review.datasets.demo import create_demo

    if not no_window:
        _need_display()
    if out is None and common.db and "://" not in common.db and not Path(common.db).exists():
        out = Path(common.db)
    path = create_demo(out)
    if no_window:
        return common.finish(f"Created {path}.", {"workspace": str(path)})
    return open_window(str(path), None)


def doctor(*, common: Common = NO_OPTIONS) -> int:
    """Check this installation, and the workspace if one is named."""
    checks = diagnose()
    if common.db:
        try:
            with common.workspace() as workspace:
                checks.append(Check("Workspace", True, workspace.location))
        except EXPECTED as error:
            checks.append(Check("Workspace", False, str(error)))
    ok = all(check.ok or check.optional for check in checks)
    rows = [["ok" if c.ok else "note" if c.optional else "FAULT", c.name, c.detail] for c in checks]
    status = common.finish(table(rows), {"ok": ok, "checks": [check._asdict() for check in checks]})
    return status if ok else FAILED


def add_to_menu(*, common: Common = NO_OPTIONS) -> int:
    """Add this installation to your own menu."""
    from app import desktop_menu

    entry = desktop_menu.add()
    return common.finish(f"Truthmark is in the desktop's menu: {entry}", {"entry": str(entry)})


def remove_from_menu(*, common: Common = NO_OPTIONS) -> int:
    """Remove Truthmark from your own menu. Workspaces and settings stay."""
    from app import desktop_menu

    removed = desktop_menu.remove()
    text = f"Truthmark {'is no longer' if removed else 'was not'} in the desktop's menu."
    return common.finish(text, {"entry": str(desktop_menu.entry_path()), "removed": removed})


def _need_display() -> None:
    if problem := window_problem():
        raise InputError(f"The window cannot open. {problem}")
