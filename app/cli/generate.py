"""generate: graded symbol tests, generated datasets and degraded copies."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Final, Literal

from cyclopts import Parameter

from annotators.core.errors import InputError
from annotators.core.report import Report
from annotators.degrade import recipe as recipes
from annotators.degrade import suites
from annotators.degrade.models import Model, chosen, load_models
from annotators.degrade.recipe import Recipe
from annotators.degrade.symbols import DEFAULT_SIZE, SymbolTest
from app.cli.common import NO_OPTIONS, Common, UsageError, followed, table
from app.cli.options import known_format
from app.wording import written_summary
from app.wording_generated import dataset_summary, tests_summary
from review.datasets import generated, generated_files
from review.workflow import datasets


@Parameter(name="*", group="Degradation")
@dataclass(frozen=True)
class Degradation:
    rotation: Annotated[
        str | None, Parameter(help="Degrees clockwise: 90, or a range as -10..10.", allow_leading_hyphen=True)
    ] = None
    scale: Annotated[str | None, Parameter(help="A factor, or a range as 0.5..1.2.")] = None
    resolution: Annotated[str | None, Parameter(help="What is left of each side's pixels: 50%.")] = None
    noise: Annotated[
        str | None, Parameter(help="A level from 1 to 9, or Kanungo's alpha0,alpha,beta0,beta,eta,closing.")
    ] = None
    distortion: Annotated[str | None, Parameter(help="A level from 1 to 3, or a share of the size: 3%.")] = (
        None
    )
    missing: Annotated[str | None, Parameter(help="The share of primitives to leave out: 10%.")] = None
    extra: Annotated[str | None, Parameter(help="The share of primitives to add: 10%.")] = None

    def recipe(self) -> Recipe:
        distortion = (self.distortion or "0").strip()
        try:
            recipe = Recipe(
                _range(self.rotation or "0", "--rotation"),
                _range(self.scale or "1", "--scale"),
                _share(self.resolution or "1", "--resolution"),
                recipes.noise_from(self.noise or "0"),
                recipes.distortion_level(int(distortion))
                if distortion.isdecimal()
                else _share(distortion, "--distortion"),
                _share(self.missing or "0", "--missing"),
                _share(self.extra or "0", "--extra"),
            )
            recipes.check(recipe)
        except InputError as error:
            raise UsageError(str(error)) from error
        return recipe


@Parameter(name="*", group="Symbols")
@dataclass(frozen=True)
class Symbols:
    models: Annotated[
        Path | None, Parameter(help="A folder or zip of VEC, SVG or raster models, in place of our 50.")
    ] = None
    examples: Annotated[
        Path | None, Parameter(help="Drawings to learn distortion from, in folders named as the models.")
    ] = None
    tag: Annotated[tuple[str, ...], Parameter(help="Only models with this tag: domain=electronic.")] = ()
    symbols: Annotated[int | None, Parameter(help="Only the first so many models.")] = None
    per_test: Annotated[int | None, Parameter(help="Images in each test; 100 unless told.")] = None
    size: Annotated[int | None, Parameter(help="An image's side in pixels; 512 unless told.")] = None
    name: Annotated[str | None, Parameter(help="Of a single test. By default it tells the recipe.")] = None
    workers: Annotated[int | None, Parameter(help="Processes that write files; all cores unless told.")] = (
        None
    )

    def loaded(self, report: Report) -> list[Model]:
        return chosen(load_models(self.models, self.examples, report), self.symbols, self.tag)


_IDEAL: Final = Degradation()
_LIBRARY: Final = Symbols()


def generate(
    out: Path | None = None,
    /,
    *,
    suite: Literal["grec03"] | None = None,
    dataset: str | None = None,
    into: str | None = None,
    seed: int = 0,
    format: str | None = None,
    list_models: bool = False,
    degradation: Degradation = _IDEAL,
    symbols: Symbols = _LIBRARY,
    common: Common = NO_OPTIONS,
) -> int:
    """Make a symbol test, a suite of them, or a degraded copy of a dataset's validated items.

    Parameters
    ----------
    out
        A new or empty folder, or a .zip. Symbol tests need no workspace.
    suite
        The 72 tests of the GREC'03 design, with our own symbols and levels.
    dataset
        Degrade this dataset's validated items, in place of symbols.
    into
        Make a dataset of this name, in place of OUT.
    seed
        The same seed gives the same files. Keep it secret if the truth is.
    format
        Of a degraded copy in OUT; xml unless told.
    list_models
        Only list the models with their tags.
    """
    if list_models:
        return _list(symbols, common)
    if (out is None) == (into is None):
        raise UsageError("Give either a folder to write to, or --into DATASET.")
    if format is not None and not (dataset and out):
        raise UsageError("--format applies only to a degraded copy that is written to a folder.")
    if symbols.workers is not None and symbols.workers < 1:
        raise UsageError("--workers must be at least 1.")
    recipe = degradation.recipe()
    if suite:
        given = [*_given(degradation), *_given(symbols, "name")]
        _refuse([*given, *["--dataset"] * (dataset is not None), *["--into"] * (into is not None)], "--suite")
    if dataset is not None:
        _refuse(_given(symbols), "--dataset")
        return _degrade(dataset, out, into or "", known_format(format or "xml"), recipe, seed, common)
    count = suites.DEFAULT_COUNT if symbols.per_test is None else symbols.per_test
    size = DEFAULT_SIZE if symbols.size is None else symbols.size
    with followed() as report:
        models = symbols.loaded(report)
        if suite:
            tests = suites.grec03(models, count, seed, size)
        else:
            name = symbols.name or suites.name_for(recipe, len(models))
            tests = [SymbolTest(name, models, recipe, count, seed, size)]
        if out is None:
            with common.actor() as actor:
                outcome = generated.generate_dataset(actor, into or "", tests[0], report)
        else:
            suites.write_tests(suite or tests[0].name, tests, out, report, symbols.workers)
    if out is None:
        return _finish_dataset(outcome, recipe, seed, common, report)
    listed = [{**suites.listed(test), "images": test.count} for test in tests]
    value = {"out": str(out), "seed": seed, "images": report.items_written, "tests": listed}
    return common.finish(tests_summary(tests, out), value, report)


def _degrade(
    name: str, out: Path | None, into: str, format_key: str, recipe: Recipe, seed: int, common: Common
) -> int:
    if recipe == Recipe():
        raise UsageError("Say how to degrade it, as with --noise 3 or --rotation -5..5.")
    if out is None:
        with common.actor() as actor, followed() as report:
            dataset = datasets.named(actor.workspace, name)
            outcome = generated.degrade_dataset(actor, dataset, into, recipe, seed, report)
        return _finish_dataset(outcome, recipe, seed, common, report)
    with common.workspace() as workspace, followed() as report:
        dataset = datasets.named(workspace, name)
        generated_files.write_degraded(workspace, dataset, out, format_key, recipe, seed, report)
    value = {"out": str(out), "format": format_key, "items": report.items_written, "seed": seed}
    return common.finish(
        written_summary(report, out), {**value, "recipe": recipes.recipe_json(recipe)}, report
    )


def _finish_dataset(
    outcome: generated.Outcome, recipe: Recipe, seed: int, common: Common, report: Report
) -> int:
    value = {
        "dataset": outcome.dataset.name,
        "added": outcome.added,
        "present": outcome.present,
        "seed": seed,
    }
    return common.finish(dataset_summary(outcome), {**value, "recipe": recipes.recipe_json(recipe)}, report)


def _list(symbols: Symbols, common: Common) -> int:
    with followed() as report:
        models = symbols.loaded(report)
    listed = [
        {
            "name": model.name,
            "tags": {tag.name: tag.value for tag in model.tags},
            "vector": bool(model.figure),
            "examples": model.spread.examples if model.spread else 0,
        }
        for model in models
    ]
    return common.finish(table([[model.name, model.about] for model in models]), {"models": listed}, report)


def _given(options: Degradation | Symbols, *among: str) -> list[str]:
    found = (one.name for one in fields(options) if getattr(options, one.name) != one.default)
    return [f"--{name.replace('_', '-')}" for name in found if name in among or not among]


def _refuse(flags: list[str], other: str) -> None:
    if flags:
        raise UsageError(f"{flags[0]} does not go with {other}.")


def _range(text: str, flag: str) -> tuple[float, float]:
    low, dots, high = text.partition("..")
    try:
        # "1...5" could be 1 to 0.5 or 1 to 5.
        if not high.startswith("."):
            return float(low), float(high if dots else low)
    except ValueError:
        pass
    raise UsageError(f"{flag} takes a number, or a range such as 0.5..2, not “{text}”.")


def _share(text: str, flag: str) -> float:
    try:
        return round(float(text.strip().removesuffix("%")) / (100 if "%" in text else 1), 10)
    except ValueError:
        raise UsageError(f"{flag} takes a share such as 10% or 0.1, not “{text}”.") from None
