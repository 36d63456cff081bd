import io
import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from annotators.core.errors import Cancelled, InputError
from annotators.core.geometry import Matrix
from annotators.core.images import decode
from annotators.core.report import Report
from annotators.core.vec import VecArc, VecCircle, VecDrawing, VecLine, read_vec, write_vec
from annotators.degrade import figures, suites
from annotators.degrade.distortion import distorted
from annotators.degrade.models import chosen, library, read_models
from annotators.degrade.rasters import png_of
from annotators.degrade.recipe import ANY_ROTATION, NOISE_LEVELS, USUAL_SCALING, Recipe, random_for
from annotators.degrade.symbols import SymbolTest, ideal, made

MATCHER = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "template_matcher.py"))
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="900"><path d="M9 9H890V500" {}/></svg>'


def ink(data):
    return np.asarray(decode(data).convert("L")) < 128


def agree(one, other, pixels=1):
    near = (ndimage.binary_dilation(bits, np.ones((3, 3)), pixels) for bits in (other, one))
    return all(bits.any() and (bits <= wide).all() for bits, wide in zip((one, other), near, strict=True))


def pot(lid=30, pen=2):
    """A box with a handle, and a lid whose right end lies at the given height."""
    lines = ((10, 40, 10, 90), (10, 90, 90, 90), (90, 90, 90, 40), (10, 25, 90, lid), (10, 10, 90, 10))
    parts = (
        *(VecLine(*line, pen) for line in lines),
        VecArc(50, 60, 18, 0, 180, pen),
        VecCircle(25, 55, 7, pen),
    )
    return figures.drawing_of(parts, 100, 100)


def test_the_library_has_fifty_tagged_symbols_that_a_matcher_tells_apart_at_any_pose():
    models = library()
    assert [len(chosen(models, None, [f"domain={one}"])) for one in ("architecture", "Electronic")] == [
        25,
        25,
    ]
    assert {model.tags[1].value for model in models} == {"lines", "lines, arcs"}
    assert len({model.tags[0] for model in models[:5]}) == 2
    matcher = MATCHER["Matcher"]({model.name: ideal(model, 256).png for model in models})
    test = SymbolTest("posed", models, Recipe(ANY_ROTATION, (0.8, 1.2)), 50, 1, 256)
    images = {models[at].name: test.image(number, models[at]) for number, at in enumerate(test.order())}
    answers = {name: matcher.recognise(image.png) for name, image in images.items()}
    assert [answer.label for answer in answers.values()] == list(images)
    assert len(images) == 50
    assert abs((answers["sofa"].orientation - images["sofa"].orientation_degrees + 180) % 360 - 180) < 4


def test_the_vec_file_is_the_same_drawing_as_the_png_and_noise_has_none():
    recipe = Recipe(ANY_ROTATION, (1.0, 2.0), 0.8, distortion=0.04, missing=0.2, extra=0.2)
    for model in library()[::8]:
        image = made(model, recipe, random_for(0, model.name), 256, True)
        drawn = ink(image.png)
        assert agree(drawn, ink(image.vec))
        assert drawn.shape == (image.side, image.side)
        assert drawn.sum() == drawn[1:-1, 1:-1].sum()
    noisy = SymbolTest("noisy", library(), Recipe(noise=NOISE_LEVELS[0]), 1, 0, 64)
    assert not noisy.image(0, library()[0]).vec


def test_primitives_go_missing_and_come_in_the_shares_asked_for():
    (model,) = (one for one in library() if one.name == "double-bed")
    for recipe, share in ((Recipe(missing=0.25), 0.75), (Recipe(extra=0.1), 1.1)):
        drawings = [read_vec(made(model, recipe, random_for(seed), 32, True).vec) for seed in range(60)]
        counts = [len(figures.figure_of(drawing)) for drawing in drawings]
        assert np.mean(counts) / len(model.figure) == pytest.approx(share, abs=0.015)


def test_distortion_is_learnt_from_examples_and_is_jitter_without(tmp_path):
    folder = tmp_path / "examples" / "pot"
    folder.mkdir(parents=True)
    for name in ("pot", "plain"):
        (tmp_path / f"{name}.vec").write_bytes(write_vec(pot(25)))
    for lid in (19, 22, 28):
        (folder / f"{lid}.vec").write_bytes(write_vec(pot(lid)))
    scan = figures.moved(figures.figure_of(pot(31)), Matrix(3, 0.15, -0.15, 3, 20, 40))
    (folder / "scan.png").write_bytes(png_of(figures.drawn(scan, 400, 400)))
    (folder / "other.vec").write_bytes(write_vec(VecDrawing((9, 9), lines=(VecLine(0, 0, 9, 9, 0.1),))))
    report = Report()
    plain, taught = read_models(tmp_path, report)
    assert [(one.where, "unlike" in one.message) for one in report.findings] == [
        ("examples/pot/other.vec", True)
    ]
    assert (plain.spread, taught.spread.examples) == (None, 4)

    def spreads(model, share):
        shapes = (distorted(model.figure, model.spread, share, random_for(seed)) for seed in range(300))
        # In the drawing's own units, and of the lines alone.
        return np.std([figures.points_of(shape[:5]) for shape in shapes], axis=0) * np.hypot(40, 40)

    learnt = spreads(taught, 0.02)
    lid = np.unravel_index(learnt.argmax(), learnt.shape)
    assert figures.points_of(taught.figure)[lid[0]] * np.hypot(40, 40) == pytest.approx((40, -25))
    # Aligning the examples takes part of the lid's movement for a shift and a tilt of the whole.
    points = figures.points_of(taught.figure)
    squares = ((points - points.mean(axis=0)) ** 2).sum(axis=1)
    left = 1 - 1 / len(points) - squares[lid[0]] / squares.sum()
    assert learnt[lid] == pytest.approx(left * np.std([19, 22, 28, 31], ddof=1), rel=0.15)
    # The other ends get that part, and the fit's error of up to half a pen.
    assert np.sort(learnt.ravel())[-2] < learnt[lid] * 0.4
    assert np.median(learnt) < learnt[lid] * 0.15
    assert spreads(taught, 0.01)[lid] == pytest.approx(learnt[lid] / 2, rel=0.05)
    assert spreads(plain, 0.02) == pytest.approx(np.full((10, 2), 0.02 * 80), rel=0.15)


def test_users_models_of_every_kind_turn_as_the_truth_says_and_bad_ones_are_listed(tmp_path):
    files = {
        "kitchen/pot.vec": write_vec(pot()).decode().replace("\n", "\r\n").encode("utf-16"),
        "kitchen/pot.png": b"its twin is preferred",
        "scan.TIF": png_of(~figures.drawn(figures.figure_of(pot()), 100, 100)),
        "hair.svg": SVG.format('fill="none" stroke="black"').encode(),
        "blank.png": png_of(np.zeros((9, 9), bool)),
        "broken.vec": b"%VEC-1.0 9 9\nL C 1 2 3",
        "dot.vec": b"%VEC-1.0 9 9\nL C 1 1 1 1 1",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    report = Report()
    models = {model.name: model for model in read_models(tmp_path, report)}
    assert [one.where for one in report.findings] == ["blank.png", "broken.vec:2", "dot.vec"]
    assert {name: model.about for name, model in models.items()} == {
        "pot": "kitchen; lines, arcs",
        "scan": "raster",
        "hair": "raster",
    }
    assert agree(*(ink(ideal(models[name], 128).png) for name in ("pot", "scan")), 2)
    for model in models.values():
        image = made(model, Recipe((90.0, 90.0), (0.5, 0.5)), random_for(0), 256, True)
        assert (image.orientation_degrees, image.scale, bool(image.vec)) == (90, 0.5, model.name == "pot")
        assert agree(ink(image.png)[64:192, 64:192], np.rot90(ink(ideal(model, 128).png), -1))
    assert not SymbolTest("mixed", list(models.values()), Recipe(), 1, 0).has_vectors
    with pytest.raises(InputError, match="domain=kitchen"):
        chosen(list(models.values()), None, ["domain=garden"])


def test_the_suite_has_the_contests_design():
    tests = suites.grec03(library(), 120, 0)
    kinds = [(tuple(suites.described(test).degradation), len(test.models)) for test in tests]
    on_all = [(), ("rotation",), ("scaling",), ("rotation", "scaling"), *[("noise",)] * 9]
    expected = [(kind, size) for kind in on_all for size in (5, 20, 50)]
    expected += [(("distortion",), size) for size in (5, 50)] * 3 + [(("distortion", "noise"), 50)] * 27
    assert kinds == expected
    assert (
        len({test.name for test in tests}) == len({(test.recipe, len(test.models)) for test in tests}) == 72
    )
    assert set(np.bincount(tests[-1].order())) == {2, 3}
    assert tests[-1].order() != tests[-2].order()
    for recipe in (Recipe(ANY_ROTATION, USUAL_SCALING[1:] * 2), Recipe(distortion=0.04)):
        sizes = {
            Image.open(io.BytesIO(made(m, recipe, random_for(0, m.name), 512, False).png)).size
            for m in library()
        }
        assert sizes == {(512, 512)}


def test_processes_write_the_same_files_and_a_cancelled_run_leaves_nothing(tmp_path):
    def written(name, seed, workers):
        recipes = Recipe(ANY_ROTATION, distortion=0.02), Recipe(noise=NOISE_LEVELS[4])
        tests = [SymbolTest(f"t{at}", library()[:3], one, 110, seed, 40) for at, one in enumerate(recipes)]
        suites.write_tests("two", tests, tmp_path / name, report, workers)
        return (tmp_path / name).read_bytes()

    report = Report()
    assert written("alone.zip", 1, 1) == written("together.zip", 1, 2) != written("other.zip", 2, 1)
    report.wrote = lambda _: report.progress.cancel()
    with pytest.raises(Cancelled):
        written("stopped", 1, 1)
    assert len(list(tmp_path.iterdir())) == 3
