"""A whole domain in one file: straight lengths in an image. docs/adding-a-domain.md walks through it."""

import io
import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Final, Self

from msgspec.structs import replace

from annotators.core.checks import Setting, finding_on
from annotators.core.document import Document, Element, Handle, Mark, new_id
from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.formats import Format, ReadOptions, WriteOptions
from annotators.core.geometry import Matrix, Point
from annotators.core.labels import LabelSet
from annotators.core.report import Finding, Progress, Report
from annotators.core.samples import Collection, Sample, Source
from annotators.core.tools import Action, Context, Edit, Gesture, Pointer, Preview, Tool

if TYPE_CHECKING:
    from annotators.core.files.gathering import Gathering
    from annotators.core.files.output import Output
    from annotators.core.files.tree import Tree
    from annotators.core.metrics import Json, Metric, Parameters, Tallies
    from annotators.core.pairing import Candidate, Pairing

_LABELS: Final = LabelSet.named(["rod", "wire"])
_SUFFIX: Final = ".rulers"
# Two rulers are the same if their ends are closer than this, in pixels.
_TOLERANCE: Final = 8.0


class Ruler(Element, frozen=True, tag="ruler"):
    start: Point
    end: Point

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return (Mark((self.start, self.end), closed=False),)

    def transformed(self, matrix: Matrix) -> Self:
        return replace(self, start=matrix.apply(self.start), end=matrix.apply(self.end))

    def handles(self, reach: float) -> tuple[Handle, ...]:
        return Handle(self.start, 0), Handle(self.end, 1)

    def dragged(self, handle: Handle, to: Point) -> Self:
        return replace(self, end=to) if handle.number else replace(self, start=to)


def draw_ruler(document: Document, context: Context, press: Pointer) -> Gesture:
    start = context.place(press)
    ruler = Ruler(start, start, id=new_id(), label=context.label)
    while isinstance(event := (yield Preview(document.put(ruler))), Pointer):
        ruler = replace(ruler, end=context.place(event))
        if event.kind == "release":
            if math.dist(ruler.start, ruler.end) < event.reach:
                return None
            return Edit(document.put(ruler), frozenset({ruler.id}), drawn=ruler.id)
    return None


def level(document: Document, context: Context, progress: Progress) -> Edit:
    chosen = context.chosen(document, Ruler, "a ruler")
    levelled = (replace(one, end=(one.end[0], one.start[1])) for one in chosen)
    return Edit(document.put(*levelled), context.selection)


def findings(document: Document, setting: Setting) -> Iterator[Finding]:
    for ruler in document.of_kind(Ruler):
        if ruler.start == ruler.end:
            yield finding_on(ruler, "error", "no-length", "has no length.")
        if setting.labels.get(ruler.label) is None:
            yield finding_on(ruler, "error", "unknown-label", "needs one of the dataset's labels.")


def examples(count: int) -> Collection:
    from PIL import Image, ImageDraw

    def picture(rulers: Sequence[Ruler]) -> bytes:
        image = Image.new("L", (400, 300), 255)
        for one in rulers:
            ImageDraw.Draw(image).line([one.start, one.end], 0, 7 if one.label == "rod" else 2)
        image.save(out := io.BytesIO(), "PNG")
        return out.getvalue()

    samples = []
    for number in range(1, count + 1):
        near = random.Random(number).randint
        rulers = tuple(
            Ruler((near(20, 150), y), (near(250, 380), y + near(-20, 20)), id=f"e{at}", label=label)
            for at, (y, label) in enumerate([(60, "rod"), (120, "wire"), (180, "rod"), (240, "wire")], 1)
        )
        source = Source(partial(picture, rulers))
        samples.append(Sample(f"rods-{number}.png", 400, 300, Document(rulers), source))
    return Collection("rulers", samples, _LABELS, name="Rods and wires", size=count)


def read(tree: "Tree", options: ReadOptions, report: Report) -> Collection:
    """Beside each image a text file, with lines of X0 Y0 X1 Y1 LABEL."""
    from annotators.core.files.assembly import Entry, Samples
    from annotators.core.files.decoding import decode_text, number
    from annotators.core.files.lookup import ImageFinder, expected_image

    def read_lines(found: "Gathering") -> None:
        for at, line in enumerate(decode_text(tree.read(found.where), found.where, found.report).split("\n")):
            if not (words := line.split(maxsplit=4)):
                continue
            try:
                if len(words) < 5:
                    raise InputError("A line needs X0 Y0 X1 Y1 LABEL.")
                x0, y0, x1, y1 = (number(word, "A coordinate") for word in words[:4])
                found.add(Ruler((x0, y0), (x1, y1), id=found.next_id, label=words[4].strip()))
            except InputError as error:
                found.skip(f"{found.where}:{at + 1}", error)

    finder, files = ImageFinder(tree, report), tree.with_suffix(_SUFFIX)
    tree.used.update(files)
    entries = [
        Entry(file, finder.for_file(file), expected_image(file, "", "images"), read_lines) for file in files
    ]
    samples = Samples(tree, entries, options, report)
    return Collection("rulers", samples, size=samples.size)


def write(collection: Collection, output: "Output", options: WriteOptions, report: Report) -> None:
    from annotators.core.files.placing import Placer, flat_names

    placer = Placer(flat_names(collection), output, options, report)
    for sample in collection.samples:
        stem = placer.place(sample).stem
        if sample.document is None:
            continue
        rulers = sample.document.of_kind(Ruler)
        if lost := sum(bool(one.text or one.attributes) for one in rulers):
            report.tally(sample.name, "This format has no place for text or attributes.", lost)
        lines = ("{} {} {} {} {}\n".format(*one.start, *one.end, one.label) for one in rulers)
        output.write(stem + _SUFFIX, "".join(lines).encode())
        report.wrote(len(rulers))


def formats() -> tuple[Format, ...]:
    about = "The ends and label of each ruler, in a text file beside the image; nothing else."
    return (
        Format("rulers", "Ruler lists", about, lambda tree: bool(tree.with_suffix(_SUFFIX)), read, write),
    )


def candidates(first: Sequence[Element], second: Sequence[Element]) -> Iterator["Candidate"]:
    for (i, one), (j, other) in product(enumerate(first), enumerate(second)):
        if isinstance(one, Ruler) and isinstance(other, Ruler):
            ways = (other.start, other.end), (other.end, other.start)
            apart = min(max(math.dist(one.start, a), math.dist(one.end, b)) for a, b in ways)
            if apart < _TOLERANCE:
                yield i, j, 1 - apart / _TOLERANCE


def pairing() -> "Pairing":
    from annotators.core.pairing import Pairing

    return Pairing(lambda first, second, setting: candidates(first, second))


def measure(
    truth: Sample, result: Sample | None, _: "Parameters", progress: Progress
) -> tuple[int, int, int]:
    """An item's tally: the correct, the true and the detected rulers."""
    from annotators.core.pairing import assigned

    true, given = (side.document.elements if side and side.document else () for side in (truth, result))
    alike = [one for one in candidates(true, given) if true[one[0]].label == given[one[1]].label]
    return len(assigned(alike)), len(true), len(given)


def metrics() -> "tuple[Metric, ...]":
    from annotators.core.metrics import Metric, detection_errors, detection_measures, detection_rates

    def summarise(tallies: "Tallies", _: "Parameters") -> "Json":
        return detection_rates(*(sum(tally[at] for tally in tallies.values()) for at in range(3)))

    metric = Metric(
        key="rulers",
        title="Rulers",
        version=1,
        about=f"A ruler is found if it has the right label, and both ends within {_TOLERANCE:g} pixels.",
        measure=measure,
        describe=lambda tally: detection_rates(*tally),
        summarise=summarise,
        measures=detection_measures(lambda tally: tally, "f", "F-score"),
        errors=lambda tally: detection_errors(*tally),
        errors_are="missed and false rulers",
    )
    return (metric,)


DOMAIN = Domain(
    key="rulers",
    title="Rulers",
    element_types=(Ruler,),
    tools=(Tool("Ruler", "ruler", ("R",), "Drag from one end to the other.", draw_ruler),),
    actions=(Action("level", "Level the ruler", ("Shift+L",), level, needs="changeable"),),
    findings=findings,
    examples=examples,
    formats=formats,
    pairing=pairing,
    metrics=metrics,
    abilities=frozenset({"move", "copy"}),
    labels=_LABELS,
    guideline="Mark every rod and wire, from end to end.",
)
