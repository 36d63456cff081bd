"""The open workspace as the window knows it: who acts, in which dataset, and the way to the database."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from annotators.core.labels import Label, colour_for
from app.desktop.background import Worker, explain
from app.desktop.link import DatabaseWorker, Link
from app.desktop.settings import Place
from review.workflow import datasets, members, questions, queue
from review.workflow.datasets import Dataset
from review.workflow.members import is_alone
from review.workflow.outbox import Parcel
from review.workflow.queue import Tally
from review.workflow.workspace import Actor, Workspace
from storage import addresses
from storage.errors import ConnectError, Offline
from storage.questions import Asked
from storage.records import STATES, Item, Member, Role

T = TypeVar("T")

FIRST_PASSWORD = "This is a first password, which an admin knows too. Choose your own before you begin."
_NOTHING = Tally(dict.fromkeys(STATES, 0), 0, 0)


@dataclass(frozen=True, slots=True)
class Overview:
    members: list[Member]
    datasets: list[Dataset]


def overview_of(workspace: Workspace) -> Overview:
    return Overview(workspace.members(), datasets.all_datasets(workspace))


def open_as_member(location: str, password: str | None = None, own_password: str | None = None) -> Workspace:
    """A first password opens nothing, unless `own_password` replaces it."""
    try:
        workspace = Workspace.open(location, password)
    except ConnectError as error:
        if error.kind != "password" or password or addresses.split(location).secrets:
            raise
        # Such as a newcomer who has only opened their connection file, and got nothing wrong.
        raise ConnectError("password", "Type your password. An admin can replace a lost one.") from error
    try:
        if workspace.login and workspace.login not in (member.name for member in workspace.members()):
            raise ConnectError(
                "member",
                f"The login “{workspace.login}” owns this workspace, but is no member. Use your own login.",
            )
        if workspace.login and own_password is not None:
            members.change_password(workspace.acting_as(workspace.login), own_password)
        elif members.must_change_password(workspace):
            raise ConnectError("password", FIRST_PASSWORD)
    except BaseException:
        workspace.close()
        raise
    return workspace


class Desk(QObject):
    # The member or the dataset is about to be another one, and then is.
    leaving = Signal()
    moved = Signal()
    # Members, or a dataset's labels or rules.
    changed = Signal()
    # Items may have come or changed their state.
    items_changed = Signal()
    tallied = Signal()
    problem = Signal(str)
    # No more work is running or will run.
    closed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, overview: Overview, place: Place) -> None:
        super().__init__(parent)
        self.workspace, self.overview, self.place = workspace, overview, place
        self.tally = _NOTHING
        # Of all datasets: those that wait, and the answers that the member has yet to act on.
        self.questions: list[Asked] = []
        self.link = Link(self, workspace, lambda: self.actor)
        # Lists and counts must not hold up writes, and checks must not wait for a server.
        self.worker, self.lister, self.checker = self.link.worker, DatabaseWorker(self.link), Worker(self)
        self.link.stirred.connect(self.reload)
        self._counting = self._count_again = False
        for worker in (self.worker, self.lister, self.checker):
            worker.failed.connect(self.report)
        self._settle_place()

    @property
    def me(self) -> Member:
        return next(member for member in self.overview.members if member.id == self.place.member_id)

    @property
    def actor(self) -> Actor:
        return Actor(self.workspace, self.place.member_id)

    @property
    def dataset(self) -> Dataset | None:
        return next((one for one in self.overview.datasets if one.id == self.place.dataset_id), None)

    @property
    def alone(self) -> bool:
        return is_alone(self.overview.members)

    @property
    def questions_for_me(self) -> list[Asked]:
        admin, me = self.holds("admin"), self.place.member_id
        return [one for one in self.questions if one.answer is not None or (admin and one.asker_id != me)]

    def holds(self, *roles: Role) -> bool:
        return self.me.active and not self.me.roles.isdisjoint(roles)

    def may(self, role: Role) -> bool:
        """In the open dataset, which may name its own designers and validators."""
        return self.me.may(role, self.place.dataset_id)

    def is_ink(self, item: Item) -> bool:
        return any(one.id == item.dataset_id and one.rules.source == "ink" for one in self.overview.datasets)

    def report(self, error: Exception) -> None:
        self.problem.emit(explain(error))

    def report_unless_offline(self, error: Exception) -> None:
        """For what nobody asked for: the window says "Offline" already."""
        if not isinstance(error, Offline):
            self.report(error)

    def switch_member(self, member_id: int) -> None:
        if member_id != self.place.member_id:
            self.leaving.emit()
            self.worker.run(partial(queue.release, self.actor), failed=lambda _: None)
            self.place.member_id, self.place.item_id = member_id, 0
            self._arrive()

    def open_dataset(self, dataset_id: int) -> None:
        if dataset_id != self.place.dataset_id:
            self.leaving.emit()
            self.place.dataset_id, self.place.item_id = dataset_id, 0
            self._arrive()

    def change(
        self,
        task: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Runs a task that may alter members or datasets, and shows the outcome before `done`."""

        def succeed(outcome: tuple[T, Overview]) -> None:
            self._adopt(outcome[1])
            if done:
                done(outcome[0])

        def fail(error: Exception) -> None:
            self.changed.emit()
            (failed or self.report)(error)

        self.worker.run(lambda: (task(), overview_of(self.workspace)), succeed, fail)

    def reload(self, done: Callable[[], object] | None = None) -> None:
        def arrive(overview: Overview) -> None:
            self._adopt(overview)
            if done:
                done()

        self.worker.run(partial(overview_of, self.workspace), arrive)

    def add_label(self, item: Item, name: str, *, has_text: bool) -> None:
        """It can be used at once, also offline."""

        self.link.post(Parcel("label", self.place.member_id, item, name, has_text), lambda _: self.reload())
        self._adopt(self.overview)

    def recount(self) -> None:
        """Tells the lists to look again. Calls that come while it counts are answered by one more count."""
        self.items_changed.emit()
        self._count()

    def close(self) -> None:
        self.worker.run(partial(queue.release, self.actor))
        self.lister.close(finish=False)
        self.checker.close(finish=False)
        self.link.close()
        self.closed.emit()
        self.workspace.close()

    def _count(self) -> None:
        self._count_again = self._counting
        if self._counting or self.dataset is None:
            return
        asked = (self.place.member_id, self.dataset.id)

        actor = self.actor

        def count() -> tuple[Tally, list[Asked]]:
            return queue.tally(actor, asked[1]), questions.current(actor.workspace, actor.member_id)

        def finish(counted: tuple[Tally, list[Asked]] | None) -> None:
            self._counting = False
            if counted and asked == (self.place.member_id, self.place.dataset_id):
                self.tally, self.questions = counted
                self.tallied.emit()
            if self._count_again:
                self._count()

        self._counting = True
        self.lister.run(count, finish, lambda _: finish(None))

    def _arrive(self) -> None:
        self.tally, self.questions = _NOTHING, []
        self.tallied.emit()
        self.changed.emit()
        self.moved.emit()
        self.recount()

    def _adopt(self, overview: Overview) -> None:
        overview = replace(overview, datasets=[self._with_unsent_labels(one) for one in overview.datasets])
        if overview != self.overview:
            self.overview = overview
            if (self.me.active or self.link.remote) and (
                self.dataset or not (overview.datasets or self.place.dataset_id)
            ):
                self.changed.emit()
            else:
                self.leaving.emit()
                self._settle_place()
                self._arrive()
                return
        self.recount()

    def _with_unsent_labels(self, dataset: Dataset) -> Dataset:
        labels = dataset.labels
        for parcel in self.link.waiting:
            if parcel.deed == "label" and parcel.item.dataset_id == dataset.id:
                labels = labels.merged([Label(parcel.text, colour_for(len(labels)), (), parcel.has_text)])
        return replace(dataset, labels=labels)

    def _settle_place(self) -> None:
        active = [member.id for member in self.overview.members if member.active]
        if self.workspace.login:
            self.place.member_id = next(m.id for m in self.overview.members if m.name == self.workspace.login)
        elif self.place.member_id not in active:
            self.place.member_id = active[0]
        if self.dataset is None:
            me = self.me
            by_preference = sorted(
                self.overview.datasets,
                key=lambda one: (
                    one.archived,
                    not (me.may("designer", one.id) or me.may("validator", one.id)),
                ),
            )
            self.place.dataset_id, self.place.item_id = by_preference[0].id if by_preference else 0, 0
