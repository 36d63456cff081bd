"""The strip over an item that awaits adjudication, and the way into the view."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame

from annotators.canvas.parts import label, row, set_tone, styled
from annotators.core.document import Document
from app.desktop.bench.autosave import OpenItem
from app.desktop.bench.bench import Bench
from app.desktop.widgets import Offer, Offers, confirm, icon_label

if TYPE_CHECKING:
    from app.desktop.adjudication.overlay import Figures
    from review.quality.adjudication import Case


class AdjudicationStrip(QFrame):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self.text, self._offers = label(wrap=True), Offers()
        layout = row(icon_label("scale-balance", "warn"), self.text, self._offers, margins=(12, 5, 8, 5))
        layout.setStretchFactor(self.text, 1)
        styled(self, "banner").setLayout(layout)
        set_tone(self, "warn")
        self.setMinimumHeight(36)
        self.hide()
        bench.changed.connect(self._refresh)
        bench.saving_changed.connect(self._refresh)

    def _refresh(self) -> None:
        bench, item = self._bench, self._bench.item
        shown = bool(item and item.view.listed.disputed and not (bench.past or item.sent))
        self.setVisible(shown)
        if not (item and shown):
            return
        from review.quality.adjudication import why_not

        why = why_not(item.view)
        offers: list[Offer] = [] if why else [("Adjudicate…", partial(self._open, item))]
        text = f"A second designer drew this blind, and disagrees. {why}".strip()
        if not why and bench.shows_own_work and not item.is_stale and item.has_draft:
            text = "This awaits adjudication. An ordinary submission of your draft does not settle it."
            offers.insert(0, ("Submit as adjudication", partial(self._confirm_draft, item)))
        self.text.setText(text)
        self._offers.set_offers(offers)

    def _open(self, item: OpenItem) -> None:
        from app.desktop.adjudication.dialog import AdjudicationDialog
        from app.desktop.adjudication.overlay import Figures
        from review.quality.adjudication import case_of

        bench, actor, item_id = self._bench, self._bench.desk.actor, item.view.item.id

        def load() -> "tuple[Case, Figures]":
            case = case_of(actor, item_id)
            return case, Figures(case)

        def arrive(loaded: "tuple[Case, Figures]") -> None:
            bench.set_busy(False)
            if bench.item is item:
                correct = partial(self._take_up, item, loaded[0].view.item.head)
                AdjudicationDialog(self, bench, *loaded, correct).open()

        if not bench.busy:
            bench.set_busy(True)
            bench.autosave.save()
            bench.desk.worker.run(load, arrive, self._fail)

    def _take_up(self, item: OpenItem, base: int, document: Document) -> None:
        # The bench may have been given a fresh view of the item meanwhile.
        item = self._bench.autosave.known(item.view.item.id) or item
        item.base, item.unlocked = base, True
        item.editor.apply(document)
        self._bench.notify()
        if not item.has_draft:
            self._bench.told.emit(
                "The result equals this revision. Correct it, then submit it as adjudication."
            )

    def _confirm_draft(self, item: OpenItem) -> None:
        from review.quality.adjudication import consequences

        detail = " ".join(consequences(item.view))
        confirm(self, "Settle it with your draft?", detail, "Submit", partial(self._submit_draft, item))

    def _submit_draft(self, item: OpenItem) -> None:
        from review.quality.adjudication import settle

        bench = self._bench
        if bench.busy or bench.item is not item:
            return
        bench.set_busy(True)
        work, autosave = item.work(), bench.autosave

        def done(_: object) -> None:
            item.continue_after(work)
            autosave.settle(item, work.serial)
            item.drop_journal()
            bench.told.emit(f"Adjudicated {item.view.item.name}. It waits for review.")
            bench.hold_until_loaded()
            bench.desk.recount()

        autosave.save()
        bench.desk.worker.run(partial(settle, bench.desk.actor, work), done, self._fail)

    def _fail(self, error: Exception) -> None:
        self._bench.set_busy(False)
        self._bench.desk.report(error)
        self._bench.refresh()
