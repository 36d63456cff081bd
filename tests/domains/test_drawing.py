"""The elements, tools and actions of any domain."""

import json
import math
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotators.core.errors import InputError
from annotators.core.geometry import Matrix, overshoot
from annotators.core.report import Progress
from annotators.core.selecting import SELECT
from annotators.core.tools import Context, Key, Pointer
from annotators.core.walking import walk
from app.desktop.command_table import MENUS
from review.quality import flags
from review.workflow import revisions
from tests.core.versions import example
from tests.domains.conftest import DOMAINS

EXTENT = (0.0, 0.0, 1200.0, 900.0)
TOOLS = [(key, tool) for key, domain in DOMAINS.items() for tool in (SELECT, *domain.tools)]

xs, ys = st.integers(-200, 1400), st.integers(-200, 1100)
points = st.tuples(xs.map(float), ys.map(float))
# Flat, because each level of nested strategies costs more than a tool's answer does.
events = st.tuples(st.sampled_from(["press", "move", "release", "release", "double"]), xs, ys).map(
    lambda drawn: Pointer(drawn[0], (float(drawn[1]), float(drawn[2])))
) | st.sampled_from([Key("finish"), Key("back")])


@pytest.mark.parametrize(
    ("key", "tool"), TOOLS, ids=[f"{key}-{tool.name}" for key, tool in TOOLS], indirect=["key"]
)
@given(start=points, stream=st.lists(events, min_size=4, max_size=20), data=st.data())
def test_whatever_a_tool_is_fed_it_makes_storable_shapes_inside_the_source(key, tool, start, stream, data):
    domain, document, _ = example(key)
    hit = data.draw(st.none() | st.sampled_from(document.elements))
    handles = [handle for handle in hit.handles(10) if handle.role != "turn"] if hit else []
    grip = data.draw(st.sampled_from([None, *((hit.id, handle) for handle in handles)]))
    gesture = tool.begin(
        document, Context(EXTENT, "door", hit=hit and hit.id, handle=grip), Pointer("press", start)
    )
    result = next(gesture).document
    try:
        for event in stream:
            gesture.send(event)
    except StopIteration as stop:
        result = stop.value.document if stop.value else document
    assert domain.codec.decode(domain.codec.encode_checked(result)) == result
    held = [element.footing(result) or element.extent(result) for element in result.elements]
    assert max(overshoot(bounds, EXTENT) for bounds in held) < 0.05


def test_a_quick_action_gives_a_storable_document_or_says_why_not(key):
    domain, document, setting = example(key)
    ids = [element.id for element in document.elements]
    for action in (one for one in domain.actions if one.run and not one.slow):
        for selection in ([], ids[:1], ids[-1:], ids):
            context = Context(
                setting.extent, "", frozenset(selection), ink=setting.ink, labels=setting.labels
            )
            with suppress(InputError):
                edit = action.run(document, context, Progress())
                assert domain.codec.decode(domain.codec.encode(edit.document)) == edit.document, action.name
                assert edit.selection <= set(edit.document.positions), action.name


def test_its_tools_have_icons_and_names_of_their_own(key, domain):
    fonts = Path(find_spec("qtawesome").origin).parent / "fonts"
    icons = json.loads(next(fonts.glob("materialdesignicons6-*.json")).read_bytes())
    assert [tool.icon for tool in domain.tools if tool.icon not in icons] == []
    names = [SELECT.name, *(tool.name for one in DOMAINS.values() for tool in one.tools)]
    assert [tool.name for tool in domain.tools if names.count(tool.name) > 1] == []


def test_its_keys_are_not_the_windows_nor_given_twice(key, domain):
    own = {f"tool.{tool.name}": tool.shortcuts for tool in domain.tools}
    own |= {f"{key}.{action.name}": action.shortcuts for action in domain.actions}
    taken = {
        shortcut.lower(): command.title
        for command in filter(None, chain(*MENUS.values()))
        if command.id not in own and command.mode != "review" and key in (command.domains or (key,))
        for shortcut in command.keys
    }
    for name, shortcuts in own.items():
        for shortcut in shortcuts:
            assert taken.setdefault(shortcut.lower(), name) == name, f"{shortcut} is taken."


def test_four_quarter_turns_bring_a_document_back(key):
    turned = document = example(key)[1]
    for _ in range(4):
        turned = turned.transformed(Matrix.turn(90, (300, 200)))
    for before, after in zip(document.elements, turned.elements, strict=True):
        assert after.extent(turned) == pytest.approx(before.extent(document))


def test_a_move_takes_every_element_along(key):
    domain, document, _ = example(key)
    moved = document.transformed(Matrix.shift(3, 4))
    for before, after in zip(document.elements, moved.elements, strict=True):
        distance = math.dist(before.extent(document)[:2], after.extent(moved)[:2])
        assert distance == pytest.approx(5, abs=0.02) or "move" not in domain.abilities


def test_every_element_comes_once_and_a_link_right_after_its_ends(key):
    document = example(key)[1]
    ids = walk(document, lambda one: document.get(one).extent(document))
    assert sorted(ids) == sorted(document.positions)
    for link in (element for element in document.elements if element.ends):
        last, own = max(map(ids.index, link.ends)), ids.index(link.id)
        assert last < own
        assert all(document.get(one).ends for one in ids[last + 1 : own])


def test_it_records_sizes_that_flags_can_use(key):
    document = example(key)[1]
    rows = [row for row in revisions.summary(document, ()) if row.kind == "size"]
    usual = flags.norms_from({}, {row.value: row.amount * 30 for row in rows}, {})
    assert usual.usual
    larger = {name: (high + 3, high + 3) for name, (_, high) in usual.usual.items()}
    assert flags.on_document(document, replace(usual, usual=larger))
