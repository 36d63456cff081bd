"""truthmark.score."""

import pytest

import truthmark
from tests.api.protocols import with_counting, write_voc
from tests.ink.graphs import ROOT, SQUARE, STRICT_ROOT, write_files

pytestmark = pytest.mark.filterwarnings("ignore::truthmark.FindingWarning")


def test_options_are_keywords(tmp_path):
    truth, result = (
        write_files(tmp_path / "t", {"a.lg": ROOT}),
        write_files(tmp_path / "r", {"a.lg": STRICT_ROOT}),
    )
    assert truthmark.score(truth, str(result), "crohme").items["a"]["D_B"] == 1
    scores = truthmark.score(truth, result, "crohme", inherited=True, out=tmp_path / "out")
    assert scores.summary["expression_rate"] == scores["summary"]["expression_rate"] == 1
    assert (tmp_path / "out/confusion-classes.csv").exists()
    for protocol, options in (("bleu", {}), ("crohme", {"tau": 2}), ("crohme", {"inherited": "no"})):
        with pytest.raises(truthmark.Error, match=r"bleu|tau|True or False"):
            truthmark.score(truth, result, protocol, **options)


def test_an_unreadable_file_raises_unless_the_rest_is_asked_for(tmp_path):
    folder = write_files(tmp_path, {"a.lg": SQUARE, "b.lg": "?"})
    with pytest.raises(truthmark.Error, match=r"truth b\.lg:1"):
        truthmark.score(folder, folder, "crohme")
    with pytest.warns(truthmark.FindingWarning):
        assert list(truthmark.score(folder, folder, "crohme", strict=False).items) == ["a"]


def test_a_protocol_reads_its_domains_formats_and_pairs_a_list_item_by_item(tmp_path, monkeypatch):
    with_counting(monkeypatch)
    truth = write_voc(tmp_path / "truth", a=2, b=1, c=4)
    truthmark.write(truthmark.read(write_voc(tmp_path / "voc", a=2, b=3)), tmp_path / "coco", "coco")
    listed = next((tmp_path / "coco").rglob("*instances*.json"), None) or tmp_path / "coco/annotations.json"
    scores = truthmark.score(truth, listed, "counting")
    assert {name: item["off"] for name, item in scores.items.items()} == {"a": 0, "b": -2, "c": 4}
    assert truthmark.score(truth / "c.xml", truth / "b.xml", "counting").items["c"]["off"] == 3
    assert truthmark.score(truth, write_files(tmp_path / "none", {}), "counting").missing == ("a", "b", "c")


def test_a_truth_that_was_read_only_in_part_is_not_scored(tmp_path, monkeypatch):
    with_counting(monkeypatch)
    truth, result = write_voc(tmp_path / "truth", a=2, b=1), write_voc(tmp_path / "result", a=2, b=1)
    (truth / "a.xml").write_text((truth / "a.xml").read_text().replace("<xmin>1", "<xmin>left", 1))
    assert list(truthmark.score(truth, result, "counting", strict=False).items) == ["b"]
