"""Generated datasets: symbols made from models, and degraded copies of validated work.

Running the same request again adds what is missing, so one that was stopped can be completed.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Final, NamedTuple

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.degrade.recipe import Recipe, check, check_seed, levels, recipe_from, recipe_json
from annotators.degrade.samples import degrade
from annotators.degrade.symbols import SymbolTest, labels_of, samples_of
from annotators.degrade.workers import images_of
from review.datasets import recipe_storing
from review.datasets.import_loading import Loaded, batches
from review.workflow import datasets, guidelines, recipes
from review.workflow.datasets import Dataset
from review.workflow.items import document_at
from review.workflow.workspace import Actor, Workspace, clean_name
from storage import attempts, blobs, bulk, history, items, tags
from storage.items import NewItem
from storage.records import Item, RecipeRow
from storage.store import Transaction

# Raise it when the same steps come to give other images.
STEPS_VERSION: Final = 1


class Origin(NamedTuple):
    # Of the dataset that it is a copy of.
    dataset_id: int | None
    degradation: Mapping[str, float]
    models: int


@dataclass(frozen=True, slots=True)
class Outcome:
    dataset: Dataset
    added: int
    # From an earlier run.
    present: int


def origin_of(workspace: Workspace, dataset_id: int) -> Origin:
    """A dataset that was not generated has no original, no degradation and no models."""
    with workspace.store.reading() as tx:
        rows = _recipes(tx, dataset_id) if "generated" in items.counts(tx, dataset_id) else ()
        if (row := next((row for _, row in rows if row), None)) is None:
            return Origin(None, {}, 0)
        recipe = recipes.read(row)
    original = datasets.find(workspace, recipe.original.dataset) if recipe.original else None
    steps = recipe.steps
    degradation = levels(recipe_from(steps.get("recipe", {})))
    return Origin(original.id if original else None, degradation, int(steps.get("models", 0)))


def _recipes(tx: Transaction, dataset_id: int) -> Iterator[tuple[Item, RecipeRow | None]]:
    for batch in items.batches(tx, dataset_id):
        recorded = history.of_items(tx, [item.id for item in batch if item.state == "generated"])
        yield from ((item, recorded[item.id].recipe if item.id in recorded else None) for item in batch)


def generate_dataset(actor: Actor, name: str, test: SymbolTest, report: Report) -> Outcome:
    listed = "".join(f"{model.name}\n{model.sha256}\n" for model in test.models)
    steps = {
        **_steps(test.recipe, test.seed),
        "test": test.name,
        "images": test.count,
        "size": test.size,
        "models": len(test.models),
        "models_sha256": hashlib.sha256(listed.encode()).hexdigest(),
        "learnt_from_examples": sum(model.spread is not None for model in test.models),
    }
    present = _present(actor, name, steps, None)
    create = partial(datasets.create, actor, name, "boxes", labels=labels_of(test.models))
    report.progress.begin("Making images", max(test.count - len(present), 0))
    with closing(images_of([test], report.progress)) as images:
        wanted = (sample for sample in samples_of(test, images) if sample.name not in present)
        return _store(actor, name, create, wanted, steps, {}, len(present), report)


def degrade_dataset(
    actor: Actor, dataset: Dataset, name: str, recipe: Recipe, seed: int, report: Report
) -> Outcome:
    """The copies keep their originals' authors, validators, tags and splits."""
    check(recipe, dataset.domain)
    steps, workspace = _steps(recipe, seed), actor.workspace
    present = _present(actor, name, steps, dataset)
    copied = set(present.values())
    wanted = [item for item in validated(workspace, dataset) if item.id not in copied]
    pool, originals = PngNames(present), dict[str, Item]()
    pictures = workspace.store.at_once(lambda tx: guidelines.pictures(tx, dataset.id, dataset.guideline))
    create = partial(
        datasets.create,
        *(actor, name, dataset.domain),
        quorum=dataset.quorum,
        labels=dataset.labels,
        guideline=dataset.guideline,
        licence=dataset.licence,
        pictures=pictures,
    )

    def copies() -> Iterator[Sample]:
        for item in wanted:
            if copy := copy_of(sample_of(workspace, dataset, item), dataset.domain, recipe, seed, report):
                copy = replace(copy, name=pool.take(copy.name))
                originals[copy.name] = item
                yield copy

    report.progress.begin("Degrading", len(wanted))
    return _store(actor, name, create, copies(), steps, originals, len(present), report)


def _steps(recipe: Recipe, seed: int) -> dict[str, Any]:
    check_seed(seed)
    return {"version": STEPS_VERSION, "seed": seed, "recipe": recipe_json(recipe)}


def validated(workspace: Workspace, dataset: Dataset) -> list[Item]:
    with workspace.store.reading() as tx:
        every = (item for batch in items.batches(tx, dataset.id) for item in batch)
        found = [i for i in every if i.state == "validated" and not i.archived and i.source != blobs.PURGED]
    if not found:
        raise InputError("It has no validated items, and only those can be copied degraded.", dataset.name)
    return found


def to_preview(actor: Actor, dataset: Dataset) -> list[Item]:
    """Without the items that the member is drawing blind."""
    served = {one.name for one in actor.at_once(lambda tx: attempts.pending(tx, dataset.id, actor.member_id))}
    if not (found := [item for item in validated(actor.workspace, dataset) if item.name not in served]):
        raise InputError("It has no validated item that can be shown.", dataset.name)
    return found


def sample_of(workspace: Workspace, dataset: Dataset, item: Item) -> Sample:
    document = workspace.store.at_once(lambda tx: document_at(tx, dataset, item, item.head))
    source = Source(partial(workspace.source_bytes, item.source), item.page)
    return Sample(item.name, item.width, item.height, document, source)


def copy_of(sample: Sample, domain: str, recipe: Recipe, seed: int, report: Report) -> Sample | None:
    report.progress.check()
    try:
        if not (sample.document and sample.document.answer == "unusable"):
            return degrade(sample, domain, recipe, seed)
        report.tally(sample.name, "Left out, since it is marked unusable.")
    except InputError as error:
        report.error(sample.name, f"Left out. {error.message}")
    return None


class PngNames:
    """a.jpg and a.tif would both become a.png."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._pool = names.NamePool((), taken=[names.without_suffix(name) for name in taken])

    def take(self, name: str) -> str:
        stem = names.without_suffix(name)
        return self._pool.take(stem) + name[len(stem) :]


def _present(
    actor: Actor, name: str, steps: Mapping[str, Any], source: Dataset | None
) -> dict[str, int | None]:
    """The items that an earlier run made, each with its original. Refuses before any work is done."""
    dataset = datasets.find(actor.workspace, clean_name(name, "A dataset"))
    with actor.reading() as tx:
        actor.require(tx, "contributor")
        actor.require(tx, "designer")
        rows = list(_recipes(tx, dataset.id)) if dataset else []
    first = recipes.read(rows[0][1]) if rows and rows[0][1] else None
    same = first and (first.steps, first.original and first.original.dataset) == (
        steps,
        source and source.name,
    )
    if dataset and not same:
        raise InputError(
            "There is a dataset of this name that was made in another way. Choose a new name.", name
        )
    if dataset and source and not all(dataset.labels.get(label.name) for label in source.labels):
        raise InputError(
            "The original has other labels by now, so this copy cannot grow. Choose a new name.", name
        )
    return {item.name: row.from_item if row else None for item, row in rows}


def _store(
    actor: Actor,
    name: str,
    create: Callable[[], Dataset],
    samples: Iterable[Sample],
    steps: Mapping[str, Any],
    originals: Mapping[str, Item],
    present: int,
    report: Report,
) -> Outcome:
    dataset, added = datasets.find(actor.workspace, name) if present else None, 0
    for batch in batches(Collection("", samples), report):
        dataset = dataset or create()
        with actor.writing(dataset.name) as tx:
            added += _write(tx, actor, dataset, batch, steps, originals, report)
    if dataset is None:
        why = "".join(f" {finding}" for finding in report.findings[:1])
        raise InputError(f"No item could be made.{why}", name)
    return Outcome(datasets.named(actor.workspace, name), added, present)


def _write(
    tx: Transaction,
    actor: Actor,
    dataset: Dataset,
    batch: list[Loaded],
    steps: Mapping[str, Any],
    originals: Mapping[str, Item],
    report: Report,
) -> int:
    kept = []
    for one in batch:
        was = originals.get(one.sample.name)
        if was and _standing(items.get(tx, was.id)) != _standing(was):
            report.tally(was.name, "Left out, since it was reopened or changed meanwhile.")
        else:
            kept.append(one)
    dataset = datasets.load(tx, dataset.id)
    bulk.expect_many_rows(tx)
    blobs.put(tx, {one.sha256: one.data for one in kept})
    new = [NewItem(s.name, sha256, 0, s.width, s.height) for s, sha256, *_ in kept]
    items.insert(tx, dataset.id, actor.member_id, new)
    stored = items.named(tx, dataset.id, [one.name for one in new])
    tagged = tags.of_items(tx, [originals[name].id for name in stored if name in originals])
    for sample, *_ in kept:
        item, was = stored[sample.name], originals.get(sample.name)
        recipe_storing.store(tx, actor, dataset, item, sample.document or Document(), steps, was)
        for tag, value in tagged.get(was.id, ()) if was else ():
            tags.put(tx, tag, {item.id: value})
    return len(kept)


def _standing(item: Item) -> tuple[object, ...]:
    return item.state, item.head, item.round, item.source
