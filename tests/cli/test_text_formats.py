"""The options of the formats for text."""

from tests.formats.making import contents, folder, picture

LINE = "20,30,80,30,80,70,20,70,0.5\n"


def test_the_options_of_icdar_and_words_reach_the_files(run, tmp_path):
    source = folder(tmp_path / "in", {"res_a.txt": LINE, "a.png": picture()})
    run("convert --to icdar --to-variant 2013 --no-confidences --icdar-variant 2015", source, tmp_path / "a")
    assert contents(tmp_path / "a")["gt_a.txt"] == b'20, 30, 80, 70, "0.5"\n'
    run("convert --to words --level word --no-confidences", source, tmp_path / "b")
    assert contents(tmp_path / "b")["gt.txt"] == b"a_word_0001.png\t0.5\n"


def test_scoring_can_be_told_that_a_number_is_a_word(run, tmp_path):
    folder(tmp_path, {"gt_a.txt": LINE, "res_a.txt": LINE})
    files = tmp_path / "gt_a.txt", tmp_path / "res_a.txt"
    assert run("score --json --protocol end-to-end --no-confidences", *files).json["summary"]["hmean"] == 1
