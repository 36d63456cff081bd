"""What History offers for a revision: comparing it with another version, and restoring it."""

from collections.abc import Callable, Sequence
from functools import partial

from annotators.core.document import Document
from annotators.core.editing import Editor
from app.desktop.bench.autosave import OpenItem
from app.desktop.bench.bench import Against, Bench, Past
from review.workflow import items, sources, versions
from review.workflow.versions import Version
from storage.records import Item


def title(version: Version) -> str:
    return "your draft" if version == "draft" else f"revision {version}"


def comparable(item: OpenItem) -> list[Version]:
    """Newest first."""
    found: list[Version] = [one.number for one in reversed(item.view.history.revisions)]
    return ["draft", *found] if found and item.has_draft else found


def look_at(bench: Bench, number: int) -> None:
    if (item := bench.item) is None:
        return

    def show(documents: list[Document], drawn_on: Item) -> None:
        earlier = ", on its earlier source" * (drawn_on.source != item.view.item.source)
        name = f"Revision {number} of {item.view.item.head}{earlier}"
        bench.look_back(Past(name, Editor(documents[0]), drawn_on=drawn_on))

    _load(bench, item, (number,), show)


def compare(bench: Bench, one: Version, other: Version) -> None:
    """Always from the older to the newer."""
    bench.leaving.emit()
    if (item := bench.item) is None:
        return
    view, (first, last) = item.view, sorted((one, other), key=lambda v: (v == "draft", v))
    hashes = {versions.source_of(view.history, view.item, version) for version in (first, last)}

    def show(documents: list[Document], drawn_on: Item) -> None:
        against = Against(documents[0], f"from {title(first)} to {title(last)}", len(hashes) > 1)
        name = f"{title(last).capitalize()} against {title(first)}"
        bench.look_back(Past(name, Editor(documents[1]), against=against, drawn_on=drawn_on))

    _load(bench, item, (first, last), show)


def offers_restoring(bench: Bench, number: int) -> bool:
    item = bench.item
    return bool(item and bench.task == "draw" and number < item.view.item.head and bench.desk.may("designer"))


def restore(bench: Bench, number: int) -> None:
    if (item := bench.item) is None:
        return

    def take(documents: list[Document], _: Item) -> None:
        view = item.view
        document = sources.carried_to_now(view.history, view.item, number, documents[0])
        if view.why_no_drawing and not bench.fixing:
            bench.told.emit(view.why_no_drawing)
        elif bench.busy or item.sent or bench.task != "draw":
            bench.told.emit("Nothing was restored, because the item is not open for drawing just now.")
        elif document == item.editor.document:
            bench.told.emit(f"There is nothing to restore: your work is as in revision {number}.")
        else:
            item.unlocked = True
            bench.look_back(None)
            item.editor.apply(document, (), restored=number, by_hand=False)
            replaced = versions.source_of(view.history, view.item, number) != view.item.source
            note = " It was drawn on a source that has since been replaced." * replaced
            bench.told.emit(f"Revision {number} is now your draft. Submit it, or undo.{note}")

    _load(bench, item, (number,), take)


def _load(
    bench: Bench, item: OpenItem, wanted: Sequence[Version], then: Callable[[list[Document], Item], None]
) -> None:
    """Gives the documents, and the item as the last of them was drawn on it."""
    view = item.view
    draft = view.dataset.labels.current(item.editor.document)
    stored = partial(items.revision_document, bench.desk.workspace, view.dataset, view.item)
    last = 0 if wanted[-1] == "draft" else wanted[-1]

    def load() -> tuple[list[Document], Item]:
        documents = [draft if version == "draft" else stored(version) for version in wanted]
        return documents, sources.as_drawn(bench.desk.workspace, view.dataset, view.history, view.item, last)

    bench.desk.worker.run(load, lambda found: then(*found) if bench.item is item else None)
