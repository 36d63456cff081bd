import gc
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from annotators.core.document import Document
from annotators.core.geometry import overlap
from annotators.core.images import decode, displayable
from annotators.core.pixels import Pixels
from annotators.core.report import Cancelled, Progress
from annotators.domains.flowchart import vision
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.examples import charts
from annotators.domains.flowchart.proposals import proposed
from annotators.domains.flowchart.shapes import outline
from annotators.domains.flowchart.vision.sheet import parts_of, sheet_of
from annotators.domains.flowchart.vision.survey import survey_of
from benchmarks import flowchart_vision

FONT = ImageFont.load_default(20)
BOX = (300, 250, 520, 340)
A, B, C, D = (
    Node((x - 70, y - 30, x + 70, y + 30), id=name, label="rectangle")
    for name, x, y in (("a", 400, 80), ("b", 400, 520), ("c", 110, 300), ("d", 690, 300))
)


class Page:
    def __init__(self, *nodes):
        self.image = Image.new("RGB", (800, 600), "white")
        self.pen, self.nodes = ImageDraw.Draw(self.image), nodes
        for node in nodes:
            for mark in outline(node.label, node.bounds):
                self.line(*mark.points, *mark.points[: mark.closed])
            self.write(node.centre, "STEP")

    def line(self, *points):
        self.pen.line(points, fill="black", width=3)

    def arrow(self, *points):
        self.line(*points)
        self.head(*points[-2:])

    def head(self, before, tip):
        x, y = np.subtract(tip, before) / np.hypot(*np.subtract(tip, before))
        barbs = [(tip[0] - 16 * x + side * y, tip[1] - 16 * y - side * x) for side in (-7, 7)]
        self.pen.polygon([tip, *barbs], fill="black")

    def write(self, at, text, fill="black"):
        self.pen.text(at, text, fill=fill, font=FONT, anchor="mm")
        return self.pen.textbbox(at, text, font=FONT, anchor="mm")

    @property
    def pixels(self):
        return Pixels(self.image)

    def proposal(self, nodes=None):
        return vision.proposed_edges(self.pixels, nodes or self.nodes, Progress())


def graph(edges, names=None):
    def ends(edge):
        both = [(names or {}).get(end, end) for end in edge.ends]
        return tuple(both if edge.directed else sorted(both))

    return Counter((*ends(edge), edge.directed, edge.label) for edge in edges)


def arrows(*pairs):
    return Counter((*pair, True, "plain") for pair in pairs)


def tinted(pixels, document, bounds):
    array, step, _, _ = vision.unexplained(pixels, document)
    x0, y0, x1, y1 = (round(edge / step) for edge in bounds)
    return np.count_nonzero(array[y0:y1, x0:x1])


@pytest.fixture(scope="module")
def examples():
    return [(Pixels(displayable(decode(s.source.load()))), s.document) for s in charts(7).samples]


@pytest.mark.parametrize(
    "kind",
    ["rectangle", "oval", "diamond", "parallelogram", "circle", "double-rectangle", "cylinder", "unknown"],
)
def test_a_click_on_the_text_of_a_shape_finds_it(kind):
    node = Node((300, 250, 400, 350) if kind == "circle" else BOX, id="n", label=kind)
    pixels = Page(node).pixels
    found = vision.shape_at(pixels, node.centre)
    assert found.type == kind == vision.type_in(pixels, node.bounds)
    assert overlap(found.bounds, node.bounds) > 0.88
    assert all(edge == round(edge) for edge in found.bounds)


@pytest.mark.parametrize(("fill", "text"), [("navy", "white"), ("black", "white"), ("gold", "black")])
def test_a_filled_shape_needs_no_outline(fill, text):
    page = Page()
    page.pen.rectangle(BOX, fill=fill)
    page.line((410, 340), (410, 500))
    page.write((410, 295), "GOOD ORDER", text)
    found = vision.shape_at(page.pixels, (410, 295))
    assert (found.type, overlap(found.bounds, BOX) > 0.9) == ("rectangle", True)


def test_gaps_in_an_outline_are_closed():
    page = Page(A)
    page.pen.rectangle((380, 45, 392, 55), fill="white")
    assert overlap(vision.shape_at(page.pixels, A.centre).bounds, A.bounds) > 0.85


def test_blank_paper_and_the_inside_of_a_loop_are_no_shapes():
    page = Page(A, B, D)
    page.arrow((400, 110), (400, 490))
    page.arrow((470, 80), (690, 80), (690, 270))
    page.arrow((690, 330), (690, 520), (470, 520))
    numeral = page.write((520, 200), "104")
    pixels = page.pixels
    assert [vision.shape_at(pixels, at) for at in ((100, 100), (520, 400), (-5, 900))] == [None] * 3
    found = vision.shape_at(pixels, (520, 200))
    assert (found.type, overlap(found.bounds, numeral) > 0.7) == ("no-box", True)
    assert vision.type_in(pixels, (495, 185, 545, 215)) == "no-box"


@pytest.mark.parametrize("leader_end", [533, 547])
def test_a_numeral_is_found_without_its_leader_even_if_they_touch(leader_end):
    page = Page(A)
    numeral = page.write((560, 60), "802")
    page.line((470, 80), (leader_end, 62))
    assert overlap(vision.text_at(page.pixels, (566, 72)), numeral) > 0.7
    assert vision.text_at(page.pixels, (560, 160)) is None


def test_an_edge_bends_where_its_line_does():
    page = Page(A, D)
    page.arrow((470, 80), (690, 80), (690, 270))
    (edge,) = page.proposal().edges
    assert graph([edge]) == arrows("ad")
    assert np.array(edge.bends) == pytest.approx(np.array([(690, 80)]), abs=3)


def test_lines_that_cross_make_no_point():
    page = Page(A, B, C, D)
    page.arrow((400, 110), (400, 490))
    page.arrow((620, 300), (180, 300))
    proposal = page.proposal()
    assert (graph(proposal.edges), proposal.points) == (arrows("ab", "dc"), ())


def test_lines_that_merge_make_a_point_or_use_the_one_that_is_there():
    page = Page(A, B, C)
    page.arrow((400, 110), (400, 490))
    page.arrow((180, 300), (400, 300))
    edges, (point,) = proposal = page.proposal()
    assert point.bounds == pytest.approx((400, 300, 400, 300), abs=3)
    assert graph(edges) == arrows(("c", "p1"), ("p1", "b")) + Counter([("a", "p1", False, "plain")])
    assert page.proposal() == proposal
    again = page.proposal([A, B, C, Node((403, 296, 403, 296), id="q", label="point")])
    assert (graph(again.edges), again.points) == (graph(edges, {"p1": "q"}), ())


def test_a_label_does_not_break_its_line():
    page = Page(A, B, C, D)
    page.line((470, 80), (540, 80))
    page.write((568, 80), "Yes")
    page.arrow((596, 80), (690, 80), (690, 270))
    page.line((110, 330), (110, 400))
    page.write((110, 416), "No")
    page.arrow((110, 432), (110, 520), (330, 520))
    assert graph(page.proposal().edges) == arrows("ad", "cb")


@pytest.mark.parametrize(("dash", "pitch"), [(10, 18), (2, 9)])
def test_dashes_and_dots_are_dotted(dash, pitch):
    page = Page(C, D)
    for x in range(180, 605, pitch):
        page.line((x, 300), (x + dash, 300))
    page.head((180, 300), (620, 300))
    assert graph(page.proposal().edges) == Counter([("c", "d", True, "dotted")])


def test_lines_to_nothing_and_to_a_shape_without_a_node_are_not_proposed():
    page = Page(A, B, Node((330, 270, 470, 330), id="missed", label="rectangle"))
    page.arrow((400, 110), (400, 270))
    page.arrow((400, 330), (400, 490))
    page.arrow((470, 80), (700, 80))
    assert page.proposal([A, B]) == ((), ())


def test_proposing_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        vision.proposed_edges(Page(A).pixels, [A], progress)


def test_the_examples_are_proposed_as_they_were_drawn(examples):
    for pixels, truth in examples:
        proposal = vision.proposed_edges(pixels, truth.of_kind(Node), Progress())
        assert (graph(proposal.edges), proposal.points) == (graph(truth.of_kind(Edge)), ())


def test_the_truth_explains_all_ink_and_whatever_is_left_out_shows(examples):
    pixels, truth = examples[0]
    whole = (0, 0, pixels.width, pixels.height)
    assert tinted(pixels, truth, whole) == 0
    assert tinted(pixels, replace(truth, properties={}), whole) > 100
    for element in truth.elements:
        assert tinted(pixels, truth.remove([element.id]), whole) > 60, element


def test_an_edge_without_bends_explains_its_bent_line_and_its_text():
    page = Page(A, D)
    page.arrow((470, 80), (690, 80), (690, 270))
    label, numeral = page.write((520, 62), "YES"), page.write((745, 180), "12")
    edge = Edge("a", "d", id="e", label="plain")
    assert tinted(page.pixels, Document((A, D, edge)), label) > 100
    document = Document((A, D, replace(edge, text="YES")))
    assert tinted(page.pixels, document, (0, 0, 720, 600)) == 0
    assert tinted(page.pixels, document, numeral) > 100


@pytest.mark.parametrize(
    "array",
    [
        np.zeros((1, 1), np.uint8),
        np.full((3, 5000), 255, np.uint8),
        np.zeros((300, 200), np.uint8),
        np.random.default_rng(0).integers(0, 255, (150, 150, 3), dtype=np.uint8),
    ],
)
def test_images_that_are_no_charts_and_nodes_off_the_image_do_no_harm(array):
    pixels = Pixels(Image.fromarray(array))
    far, flat = replace(A, bounds=(-9e6, -9e6, -8e6, -8e6)), replace(B, bounds=(1, 1, 1, 1))
    nodes = [far, flat, replace(C, known="nothing"), replace(D, known="centre")]
    found = vision.shape_at(pixels, (0.5, 0.5))
    assert found is None or min(found.bounds) >= 0
    assert vision.text_at(pixels, (-500, -500)) is None
    assert vision.type_in(pixels, far.bounds) == "rectangle"
    assert all("c" not in edge.ends for edge in vision.proposed_edges(pixels, nodes, Progress()).edges)
    patch = vision.unexplained(pixels, Document((*nodes, Edge("a", "b", id="e", text="x"))))
    assert (patch.array.ndim, patch.array.dtype) == (2, np.uint8)


def test_an_image_is_prepared_once_and_not_kept_alive():
    pixels = Page(A).pixels
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(sheet_of, [pixels] * 4))) == 1
    sheet = weakref.ref(sheet_of(pixels))
    proposed(pixels, Document((A,)))
    del pixels
    gc.collect()
    assert sheet() is None


def test_an_edit_works_out_again_only_what_it_has_moved():
    page = Page(A, B, C)
    page.arrow((400, 110), (400, 490))
    sheet, progress = sheet_of(page.pixels), Progress()
    first = survey_of(sheet, [A, B, C], progress)
    assert survey_of(sheet, [replace(A, text="Start"), B, C], progress) is first
    assert first.lines(sheet, progress) is first.lines(sheet, progress)
    moved = survey_of(sheet, [A, replace(B, bounds=(600, 490, 740, 550)), C], progress)
    kept = [new is old for new, old in zip(moved.shapes.values(), first.shapes.values(), strict=True)]
    assert kept == [True, False, True]
    assert [len(one.lines(sheet, progress)) for one in (first, moved)] == [1, 0]


def test_edges_are_proposed_to_nodes_of_which_only_the_centre_is_known():
    page = Page(A, B)
    page.arrow((400, 110), (400, 490))
    centres = [
        replace(n, bounds=(395, n.centre[1] - 5, 405, n.centre[1] + 5), known="centre") for n in (A, B)
    ]
    assert graph(proposed(page.pixels, Document(tuple(centres)))) == arrows("ab")


def test_more_parts_than_a_short_number_counts_are_told_apart():
    mask = np.zeros((400, 400), bool)
    mask[::2, ::2] = True
    assert parts_of(mask).labels[mask].tolist() == list(range(1, 40_001))


@pytest.mark.corpus
def test_the_patent_style_charts_are_proposed_exactly(corpus):
    made = list(flowchart_vision.charts(corpus / "flowchart/corpus", "made/"))
    assert len(made) == 2
    for _, pixels, truth in made:
        points = [node for node in truth.of_kind(Node) if node.label == "point"]
        nodes = [node for node in truth.of_kind(Node) if node not in points]
        proposal = vision.proposed_edges(pixels, nodes, Progress())
        names = {
            new.id: old.id
            for new in proposal.points
            for old in points
            if new.centre == pytest.approx(old.centre, abs=8)
        }
        assert graph(proposal.edges, names) == graph(truth.of_kind(Edge))


@pytest.mark.parametrize("corners", [True, False])
def test_parts_are_those_that_scipy_finds(corners):
    chance = np.random.default_rng(0)
    for share in [0, 0.2, 0.5, 0.8, 1] * 12:
        mask = chance.random(chance.integers(1, 20, 2)) < share
        wanted, _ = ndimage.label(mask, np.ones((3, 3)) if corners else None)
        labels, boxes = parts_of(mask, corners=corners)
        assert np.array_equal(labels, wanted)
        found = [[xs.start, ys.start, xs.stop, ys.stop] for ys, xs in ndimage.find_objects(wanted)]
        assert boxes.tolist() == [[0, 0, 0, 0], *found]
