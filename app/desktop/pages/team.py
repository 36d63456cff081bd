"""Members and their roles, how far the dataset is, and what is stuck."""

from collections.abc import Callable
from functools import partial
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from annotators.canvas.parts import ElidedLabel, column, frame, label, row, rule, set_tone, tip
from app.desktop.commands import Commands
from app.desktop.desk import Desk
from app.desktop.dialogs.password import PasswordDialog
from app.desktop.forms import password_field
from app.desktop.states import LOOKS
from app.desktop.widgets import button, card, check_box, confirm, empty, icon_label, scrolling
from app.wording import counted
from review.workflow import members
from review.workflow.workspace import clean_name
from storage.records import ROLES, STATES, Member, Role

_ROLE_HINTS: Final[dict[Role, str]] = {
    "admin": "Enrols members, and changes labels, guidelines and quorums",
    "contributor": "Creates datasets and adds images",
    "designer": "Draws, and imports annotations",
    "validator": "Approves or rejects the work of others",
}
_MOST_EVENTS: Final = 8


class TeamPage(QWidget):
    def __init__(self, desk: Desk, commands: Commands, show_stuck: Callable[[], object]) -> None:
        super().__init__()
        self._desk = desk
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(6)
        self._grid.setColumnStretch(0, 1)
        self.name = QLineEdit(placeholderText="Name of a new member")
        self.name.setAccessibleName("Name of a new member")
        self.name.returnPressed.connect(self._enrol)
        self.new_roles = {
            role: check_box(role.title(), checked=role in ("designer", "validator")) for role in ROLES
        }
        self.password, self.existing_login = (
            password_field("First password"),
            QCheckBox("The login exists already"),
        )
        self.password.setPlaceholderText("A password, or empty for a generated first one")
        self.password.returnPressed.connect(self._enrol)
        self.existing_login.toggled.connect(self.password.setDisabled)
        login = frame(row(self.password, self.existing_login, spacing=12))
        login.setVisible(desk.link.remote)
        self._enrolling = frame(
            column(
                row(
                    self.name,
                    *self.new_roles.values(),
                    button("Enrol", self._enrol, role="primary"),
                    spacing=12,
                ),
                login,
                row(commands.button("enrol", "Enrol from a CSV…", "account-multiple-plus-outline", ""), None),
            )
        )
        self._note = label(role="muted", wrap=True)
        self._counts = {state: label(role="title") for state in STATES}
        self._count_names = {state: label(LOOKS[state].words, "muted") for state in STATES}
        self.generated, self.crew = label(wrap=True), label(role="muted", wrap=True)
        self.waiting = label(wrap=True)
        self.first_passwords = label(wrap=True)
        self.first_passwords.hide()
        set_tone(self.first_passwords, "warn")
        figures = row(spacing=12)
        for state, look in ((state, LOOKS[state]) for state in STATES):
            name = row(icon_label(look.icon, look.tone, 16), self._count_names[state], None, spacing=4)
            figures.addLayout(column(self._counts[state], name, spacing=0), 1)
        self._rules, self.stuck = label(role="muted", wrap=True), label(wrap=True)
        set_tone(self.stuck, "warn")
        self._stuck_part = frame(
            column(rule(), self.stuck, row(button("Show stuck items", show_stuck), None))
        )
        settings = row(
            commands.button("rules", "Guideline and quorum…", role=""),
            commands.button("labels", "Labels…", role=""),
            None,
        )
        self._events = label(role="muted", wrap=True)
        auditing = row(
            commands.button("audit", "Audit the workspace", "shield-check-outline", ""),
            commands.button("set_aside", "Set approvals aside…", role=""),
            None,
        )
        self._crew_part = frame(
            column(
                rule(), self.crew, row(commands.button("crew", "Designers and validators…", role=""), None)
            )
        )
        asked = row(self.waiting, commands.button("questions", "Show questions…", role=""))
        asked.setStretch(0, 1)
        self._questions = card("Questions", asked)
        left = column(
            card("Members", self._grid, self.first_passwords, rule(), self._enrolling, self._note), None
        )
        right = column(
            card(
                "This dataset",
                figures,
                self.generated,
                self._rules,
                settings,
                self._crew_part,
                self._stuck_part,
            ),
            self._questions,
            card("On record", self._events, auditing),
            None,
            spacing=16,
        )
        both = row(left, right, margins=24, spacing=16)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.setLayout(column(scrolling(both)))
        desk.changed.connect(self._rebuild)
        desk.tallied.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._rebuild()
        self._desk.recount()

    def _rebuild(self) -> None:
        desk, admin = self._desk, self._desk.holds("admin")
        if not self.isVisible():
            return
        focused = self.window().focusWidget()
        place = self._grid.indexOf(focused) if focused else -1
        empty(self._grid)
        for at, role in enumerate(ROLES, start=1):
            title = label(role.title(), "section")
            title.setToolTip(tip(_ROLE_HINTS[role]))
            self._grid.addWidget(title, 0, at, Qt.AlignmentFlag.AlignCenter)
            self._grid.setColumnMinimumWidth(at, 84)
        for line, member in enumerate(desk.overview.members, start=1):
            self._add_member(line, member, admin)
        if (item := self._grid.itemAt(place)) and (again := item.widget()):
            again.show()
            again.setFocus()
        self._enrolling.setEnabled(admin)
        if not admin:
            self._note.setText("Only an admin can change members.")
        elif desk.link.remote:
            self._note.setText(
                "A member’s name is their login. Deactivating someone hands their drafts over."
            )
        elif desk.alone:
            self._note.setText(
                "You work alone, and can export without review. Enrol a validator to "
                "have your work checked: nobody can validate their own."
            )
        else:
            self._note.setText(
                "Members share this file without passwords. Switch between them at the top right."
            )
        self._refresh()

    def _add_member(self, line: int, member: Member, admin: bool) -> None:
        desk = self._desk
        remark = " (you)" if member == desk.me else "" if member.active else " (deactivated)"
        self._grid.addWidget(ElidedLabel(member.name + remark, "" if member.active else "muted"), line, 0)
        for at, role in enumerate(ROLES, start=1):
            box = check_box(checked=role in member.roles)
            box.setEnabled(admin and member.active)
            box.setAccessibleName(f"{member.name} is {role}")
            change = partial(members.set_roles, desk.actor, member, member.roles ^ {role})
            box.clicked.connect(lambda _=False, change=change: desk.change(change))
            self._grid.addWidget(box, line, at, Qt.AlignmentFlag.AlignCenter)
        toggle = partial(members.set_active, desk.actor, member, not member.active)
        act: Callable[[], object] = partial(desk.change, toggle)
        if member.active:
            detail = "Their drafts are handed over as revisions, for good. Their verdicts stand."
            act = partial(confirm, self, f"Deactivate {member.name}?", detail, "Deactivate", act)
        switch = button("Deactivate" if member.active else "Activate", act, role="flat")
        switch.setAccessibleName(f"{switch.text()} {member.name}")
        switch.setEnabled(admin and not (desk.alone and member.active))
        self._grid.addWidget(switch, line, len(ROLES) + 1)
        about = f"Save a connection file for {member.name}"
        file = button(
            "", partial(self._hand_out, member.name), icon="file-link-outline", role="flat", about=about
        )
        file.setEnabled(member.active)
        self._grid.addWidget(file, line, len(ROLES) + 2)
        if desk.link.remote:
            reset = button(
                "",
                partial(self._reset, member),
                icon="lock-reset",
                role="flat",
                about=f"Reset the password of {member.name}",
            )
            reset.setEnabled(admin and member.active)
            self._grid.addWidget(reset, line, len(ROLES) + 3)

    def _reset(self, member: Member) -> None:
        desk = self._desk
        change = partial(members.reset_password, desk.actor, member)
        make = partial(members.new_first_password, desk.actor, member)
        generate = (
            None if member == desk.me else partial(desk.change, make, partial(self._hand_out, member.name))
        )
        PasswordDialog(self, desk, f"Reset the password of {member.name}", change, generate).open()

    def _hand_out(self, name: str, password: str | None = None) -> None:
        from app.desktop.dialogs.handing_out import HandOutDialog

        member = next(one for one in self._desk.overview.members if one.name == name)
        HandOutDialog(self, self._desk, member, password).open()

    def _refresh(self) -> None:
        desk, dataset = self._desk, self._desk.dataset
        if not self.isVisible():
            return
        for state, figure in self._counts.items():
            figure.setText(f"{desk.tally.states[state]:,}")
        self._count_names["in-review"].setText("Done" if desk.alone else LOOKS["in-review"].words)
        self._rules.setText(
            f"An item is validated when {counted(dataset.quorum, 'validator')} approved it."
            if dataset
            else "There is no dataset yet."
        )
        self._rules.setVisible(not desk.alone)
        self._stuck_part.setVisible(bool(desk.tally.stuck))
        self.stuck.setText(
            f"{counted(desk.tally.stuck, 'item')} stuck: too few members may judge. Enrol a validator, "
            "or lower the quorum and have an author submit again."
        )
        generated = desk.tally.states.get("generated", 0)
        self.generated.setText(
            f"{counted(generated, 'item')} generated: read-only, and not counted as validated."
        )
        self.generated.setVisible(bool(generated))
        self._crew_part.setVisible(dataset is not None and not desk.alone)
        self.crew.setText("\n".join(self._crew_line(role) for role in ("designer", "validator")))
        waiting = sum(one.answer is None for one in desk.questions)
        answers = len(desk.questions) - waiting
        self.waiting.setText(
            (f"{counted(waiting, 'item')} parked for an admin." if waiting else "No item is parked.")
            + f" {counted(answers, 'answer')} for you." * bool(answers)
        )
        self._questions.setVisible(not desk.alone)
        desk.lister.run(partial(members.record, desk.workspace, _MOST_EVENTS), self._show_events)
        desk.lister.run(partial(members.with_first_password, desk.workspace), self._show_first_passwords)

    def _crew_line(self, role: Role) -> str:
        here = self._desk.place.dataset_id
        holders = [one for one in self._desk.overview.members if one.active and role in one.roles]
        names = [one.name for one in holders if one.may(role, here)]
        if len(names) == len(holders):
            return f"Every {role} may {'draw' if role == 'designer' else 'judge'}."
        return f"Its own {role}s: {', '.join(names) or 'none who is active'}."

    def _show_first_passwords(self, member_ids: set[int]) -> None:
        names = [one.name for one in self._desk.overview.members if one.id in member_ids]
        self.first_passwords.setText(f"Yet to change their first password: {', '.join(names)}.")
        self.first_passwords.setVisible(bool(names))

    def _show_events(self, lines: list[str]) -> None:
        self._events.setText("\n".join(lines) or "Changes to members and datasets are listed here.")

    def _enrol(self) -> None:
        roles = [role for role, box in self.new_roles.items() if box.isChecked()]
        existing = self.existing_login.isChecked()
        password = None if existing else self.password.text() or None
        actor, typed = self._desk.actor, self.name.text()
        self.name.clear()

        def enrol() -> str | None:
            if password is None:
                return members.add_newcomer(actor, typed, roles, existing_login=existing)
            members.add_member(actor, typed, roles, password=password)
            return None

        def done(first_password: str | None) -> None:
            self.password.clear()
            if first_password:
                self._hand_out(clean_name(typed, "A member"), first_password)

        def failed(error: Exception) -> None:
            self.name.setText(self.name.text() or typed)
            self._desk.report(error)

        self._desk.change(enrol, done, failed)
