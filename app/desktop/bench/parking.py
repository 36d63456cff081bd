"""The bench's commands for parking an item, answering its question, and recalling a submission."""

from functools import partial

from app.desktop.bench.banner import ReasonBar
from app.desktop.bench.bench import Bench
from app.desktop.bench.flow import Flow
from app.desktop.commands import Commands


class Parking:
    def __init__(self, bench: Bench, flow: Flow, reason: ReasonBar, commands: Commands) -> None:
        self._bench, self._flow, self._reason = bench, flow, reason
        commands.bind("park", self._ask)
        commands.bind("answer", self._answer)
        commands.bind("unpark", flow.unpark)
        commands.bind("recall", flow.recall)

    def facts(self) -> dict[str, bool]:
        bench, item = self._bench, self._bench.item
        if (
            not (item and bench.in_view and item.view.me.active)
            or bench.busy
            or item.sent
            or item.view.archived
        ):
            return dict.fromkeys(("parkable", "answerable", "unparkable", "recallable"), False)
        view, question = item.view, item.view.question
        is_done = view.item.state in ("validated", "generated")
        return {
            "parkable": not (question or is_done or bench.desk.alone),
            "answerable": question is not None and bench.desk.holds("admin"),
            "unparkable": question is not None and question.member_id == view.me.id,
            "recallable": view.recallable,
        }

    def _ask(self) -> None:
        hint = "The item waits for an admin’s answer. Your draft is kept"
        self._reason.ask(
            "What is your question?", hint, [("Park", self._flow.park)], "This needs a question."
        )

    def _answer(self) -> None:
        if (item := self._bench.item) and (question := item.view.question):
            answers = [("Answer", partial(self._flow.answer, question.id))]
            self._reason.ask("Your answer", "It puts the item back in the queues", answers, "Type an answer.")
