"""Searches a dataset, shows the hits as crops, and returns or relabels them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Final

from msgspec import structs
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QMenu, QWidget

from annotators.canvas.content import Backdrop
from annotators.canvas.parts import ElidedLabel, column, frame, label, row, tip
from annotators.core.errors import Cancelled
from annotators.core.report import Report
from app.desktop import filter_menu
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.forms import choice
from app.desktop.icons import set_icon
from app.desktop.jobs import JobBar, show_report
from app.desktop.pages.search_crops import Crop, crops_of
from app.desktop.pages.search_grid import CropGrid
from app.desktop.states import LOOKS
from app.desktop.widgets import button, clearable, confirm, refill, select
from app.wording import counted, relabelling_summary
from review.quality import marking, relabelling, search
from review.workflow.batches import Batch
from review.workflow.filters import EVERYTHING, Criteria
from review.workflow.threads import QUICK_REASONS
from storage.listing import Filter
from storage.records import Item

_CROPS_AT_ONCE: Final = 300
_PAUSE_MILLISECONDS: Final = 300
_JUDGEABLE: Final = "judgeable"
_HINT: Final = (
    "Click the bad ones; a double click opens the item. Crops show no omissions, so approve in Review."
)


class SearchPage(QWidget):
    # With the criteria.
    export_wanted = Signal(object)

    def __init__(
        self, desk: Desk, decode: Callable[[Item], Backdrop], open_item: Callable[[Item, str], object]
    ) -> None:
        super().__init__()
        self._desk, self._decode = desk, decode
        self._for: object = None
        # What the search asks beyond its fields.
        self._narrowing = EVERYTHING
        # The first state to search depends on a count that may come after the dataset.
        self._awaits_tally = False
        # The rest of the hits, with the report that their search writes to.
        self._rest: tuple[Iterator[Crop], Report] | None = None
        self.label, self.author, self.state, self.finding, self.new_label = (choice() for _ in range(5))
        self.text = clearable(QLineEdit(placeholderText="Text"))
        self.reason = choice(*((words, code) for code, words in QUICK_REASONS.items() if code != "missed"))
        self.reason.setCurrentIndex(self.reason.findData("label"))
        fields = {
            "Label": self.label,
            "Text": self.text,
            "Author": self.author,
            "State": self.state,
            "Finding": self.finding,
        }
        for name, field in {**fields, "Reason": self.reason, "New label": self.new_label}.items():
            field.setAccessibleName(name)
            field.setFixedWidth(164)
        self.grid, self.job, self.acting = CropGrid(), JobBar(), JobBar()
        self.count, self.news = label(role="muted"), ElidedLabel(_HINT)
        self.more = button("Show more", self._load)
        self.return_button = button("", self._send_back, role="primary")
        self.relabel_button = button("", self._plan)
        self._unmark = button("Unmark all", self._forget_marks, role="flat")
        for bar in (self.job, self.acting):
            bar.make_compact()
        self.narrow = button("", icon="filter-variant", role="flat", about="Filter by tag or version")
        self._menu, self.narrowed = QMenu(self.narrow), ElidedLabel()
        self.narrow.setMenu(self._menu)
        self._menu.aboutToShow.connect(
            partial(filter_menu.fill, self._menu, desk, self, with_label_and_author=False)
        )
        head = row(
            *fields.values(),
            self.narrow,
            self.narrowed,
            self.job,
            self.count,
            self.more,
            margins=(16, 8, 12, 8),
        )
        head.setStretchFactor(self.narrowed, 1)
        returning, relabel = (self.reason, self.return_button), (self.new_label, self.relabel_button)
        foot = row(self.news, self.acting, self._unmark, *relabel, 8, *returning, margins=(16, 6, 12, 6))
        foot.setStretchFactor(self.news, 1)
        self.setLayout(column(frame(head, "bar"), self.grid, frame(foot, "foot"), spacing=0))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._search)
        self.text.textChanged.connect(lambda: self._pause.start())
        self.text.returnPressed.connect(self._search)
        for box in (self.label, self.author, self.state, self.finding):
            box.activated.connect(self._search)
        self.grid.marks_changed.connect(self._show_actions)
        self.grid.opened.connect(lambda crop: open_item(crop.item, crop.element_id))
        desk.moved.connect(self._follow)
        desk.tallied.connect(self._on_tally)

    @property
    def criteria(self) -> Criteria:
        state = self.state.currentData()
        own = Criteria(
            state=None if state == _JUDGEABLE else state,
            marks=(_JUDGEABLE,) * (state == _JUDGEABLE),
            label=self.label.currentData() or "",
            author=self.author.currentData() or "",
            text=self.text.text().strip(),
            finding=self.finding.currentData() or "",
        )
        return own.narrowed(self._narrowing)

    def apply(self, criteria: Criteria) -> None:
        """What a field can say goes there."""
        known = self._desk.dataset.labels.get(criteria.label) if self._desk.dataset else None
        waiting = criteria.marks == (_JUDGEABLE,) and criteria.state in (None, "in-review")
        rest = structs.replace(criteria, text="", **({"state": None, "marks": ()} if waiting else {}))
        for box, field, value in (
            (self.label, "label", known.name if known else criteria.label),
            (self.author, "author", criteria.author),
            (self.finding, "finding", criteria.finding),
            (self.state, "state", _JUDGEABLE if waiting else criteria.state),
        ):
            select(box, value)
            rest = (
                structs.replace(rest, **{field: getattr(EVERYTHING, field)}) if box.currentIndex() else rest
            )
        self._narrowing = rest
        self.text.setText(criteria.text)
        self._search()

    def save_filter(self) -> None:
        from app.desktop.dialogs.saved_filters import SavedFiltersDialog

        if dataset := self._desk.dataset:
            SavedFiltersDialog(self, self._desk, dataset, self.criteria, self.news.setText).open()

    def export_listed(self) -> None:
        self.export_wanted.emit(self.criteria)

    def reopen_listed(self) -> None:
        from app.desktop.dialogs.reopening import ReopenDialog

        place, find = self._desk.place, self._finder()
        everything = Filter(place.dataset_id, place.member_id)
        words = f"those with a hit {self.criteria.words}"
        self._open(
            ReopenDialog(
                self,
                self._desk,
                words,
                lambda report: replace(everything, among=frozenset(find(report))),
                self.news.setText,
            )
        )

    def tag_listed(self) -> None:
        from app.desktop.dialogs.tagging import TagDialog

        self._open(TagDialog(self, self._desk, "the items with a hit", self._finder(), self.news.setText))

    def _open(self, dialog: QDialog) -> None:
        dialog.finished.connect(lambda: self._search(keep_place=True))
        dialog.open()

    def _finder(self) -> Callable[[Report], list[int]]:
        """All items with a hit, also those whose crops are not shown yet."""
        actor, dataset, criteria = self._desk.actor, self._desk.dataset, self.criteria
        return lambda report: search.item_ids(actor, dataset, criteria, report) if dataset else []

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._follow()

    def _follow(self) -> None:
        desk, dataset = self._desk, self._desk.dataset
        if not self.isVisible():
            return
        moved, self._for = (
            self._for != (desk.place.member_id, desk.place.dataset_id),
            (desk.place.member_id, desk.place.dataset_id),
        )
        names = search.label_names(dataset) if dataset else []
        offered = [
            name for name in names if not (dataset and (known := dataset.labels.get(name)) and known.retired)
        ]
        states = [(look.words, state) for state, look in LOOKS.items()]
        fill = partial(_fill, keep=not moved)
        fill(self.label, [("Any label", None), *((name, name) for name in names)])
        fill(self.author, [("Any author", None), *((one.name, one.name) for one in desk.overview.members)])
        fill(self.state, [("Any state", None), ("Waiting for me", _JUDGEABLE), *states])
        fill(self.new_label, [(name, name) for name in offered])
        if moved:
            self._narrowing = EVERYTHING
            self.grid.marked.clear()
            self.text.clear()
            _fill(self.finding, [("Any finding, or none", None)], keep=False)
            self.state.setCurrentIndex(int(bool(desk.tally.judgeable)))
        if dataset:
            desk.lister.run(partial(search.finding_codes, desk.actor, dataset), self._offer_findings)
        self._search(keep_place=not moved)
        self._awaits_tally = moved and not any(desk.tally.states.values())

    def _on_tally(self) -> None:
        if self._awaits_tally and self._desk.tally.judgeable and self.isVisible():
            self.state.setCurrentIndex(self.state.findData(_JUDGEABLE))
            self._search()
        elif any(self._desk.tally.states.values()):
            self._awaits_tally = False

    def _offer_findings(self, codes: list[str]) -> None:
        _fill(
            self.finding,
            [("Any finding, or none", None), *((c.replace("-", " "), c) for c in codes)],
            keep=True,
        )

    def _search(self, *_: object, keep_place: bool = False) -> None:
        self._pause.stop()
        self._awaits_tally = False
        actor, dataset, query, report = self._desk.actor, self._desk.dataset, self.criteria, Report()
        wanted, ratio = max(len(self.grid.crops) * keep_place, _CROPS_AT_ONCE), self.devicePixelRatio()
        words = self._narrowing.words
        self.narrowed.setText(words)
        self.narrowed.setToolTip(tip(words))
        set_icon(self.narrow, "filter" if words else "filter-variant", "accent" if words else "muted")
        if not keep_place:
            self.grid.present([], "Searching…" if dataset else "Import some images first.")

        def crops() -> Iterator[Crop]:
            if dataset:
                yield from crops_of(
                    search.everything(actor, dataset, query, report), dataset, self._decode, ratio, report
                )

        self._rest = (crops(), report)
        self._load(wanted, [])

    def _load(self, wanted: int = _CROPS_AT_ONCE, earlier: list[Crop] | None = None) -> None:
        if self._rest is None:
            return
        (rest, searched), shown = self._rest, self.grid.crops if earlier is None else earlier

        def take(report: Report) -> tuple[list[Crop], bool]:
            # One search goes on through several jobs, each of which can stop it.
            searched.progress, crops = report.progress, []
            try:
                for crop in islice(rest, wanted):
                    crops.append(crop)
            except Cancelled:
                return crops, True
            return crops, False

        def arrive(outcome: tuple[list[Crop], bool], _: Report) -> None:
            crops, stopped = outcome
            self.grid.present([*shown, *crops], "Stopped." if stopped else "Nothing matches.")
            among = counted(len({crop.item.id for crop in self.grid.crops}), "item")
            first = "The first " if stopped or len(crops) == wanted else ""
            self.count.setText(f"{first}{counted(len(self.grid.crops), 'hit')} in {among}")
            self.more.setVisible(len(crops) == wanted)
            self.news.setText(str(searched.findings[0]) if searched.failed else self.news.text())
            self._show_actions()

        self.more.hide()
        self.count.clear()
        self._show_actions()
        self.job.start(take, arrive, lambda error, _: self.grid.present([], explain(error)))

    def _marked(self) -> dict[Item, list[str]]:
        marked = defaultdict(list)
        for item, element_id in sorted(self.grid.marked, key=lambda key: (key[0].id, key[1])):
            marked[item].append(element_id)
        return dict(marked)

    def _forget_marks(self) -> None:
        self.grid.marked.clear()
        self.grid.viewport().update()
        self._show_actions()

    def _show_actions(self) -> None:
        desk, marked, idle = self._desk, self._marked(), not self.acting.running
        for part in (self.reason, self.return_button):
            part.setVisible(desk.may("validator") and not desk.alone)
        for part in (self.new_label, self.relabel_button):
            part.setVisible(desk.may("designer") and bool(self.new_label.count()))
        self._unmark.setVisible(bool(marked))
        self.return_button.setText(
            f"Return {counted(len(marked), 'item')}" if marked else "Return the marked"
        )
        self.return_button.setEnabled(idle and bool(marked))
        self.relabel_button.setText(
            f"Relabel {len(self.grid.marked):,} marked…" if marked else "Relabel all hits…"
        )
        self.relabel_button.setEnabled(idle and bool(marked or self.grid.crops))

    def _send_back(self) -> None:
        task = partial(marking.send_back, self._desk.actor, self._marked(), self.reason.currentData())
        self._act(task, "Pinned and returned", "Pinned the marked ones of")

    def _plan(self) -> None:
        actor, dataset, query, marked = self._desk.actor, self._desk.dataset, self.criteria, self._marked()
        name = self.new_label.currentData()
        if dataset is None:
            return

        def hits(report: Report) -> Iterator[search.Found]:
            if not marked:
                return search.everything(actor, dataset, query, report)
            whole = search.found_in(actor, dataset, Criteria(), list(marked), report)
            return (replace(one, elements=tuple(one.document.pick(marked[one.item]))) for one in whole)

        def ask(plan: relabelling.Plan, _: Report) -> None:
            self._show_actions()
            if plan.targets:
                go = partial(self._act, partial(relabelling.carry_out, actor, dataset, plan), "Relabelled")
                confirm(self, "Relabel?", relabelling_summary(plan), "Relabel", go)
            else:
                self.news.setText(f"None of them can become “{name}”, or all have that label already.")

        self.acting.start(
            lambda report: relabelling.plan(actor, dataset, hits(report), name), ask, self._failed
        )
        self._show_actions()

    def _act(self, task: Callable[[Report], Batch], verb: str, verb_if_warned: str = "") -> None:
        def done(batch: Batch, report: Report) -> None:
            self.grid.marked = {key for key in self.grid.marked if key[0].name not in batch.done}
            said = verb_if_warned if verb_if_warned and report.findings else verb
            self.news.setText(f"{said} {counted(len(batch.done), 'item')}.")
            if report.findings:
                show_report(self, "Not all went through", self.news.text(), report.findings)
            self._desk.recount()
            self._search(keep_place=True)

        self.acting.start(task, done, self._failed)
        self._show_actions()

    def _failed(self, error: Exception, _: Report) -> None:
        self.news.setText(f"{explain(error)} What was done before stands.")
        self._desk.recount()
        self._search(keep_place=True)


def _fill(box: QComboBox, options: list[tuple[str, object]], *, keep: bool) -> None:
    refill(box, options, box.currentData() if keep else None)
