"""score: pairing, options, reports and bad files."""

import csv
import importlib
import json
import shutil
import sys
from pathlib import Path

import pytest

from app.cli.program import build
from review.benchmark.protocols import all_protocols
from tests.api.protocols import with_counting, write_voc
from tests.ink.graphs import MISNAMED, MISPLACED, ROOT, ROOT_INKML, SQUARE, STRICT_ROOT, write_files

SCORE = "score truth result --protocol crohme --json"


def sides(truth, result):
    write_files(Path("truth"), truth)
    write_files(Path("result"), result)


def distances(outcome):
    return {name: item["D_B"] for name, item in outcome.json["items"].items()}


def test_folders_and_zips_pair_by_name_without_extension_or_role(run):
    sides(
        {"gt_a.lg": SQUARE, "set/b.gt.lg": SQUARE, "c.1.lg": SQUARE, "d.lg": SQUARE},
        {"res_a.lg": SQUARE, "set/B.res.LG": MISPLACED, "c.1.lg": MISNAMED, "extra.lg": SQUARE},
    )
    done = run(SCORE)
    assert distances(done) == {"a": 0, "set/b": 2, "c.1": 4, "d": 7}
    assert (done.json["summary"]["expression_rate"], done.json["missing"]) == (0.25, ["d"])
    assert done.json["parameters"] == {"inherited": False, "strict_tree": False, "as_written": False}
    assert "result extra.lg: The truth has no such item" in done.err
    zipped = shutil.make_archive("packed", "zip", ".", "result")
    assert distances(run("score --protocol crohme --json truth", zipped)) == distances(done)


def test_two_files_pair_whatever_their_names_and_encodings(run):
    sides({"a.lg": SQUARE}, {"output.txt": MISPLACED.replace("\n", "\r\n").encode("utf-16")})
    assert distances(run("score truth/a.lg result/output.txt --protocol crohme --json")) == {"a": 2}


def test_results_under_other_folders_pair_by_the_end_of_their_paths(run):
    sides(
        {"one/a.lg": SQUARE, "two/a.lg": SQUARE, "two/b.lg": SQUARE},
        {"run/one/a.lg": MISPLACED, "run/two/a.lg": MISNAMED, "b.lg": SQUARE},
    )
    assert distances(run(SCORE)) == {"one/a": 2, "two/a": 4, "two/b": 0}


@pytest.mark.parametrize("result", [{}, {"other.lg": SQUARE}])
def test_nothing_pairing_is_said(run, result):
    sides({"a.lg": SQUARE}, result)
    done = run(SCORE)
    assert distances(done) == {"a": 7}
    assert "No result has the name" in done.err


def test_names_that_clash_or_could_mean_two_items_are_errors(run):
    sides({"a.lg": SQUARE, "gt_a.lg": SQUARE, "b.lg": SQUARE}, {"a.lg": SQUARE, "b.lg": SQUARE})
    done = run(SCORE, status=1)
    assert distances(done) == {"b": 0}
    assert "both the item “a”" in done.err
    write_files(Path("deep"), {"one/b.lg": SQUARE, "two/b.lg": SQUARE})
    assert "does not tell" in run("score deep result --protocol crohme", status=1).err


def test_an_unreadable_truth_is_left_out_and_an_unreadable_result_is_empty(run):
    sides(
        {"a.lg": "N, 0\n", "b.lg": SQUARE, "c.lg": SQUARE, "d.lg": ""},
        {"a.lg": "", "b.lg": SQUARE + "what", "c.lg": SQUARE, "d.lg": ""},
    )
    done = run(SCORE, status=1)
    assert distances(done) == {"b": 7, "c": 0}
    errors = [finding["where"] for finding in done.json["findings"] if finding["severity"] == "error"]
    assert errors == ["truth a.lg:1", "truth d.lg", "result b.lg:4"]
    nothing = run("score truth/a.lg result/a.lg --protocol crohme --json", status=1).json
    assert nothing["items"] == {}
    assert "no ground truth" in nothing["error"]
    assert "no such file" in run("score truth nowhere --protocol crohme", status=1).err


@pytest.mark.parametrize(
    ("result", "flag", "distance"),
    [
        (STRICT_ROOT, "", 1),
        (STRICT_ROOT, "--strict-tree", 0),
        (STRICT_ROOT, "--inherited", 0),
        (ROOT.replace("p, b, Right", "p, b, Sup"), "--inherited", 1),
        (ROOT.replace("a, p, Right", "a, p, Sup"), "--inherited", 2),
        (ROOT.replace("Right", "R"), "", 0),
        (ROOT.replace("Right", "R"), "--as-written", 2),
    ],
    ids=range(7),
)
def test_options(run, result, flag, distance):
    sides({"a.lg": ROOT}, {"a.lg": result})
    assert distances(run(f"{SCORE} {flag}")) == {"a": distance}


def test_inkml_as_truth_follows_the_converter_and_gives_way_to_a_graph(run):
    sides({"a.inkml": ROOT_INKML, "b.inkml": "<broken", "b.lg": SQUARE}, {"a.lg": ROOT, "b.lg": SQUARE})
    done = run(SCORE)
    assert distances(done) == {"a": 0, "b": 0}
    assert "belongs to no symbol" in done.err


def test_the_input_among_the_results_does_not_stand_in_for_a_missing_one(run):
    sides({"a.inkml": ROOT_INKML, "b.lg": SQUARE}, {"a.inkml": ROOT_INKML, "b.lg": SQUARE})
    assert run(SCORE).json["missing"] == ["a"]


def test_all_exports_score_0_against_each_other(run):
    write_files(Path("ink"), {"set/a.inkml": ROOT_INKML})
    keys = ("inkml", "lg", "lg-primitive", "xml")
    for key in keys:
        run(f"convert ink {key} --to {key}")
    for truth in keys:
        for result in keys:
            item = run(f"score {truth} {result} --protocol crohme --json").json["items"]["set/a"]
            assert (item["D_B"], item["nSegRelEdges"]) == (0, 4)


def test_the_report_files_keep_text_from_becoming_formulas(run):
    sides({"=a.lg": SQUARE}, {"=a.lg": SQUARE.replace(", x,", ", =1+1,")})
    done = run("score truth result --protocol crohme --out report")
    assert "Expression rate" in done.out
    assert "Protocol crohme, version 1" in done.out

    def rows(name):
        return list(csv.reader(Path("report", name).read_text(encoding="utf-8").splitlines()))

    assert rows("confusion-classes.csv")[0][1:] == ["2", "'=1+1", "x"]
    assert rows("confusion-classes.csv")[3] == ["x", "0", "2", "0"]
    assert rows("items.csv")[1][:2] == ["'=a", "4"]
    assert rows("confusion-directed-pairs.csv")[1] == ["Sup", "2", "0", "0"]
    assert rows("confusion-undirected-pairs.csv")[3] == ["same symbol", "0", "0", "1"]
    assert json.loads(Path("report/scores.json").read_bytes()) == run(SCORE).json
    assert "not empty" in run(f"{SCORE} --out report", status=1).err


@pytest.mark.parametrize("more", ["", "--protocol bleu", "--protocol crohme --truth-format voc"])
def test_wrong_usage(run, more):
    run(f"score truth result {more}", status=2)


@pytest.fixture
def counting(monkeypatch):
    """The command's flags are made when its module is imported."""
    with_counting(monkeypatch)
    importlib.import_module("app.cli.score")
    monkeypatch.delitem(sys.modules, "app.cli.score")
    monkeypatch.setattr("app.cli.program.build", build)


def test_a_new_protocol_brings_its_own_flags(run, counting):
    write_voc(Path("truth"), a=3)
    write_voc(Path("result"), a=1)
    assert "--slack" in run("score --help").out
    done = run("score truth result --protocol counting --slack 2 --unit Shape --json").json
    assert (done["parameters"], done["summary"]) == ({"slack": 2, "unit": "shape"}, {"right": 1})
    assert "--slack does not apply" in run(f"{SCORE} --slack 2", status=2).err
    assert "--inherited does not apply" in run("score a b --protocol counting --inherited", status=2).err
    assert "whole number from 0" in run("score a b --protocol counting --slack 1.5", status=2).err


def test_the_declared_options_can_all_be_flags():
    options = [option for protocol in all_protocols().values() for option in protocol.metric.options]
    switches = {option.name for option in options if option.type is bool}
    own = {"truth", "result", "protocol", "out", "truth_format", "result_format", "strict", "json", "db"}
    for option in options:
        assert option.name.isidentifier()
        assert option.name not in own
        assert option.parse(option.default) == option.default
        assert (option.default is False) == (option.name in switches)
