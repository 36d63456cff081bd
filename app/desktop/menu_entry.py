"""The Help menu's two commands for the desktop's menu."""

from app import desktop_menu
from app.desktop.background import Worker, explain
from app.desktop.notice import Notice


def change_menu(worker: Worker, notice: Notice, *, adding: bool) -> None:
    def change() -> str:
        if adding:
            desktop_menu.add()
            return "Truthmark is now in the desktop’s menu of applications."
        return f"Truthmark {'is no longer' if desktop_menu.remove() else 'was not'} in the desktop’s menu."

    worker.run(change, notice.tell, lambda error: notice.complain(explain(error)))
