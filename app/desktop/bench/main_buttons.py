"""The item's state and the buttons that move it on, for the top bar."""

from PySide6.QtWidgets import QWidget

from annotators.canvas.parts import label, row, set_tone
from app.desktop.bench.bench import Bench
from app.desktop.commands import Commands
from app.desktop.states import look_of


class MainButtons(QWidget):
    def __init__(self, bench: Bench, commands: Commands) -> None:
        super().__init__()
        self._bench, self._commands = bench, commands
        self.state = label(role="chip")
        self.state.setFixedHeight(24)
        self.skip = commands.button("skip", "Skip")
        self.next = commands.button("next_to_do", "Next", role="primary")
        self.submit = commands.button("submit", "Submit", "send", "primary")
        self.reject = commands.button("reject", "Reject", "close", "")
        self.approve = commands.button("approve", "Approve", "check", "primary")
        self.questions = commands.button("questions", "0", "help-circle-outline")
        bench.desk.tallied.connect(self._show_questions)
        self._show_questions()
        steps = row(
            commands.button("previous", icon="chevron-left"),
            commands.button("next", icon="chevron-right"),
            spacing=0,
        )
        self.setLayout(
            row(
                self.questions,
                self.state,
                steps,
                self.skip,
                self.reject,
                self.approve,
                self.submit,
                self.next,
                spacing=6,
            )
        )

    def _show_questions(self) -> None:
        count = len(self._bench.desk.questions_for_me)
        self.questions.setText(f"{count:,}")
        self.questions.setAccessibleName(f"Questions and answers for you: {count:,}")
        self.questions.setVisible(bool(count))

    def refresh(self, *, despite_warnings: bool) -> None:
        bench, item = self._bench, self._bench.item
        reviewing = bench.task == "review"
        self.state.setVisible(item is not None)
        if item:
            look = look_of(item.view.listed, bench.desk.alone)
            self.state.setText(look.words)
            set_tone(self.state, look.tone)
        if bench.desk.alone:
            self.submit.setText("Done anyway" if despite_warnings else "Done, next")
        else:
            self.submit.setText("Submit anyway" if despite_warnings else "Submit")
        at_rest = item is None or bool(item.view.why_no_drawing and not bench.fixing) or bench.is_locked
        self.submit.setVisible(not reviewing and not at_rest)
        self.next.setVisible(not reviewing and at_rest)
        self.reject.setVisible(reviewing)
        self.approve.setVisible(reviewing)
        for command_id in ("approve", "reject"):
            self._commands[command_id].setStatusTip(item.view.why_no_verdict if item else "")
