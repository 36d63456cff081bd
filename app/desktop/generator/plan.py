"""What the fields ask for, and the tiles that show it. All of this runs off the window's thread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal, NamedTuple, TypeAlias

from PIL import Image

from annotators.core.document import Document
from annotators.core.files.placing import file_and_page, load_source
from annotators.core.geometry import Point
from annotators.core.images import decode, displayable
from annotators.core.ink_sources import ink_of, rendering
from annotators.core.labels import colour_for
from annotators.core.report import Finding, Report
from annotators.core.samples import Sample
from annotators.degrade import suites
from annotators.degrade.models import Model, chosen, load_models
from annotators.degrade.recipe import Recipe, check_seed, title, unsuited
from annotators.degrade.samples import degrade
from annotators.degrade.symbols import SymbolTest, ideal
from app.desktop.generator.fields import Symbols
from app.wording import counted
from review.datasets import generated
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor
from storage.records import Item

Mode: TypeAlias = Literal["test", "suite", "copy"]
View: TypeAlias = Literal["several", "one", "models"]

_PER_PAGE: Final = {"several": 6, "one": 1, "models": 50}
_LARGEST_SIDE: Final = 1_400


@dataclass(frozen=True, slots=True)
class Plan:
    mode: Mode
    symbols: Symbols
    recipe: Recipe
    seed: int
    # Of a single test; empty for one that tells the recipe.
    name: str
    actor: Actor | None
    dataset: Dataset | None

    def tests(self, models: Sequence[Model]) -> list[SymbolTest]:
        wanted = self.symbols
        models = chosen(models, wanted.limit, wanted.tags)
        if self.mode == "suite":
            return suites.grec03(models, wanted.images, self.seed, wanted.size)
        name = self.name or suites.name_for(self.recipe, len(models))
        return [SymbolTest(name, models, self.recipe, wanted.images, self.seed, wanted.size)]


class Tile(NamedTuple):
    image: Image.Image
    caption: str
    # The truth's lines with their colours, as shares of the image's width and height.
    lines: tuple[tuple[str, tuple[Point, ...]], ...] = ()


class Shown(NamedTuple):
    tiles: list[Tile]
    page: int
    pages: int
    summary: str
    # What the result would be called.
    name: str
    # All that were read, whatever was chosen among them.
    models: Sequence[Model] = ()
    findings: Sequence[Finding] = ()


class Previewer:
    """Keeps the models and the list of items, so that a changed recipe shows at once. For one thread."""

    def __init__(self) -> None:
        self._models: dict[tuple[Path | None, Path | None], tuple[list[Model], list[Finding]]] = {}
        self._items: dict[int, list[Item]] = {}

    def shown(self, plan: Plan, view: View, page: int, report: Report) -> Shown:
        report.progress.check()
        if plan.mode == "copy" and plan.actor and plan.dataset:
            return self._copy(plan, plan.actor, plan.dataset, view, page)
        if (key := (plan.symbols.models, plan.symbols.examples)) not in self._models:
            self._models = {key: (load_models(*key, report), report.findings)}
        models, findings = self._models[key]
        tests = plan.tests(models)
        last, step = tests[-1], _PER_PAGE[view]
        total = len(last.models) if view == "models" else len(tests) if plan.mode == "suite" else last.count
        pages, tiles = math.ceil(total / step), []
        for at in range(total)[page % pages * step :][:step]:
            report.progress.check()
            if view == "models":
                tiles.append(Tile(decode(ideal(last.models[at], 256).png), last.models[at].name))
            else:
                tiles.append(
                    _symbol(tests[at], 0, True) if plan.mode == "suite" else _symbol(last, at, False)
                )
        name = "grec03" if plan.mode == "suite" else last.name
        return Shown(tiles, page % pages, pages, _summary(plan, tests), name, models, findings)

    def _copy(self, plan: Plan, actor: Actor, dataset: Dataset, view: View, page: int) -> Shown:
        check_seed(plan.seed)
        if dataset.id not in self._items:
            self._items[dataset.id] = generated.to_preview(actor, dataset)
        items = self._items[dataset.id]
        sample = generated.sample_of(actor.workspace, dataset, items[page % len(items)])
        copy = degrade(sample, dataset.domain, plan.recipe, plan.seed)
        tiles = [
            _item(one, dataset, what)
            for one, what in ((sample, "Validated"), (copy, "Copy"))[view == "one" :]
        ]
        summary = "Copies of the validated items, which keep their authors and validators."
        summary = " ".join([summary, *list(unsuited(dataset.domain).values())[:1]])
        return Shown(tiles, page % len(items), len(items), summary, f"{dataset.name}, {title(plan.recipe)}")


def _summary(plan: Plan, tests: Sequence[SymbolTest]) -> str:
    last = tests[-1]
    symbols, learnt = counted(len(last.models), "symbol"), sum(bool(model.spread) for model in last.models)
    how = f" Distortion is learnt from examples for {learnt:,} of them." if learnt else ""
    if plan.mode == "suite":
        images = counted(sum(test.count for test in tests), "image")
        ours = "The design is the contest’s; the images and the levels are not."
        return f"{counted(len(tests), 'test')} with {images} of {symbols}. {ours}{how}"
    files = "PNG and VEC" if last.has_vectors else "PNG only"
    return f"{counted(last.count, 'image')} of {symbols}: {title(last.recipe)}. {files}.{how}"


def _symbol(test: SymbolTest, number: int, name_test: bool) -> Tile:
    model = test.models[test.order()[number]]
    image = test.image(number, model)
    pose = f"{model.name}, {image.orientation_degrees:.0f}°, × {image.scale:.2f}"
    return Tile(decode(image.png), test.name if name_test else pose)


def _item(sample: Sample, dataset: Dataset, what: str) -> Tile:
    caption = f"{what}: {sample.name}"
    if dataset.rules.source == "ink" and (ink := ink_of(sample)):
        return Tile(rendering(ink), caption)
    size, document = (sample.width, sample.height), sample.document
    image = displayable(decode(load_source(sample) or b"", file_and_page(sample)[1], size=size))
    image.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
    lines = tuple(
        (
            dataset.labels.colour(element.label) if element.own_labels is None else colour_for(3),
            tuple((x / size[0], y / size[1]) for x, y in (*mark.points, *mark.points[: mark.closed])),
        )
        for element in (document.elements if document else ())
        for mark in element.marks(document or Document())
    )
    return Tile(image, caption, lines)
