"""The item's threads. It takes room only while there are some."""

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtWidgets import QFrame, QTextBrowser

from annotators.canvas.parts import column, label, row, styled
from app.desktop.bench.bench import Bench
from app.desktop.bench.pins import Pins
from app.desktop.theme import colour, shaded
from review.workflow import comments
from review.workflow.items import ItemView
from review.workflow.threads import Thread


class PinsPanel(QFrame):
    reply_wanted = Signal(object)

    def __init__(self, bench: Bench, pins: Pins) -> None:
        super().__init__()
        self._bench, self._pins = bench, pins
        self._shown, self._scrolled_to = "", 0
        self._title, self.text = label(role="section"), QTextBrowser()
        self.text.setAccessibleName("Comments")
        self.text.setOpenLinks(False)
        self.text.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text.anchorClicked.connect(self._act)
        styled(self, "side").setLayout(column(row(self._title, margins=(12, 8, 8, 2)), self.text, spacing=0))
        pins.changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        item, pins = self._bench.item, self._pins
        self.setVisible(bool(pins.threads))
        self._title.setText(f"Comments, {len(pins.open)} open" if pins.open else "Comments")
        text = "".join(self._thread(item.view, one) for one in pins.threads) if item else ""
        if text != self._shown:
            self._shown, bar = text, self.text.verticalScrollBar()
            scrolled = bar.value()
            self.text.setHtml(f"<table width='100%' cellspacing='0' cellpadding='7'>{text}</table>")
            bar.setValue(scrolled)
        if (number := pins.current.number if pins.current else 0) != self._scrolled_to:
            self._scrolled_to = number
            self.text.scrollToAnchor(f"pin{number}")

    def _thread(self, view: ItemView, thread: Thread) -> str:
        def said(member_id: int, deed: str, text: str) -> str:
            member = view.members.get(member_id, view.me)
            return shaded("muted", member.name + deed + (": " if text else "")) + shaded("text", text)

        number, tone = thread.number, "bad" if thread.is_open else "muted"
        title = _link("show", number, f"{number}. {thread.title or 'Comment'}", tone)
        lines = [f"<a name='pin{number}'></a><b>{title}</b>", said(thread.pin.member_id, "", thread.pin.text)]
        if not thread.pin.text and thread.later and thread.later[0].member_id == thread.pin.member_id:
            lines.pop()
        deeds = {
            "resolve": " took it back" if thread.taken_back else " resolved it",
            "unresolve": " reopened it",
        }
        lines += [said(one.member_id, deeds.get(one.kind, ""), one.text) for one in thread.later]
        if self._pins.may_comment:
            turn = ("resolve", "Resolve") if thread.is_open else ("reopen", "Reopen")
            lines.append(f"{_link('reply', number, 'Reply')} &nbsp; {_link(turn[0], number, turn[1])}")
        ground = colour("selected" if thread is self._pins.current else "surface").name()
        return f"<tr><td bgcolor='{ground}'>{'<br>'.join(lines)}</td></tr>"

    def _act(self, url: QUrl) -> None:
        thread = self._pins.threads[int(url.path()) - 1]
        match url.scheme():
            case "show":
                self._pins.go_to(thread)
            case "reply":
                self.reply_wanted.emit(thread)
            case "resolve":
                self._pins.post(comments.resolve(thread))
            case "reopen":
                self._pins.post(comments.reopen(thread))


def _link(deed: str, number: int, text: str, tone: str = "accent") -> str:
    return f"<a href='{deed}:{number}' style='text-decoration: none'>{shaded(tone, text)}</a>"
