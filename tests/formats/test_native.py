"""Truthmark's own XML. Version 1 is frozen: files like those written here must always be read."""

import hashlib
from dataclasses import replace
from typing import NamedTuple

import msgspec
import pytest
from lxml import etree

import resources
from annotators.core.document import Document, Element
from annotators.core.errors import InputError
from annotators.core.files.output import open_output
from annotators.core.files.tree import open_tree
from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.labels import Attribute, Label, LabelSet
from annotators.core.native import native_format
from annotators.core.native.schema import schema
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, VerdictNote
from annotators.domains import all_domains
from annotators.domains.boxes.shapes import Polygon
from review.datasets.files import write_collection
from tests.formats import making
from tests.formats.making import box, contents, folder, picture, read, sample, write

XSD = resources.FOLDER / "schemas" / "truthmark-1.xsd"
AWKWARD = " a\r\n\tb\x00\x1b _x001B_ _x0000\x00 <&>]]> \ufffe\x85 "
ITEM = """<truthmark version="1" domain="boxes">
  <item name="a.png">
    <source file="a.png" width="200" height="100"/>
    <provenance state="validated" revision="2" quorum="1">
      <authors><author>designer</author></authors>
      <verdicts><verdict validator="validator" decision="approve" revision="2" time="2026-01-01T00:00:00Z"/>
      </verdicts>
    </provenance>
    <document>
      <properties><property key="blurred" type="boolean">false</property></properties>
      <boxes>
        <box id="a" label="door" x0="20" y0="30" x1="80" y1="70"><text>EXIT_x001B_</text></box>
        <polygon id="b" label="rug" parent="a"><rings><ring>1,1 9,1 5,7.5</ring></rings></polygon>
      </boxes>
    </document>
  </item>
</truthmark>"""


def assert_valid(out, xsd):
    validator = etree.XMLSchema(etree.fromstring(xsd))
    for data in (data for name, data in contents(out).items() if name.endswith(".xml")):
        assert validator.validate(etree.fromstring(data)), validator.error_log


def test_the_published_schema_is_current():
    assert XSD.read_bytes() == schema(all_domains().values()), "docs/formats.md says how to renew it"


def test_a_version_1_file_is_read_on_its_own(tmp_path):
    found = read(folder(tmp_path, {"a.xml": ITEM, "a.png": picture()}) / "a.xml")
    polygon = Polygon((((1, 1), (9, 1), (5, 7.5)),), id="b", label="rug", parent="a")
    assert found.only.document == Document((box(id="a", text="EXIT\x1b"), polygon), "", {"blurred": False})
    verdict = VerdictNote("validator", "approve", 2, "2026-01-01T00:00:00Z")
    assert found.only.provenance == Provenance("validated", 2, 1, ("designer",), (verdict,))
    assert (found.images, found.said) == ({"a.png": picture()}, "")
    assert_valid(tmp_path, XSD.read_bytes())


def test_nothing_is_lost_and_the_files_are_valid(tmp_path):
    values = {"yes": True, "one": 1, "real": 1.0, "huge": 1e300, "word": "true", "empty": "", "\t k": AWKWARD}
    rich = box(
        (-0.0, 0.1 + 0.2, 1e-300, 1e9), id=" ", text=AWKWARD, attributes=values, group=0, confidence=0.0
    )
    document = Document((*making.every_shape(), rich, box(id="x", parent=" ", label="")), "", values)
    verdict = VerdictNote("second validator", "reject", 1, "2026-01-01T00:00:00Z", AWKWARD, standing=False)
    scan = making.pages((10, 10), (20, 30), (5, 5))
    samples = [
        sample(
            "a.png", document=document, provenance=Provenance("returned", 1, 2, ("designer", " "), (verdict,))
        ),
        sample("b:?.png", document=None),
        sample("c.png", document=Document()),
        sample("d/scan.tif#1", data=scan, size=(10, 10), page=1, document=Document(answer="unusable")),
        sample("d/scan.tif#2", data=scan, size=(20, 30), page=2),
    ]
    attributes = (Attribute("wood", "choice", ("oak", " ")), Attribute("open", "yes-no"))
    door = Label("door", "#102030", attributes, has_text=True, retired=True, former_names=("gate",))
    labels = LabelSet((door,)).covering(making.every_shape()[1:])
    given = Collection("boxes", samples, labels, "plans", AWKWARD, "CC BY 4.0", 5)
    write_collection(given, tmp_path, "xml", WriteOptions(), Report())

    back = read(tmp_path)
    assert replace(back.collection, samples=samples) == given
    for before, after in zip(samples, back.samples.values(), strict=True):
        assert repr(replace(after, source=None, where="")) == repr(replace(before, source=None))
        assert (back.images[after.name], after.source.page) == (before.source.load(), before.source.page)
    assert back.said == ""
    assert [name for name in sorted(contents(tmp_path)) if name.startswith("d/")] == [
        "d/scan-page1.xml",
        "d/scan-page2.xml",
        "d/scan.tif",
    ]
    assert_valid(tmp_path, XSD.read_bytes())


def test_two_exports_in_one_folder_keep_their_items_apart(tmp_path):
    for name in ("east", "west"):
        write(tmp_path / name, "xml", sample("plans/a.png", box(label=name)))
    found = read(tmp_path)
    assert list(found.samples) == ["east/plans/a.png", "west/plans/a.png"]
    assert [label.name for label in found.collection.labels] == ["east", "west"]


def test_a_changed_image_is_noticed_even_if_it_was_not_exported(tmp_path):
    write(tmp_path, "xml", sample("a.png", box()), images=False)
    assert hashlib.sha256(picture()).hexdigest() in (tmp_path / "a.xml").read_text()
    assert "has changed" in read(folder(tmp_path, {"a.png": picture(shade=1)})).said


@pytest.mark.parametrize(("old", "new"), [('version="1"', 'version="2"'), ('"boxes"', '"music"')])
def test_a_newer_file_is_refused(old, new, tmp_path):
    with pytest.raises(InputError, match="Update the program"):
        read(folder(tmp_path, {"a.xml": ITEM.replace(old, new)}))


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('x0="20"', 'x0="NaN"', "a.xml:12: “x0” is “NaN”"),
        ('x0="20"', "", "a.xml:12: <box> lacks “x0”"),
        ('x0="20"', 'x0="20" z="1"', "a.xml:12: <box> cannot have the attribute “z”"),
        (" 5,7.5", "", "a.xml:13: <polygon> is not valid"),
        ('id="b"', 'id="a"', "a.xml:13: Another element has the id"),
        ('id="a"', 'id="a" parent="b"', "a.xml: Elements are their own parents"),
        ("polygon", "blob", "a.xml:13: The domain “boxes” has no element <blob>"),
        ('name="a.png"', 'name="../a.png"', "a.xml:2: The name"),
        ('file="a.png"', 'file="a.png" page="2"', "a.xml: The image has no page 2"),
        (
            "<boxes>",
            '<boxes><mask id="m" x0="0" y0="0" x1="1" y1="1" left="0" top="0" columns="1" rows="1">'
            "<runs>0 5</runs></mask>",
            "a.xml:11: <mask> is not valid",
        ),
    ],
)
def test_faults_are_named_by_their_line(old, new, error, tmp_path):
    (found,) = read(folder(tmp_path, {"a.xml": ITEM.replace(old, new), "a.png": picture()})).errors
    assert found.startswith(error)


class Touch(NamedTuple):
    x: float
    y: float
    pressure: float


class Pen(msgspec.Struct, frozen=True):
    name: str
    width: float | None = 1.0


class Stroke(Element, frozen=True, tag="box"):
    touches: tuple[Touch, ...]
    pen: Pen | None = None
    caps: tuple[str, int] = ("", 0)
    channels: dict[str, tuple[float, ...]] = {}  # noqa: RUF012
    links: tuple[str, ...] = ()


def test_a_new_domain_needs_no_change_to_the_format(tmp_path):
    domains = {**all_domains(), "pens": replace(all_domains()["boxes"], key="pens", element_types=(Stroke,))}
    stroke = Stroke(
        (Touch(1.0, 2.0, 0.5),), Pen("felt", None), ("a", 1), {"time": (0.0, 0.1)}, ("a b", ""), id="s"
    )
    own = native_format(domains)
    with open_output(tmp_path) as output:
        own.write(Collection("pens", [sample("a.png", stroke)]), output, WriteOptions(), Report())
    with open_tree(tmp_path, Report()) as tree:
        back = own.read(tree, ReadOptions(), Report())
        assert (back.domain, [one.document.elements for one in back.samples]) == ("pens", [(stroke,)])
    assert_valid(tmp_path, schema(domains.values()))
