"""Sizes, places and bends that are made up for charts which lack them."""

from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from annotators.core.document import Document
from annotators.domains.flowchart.arranging import arranged, without_made_up_bends
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.shapes import NODE_TYPES

EXTENT = (0.0, 0.0, 800.0, 600.0)


def node(name, at=None, label="rectangle", text="Some step"):
    bounds = (*at, *at) if at else (0.0, 0.0, 0.0, 0.0)
    return Node(bounds, "centre" if at else "nothing", id=str(name), label=label, text=text)


def chart(nodes, links):
    edges = (Edge(str(a), str(b), id=f"e{at}", label="plain") for at, (a, b) in enumerate(links))
    return Document((*nodes, *edges))


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def assert_readable(document):
    nodes = document.of_kind(Node)
    assert not any(overlap(a.bounds, b.bounds) for a, b in combinations(nodes, 2))
    points = [point for one in nodes for point in (one.bounds[:2], one.bounds[2:])]
    points += [bend for edge in document.of_kind(Edge) for bend in edge.bends]
    assert all(0 <= x <= 800 and 0 <= y <= 600 for x, y in points)


@st.composite
def charts(draw):
    spots = st.tuples(st.integers(1, 19), st.integers(1, 14)).map(lambda at: (at[0] * 40.0, at[1] * 40.0))
    places = draw(st.lists(spots, min_size=1, max_size=14, unique=True))
    placed = draw(st.sampled_from((0, len(places) // 2, len(places))))
    nodes = [
        node(n, at if n < placed else None, draw(st.sampled_from(NODE_TYPES)), "x" * draw(st.integers(0, 60)))
        for n, at in enumerate(places)
    ]
    ends = st.integers(0, len(nodes) - 1)
    return chart(nodes, draw(st.lists(st.tuples(ends, ends), max_size=20)))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(charts())
def test_any_chart_becomes_readable_in_one_way_only(document):
    result = arranged(document, EXTENT)
    assert_readable(result)
    assert arranged(result, EXTENT) == result == arranged(arranged(document, None), EXTENT)
    assert not any(edge.bends for edge in without_made_up_bends(result, EXTENT).of_kind(Edge))
    for before, after in zip(document.of_kind(Node), result.of_kind(Node), strict=True):
        assert after.known == before.known
        assert before.known == "nothing" or after.centre == before.centre


def test_the_flow_leads_down_with_numerals_beside_it_and_loops_round_it():
    document = chart([node(n) for n in range(4)], [(0, 1), (1, 2), (2, 3), (3, 0)])
    leader = Edge("1", "n", False, id="leader", label="wiggly")
    result = arranged(document.put(node("n", label="no-box", text="102"), leader), EXTENT)
    heights = [result.get(str(n)).centre[1] for n in range(4)]
    assert heights == sorted(set(heights))
    assert result.get("n").centre[1] == heights[1]
    assert result.get("n").bounds[0] > result.get("1").bounds[2]
    assert [bool(edge.bends) for edge in result.of_kind(Edge)] == [False, False, False, True, False]


def test_a_tree_has_no_crossings_whatever_its_order():
    links = [((n - 1) // 2, n) for n in (9, 3, 14, 1, 7, 12, 5, 2, 10, 13, 4, 8, 6, 11)]
    result = arranged(chart([node(n * 7 % 15) for n in range(15)], links), EXTENT)
    lines = [[result.get(end).centre for end in edge.ends] for edge in result.of_kind(Edge)]
    for (a, b), (c, d) in combinations(lines, 2):
        assert a[1] != c[1] or (a[0] - c[0]) * (b[0] - d[0]) >= 0


def test_edges_between_the_same_nodes_part_unless_the_nodes_are_boxes():
    links = [(0, 1), (1, 0), (0, 1), (0, 0), (0, 0)]
    for nodes in ([node(0), node(1)], [node(0, (300, 200)), node(1, (300, 500))]):
        result = arranged(chart(nodes, links), EXTENT)
        assert len({frozenset(edge.path(result)) for edge in result.of_kind(Edge)}) == len(links)
    boxes = chart([Node((0, 0, 9, 9), id="0"), Node((0, 50, 9, 59), id="1"), node(2)], links)
    assert arranged(boxes, EXTENT).elements[:2] == boxes.elements[:2]
    assert arranged(boxes, EXTENT).of_kind(Edge) == boxes.of_kind(Edge)


def test_a_loop_back_goes_round_a_column_of_centres_and_drawn_bends_stay():
    nodes = [node(n, (400.0, 100.0 + 150 * n)) for n in range(3)]
    drawn = Edge("0", "1", bends=((700.0, 170.0),), id="drawn")
    result = arranged(chart(nodes, [(1, 2), (2, 0)]).put(drawn), EXTENT)
    assert [(x < result.get("1").bounds[0], y) for x, y in result.get("e1").bends] == [
        (True, 400),
        (True, 100),
    ]
    assert [edge for edge in without_made_up_bends(result, EXTENT).of_kind(Edge) if edge.bends] == [drawn]


def test_long_charts_need_no_recursion():
    links = [(n, n + 1) for n in range(1999)] + [(n, n // 2) for n in range(10, 2000, 10)]
    result = arranged(chart([node(n) for n in range(2000)], links), EXTENT)
    assert len({one.centre for one in result.of_kind(Node)}) == 2000
    grid = [node(n, (20.0 + n % 20 * 38, 20.0 + n // 20 * 38)) for n in range(300)]
    assert_readable(arranged(chart(grid, []), EXTENT))
