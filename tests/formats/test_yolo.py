import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from annotators.core.errors import InputError
from annotators.domains.boxes.formats.yolo_layout import split_counts
from annotators.domains.boxes.shapes import Polygon
from tests.formats.making import box, contents, every_shape, folder, picture, read, sample, write

LINE = "0 0.25 0.5 0.3 0.4"
SQUARE = "0 0.1 0.1 0.5 0.1 0.5 0.5 0.1 0.5"


def read_lines(path, *lines, config="names: [door, sink]"):
    return read(
        folder(path, {"images/a.png": picture(), "labels/a.txt": "\n".join(lines), "data.yaml": config})
    )


def config_of(out):
    return yaml.safe_load((out / "data.yaml").read_bytes())


def lines_of(out, name="labels/a.txt"):
    return [list(map(float, line.split())) for line in (out / name).read_text().splitlines()]


@pytest.mark.parametrize(
    "files",
    [
        {
            "obj.names": "door\n",
            "obj_train_data/a.png": picture(),
            "obj_train_data/a.txt": LINE,
            "train.txt": "a",
        },
        {"x/classes.txt": "door", "x/a.png": picture(), "x/a.txt": LINE},
        {"my.yml": "names: {0: door}", "valid/images/a.png": picture(), "valid/labels/a.txt": LINE},
    ],
)
def test_the_usual_layouts_are_read(files, tmp_path):
    found = read(folder(tmp_path, files))
    assert (found.elements, found.said) == ((box(),), "")


@pytest.mark.parametrize("line", ["0.0\t0.25\t.5\t3e-1\t0.4 ", "0 0,25 0,5 0,3 0,4", "0,0.25,0.5,0.3,0.4"])
def test_numbers_are_read_however_they_are_spelt(line, tmp_path):
    assert read_lines(tmp_path, line).elements == (box(),)


def test_class_names_stay_words_and_numbers_never_shift(tmp_path):
    found = read_lines(
        tmp_path, LINE, config="names: {0: no, 1: 010, 3: no}\ndownload: !!python/name:os.abort"
    )
    assert [label.name for label in found.collection.labels] == ["no", "010", "2", "no (3)"]


def test_without_names_the_numbers_are_the_labels(tmp_path):
    found = read(folder(tmp_path, {"a.png": picture(), "a.txt": "2 .5 .5 .1 .1"}))
    assert ([label.name for label in found.collection.labels], found.boxes[0][0]) == (["0", "1", "2"], "2")
    assert "numbers are the labels" in found.said


def test_each_folder_goes_by_its_own_list_of_classes(tmp_path):
    for name in ("door", "sink"):
        folder(tmp_path / name, {"classes.txt": name, "a.png": picture(), "a.txt": LINE})
    assert [one.document.elements[0].label for one in read(tmp_path).samples.values()] == ["door", "sink"]


def test_a_broken_list_of_classes_stops_the_reading(tmp_path):
    with pytest.raises(InputError, match=r"data\.yaml:3: Class 0 has two names"):
        read_lines(tmp_path, LINE, config="names:\n  0: door\n  0: sink")


@pytest.mark.parametrize(
    ("lines", "kind"),
    [([SQUARE], "rotated-box"), ([SQUARE + "5"], "polygon"), ([SQUARE, "0 .1 .1 .2 .1 .2 .2"], "polygon")],
)
def test_nine_numbers_are_a_rotated_box_only_if_nothing_speaks_against_it(lines, kind, tmp_path):
    assert read_lines(tmp_path, *lines).elements[0].kind == kind


def test_keypoints_are_not_taken_for_a_polygon(tmp_path):
    found = read_lines(tmp_path, f"{LINE} 0.2 0.4 2 0 0 0", config="names: [door]\nkpt_shape: [2, 3]")
    assert (found.elements[0], found.elements[1].points) == (box(), ((40, 40),))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 .5 .5 .1 .1", "no class 2"),
        ("-1 .5 .5 .1 .1", "no class -1"),
        ("door .5 .5 .1 .1", "not a number"),
        ("0 .5 .5 .1", "has 4 numbers"),
        ("0 50 50 60 40", "not pixels"),
        ("0 .5 inf .1 .1", "the limit is"),
    ],
)
def test_a_bad_line_is_named(line, cause, tmp_path):
    found = read_lines(tmp_path, LINE, "", line)
    (error,) = found.errors
    assert error.startswith("labels/a.txt:3: ")
    assert cause in error
    assert (found.elements, found.only.partial) == ((box(),), True)


def test_labels_without_one_clear_image_are_an_error(tmp_path):
    found = read(folder(tmp_path, {"a.txt": LINE, "b.txt": LINE, "b.png": picture(), "b.jpg": picture()}))
    assert "need its size" in found.errors[0]
    assert "b.jpg or b.png" in found.errors[1]


def test_a_split_is_exact_and_ready_to_train_on(tmp_path):
    given = [sample(f"images/train/{number}.png", box(), size=(90, 90)) for number in range(20)]
    write(tmp_path / "out", "yolo", *given, split=(80, 10, 10))
    config = config_of(tmp_path / "out")
    images = {
        subset: list((tmp_path / "out" / config[subset]).iterdir()) for subset in ("train", "val", "test")
    }
    assert [len(files) for files in images.values()] == [16, 2, 2]
    for subset, files in images.items():
        assert all((tmp_path / "out/labels" / subset / f"{file.stem}.txt").is_file() for file in files)
    write(tmp_path / "reversed", "yolo", *reversed(given), split=(80, 10, 10))
    assert contents(tmp_path / "reversed").keys() == contents(tmp_path / "out").keys()


@given(st.integers(1, 40), st.integers(1, 98), st.integers(1, 99))
def test_train_and_val_are_never_empty_when_there_is_enough(total, train, val):
    val = min(val, 100 - train)
    split = (train, val, 100 - train - val)
    counts = split_counts(total, split)
    assert sum(counts) == total
    assert counts[0] >= 1
    assert counts[1] >= (total > 1)
    assert all(abs(count - total * share / 100) <= 2 for count, share in zip(counts, split, strict=True))


def test_a_split_must_add_up(tmp_path):
    with pytest.raises(InputError, match="add up to 100"):
        write(tmp_path, "yolo", sample(), split=(80, 10, 5))


def test_without_a_split_existing_folders_are_kept(tmp_path):
    said = write(tmp_path, "yolo", sample("images/train/a.png"), sample("valid/images/a.png"))
    assert list(read(tmp_path).samples) == ["images/train/a.png", "images/valid/a.png"]
    assert (config_of(tmp_path)["train"], config_of(tmp_path)["val"], said) == (
        "images/train",
        "images/valid",
        "",
    )


def test_without_any_split_all_images_serve_both_purposes(tmp_path):
    assert "use the same images" in write(tmp_path, "yolo", sample("a.png"))
    assert config_of(tmp_path)["train"] == config_of(tmp_path)["val"] == "images"


@pytest.mark.parametrize(("kinds", "task"), [(1, "detect"), (2, "obb"), (3, "segment")])
def test_the_task_that_loses_least_is_chosen(kinds, task, tmp_path):
    write(tmp_path, "yolo", sample("a.png", *every_shape()[:kinds]))
    assert config_of(tmp_path)["task"] == task


@pytest.mark.parametrize(
    ("task", "lengths"), [("detect", {5}), ("obb", {9}), ("segment", set(range(7, 200, 2)))]
)
def test_kinds_of_lines_are_never_mixed(task, lengths, tmp_path):
    write(tmp_path, "yolo", sample("a.png", *every_shape()), yolo_task=task)
    assert len(lines_of(tmp_path)) == 7
    assert {len(line) for line in lines_of(tmp_path)} <= lengths


def test_a_polygon_is_cut_at_the_border_and_not_bent(tmp_path):
    triangle = Polygon((((-20.0, 0.0), (20.0, 0.0), (20.0, 40.0)),), id="e1", label="rug")
    assert "clipped" in write(tmp_path, "yolo", sample("a.png", triangle))
    assert set(read(tmp_path).elements[0].rings[0]) == {(0, 0), (20, 0), (20, 40), (0, 20)}
