"""The protocol against LgEval's own output on real and seeded files."""

import json
import shutil

import pytest

from annotators.core.report import Report
from review.benchmark.protocols import parameters_of, protocol_named
from review.benchmark.scoring import ScoreRequest, score

pytestmark = pytest.mark.corpus


@pytest.fixture
def folder(corpus):
    return corpus / "ink" / "corpus"


@pytest.fixture
def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def scored(pairs, folder, tmp_path, form):
    """The inherited form too is made from the tree of the truth, as it is for a user."""
    for side, key in (("truth", "reference"), ("result", "system")):
        (tmp_path / side).mkdir()
        for pair in pairs:
            if pair[key]:
                shutil.copy(folder / pair[key], tmp_path / side / f"{pair['id']}.lg")
    protocol, report = protocol_named("crohme"), Report()
    parameters = parameters_of(protocol.metric, {} if form == "tree" else {form: True})
    scores = score(ScoreRequest(tmp_path / "truth", tmp_path / "result", protocol, parameters), report)
    assert not report.failed
    return scores


@pytest.mark.parametrize("form", ["tree", "inherited", "as_written"])
def test_every_pair_without_a_matrix_has_lgevals_values(folder, expected, tmp_path, form):
    pairs = [pair for pair in expected["pairs"] if form in pair and pair["group"] != "multi_label"]
    items = scored(pairs, folder, tmp_path, form).items
    assert len(items) == len(pairs) > 30
    wrong = [
        (pair["id"], key, items[pair["id"]][key.removesuffix("(%)")], value)
        for pair in pairs
        for key, value in (pair[form] | pair.get(f"{form}_derived", {})).items()
        if items[pair["id"]][key.removesuffix("(%)")] != pytest.approx(value, abs=1e-12)
    ]
    assert wrong == []


def test_matrices_have_the_label_distances_of_the_current_lgeval(folder, expected, tmp_path):
    pairs = [pair for pair in expected["pairs"] if pair["group"] == "multi_label"]
    items = scored(pairs, folder, tmp_path, "as_written").items
    assert len(pairs) == 4
    for pair in pairs:
        for key in ("D_B", "D_C", "D_L"):
            assert items[pair["id"]][key] == pair["as_written"][key], (pair["id"], key)


@pytest.mark.parametrize("form", ["tree", "inherited"])
def test_the_whole_set_has_lgevals_summary(folder, expected, tmp_path, form):
    pairs = [pair for pair in expected["pairs"] if form in pair and pair["group"] == "main"]
    ours = scored(pairs, folder, tmp_path, form).summary
    theirs, derived = expected["sets"][form]["lgeval"], expected["sets"][form]["derived"]

    def printed(rate):
        return round(100 * rate, 2)

    assert ours["expressions"] == expected["sets"][form]["files"]
    assert printed(ours["expression_rate"]) == theirs["files"].pop("expression_rate")["rate"]
    for key, row in theirs["files"].items():
        own = ours["expressions_with_correct"][key]
        assert (printed(own["rate"]), own["correct"]) == (row["rate"], row["correct"])
    for key, row in theirs["objects"].items():
        assert [printed(ours[key][name]) for name in ("recall", "precision", "f")] == [
            row[name] for name in ("recall", "precision", "f")
        ]
        assert (ours[key]["truth"], ours[key]["detected"]) == (row["targets"], row["detected"])
    rows = {"nodes": "strokes", "nodes_undirected": "strokes"}
    rows |= {"edges": "directed_pairs", "node_pairs": "undirected_pairs"}
    for key, row in theirs["primitives"].items():
        own = ours[rows.get(key, key)]
        assert (printed(own["rate"]), own["total"], own["errors"]) == (
            row["rate"],
            row["total"],
            row["errors"],
        )
        assert [own.get(k) for k in ("segmentation", "class", "relation")] == [
            row.get(k) for k in ("seg_err", "class_err", "rel_err")
        ]
    assert list(ours["D_B_histogram"].values()) == theirs["D_B_histogram_0_to_5_then_more"]
    assert [x["correct"] for x in ours["at_most_stroke_errors"].values()] == theirs["D_B_cumulative"][:4]
    assert [x["correct"] for x in ours["at_most_symbol_errors"].values()] == derived[
        "files_with_structure_correct_and_at_most_0_1_2_3_symbol_label_errors"
    ]
    assert {key: ours[key] for key in derived["sums"]} == derived["sums"]
    assert (ours["mean_D_E"], ours["mean_D_Bn"]) == pytest.approx((derived["mean_D_E"], derived["mean_D_Bn"]))
