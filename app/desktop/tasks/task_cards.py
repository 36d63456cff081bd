"""The list of tasks, and the chosen one's entries."""

from collections.abc import Sequence
from functools import partial

from app.desktop.desk import Desk
from app.desktop.forms import choice
from app.desktop.tasks.listing import Listing
from app.desktop.tasks.small_dialogs import TruthDialog
from app.desktop.tasks.task_dialog import ReleaseDialog, TaskDialog
from app.desktop.widgets import confirm, dress, refill
from app.wording_portal import entry_state
from review.benchmark.portal import boards, managing
from review.benchmark.portal.boards import Entry
from review.benchmark.portal.figures import Counts
from review.benchmark.portal.tasks import Task, label_of
from storage.portal.tasks import Edition

_FOR_GOOD = "Its entries go with it, for good. To keep them, close the task instead."


class TasksCard(Listing[Task]):
    def __init__(self, desk: Desk) -> None:
        none = "None yet. A task puts a release on the portal: entrants get its data, but not its test truth."
        super().__init__(desk, "Tasks", none, lambda task: task.name)
        self._made = ""
        self.offer("New task…", self._new, lambda: desk.holds("admin"))
        self.offer_for("Edit…", lambda task: self.open_dialog(TaskDialog(self, desk, task)))
        self.offer_for("Add a release…", lambda task: self.open_dialog(ReleaseDialog(self, desk, task)))
        self.buttons.addStretch()
        self.offer_for("Remove…", self._remove)

    def show_tasks(self, tasks: Sequence[Task], counts: Counts) -> None:
        def words(task: Task) -> list[str]:
            protocols = ", ".join(one.protocol for one in task.settings.protocols)
            state = task.settings.state.capitalize()
            return [task.settings.title, task.name, protocols, state, f"{counts.entries[task.id]:,}"]

        self.present(("Title", "Name", "Protocols", "State", "Entries"), tasks, words)
        if any(task.name == self._made for task in tasks):
            self.choose(self._made)
            self._made = ""

    def _new(self) -> None:
        dialog = TaskDialog(self, self.desk, None)
        dialog.accepted.connect(lambda: setattr(self, "_made", dialog.name.text().strip().lower()))
        self.open_dialog(dialog)

    def _remove(self, task: Task) -> None:
        remove = partial(self.change, partial(managing.remove, self.desk.actor, task))
        confirm(self, f"Remove the task “{task.settings.title}”?", _FOR_GOOD, "Remove", remove)


class BoardCard(Listing[Entry]):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Leaderboard", "No entries yet.", lambda entry: entry.row.id)
        self._task: Task | None = None
        self.release, self.measure = choice(), choice()
        self.mode = choice(("Offline", "offline"), ("Online", "online"))
        for name, box, width in (
            ("Release", self.release, 170),
            ("Mode", self.mode, 95),
            ("Ranked by", self.measure, 170),
        ):
            box.setAccessibleName(name)
            box.setToolTip(name)
            box.setFixedWidth(width)
            box.activated.connect(self.refresh)
            self.top.addWidget(box)
        self._hide = self.offer_for("Hide the entry", self._toggle)
        self.buttons.addStretch()
        self.offer("Export the hidden truth…", self._export, lambda: self._task)
        self.offer(
            "Remove this release…",
            self._remove,
            lambda: desk.holds("admin") and self._task and len(self._task.editions) > 1,
        )
        self.chosen.connect(self._name_button)

    @property
    def _edition(self) -> Edition | None:
        wanted = self.release.currentData()
        return next((one for one in self._task.editions if one.id == wanted), None) if self._task else None

    def show_task(self, task: Task | None) -> None:
        if task == self._task:
            return
        same, self._task = task and self._task and task.id == self._task.id, task
        releases = [(label_of(one), one.id) for one in reversed(task.editions)] if task else []
        measures = [(one.title, one.key) for one in task.columns] if task else []
        for box, options in ((self.release, releases), (self.measure, measures)):
            refill(box, options, box.currentData() if same else None)
        for box in (self.release, self.mode, self.measure):
            box.setEnabled(task is not None)
        self.present((), [], lambda _: ())
        self.refresh()

    def refresh(self) -> None:
        task, edition, key = self._task, self._edition, self.measure.currentData()
        if not (task and edition):
            return
        column = task.column(key)

        def words(entry: Entry) -> list[str]:
            rank = str(entry.rank) if entry.listed else ""
            return [rank, entry.row.method, entry.entrant.name, entry.shown(column), entry_state(entry)]

        def arrive(found: list[Entry]) -> None:
            if (task, edition, key) == (self._task, self._edition, self.measure.currentData()):
                shown = [one for one in found if one.row.mode == self.mode.currentData()]
                self.present(("Rank", "Method", "Entrant", column.title, "State"), shown, words)

        store = self.desk.workspace.store
        self.desk.lister.run(partial(boards.all_entries, store, task, edition, by=column), arrive)

    def _name_button(self) -> None:
        text = "Show the entry" if self.current and self.current.row.hidden else "Hide the entry"
        dress(self._hide, text, icon="", role="", about="On the public leaderboard")

    def _toggle(self, entry: Entry) -> None:
        self.change(partial(managing.set_hidden, self.desk.actor, entry.row.id, not entry.row.hidden))

    def _export(self) -> None:
        if self._task and self._edition:
            TruthDialog(self, self.desk, self._task, self._edition).open()

    def _remove(self) -> None:
        if self._task and (edition := self._edition):
            remove = partial(self.change, partial(managing.remove, self.desk.actor, self._task, edition))
            confirm(self, f"Remove {label_of(edition)} from the task?", _FOR_GOOD, "Remove", remove)
