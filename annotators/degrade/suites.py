"""The design of the GREC'03 contest, and tests as the files that such a contest hands out."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice, product
from pathlib import Path
from typing import Final

from lxml import etree
from msgspec.structs import asdict

from annotators.core.files.decoding import Node
from annotators.core.files.encoding import json_bytes, xml_bytes
from annotators.core.files.output import Output, open_output
from annotators.core.labels import Tag
from annotators.core.report import Report
from annotators.degrade.description import Description, add, description_xml
from annotators.degrade.models import Model
from annotators.degrade.recipe import (
    ANY_ROTATION,
    DISTORTION_LEVELS,
    NOISE_LEVELS,
    USUAL_SCALING,
    Recipe,
    levels,
)
from annotators.degrade.symbols import DEFAULT_SIZE, Made, SymbolTest, ideal
from annotators.degrade.workers import images_of
from annotators.domains.boxes.formats.grec_files import DESCRIPTION_SUFFIX, SERIES_FILE

DEFAULT_COUNT: Final = 100
_SMALLER_SETS: Final = (5, 20)
_DOMAINS: Final = ("architecture", "electronic")


def name_for(recipe: Recipe, models: int) -> str:
    """Such as "distortion-2-noise-7-m50"."""
    kinds = levels(recipe).items()
    parts = [kind if kind in ("rotation", "scaling") else f"{kind}-{level:g}" for kind, level in kinds]
    return "-".join([*(parts or ["ideal"]), f"m{models}"]).replace(".", "_")


def grec03(models: Sequence[Model], count: int, seed: int, size: int = DEFAULT_SIZE) -> list[SymbolTest]:
    """72 tests, given more than 20 models: the first 5, the first 20 and all are the three sets."""
    sets = sorted({*(min(part, len(models)) for part in _SMALLER_SETS), len(models)})
    on_every_set = [
        Recipe(),
        Recipe(rotation=ANY_ROTATION),
        Recipe(scale=USUAL_SCALING),
        Recipe(ANY_ROTATION, USUAL_SCALING),
        *(Recipe(noise=noise) for noise in NOISE_LEVELS),
    ]
    distorted = [Recipe(distortion=share) for share in DISTORTION_LEVELS]
    both = [
        Recipe(noise=noise, distortion=share) for share, noise in product(DISTORTION_LEVELS, NOISE_LEVELS)
    ]
    plan = [
        *product(on_every_set, sets),
        *product(distorted, sorted({sets[0], sets[-1]})),
        *product(both, sets[-1:]),
    ]
    return [SymbolTest(name_for(recipe, n), models[:n], recipe, count, seed, size) for recipe, n in plan]


def write_tests(
    name: str, tests: Sequence[SymbolTest], out: Path, report: Report, workers: int | None = None
) -> None:
    """All or nothing. Tests with equally many models must have the same ones."""
    with open_output(out) as output, closing(images_of(tests, report.progress, workers)) as images:
        report.progress.begin("Making images", sum(test.count for test in tests))
        for test in {len(test.models): test for test in tests}.values():
            for model in test.models:
                report.progress.check()
                _write_image(output, f"{described(test).models_path}/{model.name}", ideal(model, test.size))
        for test in tests:
            _write_test(test, islice(images, test.count), output, report)
        index = {"version": 1, "name": name, "protocol": "grec", "tests": [listed(test) for test in tests]}
        output.write(SERIES_FILE, json_bytes(index) + b"\n")


def listed(test: SymbolTest) -> dict[str, object]:
    about = described(test)
    places = {"name": about.name, "truth": about.truth_file, "models": about.models_path}
    return {**places, "size": len(about.models), "degradation": about.degradation}


def described(test: SymbolTest) -> Description:
    return Description(
        test.name,
        tuple(f"{test.stem(number)}.png" for number in range(test.count)),
        tuple(f"{model.name}.{'vec' if model.figure else 'png'}" for model in test.models),
        images_path=test.name,
        models_path=f"models-{len(test.models)}",
        degradation=levels(test.recipe),
        recipe=test.recipe,
        tags=_tags(test.models),
        formats=("png", "vec") if test.has_vectors else ("png",),
    )


def _tags(models: Iterable[Model]) -> tuple[Tag, ...]:
    pairs = {
        (tag.name, value)
        for model in models
        for tag in model.tags
        for value in (tag.value.split(", ") if tag.name == "primitives" else [tag.value])
    }
    return tuple(Tag(*pair) for pair in sorted(pairs))


def _write_image(output: Output, stem: str, image: Made) -> None:
    output.write(f"{stem}.png", image.png)
    if image.vec:
        output.write(f"{stem}.vec", image.vec)


def _write_test(test: SymbolTest, images: Iterable[Made], output: Output, report: Report) -> None:
    about = described(test)
    shared = (one for one in _DOMAINS if all(Tag("domain", one) in model.tags for model in test.models))
    marks = {"applicationdomain": next(shared, "misc"), "generated": "true", "seed": str(test.seed)}
    root = etree.Element("test", {"format": "bitmap", "segmented": "true", **marks})
    head = {"testname": test.name, "modelspath": about.models_path, "imagespath": about.images_path}
    for tag, text in head.items():
        add(root, tag, text)
    _put_noise(add(root, "noise"), test.recipe)
    for at, file in enumerate(about.models):
        add(root, "model", id=f"m{at}", name=file)
    for number, (at, image) in enumerate(zip(test.order(), images, strict=True)):
        _write_image(output, f"{about.images_path}/{test.stem(number)}", image)
        symbol = add(add(root, "testimage", name=about.images[number]), "refmodel", ref=f"m{at}")
        add(symbol, "orientation", f"{image.orientation_degrees:g}")
        add(symbol, "scalefactor", f"{image.scale:g}")
        report.wrote(1)
    sections = {
        **{key: (text,) for key, text in head.items()},
        "models": about.models,
        "images": about.images,
    }
    lines = (f"{line}\n" for key, values in sections.items() for line in (f"[{key}]", *values))
    output.write(f"{test.name}.test", "".join(lines).encode())
    output.write(about.truth_file, xml_bytes(root))
    output.write(test.name + DESCRIPTION_SUFFIX, description_xml(about))


def _put_noise(node: Node, recipe: Recipe) -> None:
    if recipe.noise:
        kanungo = add(node, "degradation", type="kanungo")
        for name, value in asdict(recipe.noise).items():
            add(kanungo, "noiseparam", name=name, value=f"{value:g}")
    for name in ("distortion", "missing", "extra"):
        if share := getattr(recipe, name):
            add(add(node, "deformation", type=name), "noiseparam", name="share", value=f"{share:g}")
