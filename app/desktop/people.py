"""The commands for crews, enrolling, questions and setting approvals aside, and the news of questions."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from annotators.core.report import clipped
from app.desktop.commands import Commands
from app.desktop.desk import Desk
from app.desktop.notice import Notice
from app.wording import counted
from storage import listing
from storage.questions import Asked
from storage.records import Item

_LONGEST_QUOTE = 200


class People(QObject):
    def __init__(
        self,
        view: QWidget,
        desk: Desk,
        commands: Commands,
        notice: Notice,
        show_item: Callable[[Item, str], object],
    ) -> None:
        super().__init__(view)
        self._view, self._desk, self._commands = view, desk, commands
        self._notice, self._show_item = notice, show_item
        # The member, the question and whether it had its answer.
        self._told: set[tuple[int, int, bool]] = set()
        commands.bind("crew", self._name_crew)
        commands.bind("enrol", self._enrol)
        commands.bind("questions", self._list_questions)
        commands.bind("set_aside", self._set_aside)
        desk.changed.connect(self._follow_desk)
        desk.tallied.connect(self._tell_news)
        self._follow_desk()

    def _follow_desk(self) -> None:
        admin = self._desk.holds("admin")
        self._commands.set_facts(
            {"enrolling": admin, "voiding": admin and len(self._desk.overview.members) > 1}
        )

    def _tell_news(self) -> None:
        desk = self._desk
        news = {(desk.me.id, one.id, one.answer is not None): one for one in desk.questions_for_me}
        new = [one for key, one in news.items() if key not in self._told]
        # Other news, such as a refusal, must not be pushed away. The next count tries again.
        if not new or not self._notice.isHidden():
            return
        self._told |= news.keys()
        names, first = {member.id: member.name for member in desk.overview.members}, new[0]
        if len(new) > 1:
            answers = sum(one.answer is not None for one in news.values())
            parts = [f"{counted(len(news) - answers, 'question')} to answer"] * (answers < len(news))
            parts += [f"{counted(answers, 'answer')} to read"] * bool(answers)
            self._notice.tell(f"You have {' and '.join(parts)}.", [("Show", self._list_questions)])
            return
        if first.answer is None:
            text = f"{names.get(first.asker_id, 'A member')} asks about {first.item_name}: {first.text}"
        else:
            who = names.get(first.admin_id or 0, "An admin")
            text = f"{who} answered your question about {first.item_name}: {first.answer}"
        text = clipped(text, _LONGEST_QUOTE)
        self._notice.tell(text, [("Open the item", partial(self._open, first))])

    def _open(self, asked: Asked) -> None:
        desk, actor = self._desk, self._desk.actor

        def arrive(item: Item) -> None:
            desk.open_dataset(item.dataset_id)
            self._show_item(item, "")

        desk.worker.run(
            lambda: actor.at_once(lambda tx: listing.one(tx, asked.item_id, actor.member_id)).item, arrive
        )

    def _list_questions(self) -> None:
        from app.desktop.dialogs.questions import QuestionsDialog

        QuestionsDialog(self._view, self._desk, self._open).open()

    def _name_crew(self) -> None:
        from app.desktop.dialogs.crew import CrewDialog

        if dataset := self._desk.dataset:
            self._commands["save"].trigger()
            CrewDialog(self._view, self._desk, dataset).open()

    def _enrol(self) -> None:
        from app.desktop.dialogs.enrolling import EnrolDialog

        EnrolDialog(self._view, self._desk).open()

    def _set_aside(self) -> None:
        from app.desktop.dialogs.voiding import SetAsideDialog

        SetAsideDialog(self._view, self._desk).open()
