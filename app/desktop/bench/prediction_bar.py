"""The strip over an item that a model has predicted, or whose source was replaced."""

from PySide6.QtWidgets import QCheckBox, QFrame, QLabel

from annotators.canvas.parts import ElidedLabel, row, set_tone, styled
from annotators.core import suggestions
from annotators.core.geometry import Matrix
from app.desktop.bench.autosave import OpenItem
from app.desktop.bench.bench import Bench
from app.desktop.commands import Commands
from app.desktop.icons import set_icon
from app.desktop.settings import Settings
from app.desktop.widgets import Offer, Offers
from review.workflow import sources
from storage.predictions import PREDICTED

_SWITCH = "least_confident"


class PredictionBar(QFrame):
    """It stays for as long as the item does, so that the image never moves under a pen."""

    def __init__(self, bench: Bench, commands: Commands, settings: Settings) -> None:
        super().__init__()
        self._bench, self._commands, self._settings = bench, commands, settings
        self._icon, self.text, self._offers = QLabel(), ElidedLabel(role=""), Offers()
        self.order = QCheckBox("Least confident first")
        self.order.clicked.connect(commands[_SWITCH].trigger)
        layout = row(self._icon, self.text, self._offers, self.order, margins=(12, 3, 12, 3))
        layout.setStretchFactor(self.text, 1)
        styled(self, "banner").setLayout(layout)
        self.setMinimumHeight(38)
        self.hide()
        commands.bind(_SWITCH, self._follow_switch)
        bench.changed.connect(self._refresh)
        bench.edited.connect(self._follow_edit)
        if commands[_SWITCH].isChecked():
            self._follow_switch()

    def _follow_switch(self) -> None:
        on = self._settings.switches[_SWITCH] = self._commands[_SWITCH].isChecked()
        self.order.setChecked(on)
        self._bench.set_least_confident(on)

    def _follow_edit(self, change: object) -> None:
        item = self._bench.item
        if change and (not self.isHidden() or (item and item.is_on_earlier_source)):
            self._refresh()

    def _refresh(self) -> None:
        bench, item = self._bench, self._bench.item
        if item is None or bench.task != "draw" or not bench.shows_own_work:
            self.hide()
            return
        view = item.view
        origin = view.history.revisions[-1].origin if view.history.revisions else ""
        predicted, carried, outrun = origin == PREDICTED, origin == sources.CARRIED, item.is_on_earlier_source
        if outrun:
            self._tell_of_source(item)
        elif predicted:
            self._tell_of_prediction(item)
        elif carried:
            text = "The image was replaced, and the shapes were scaled or turned. Check them against it."
            self._present("image-sync-outline", "info", text, [])
        self.order.setVisible(predicted and not outrun)
        self.setVisible(predicted or carried or outrun)

    def _tell_of_prediction(self, item: OpenItem) -> None:
        model = next((one.suggested_by for one in item.view.document.elements), "a model")
        waiting = [one for one in item.editor.document.elements if one.pending]
        lowest = suggestions.lowest_confidence(waiting)
        text = f"{len(waiting):,} to check" if waiting else "all checked"
        text += "" if lowest is None else f", confidence down to {lowest:.2f}"
        offers: list[Offer] = []
        for action in item.view.dataset.rules.actions if waiting and self._bench.editable else ():
            if action.run in (suggestions.accept, suggestions.dismiss):
                command_id = f"{item.view.dataset.domain}.{action.name}"
                verb = self._commands.with_key(action.title.split()[0], command_id)
                offers.append((verb, self._commands[command_id].trigger))
        self._present("robot-outline", "info", f"Predicted by {model}: {text}.", offers)

    def _tell_of_source(self, item: OpenItem) -> None:
        def settle(*, carry: bool) -> None:
            if carry:
                item.carry_to_source()
            else:
                item.adopt_source()
            self._bench.autosave.touch(item)
            self._refresh()

        offers: list[Offer] = [("It fits", lambda: settle(carry=False))]
        changes = sources.replaced_since(item.view.history, item.view.item, item.drawn_on)
        if any(change.matrix != Matrix() for change in changes):
            offers.insert(0, ("Scale and turn it too", lambda: settle(carry=True)))
        text = "Your draft was drawn on a source that has since been replaced."
        self._present("image-sync-outline", "warn", text, offers if self._bench.editable else [])

    def _present(self, icon: str, tone: str, text: str, offers: list[Offer]) -> None:
        set_tone(self, tone)
        set_icon(self._icon, icon, tone)
        self.text.setText(text)
        self._offers.set_offers(offers)
