"""The clef-ip protocol, from text files to reports."""

import json

import pytest

import truthmark
from annotators.core.document import Document
from annotators.core.report import Report
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.scoring.comparing import compare
from annotators.domains.flowchart.scoring.graphs import LEVELS, MAX_NODES
from app.launch import main
from review.benchmark import reports, scoring
from review.benchmark.protocols import parameters_of, protocol_named

pytestmark = pytest.mark.filterwarnings("ignore::truthmark.FindingWarning")

TRUTH = [
    'NO 1 oval "Go"',
    'NO 2 rectangle "Café au lait"',
    'NO 3 no-box "12"',
    'DE 1 2 plain ""',
    'UE 2 3 wiggly ""',
]
# Of the corpus, the pairs up to this size are solved here. benchmarks/flowchart_scoring.py solves all.
QUICK_SIZE = 60


def chart(lines):
    counts = [f"MT {key} {sum(line.startswith(key) for line in lines)}" for key in ("NO", "DE", "UE")]
    return "\n".join([*counts, *lines]) + "\n"


def changed(old, new):
    return [line.replace(old, new) for line in TRUTH]


def rings(*lengths):
    lines, first = [], 1
    for length in lengths:
        lines += [f'NO {first + at} circle "x"' for at in range(length)]
        lines += [f'DE {first + at} {first + (at + 1) % length} plain ""' for at in range(length)]
        first += length
    return lines


@pytest.fixture
def folders(tmp_path):
    def write(truths, results):
        for side, charts in (("truth", truths), ("result", results)):
            (tmp_path / side).mkdir(exist_ok=True)
            for name, lines in charts.items():
                (tmp_path / side / f"{name}.txt").write_text(chart(lines), encoding="utf-8")
        return tmp_path / "truth", tmp_path / "result"

    return write


@pytest.mark.parametrize(
    ("result", "options", "common"),
    [
        (TRUTH[::-1], {}, (5, 5, 5)),
        (changed("UE 2 3", "UE 3 2"), {}, (5, 5, 5)),
        (changed("Café au", " Cafe\u0301  au"), {}, (5, 5, 5)),
        (changed("oval", "unknown"), {}, (5, 3, 3)),
        (changed("wiggly", "plain"), {}, (5, 4, 4)),
        (changed('plain ""', 'plain "yes"'), {}, (5, 5, 4)),
        (changed("Café", "CAFÉ"), {}, (5, 5, 2)),
        (changed("Café", "CAFÉ"), {"ignore_case": True}, (5, 5, 5)),
        (changed("DE 1 2", "DE 2 1"), {}, (4, 4, 4)),
        (changed("DE 1 2", "UE 2 1"), {}, (4, 4, 4)),
        (changed("DE 1 2", "DE 2 1"), {"ignore_direction": True}, (5, 5, 5)),
    ],
)
def test_what_counts_at_each_level(folders, result, options, common):
    scores = truthmark.score(*folders({"a": TRUTH}, {"a": result}), "clef-ip", **options)
    for figures in (scores.items["a"], scores.summary):
        assert [figures[level] for level in LEVELS] == pytest.approx([1 - n / (10 - n) for n in common])
        assert figures["proven"] is True


def test_the_summary_is_the_mean_and_a_missing_result_is_empty(folders):
    scores = truthmark.score(*folders({"a": TRUTH, "b": TRUTH, "c": []}, {"a": TRUTH, "c": []}), "clef-ip")
    assert {name: item["basic"] for name, item in scores.items.items()} == {"a": 0, "b": 1, "c": 0}
    assert scores.summary["complete"] == pytest.approx(1 / 3)


def test_the_command_gives_the_maps_by_the_files_numbers(folders, capsys):
    result = ['NO 70 rectangle "Tea"', 'NO 9 oval "Go"', 'DE 9 70 plain ""']
    paths = map(str, folders({"a": TRUTH}, {"a": result}))
    assert (
        main(["score", *paths, "--protocol", "clef-ip", "--time-limit", "5", "--ignore-case", "--json"]) == 0
    )
    maps = json.loads(capsys.readouterr().out)["items"]["a"]["maps"]
    assert maps == {"basic": [[1, 9], [2, 70]], "intermediate": [[1, 9], [2, 70]], "complete": [[1, 9]]}


def test_the_map_by_element_id_prefers_equal_text():
    def document(*names):
        nodes = (Node((0, 0, 9, 9), id=name, label="oval", text=name.lower()) for name in names)
        return Document((*nodes, Edge(*names[:2], False, id="edge", label="plain")))

    pair = document("a", "b", "c"), document("B", "A", "X")
    assert compare(*pair, "basic")["basic"].nodes == {"a": "A", "b": "B", "c": "X"}
    assert compare(*pair, "complete")["complete"].nodes == {"a": "A", "b": "B"}


def test_out_of_time_every_report_shows_an_interval(folders):
    paths, protocol = folders({"a": rings(6)}, {"a": rings(3, 3)}), protocol_named("clef-ip")
    exact = truthmark.score(*paths, "clef-ip").items["a"]
    assert (exact["proven"], exact["intervals"]["basic"]) == (True, pytest.approx([2 / 7, 2 / 7]))
    parameters = parameters_of(protocol.metric, {"time_limit": 0})
    scores = scoring.score(scoring.ScoreRequest(*paths, protocol, parameters), Report())
    for figures in (scores.items["a"], scores.summary):
        low, high = figures["intervals"]["basic"]
        assert figures["proven"] is False
        assert low < exact["basic"] <= high == figures["basic"]
    shown = f"{low:.4f} to {high:.4f}"
    assert f"{shown}  not proven for 1 item" in reports.scores_text(scores)
    assert reports.item_rows(scores, ["basic", "proven"])[1] == [["a", shown, False]]


def test_meta_nodes_are_left_out_with_a_warning(folders):
    paths = folders({"a": [*TRUTH, "MN 8 1 2", 'DE 3 8 plain ""']}, {"a": TRUTH})
    with pytest.warns(truthmark.FindingWarning, match="left out of the score"):
        assert truthmark.score(*paths, "clef-ip").summary["complete"] == 0


def test_too_large_a_result_is_an_error_and_does_not_improve_the_mean(folders):
    paths = folders({"a": TRUTH, "b": TRUTH}, {"a": TRUTH, "b": rings(MAX_NODES + 1)})
    with pytest.raises(truthmark.Error, match="1,001 nodes, and at most 1,000"):
        truthmark.score(*paths, "clef-ip")
    assert truthmark.score(*paths, "clef-ip", strict=False).summary["basic"] == 0.5


@pytest.mark.corpus
def test_the_corpus_pairs_of_moderate_size(corpus):
    folder = corpus / "flowchart/corpus/pairs"
    pairs = json.loads((folder / "expected.json").read_bytes())["pairs"]
    quick = [pair for pair in pairs if max(pair["truth_size"], pair["result_size"]) <= QUICK_SIZE]
    assert len(quick) > len(pairs) / 2
    for pair in quick:
        (item,) = truthmark.score(folder / pair["truth"], folder / pair["result"], "clef-ip").items.values()
        assert item["proven"], pair["name"]
        for level in LEVELS:
            assert item[level] == pytest.approx(pair[level]["distance"], abs=1e-8), (pair["name"], level)
