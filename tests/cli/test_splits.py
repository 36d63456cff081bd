"""Splits, tags and making releases, as a script uses them."""

import json

import pytest

import truthmark
from app.cli.program import run
from tests.formats.making import picture

VOC = "<annotation><filename>{0}.png</filename><object><name>door</name><bndbox><xmin>2</xmin><ymin>2</ymin>\
<xmax>9</xmax><ymax>9</ymax></bndbox></object></annotation>"


@pytest.fixture
def tm(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(words, status=0, member="lead"):
        code = run([*words.split(), "--db", "w.truthmark", "--as", member, "--json"])
        printed = capsys.readouterr()
        assert code == status, printed.err
        return json.loads(printed.out)

    call("init")
    return call


def write(folder, shades):
    for name, shade in shades.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(picture(shade=shade))


def test_a_draw_is_repeatable_near_the_shares_and_keeps_groups_together(tm, tmp_path):
    shades = {f"w{at % 20}/{at}.png": at for at in range(60)}
    write(tmp_path / "in", shades | {"w1/twin.png": 0})
    tm("import list in")
    assert tm("split draw list --seed 3 --by folder --shares 60/20/20")["set"] == 61
    drawn = tm("split list list")
    by_folder = {(name.split("/")[0], split) for name, split in drawn["items"].items()}
    assert len(by_folder) == 20
    assert drawn["items"]["w0/0.png"] == drawn["items"]["w1/1.png"]
    assert all(abs(drawn["splits"][split] - 12.2) < 3 for split in ("validation", "test"))
    assert tm("split draw list --seed 4 --by folder")["set"] == 0
    tm("split draw list --seed 4 --by folder --shares 60/20/20 --afresh")
    assert tm("split list list")["items"] != drawn["items"]
    tm("split draw list --seed 3 --by folder --shares 60/20/20 --afresh")
    write(tmp_path / "in", {"w7/new.png": 100, "other/new.png": 101})
    tm("import list in")
    later = {"w7/new.png": drawn["items"]["w7/7.png"], "other/new.png": None}
    assert tm("split list list")["items"] == drawn["items"] | later
    write(tmp_path / "in", {f"other/{at}.png": at for at in range(110, 120)})
    tm("import list in")
    tm("split draw list")
    assert len({split for name, split in tm("split list list")["items"].items() if "other" in name}) == 1
    for wrong in ("--shares 80/20", "--shares nan/1/1", "--shares 0/0/0", "--by writer"):
        assert "error" in tm(f"split draw list {wrong}", 1)


def test_identical_images_never_straddle_two_splits(tm, tmp_path):
    write(tmp_path / "in", {"train/a.png": 1, "test/b.png": 1, "valid/c.png": 2, "testament/d.png": 3})
    (warning,) = tm("import d in")["findings"]
    assert "train/a.png in train" in warning["message"]
    assert "test/b.png in test" in warning["message"]
    assert tm("split list d")["splits"] == {"train": 0, "validation": 1, "test": 0, "none": 3}
    assert tm("split set d train a")["splits"]["train"] == 2
    assert "train/a.png" in tm("split set d test b d", 3)["error"]
    assert tm("split import d", 1)["splits"] == {"train": 2, "validation": 1, "test": 0, "none": 1}
    assert tm("split set d test a b")["splits"]["test"] == 2


@pytest.mark.parametrize(("encoding", "comma"), [("utf-8-sig", ","), ("utf-16", ";")])
def test_tags_come_from_a_table_and_group_a_draw(tm, tmp_path, encoding, comma):
    write(tmp_path / "in", {f"{name}.png": at for at, name in enumerate("abcdef")})
    tm("import d in")
    rows = 'Writer,Item\r\n\r\nw1,a\r\n"w1",b.png\r\nw2,c\r\nw2,nope\r\nw3,d\r\nw4,d\r\nw5\r\n,e\r\n'
    (tmp_path / "t.csv").write_bytes(rows.replace(",", comma).encode(encoding))
    result = tm("tag import d t.csv", 1)
    assert [finding["where"] for finding in result["findings"]] == ["t.csv:6", "t.csv:8", "t.csv:9"]
    tm("tag set d writer w3 d e f")
    assert list(tm("tag list d writer")["items"].values()) == ["w1", "w1", "w2", "w3", "w3", "w3"]
    tm("split draw d --by writer")
    a, b, c, d, e, f = tm("split list d")["items"].values()
    assert a == b
    assert d == e == f == "train"
    assert len({a, c, d}) == 3
    (tmp_path / "s.csv").write_bytes("a,val\nb,TRAIN\nc,tset\n".replace(",", comma).encode(encoding))
    assert tm("split import d s.csv", 1)["set"] == 2
    assert list(tm("split list d")["items"].values())[:3] == ["validation", "train", c]


def test_voc_lists_go_through_a_release_to_python(tm, tmp_path):
    write(tmp_path / "in/JPEGImages", {"a.png": 1, "b.png": 2, "c.png": 3})
    lists = {"Main/train": "a\r\n", "Main/test": "b\nc\n", "Main/trainval": "a\n", "Layout/val": "a\n"}
    files = {f"ImageSets/{name}.txt": text for name, text in lists.items()}
    for name, text in (files | {f"Annotations/{stem}.xml": VOC.format(stem) for stem in "abc"}).items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text)
    tm("member add checker --roles validator")
    tm("import list in --submit --quorum 1")
    assert "nothing to release" in tm("release list withdraw", 1)["error"]
    tm("approve list --all", member="checker")
    tm("reopen list c --reason wrong")
    tm("release list withdraw", 3, member="checker")
    made = tm("release list withdraw")
    assert made["splits"] == {"train": 1, "validation": 0, "test": 1, "none": 0}
    assert made["under_repair"] == [{"item": "JPEGImages/c.png", "revision": 1, "included": False}]
    again = tm("release list v2 --supersedes withdraw --last-validated")
    assert again["changes"] == {"added": ["JPEGImages/c.png"], "removed": [], "changed": []}
    tm("withdraw-release list withdraw --reason early")
    assert [one["state"] for one in tm("releases list")["releases"]] == ["withdrawn", "current"]
    assert "list/v2" in tm("purge list c", 2)["error"]
    with truthmark.open("w.truthmark") as workspace:
        dataset = workspace.dataset("list")
        assert [one.withdrawn for one in dataset.releases] == ["early", None]
        assert [item.split for item in dataset.release("v2").items()] == ["train", "test", "test"]
        assert [item.elements[0].label for item in dataset.release("v2").items("train")] == ["door"]
        with pytest.raises(truthmark.Error, match="withdraw, v2"):
            dataset.release("v3")
    assert tm("purge list c --yes")["releases"] == ["list/v2"]
