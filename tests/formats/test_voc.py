import pytest
from lxml import etree

from annotators.domains.boxes.shapes import RotatedBox
from tests.formats.making import box, folder, picture, read, sample, voc_file, voc_object, write


def read_objects(path, *objects, **options):
    return read(folder(path, {"a.png": picture(), "a.xml": voc_file(*objects)}), **options)


def written_edges(out):
    return [
        [int(edge.text) for edge in node] for node in etree.parse(out / "Annotations/a.xml").iter("bndbox")
    ]


def test_a_minimum_of_zero_shifts_the_whole_set_and_names_the_switch(tmp_path):
    folder(tmp_path, {"b.xml": voc_file(voc_object(edges=(0, 5, 9, 9)), image="b.png")})
    found = read_objects(tmp_path, voc_object())
    assert found.samples["a.png"].document.elements[0].bounds == (21, 31, 80, 70)
    assert "b.xml: A box starts at 0" in found.said
    assert "--voc-origin" in found.said
    assert read(tmp_path, voc_origin=1).samples["a.png"].document.elements[0].bounds == (20, 30, 80, 70)


@pytest.mark.parametrize(("with_fractions", "left"), [(1, 20), (2, 21)])
def test_fractions_shift_a_set_only_if_most_files_have_them(with_fractions, left, tmp_path):
    for number in range(with_fractions):
        folder(tmp_path, {f"b{number}.xml": voc_file(voc_object(edges=(1.5, 5, 9, 9)), image="")})
    assert read_objects(tmp_path, voc_object()).samples["a.png"].document.elements[0].x0 == left


def test_parts_flags_and_actions_are_read_without_clutter_and_written_again(tmp_path):
    part = voc_object("head", (31, 31, 40, 40), "<pose>Unspecified</pose><difficult/>", tag="part")
    flags = "<pose>Left</pose><difficult>1</difficult><truncated>0</truncated>"
    actions = "<actions><walking>1</walking><jumping>0</jumping></actions>"
    person, head = read_objects(tmp_path / "in", voc_object("person", extra=part + flags + actions)).elements
    assert person.attributes == {"pose": "Left", "difficult": True, "walking": True}
    assert head == box((30, 30, 40, 40), "head", "e2", parent="e1")
    write(tmp_path / "out", "voc", sample("a.png", person, head))
    assert read(tmp_path / "out").elements == (person, head)


def test_attributes_keep_their_types(tmp_path):
    given = box(attributes={"floor": 2, "width": 0.9, "code": "007", "open": False})
    write(tmp_path, "voc", sample("a.png", given))
    assert repr(read(tmp_path).elements[0].attributes) == repr(given.attributes)


def test_a_rotation_attribute_turns_the_box(tmp_path):
    extra = "<attributes><attribute><name>rotation</name><value>30.0</value></attribute></attributes>"
    (turned,) = read_objects(tmp_path, voc_object(extra=extra)).elements
    assert turned == RotatedBox(50, 50, 60, 40, 30, id="e1", label="door")


def test_mask_folders_are_no_items(tmp_path):
    masks = {"SegmentationClass/a.png": picture(), "SegmentationObject/a.png": picture()}
    files = {
        "Annotations/a.xml": voc_file(voc_object()),
        "JPEGImages/a.png": picture(),
        "ImageSets/Main/val.txt": "a",
    }
    found = read(folder(tmp_path, files | masks))
    assert list(found.samples) == ["JPEGImages/a.png"]
    assert [finding.where for finding in found.report.findings] == [", ".join(masks)]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (voc_object(edges=("", 1, 2, 3)), "<xmin> of “door” is missing"),
        (voc_object(edges=(1, "nan", 2, 3)), "not a number"),
        (voc_object(edges=(1, 1, "1e99", 3)), "the limit is"),
        (voc_object(edges=(1, 1, "1,234", 3)), "two ways"),
        (voc_object(label=""), "no <name>"),
        ("<object><name>door</name></object>", "needs one <bndbox>"),
        (voc_object(tag="thing"), "in no <object>"),
    ],
)
def test_a_bad_object_is_named_by_its_line(bad, cause, tmp_path):
    found = read_objects(tmp_path, bad, voc_object())
    (error,) = found.errors
    assert error.startswith("a.xml:3: ")
    assert cause in error
    assert found.elements == (box(),)


def test_rounding_clipping_and_losses_are_reported(tmp_path):
    shapes = [
        box((10.4, 10.5, 20.6, 20.2), text="EXIT"),
        box((-5.0, 90.0, 10.0, 120.0), id="e2"),
        box((199.8, 5.1, 200.0, 5.2), id="e3"),
        box((300.0, 0.0, 310.0, 9.0), id="e4"),
    ]
    said = write(tmp_path, "voc", sample("a.png", *shapes))
    assert written_edges(tmp_path) == [[11, 12, 21, 20], [1, 91, 10, 100], [200, 6, 200, 6]]
    for loss in ("rounded to whole pixels. (2 times)", "clipped", "outside the image", "no place for text"):
        assert loss in said
