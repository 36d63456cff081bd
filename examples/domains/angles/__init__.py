"""Labelled corners on technical drawings: a vertex and the ends of its two arms."""

import io
import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from annotators.core.checks import Setting, finding_on
from annotators.core.document import Document, Element, Handle, Mark, new_id
from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.formats import Format, ReadOptions, WriteOptions
from annotators.core.geometry import Matrix, Point, clamp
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

_LABELS = LabelSet.named(["corner", "chamfer"])
_SUFFIX = ".angles"
_TOLERANCE = 8.0  # Pixels: about what two careful hands differ by.
_Tally = tuple[int, int, int]  # Correct, true, detected.


class Angle(Element, frozen=True, tag="angle"):
    # The fields are in drawing order, so that they make one open line.
    start: Point
    vertex: Point
    end: Point

    @property
    def points(self) -> tuple[Point, Point, Point]:
        return self.start, self.vertex, self.end

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return (Mark(self.points, closed=False),)

    def transformed(self, matrix: Matrix) -> Self:
        start, vertex, end = map(matrix.apply, self.points)
        return replace(self, start=start, vertex=vertex, end=end)

    def handles(self, reach: float) -> tuple[Handle, ...]:
        return tuple(Handle(point, number) for number, point in enumerate(self.points))

    def dragged(self, handle: Handle, to: Point) -> Self:
        return replace(self, **{("start", "vertex", "end")[handle.number]: to})


def draw_angle(document: Document, context: Context, press: Pointer) -> Gesture:
    fixed = [context.place(press)]
    angle = Angle(fixed[0], fixed[0], fixed[0], id=new_id(), label=context.label)
    while isinstance(event := (yield Preview(document.put(angle))), Pointer):
        at = context.place(event)
        angle = replace(angle, start=fixed[1] if fixed[1:] else at, end=at if fixed[1:] else fixed[0])
        # Only releases fix points, so a drag serves as two clicks. One on a fixed point is a slip.
        if event.kind == "release" and all(math.dist(at, point) > event.reach for point in fixed):
            fixed.append(at)
            if len(fixed) == 3:
                return Edit(document.put(angle), frozenset({angle.id}), drawn=angle.id)
    return None


def square(document: Document, context: Context, progress: Progress) -> Edit:
    squared = []
    for angle in context.chosen(document, Angle, "an angle"):
        (x, y), length = angle.vertex, math.dist(angle.vertex, angle.start)
        if not length:
            raise InputError("An arm without length has no direction.")
        scale = math.dist(angle.vertex, angle.end) / length
        dx, dy = (y - angle.start[1]) * scale, (angle.start[0] - x) * scale
        # The nearer of the two perpendiculars keeps the corner on its side.
        end = min((x + dx, y + dy), (x - dx, y - dy), key=partial(math.dist, angle.end))
        squared.append(replace(angle, end=end))
    return Edit(document.put(*squared), context.selection)


def findings(document: Document, setting: Setting) -> Iterator[Finding]:
    for angle in document.of_kind(Angle):
        if setting.labels.get(angle.label) is None:
            yield finding_on(angle, "error", "unknown-label", "has no known label.")
        if angle.vertex in (angle.start, angle.end):
            yield finding_on(angle, "error", "no-arm", "has an arm without length.")
        if setting.extent and any(clamp(point, setting.extent) != point for point in angle.points):
            yield finding_on(angle, "warning", "outside", "reaches past the image.")


def _picture(angles: Sequence[Angle]) -> bytes:
    from PIL import Image, ImageDraw

    image, file = Image.new("L", (640, 480), 255), io.BytesIO()
    for angle in angles:
        ImageDraw.Draw(image).line(angle.points, fill=0, width=3)
    image.save(file, "PNG")
    return file.getvalue()


def examples(count: int) -> Collection:
    samples = []
    for item in range(1, count + 1):
        pick = random.Random(item).randint  # Seeded, because the same count must give the same items.
        angles = []
        for at, label in enumerate(("corner", "chamfer", "corner")):
            x, y = float(70 + 200 * at), float(pick(200, 400))
            end = (x - 50 * (label == "chamfer"), y - pick(60, 150))
            angles.append(Angle((x + pick(60, 120), y), (x, y), end, id=f"e{at + 1}", label=label))
        source = Source(partial(_picture, angles))
        samples.append(Sample(f"corners-{item}.png", 640, 480, Document(tuple(angles)), source))
    return Collection("angles", samples, _LABELS, name="Corners")


def read(tree: "Tree", options: ReadOptions, report: Report) -> Collection:
    from annotators.core.files.assembly import Entry, Samples
    from annotators.core.files.decoding import decode_text, number
    from annotators.core.files.lookup import ImageFinder, expected_image

    def read_lines(found: "Gathering") -> None:
        for at, line in enumerate(decode_text(tree.read(found.where), found.where, found.report).split("\n")):
            if not (words := line.split(maxsplit=6)):  # The label comes last, so that it may hold spaces.
                continue
            try:
                if len(words) < 7:
                    raise InputError("A line needs X0 Y0 X Y X1 Y1 LABEL.")
                x0, y0, x, y, x1, y1 = (number(word, "A coordinate") for word in words[:6])
                found.add(Angle((x0, y0), (x, y), (x1, y1), id=found.next_id, label=words[6].strip()))
            except InputError as error:
                found.skip(f"{found.where}:{at + 1}", error)

    files = tree.with_suffix(_SUFFIX)
    tree.used.update(files)
    finder = ImageFinder(tree, report)
    entries = [Entry(f, finder.for_file(f), expected_image(f, "", "images"), read_lines) for f in files]
    samples = Samples(tree, entries, options, report)
    return Collection("angles", samples, size=samples.size)


def write(collection: Collection, output: "Output", options: WriteOptions, report: Report) -> None:
    from annotators.core.files.placing import Placer, flat_names

    placer = Placer(flat_names(collection), output, options, report)
    for sample in collection.samples:
        stem = placer.place(sample).stem
        if sample.document is None:
            continue
        angles = sample.document.of_kind(Angle)
        if lost := sum(bool(one.text or one.attributes) for one in angles):
            report.tally(sample.name, "This format has no place for text or attributes.", lost)
        lines = ("{} {} {} {} {} {} {}\n".format(*a.start, *a.vertex, *a.end, a.label) for a in angles)
        output.write(stem + _SUFFIX, "".join(lines).encode())
        report.wrote(len(angles))


def formats() -> tuple[Format, ...]:
    summary = "A line for each angle, with its three points and its label."
    return (Format("angles", "Angles", summary, lambda tree: bool(tree.with_suffix(_SUFFIX)), read, write),)


def _near(first: Sequence[Element], second: Sequence[Element], tolerance: float) -> Iterator["Candidate"]:
    for i, one in enumerate(first):
        for j, other in enumerate(second):
            if isinstance(one, Angle) and isinstance(other, Angle):
                # Either arm may have been drawn first.
                gap = min(max(map(math.dist, one.points, other.points[::step])) for step in (1, -1))
                if gap <= tolerance:
                    yield i, j, 1 / (1 + gap)


def pairing() -> "Pairing":
    from annotators.core.pairing import Pairing

    return Pairing(lambda first, second, setting: _near(first, second, _TOLERANCE))


def measure(truth: Sample, result: Sample | None, parameters: "Parameters", progress: Progress) -> _Tally:
    from annotators.core.pairing import assigned

    true, found = (one.document.of_kind(Angle) if one and one.document else [] for one in (truth, result))
    near = _near(true, found, parameters["tolerance"])
    pairs = assigned([(i, j, likeness) for i, j, likeness in near if true[i].label == found[j].label])
    return len(pairs), len(true), len(found)


def metrics() -> tuple["Metric", ...]:
    from annotators.core.metrics import Metric, Option, detection_errors, detection_measures, detection_rates

    def summarise(tallies: "Tallies", parameters: "Parameters") -> "Json":
        return detection_rates(*(sum(tally[at] for tally in tallies.values()) for at in range(3)))

    metric = Metric(
        key="angles",
        title="Angles",
        about="An angle is found if its label is right and its three points lie close enough.",
        version=1,
        measure=measure,
        describe=lambda tally: detection_rates(*tally),
        summarise=summarise,
        measures=detection_measures(lambda tally: tally, "f", "F-score"),
        errors=lambda tally: detection_errors(*tally),
        errors_are="missed and false angles",
        options=(
            Option("tolerance", "Tolerance", _TOLERANCE, "How many pixels a point may be off.", minimum=0),
        ),
    )
    return (metric,)


DOMAIN = Domain(
    key="angles",
    title="Angles",
    element_types=(Angle,),
    tools=(Tool("Angle", "angle-acute", ("R",), "Click the vertex, then the end of each arm.", draw_angle),),
    findings=findings,
    examples=examples,
    formats=formats,
    pairing=pairing,
    actions=(Action("square", "Make a right angle", ("Q",), square, needs="changeable"),),
    metrics=metrics,
    labels=_LABELS,
    guideline="Mark every corner, with each arm as long as its line.",
    abilities=frozenset({"move", "copy"}),
)
