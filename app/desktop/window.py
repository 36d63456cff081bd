"""The main window: opens and closes workspaces, and holds what lasts longer than one of them."""

import getpass
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget

from annotators.core.errors import InputError
from app.desktop.background import Worker, explain
from app.desktop.commands import Commands
from app.desktop.desk import Desk, Overview, open_as_member, overview_of
from app.desktop.icons import recolour_icons
from app.desktop.jobs import JobBar, show_report
from app.desktop.keyboard import EnterPressesButtons, follow_tab
from app.desktop.notice import Notice
from app.desktop.pages.start import StartPage
from app.desktop.settings import Settings
from app.desktop.theme import application, apply_theme
from app.desktop.widgets import confirm
from app.desktop.workspace_view import WorkspaceView
from app.wording import counted
from resources import FOLDER
from review.home import SUFFIX, unused_workspace_path
from review.workflow import connections, journal, outbox
from review.workflow.workspace import Workspace, is_workspace
from storage.errors import ConnectError


class _Loaded(NamedTuple):
    workspace: Workspace
    overview: Overview
    recovery: journal.Recovery
    unsent: list[outbox.Parcel]
    member_id: int


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.load()
        apply_theme(self.settings.theme, self)
        self.commands = Commands(self, self.settings)
        self.view: WorkspaceView | None = None
        self.start_page = StartPage(self.commands, self.open_workspace)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start_page)
        self.setCentralWidget(self._stack)
        self.notice = Notice(self)
        EnterPressesButtons(self)
        self._opener = Worker(self)
        self._may_lose_work = False
        self.setWindowTitle("Truthmark")
        self.setWindowIcon(QIcon(str(FOLDER / "icons" / "truthmark.svg")))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self.settings.geometry):
            # The frame comes on top of this size, and must not push the status bar off a small screen.
            self.resize(QSize(1440, 900).boundedTo(self.screen().availableSize() - QSize(8, 40)))
        self._bind()
        self.commands.keep_bound()
        self.start_page.show_recent(self.settings.recent)

    def resume(self, member: str | None = None) -> None:
        recent = self.settings.recent
        if self.settings.resume and recent and ("://" in recent[0].path or Path(recent[0].path).is_file()):
            self.open_workspace(recent[0].path, member)

    def open_path(self, path: Path, member: str | None = None) -> None:
        """A workspace is opened. Anything else is imported, into a workspace of its own if none is open."""
        if (
            path.suffix == SUFFIX
            or not path.exists()
            or is_workspace(path)
            or connections.is_connection_file(path)
        ):
            self.open_workspace(str(path), member)
        elif self.view:
            self.view.ask_import(path)
        else:
            self.open_folder(path, member)

    def open_workspace(self, location: str, member: str | None = None) -> None:
        """A server that does not let the member in at once gets the dialog, filled in."""
        try:
            location, named = connections.resolved(location)
        except InputError as error:
            self.notice.complain(explain(error))
            return
        self._open(
            partial(open_as_member, location), member or named, refused=partial(self._ask_server, location)
        )

    def open_folder(self, path: Path, member: str | None = None) -> None:
        from review.datasets.files import ReadRequest
        from review.datasets.importing import ImportRequest

        path = path.resolve()
        name = (path.name if path.is_dir() else path.stem).encode(errors="replace").decode()[:150] or "Images"
        domain = None if self.view else self.start_page.domain.currentData()
        # One folder may be annotated in several domains, each in a workspace of its own.
        remembered_as = path.as_uri() + (f"#{domain}" if domain not in (None, "boxes") else "")
        known = self.settings.folders.get(remembered_as)

        def opening() -> Workspace:
            if known and Path(known).is_file():
                return Workspace.open(known)
            return Workspace.create(unused_workspace_path(name), member or user_name())

        def then(view: WorkspaceView) -> None:
            self.settings.folders[remembered_as] = view.desk.workspace.location
            self.settings.save()
            if view.desk.alone:
                view.start_import(ImportRequest(name), ReadRequest(path, domain_key=domain))
            else:
                view.ask_import(path)

        self._open(opening, member, then)

    def close_workspace(self) -> None:
        view, self.view = self.view, None
        if view:
            with view.desk.link.closing():
                view.shut_down()
                for bar in view.findChildren(JobBar):
                    bar.shut_down()
                view.desk.close()
            self.commands.clear_facts()
            self.commands.unbind_workspace()
            self._stack.removeWidget(view)
            view.deleteLater()
            view.desk.deleteLater()
            self.setWindowTitle("Truthmark")
            self.settings.save()
        self.start_page.show_recent(self.settings.recent)

    def _bind(self) -> None:
        bind = self.commands.bind
        bind("open_folder", self._ask_folder)
        bind("open_workspace", self._ask_workspace)
        bind("new_workspace", self._ask_new_workspace)
        bind("close_workspace", partial(self._unless_work_is_lost, self._leave))
        bind("connect", self._ask_server)
        bind("open_connection", self._ask_connection)
        bind("upkeep", self._upkeep)
        bind("convert", self._convert)
        bind("verify", self._verify)
        bind("score", self._score)
        bind("generate", self._generate)
        bind("degrade", partial(self._generate, copying=True))
        bind("quit", self.close)
        bind("shortcuts", self._show_shortcuts)
        bind("demo", self._open_demo)
        bind("menu_add", partial(self._change_menu, adding=True))
        bind("menu_remove", partial(self._change_menu, adding=False))
        bind("diagnosis", self._diagnose)
        themes = QActionGroup(self)
        for name in ("light", "dark", "system"):
            bind(f"theme.{name}", partial(self._set_theme, name))
            themes.addAction(self.commands[f"theme.{name}"]).setChecked(name == self.settings.theme)
        application().styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def _open(
        self,
        opening: Callable[[], Workspace],
        member: str | None = None,
        then: Callable[[WorkspaceView], object] | None = None,
        refused: Callable[[str], object] | None = None,
    ) -> None:
        def load() -> _Loaded:
            workspace = opening()
            try:
                member_id = workspace.acting_as(member).member_id if member else 0
                recovery, (parcels, problems) = journal.recover(workspace), outbox.left_over(workspace)
                recovery.problems.extend(problems)
                return _Loaded(workspace, overview_of(workspace), recovery, parcels, member_id)
            except BaseException:
                workspace.close()
                raise

        def show(loaded: _Loaded) -> None:
            view = self._present(loaded)
            if then:
                then(view)

        def failed(error: Exception) -> None:
            self.start_page.set_busy(False)
            if refused and isinstance(error, ConnectError):
                refused(explain(error))
            else:
                self.notice.complain(explain(error))

        def begin() -> None:
            self.close_workspace()
            self.start_page.set_busy(True)
            self._opener.run(load, show, failed)

        if not self._opener.pending:
            self._unless_work_is_lost(begin)

    def _present(self, loaded: _Loaded) -> WorkspaceView:
        workspace, overview, recovery, parcels, member_id = loaded
        place = self.settings.visit(workspace.location)
        place.member_id = member_id or place.member_id
        desk = Desk(self, workspace, overview, place)
        desk.problem.connect(self.notice.complain)
        again = ("Connect…", partial(self._ask_server, workspace.location))
        desk.link.locked_out.connect(lambda text: self.notice.complain(text, [again]))
        desk.link.resume(parcels)
        self.notice.hide()
        view = self.view = WorkspaceView(desk, self.commands, self.notice, self.settings)
        self._stack.addWidget(view)
        self._stack.setCurrentWidget(view)
        view.take_keyboard()
        self.start_page.set_busy(False)
        self.setWindowTitle(f"{workspace.title} – Truthmark")
        self.settings.resume = True
        self.settings.save()
        if recovery.problems:
            self.notice.complain(recovery.problems[0])
        elif recovery.items:
            names = list(dict.fromkeys(recovery.items))
            self.notice.tell(
                f"Your last edits to {names[0] if len(names) == 1 else counted(len(names), 'item')} "
                "were recovered."
            )
        return view

    def _leave(self) -> None:
        self.settings.resume = False
        self.close_workspace()

    def _unless_work_is_lost(self, go_on: Callable[[], object]) -> None:
        if self.view and self.view.bench.has_work_at_risk():
            detail = (
                "Neither the workspace nor the recovery folder can be written. Free some space, and it saves."
            )
            confirm(self, "Your latest edits are not saved anywhere.", detail, "Lose them", go_on)
        elif self._has_unsent_work():
            detail = "It is kept on this computer, and sent when you next open this workspace here."
            confirm(self, "Some of your work has not reached the server.", detail, "Leave anyway", go_on)
        else:
            go_on()

    def _has_unsent_work(self) -> bool:
        view = self.view
        return bool(
            view and view.desk.link.offline and (view.desk.link.waiting or view.bench.autosave.unsaved)
        )

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of images"):
            self.open_path(Path(folder))

    def _ask_workspace(self) -> None:
        kinds = f"Workspaces (*{SUFFIX} *.db *.sqlite);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "Open a workspace", filter=kinds)[0]:
            self.open_workspace(chosen)

    def _ask_connection(self) -> None:
        kinds = f"Connection files (*{connections.SUFFIX});;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "Open a connection file", filter=kinds)[0]:
            self.open_workspace(chosen)

    def _ask_new_workspace(self) -> None:
        from app.desktop.dialogs.new_workspace import NewWorkspaceDialog

        NewWorkspaceDialog(
            self, user_name(), lambda path, name: self._open(partial(Workspace.create, path, name))
        ).open()

    def _ask_server(self, location: str = "", problem: str = "") -> None:
        from app.desktop.dialogs.connecting import ConnectDialog

        def connected(workspace: Workspace, news: str) -> None:
            self._open(lambda: workspace, then=lambda _: self.notice.tell(news) if news else None)

        ConnectDialog(self, location, problem, connected).open()

    def _upkeep(self) -> None:
        from app.desktop.dialogs.upkeep import UpkeepDialog

        if self.view:
            self.view.bench_page.put_away()
        item = self.view.bench.item if self.view else None
        UpkeepDialog(self, self.view.desk if self.view else None, item.view.item if item else None).open()

    def _open_demo(self) -> None:
        from review.datasets.demo import create_demo

        self._open(lambda: Workspace.open(create_demo()))

    def _convert(self) -> None:
        from app.desktop.dialogs.converting import ConvertDialog

        ConvertDialog(self).open()

    def _verify(self) -> None:
        from app.desktop.dialogs.releasing import VerifyDialog

        VerifyDialog(self).open()

    def _score(self) -> None:
        from app.desktop.dialogs.scoring import ScoreDialog

        ScoreDialog(self).open()

    def _generate(self, *, copying: bool = False) -> None:
        from app.desktop.generator.dialog import GeneratorDialog

        dialog = GeneratorDialog(self, self.view.desk if self.view else None, copying=copying)
        if self.view:
            dialog.series_wanted.connect(self.view.show_series)
        dialog.open()

    def _show_shortcuts(self) -> None:
        from app.desktop.dialogs.shortcuts import ShortcutsDialog

        ShortcutsDialog(self, self.commands).open()

    def _change_menu(self, *, adding: bool) -> None:
        from app.desktop.menu_entry import change_menu

        change_menu(self._opener, self.notice, adding=adding)

    def _diagnose(self) -> None:
        from app.diagnosis import Check, diagnose

        def show(checks: list[Check]) -> None:
            lines = [f"{c.name}: {'' if c.ok or c.optional else 'FAULT, '}{c.detail}" for c in checks]
            place = [f"Workspace: {self.view.desk.workspace.location}"] if self.view else []
            show_report(self, "About this installation", "\n".join([*place, *lines]), [])

        self._opener.run(diagnose, show, lambda error: self.notice.complain(explain(error)))

    def _set_theme(self, name: str) -> None:
        self.settings.theme = name
        self.settings.save()
        apply_theme(name, self)
        recolour_icons()
        if self.view:
            self.view.bench_page.follow_theme()

    def _follow_system_theme(self) -> None:
        self._set_theme(self.settings.theme)

    def changeEvent(self, event: QEvent) -> None:
        # Another window or the command line may have written meanwhile.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.view:
            self.view.desk.reload()
        super().changeEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return follow_tab(self, forward) or super().focusNextPrevChild(forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            self.open_path(paths[0])
        else:
            self.notice.tell("Drop one folder, zip or file at a time.")

    def closeEvent(self, event: QCloseEvent) -> None:
        def close_anyway() -> None:
            self._may_lose_work = True
            self.close()

        if (
            self.view
            and (self.view.bench.has_work_at_risk() or self._has_unsent_work())
            and not self._may_lose_work
        ):
            event.ignore()
            self._unless_work_is_lost(close_anyway)
            return
        self.settings.geometry = bytes(self.saveGeometry().data())
        self.close_workspace()
        for bar in self.findChildren(JobBar):
            bar.shut_down()
        self._opener.close()
        self.settings.save()


def user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "Admin"
