"""The maximum common subgraph, against trying every map."""

import itertools
import random
import subprocess
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Progress
from annotators.domains.flowchart.scoring import highs, solver
from annotators.domains.flowchart.scoring.graphs import Graph, Link, common_size
from annotators.domains.flowchart.scoring.model import model_of
from annotators.domains.flowchart.scoring.programme import programme_of


def random_graph(chance, nodes, edges, kinds=1):
    def label():
        return (str(chance.randrange(kinds)),)

    links = (
        Link(chance.randrange(nodes), chance.randrange(nodes), chance.random() < 0.7, label())
        for _ in range(edges if nodes else 0)
    )
    return Graph(tuple(label() for _ in range(nodes)), tuple(links))


@st.composite
def pairs(draw):
    """So few nodes have many loops, and parallel and mixed edges."""
    chance = random.Random(draw(st.integers(0, 10**9)))
    kinds = chance.choice([1, 1, 2])
    sizes = [0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 5, 5]
    return [random_graph(chance, chance.choice(sizes), chance.randrange(13), kinds) for _ in range(2)]


def brute_force(truth, result):
    best, size = 0, max(len(truth.labels), len(result.labels))
    for order in itertools.permutations(range(size)):
        to = {
            i: k
            for i, k in enumerate(order[: len(truth.labels)])
            if result.labels[k : k + 1] == (truth.labels[i],)
        }
        left = list(result.links)
        for start, end, directed, label in truth.links:
            ways = [(start, end)] if directed else [(start, end), (end, start)]
            if found := [link for a, b in ways if (link := (to.get(a), to.get(b), directed, label)) in left]:
                left.remove(found[0])
        best = max(best, len(to) + len(result.links) - len(left))
    return best


@pytest.fixture(scope="module")
def patched():
    return pytest.MonkeyPatch.context


def in_process(patch):
    patch.setattr(
        highs, "run_apart", lambda programme, whole, seconds, _: highs.run_here(programme, whole, seconds)
    )


@settings(max_examples=100)
@given(pairs(), st.sampled_from(["all", "no heuristic", "integer programme alone"]))
def test_the_solver_agrees_with_brute_force(patched, pair, steps):
    run = highs.run_here
    with patched() as patch:
        in_process(patch)
        # The heuristic solves nearly all small pairs, and would hide a fault in the later steps.
        if steps != "all":
            patch.setattr(solver._Search, "climb_from", lambda *_: None)
        if steps == "integer programme alone":
            patch.setattr(
                highs, "run_here", lambda p, whole, s: run(p, whole, s) if whole else highs.Answer()
            )
        found = solver.solve(*pair, 60, Progress())
    assert found.common == found.at_most == common_size(*pair, found.pairs) == brute_force(*pair)


@given(pairs())
def test_the_interval_holds_the_truth_whenever_time_runs_out(patched, pair):
    exact = brute_force(*pair)
    with patched() as patch:
        in_process(patch)
        # Each look at this clock takes a second.
        patch.setattr(solver, "time", SimpleNamespace(monotonic=itertools.count().__next__))
        for seconds in (0, 2, 5, 30, 100):
            found = solver.solve(*pair, seconds, Progress())
            assert common_size(*pair, found.pairs) == found.common <= exact <= found.at_most


def hard_pair(nodes=30):
    chance = random.Random(1)
    return [random_graph(chance, nodes, 2 * nodes) for _ in range(2)]


@pytest.mark.parametrize("whole", [False, True])
def test_highs_cut_short_gives_no_false_bound(whole):
    graph = hard_pair()[0]
    assert (
        highs.run_here(programme_of(model_of(graph, graph))[0], whole, 0.01).bound > len(graph.links) - 1e-3
    )


def test_a_process_of_its_own_gives_the_same_answer():
    programme = programme_of(model_of(*hard_pair(5)))[0]
    apart = highs.run_apart(programme, True, 60, lambda: None)
    assert apart.bound == pytest.approx(highs.run_here(programme, True, 60).bound)
    assert apart.values @ programme.gains == pytest.approx(apart.bound)


def test_the_process_is_ended_by_cancelling_and_by_the_time_limit(monkeypatch):
    programme, progress, started, start = (
        programme_of(model_of(*hard_pair()))[0],
        Progress(),
        [],
        subprocess.Popen,
    )
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    assert highs.run_apart(programme, True, 0.01, progress.check) == highs.Answer()
    progress.cancel()
    with pytest.raises(Cancelled):
        highs.run_apart(programme, True, 60, progress.check)
    assert [process.returncode not in (None, 0) for process in started] == [True, True]


def test_a_process_that_cannot_start_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setattr(highs, "sys", SimpleNamespace(executable=str(tmp_path / "absent")))
    monkeypatch.setattr(solver, "_FEW_VARIABLES", 0)
    with pytest.raises(InputError, match="could not run"):
        solver.solve(*hard_pair(), 60, Progress())


def test_too_large_a_programme_is_not_built(monkeypatch):
    monkeypatch.setattr(solver, "MAX_MATCHES", 10)
    monkeypatch.delattr(solver, "programme_of")
    found = solver.solve(*hard_pair(12), 60, Progress())
    assert 12 < found.common < found.at_most


def test_a_large_chart_is_found_in_its_renumbered_copy(monkeypatch):
    monkeypatch.delattr(solver, "programme_of")
    chance = random.Random(2)
    links = [Link(chance.randrange(max(0, at - 3), at), at, True, ()) for at in range(1, 200)]
    order = chance.sample(range(200), 200)
    copy = [link._replace(start=order[link.start], end=order[link.end]) for link in links]
    found = solver.solve(Graph(((),) * 200, tuple(links)), Graph(((),) * 200, tuple(copy)), 60, Progress())
    assert found.common == found.at_most == 399


def test_the_recount_refuses_a_map_that_is_none():
    graph = Graph((("a",), ("a",), ("b",)), ())
    for wrong in ({0: 0, 1: 0}, {0: 2}):
        with pytest.raises(ValueError, match="one to one"):
            common_size(graph, graph, wrong)
