"""What the symbols and relations say, typeset beside what the file says."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from annotators.canvas.panel import Host
from annotators.canvas.parts import column, frame, label, row, set_tone
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.ink import Ink
from annotators.domains.ink.elements import KEPT_LAYOUT, Relation, Symbol, ungrouped
from annotators.domains.ink.look import colour_of
from annotators.domains.ink.panel.formula import Formula

if TYPE_CHECKING:
    from annotators.domains.ink.typeset import Typeset


class _Set(NamedTuple):
    ours: "Typeset | None"
    problem: str
    latex: str
    theirs: "Typeset | None"
    agrees: bool | None


_BLANK = _Set(None, "", "", None, None)


@lru_cache(maxsize=1)
def _set_latex(latex: str) -> "Typeset | None":
    """The file's own, which no edit changes."""
    from annotators.domains.ink.typeset import typeset_latex

    return typeset_latex(latex)


def _set(document: Document, ink: Ink) -> _Set:
    from annotators.domains.ink.latex import agrees, to_latex
    from annotators.domains.ink.typeset import typeset

    ours, problem = None, "The expression appears here as you name its symbols."
    try:
        ours = typeset(document)
    except InputError as error:
        problem = error.message
    symbols = document.of_kind(Symbol)
    # Half-done work differs from the file as a matter of course.
    begun = bool(document.of_kind(Relation)) or (len(symbols) == 1 and not ungrouped(document, ink))
    verdict = agrees(document, ink.latex) if begun else None
    # Relations cannot express a matrix, so their LaTeX would be a heap of symbols.
    latex = "" if KEPT_LAYOUT in document.properties else to_latex(document)
    return _Set(ours, problem, latex, _set_latex(ink.latex), verdict)


class Reading(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._shown: tuple[Document | None, Ink | None] = (None, None)
        self.ours, self.theirs = Formula(host, "Typeset"), Formula(host, "The file’s LaTeX, typeset")
        self.latex, self.file_latex = _code("LaTeX"), _code("The file’s LaTeX")
        self.verdict = label(role="chip")
        self.verdict.setFixedHeight(22)
        heads = [label(text, "section") for text in ("As annotated", "The file’s LaTeX")]
        for head in heads:
            head.setFixedHeight(22)
        left = column(heads[0], self.ours, self.latex, spacing=2)
        right = column(row(heads[1], None, self.verdict), self.theirs, self.file_latex, spacing=2)
        left.setStretchFactor(self.ours, 1)
        right.setStretchFactor(self.theirs, 1)
        self._file = frame(right)
        layout = row(left, self._file, spacing=24)
        layout.setStretchFactor(left, 1)
        layout.setStretchFactor(self._file, 1)
        self.setLayout(layout)
        self.ours.clicked.connect(self._select)
        self.verdict.hide()

    def refresh(self) -> None:
        editor, ink = self._host.canvas.editor, self._host.canvas.ink
        document = editor.document
        if ink is not self._shown[1]:
            self._present(_BLANK)
            self._file.setVisible(bool(ink and ink.latex))
            _show(self.file_latex, ink.latex if ink else "")
        if ink is not self._shown[1] or document is not self._shown[0]:
            self._shown = (document, ink)
            self._host.work("typeset", lambda: _set(document, ink) if ink else _BLANK, self._present)
        if ink:
            ends = (end for element in editor.selected for end in element.ends)
            colours = {symbol.id: colour_of(symbol, ink) for symbol in document.of_kind(Symbol)}
            self.ours.mark(colours, editor.selection.union(ends))

    def _present(self, outcome: _Set) -> None:
        self.ours.present(outcome.ours, outcome.problem)
        self.theirs.present(outcome.theirs, "It cannot be typeset." if outcome.problem else "")
        _show(self.latex, outcome.latex)
        self.verdict.setVisible(outcome.agrees is not None)
        self.verdict.setText("Agrees" if outcome.agrees else "Differs")
        set_tone(self.verdict, "good" if outcome.agrees else "warn")

    def _select(self, symbol_id: str) -> None:
        canvas = self._host.canvas
        canvas.setFocus()
        canvas.editor.select([symbol_id])
        if bounds := canvas.bounds_of([symbol_id]):
            canvas.reveal(bounds)


def _code(name: str) -> QLineEdit:
    """Text that can be copied."""
    field = QLineEdit(readOnly=True, alignment=Qt.AlignmentFlag.AlignCenter, maxLength=1_000_000)
    field.setAccessibleName(name)
    field.setProperty("role", "code")
    return field


def _show(field: QLineEdit, text: str) -> None:
    field.setText(" ".join(text.split()))
    field.setCursorPosition(0)
