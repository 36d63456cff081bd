"""What History offers for a revision: comparing it with another version, and restoring it."""

from collections.abc import Callable, Sequence
from functools import partial

from annotators.core.document import Document
from annotators.core.editing import Editor
from app.desktop.bench.autosave import OpenItem
from app.desktop.bench.bench import Against, Bench, Past
from review.workflow import items, versions
from review.workflow.versions import Version


def title(version: Version) -> str:
    return "your draft" if version == "draft" else f"revision {version}"


def comparable(item: OpenItem) -> list[Version]:
    """Newest first."""
    found: list[Version] = [one.number for one in reversed(item.view.history.revisions)]
    return ["draft", *found] if found and item.has_draft else found


def compare(bench: Bench, one: Version, other: Version) -> None:
    """Always from the older to the newer."""
    bench.leaving.emit()
    if (item := bench.item) is None:
        return
    view, (first, last) = item.view, sorted((one, other), key=lambda v: (v == "draft", v))
    sources = {versions.source_of(view.history, view.item, version) for version in (first, last)}

    def show(documents: list[Document]) -> None:
        against = Against(documents[0], f"from {title(first)} to {title(last)}", len(sources) > 1)
        name = f"{title(last).capitalize()} against {title(first)}"
        bench.look_back(Past(name, Editor(documents[1]), against=against))

    _load(bench, item, (first, last), show)


def offers_restoring(bench: Bench, number: int) -> bool:
    item = bench.item
    return bool(
        item and bench.task == "draw" and number < item.view.item.head and bench.desk.holds("designer")
    )


def restore(bench: Bench, number: int) -> None:
    if (item := bench.item) is None:
        return

    def take(documents: list[Document]) -> None:
        view = item.view
        if view.why_no_drawing and not bench.fixing:
            bench.told.emit(view.why_no_drawing)
        elif bench.busy or item.sent or bench.task != "draw":
            bench.told.emit("Nothing was restored, because the item is not open for drawing just now.")
        elif documents[0] == item.editor.document:
            bench.told.emit(f"There is nothing to restore: your work is as in revision {number}.")
        else:
            item.unlocked = True
            bench.look_back(None)
            item.editor.apply(documents[0], (), restored=number)
            replaced = versions.source_of(view.history, view.item, number) != view.item.source
            note = " It was drawn on a source that has since been replaced." * replaced
            bench.told.emit(f"Revision {number} is now your draft. Submit it, or undo.{note}")

    _load(bench, item, (number,), take)


def _load(
    bench: Bench, item: OpenItem, wanted: Sequence[Version], then: Callable[[list[Document]], None]
) -> None:
    view = item.view
    draft = view.dataset.labels.current(item.editor.document)
    stored = partial(items.revision_document, bench.desk.workspace, view.dataset, view.item)
    bench.desk.worker.run(
        lambda: [draft if version == "draft" else stored(version) for version in wanted],
        lambda documents: then(documents) if bench.item is item else None,
    )
