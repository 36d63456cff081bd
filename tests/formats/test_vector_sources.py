import base64
import io
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import truthmark
from annotators.core import drawing_process, images
from annotators.core.errors import InputError
from annotators.core.formats import ReadOptions
from annotators.core.report import Report
from annotators.core.vec import VecArc, VecCircle, VecDrawing, VecLine, VecText, read_vec, write_vec
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.workflow.workspace import Workspace
from tests.formats.making import contents, folder, one_box_set, patch_in, picture, read, voc_file, voc_object

pytestmark = pytest.mark.filterwarnings("ignore::truthmark.FindingWarning")

PATCH = '<rect x="10" y="20" width="30" height="10"/>'


def svg(body=PATCH, size='width="100" height="50"'):
    return f'<svg xmlns:xlink="http://www.w3.org/1999/xlink" {size}>{body}</svg>'.encode()


def pdf(*pages, trailer=""):
    """Pages of 2 by 1 inches, black from (0.25, 0.25) to (1, 0.5) inches from the top left."""
    kids = " ".join(f"{4 + at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Length 16>>stream\n18 36 54 18 re f\nendstream",
        *(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 144 72]/Contents 3 0 R{more}>>" for more in pages),
    ]
    body = "".join(f"{at} 0 obj\n{one}\nendobj\n" for at, one in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def sizes(found):
    return {name: (sample.width, sample.height) for name, sample in found.samples.items()}


numbers, lengths = st.floats(-1e6, 1e6), st.floats(0, 1e6)
words = st.text(st.characters(categories=["L", "P", "S"]), max_size=6)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.builds(
        VecDrawing,
        st.tuples(st.floats(1, 1e4), st.floats(1, 1e4)),
        st.none() | lengths,
        st.tuples(st.builds(VecLine, numbers, numbers, numbers, numbers, lengths, st.booleans())),
        st.tuples(st.builds(VecArc, numbers, numbers, lengths, numbers, numbers, lengths, st.booleans())),
        st.tuples(st.builds(VecCircle, numbers, numbers, lengths, lengths)),
        st.tuples(st.builds(VecText, numbers, numbers, numbers, numbers, numbers, text=words)),
    )
)
def test_a_vec_drawing_survives_writing(drawing):
    data = write_vec(drawing)
    assert read_vec(data) == read_vec(data.decode().replace("\n", "\r\n\r\n").encode("utf-16")) == drawing
    assert images.probe(data)[0].encoding == "VEC"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ("L C 1 2 3 4", "5 numbers"),
        ("L 1 2 3 4 5", "C for continuous"),
        ("C C 1 nan 3 4", "not a number"),
        ("C C 1 2 -3 4", "negative"),
        ("T 1 2 3 4 0 -1 -1 -1", "“%”"),
        ("X 1", "not a VEC record"),
    ],
)
def test_a_bad_vec_record_names_its_line(record, cause):
    with pytest.raises(InputError, match=f"a.vec:3: .*{cause}"):
        read_vec(f"%VEC-1.0 9 9\n\n{record}\n".encode(), "a.vec")


@pytest.mark.parametrize(
    ("angles", "bounds"),
    [("0 90", (50, 50, 90, 90)), ("270 90", (50, 10, 90, 90)), ("0 360", (10, 10, 90, 90))],
)
def test_vec_arcs_run_clockwise(angles, bounds):
    image = images.decode(f"%VEC-1.0 100 100\nA C 50 50 40 {angles} 2".encode())
    assert patch_in(image) == pytest.approx(bounds, abs=1)


@pytest.mark.parametrize(
    ("size", "pixels", "patch"),
    [
        ('width="100.4" height="49.6px"', (100, 50), (10, 20, 40, 30)),
        ('viewBox="5 5 100 50" width="100%"', (100, 50), (5, 15, 35, 25)),
        ('width="50.8mm" viewBox="0,0,96,48"', (192, 96), (20, 40, 80, 60)),
        ('width="4" height="2" viewBox="0 0 100 50"', (400, 200), (40, 80, 160, 120)),
        ('width="40000" height="400" viewBox="0 0 4000 40"', (4000, 40), (10, 20, 40, 30)),
    ],
)
def test_the_units_of_an_svg_become_pixels(size, pixels, patch):
    (page,), image = images.probe(svg(size=size)), images.decode(svg(size=size))
    assert ((page.width, page.height), image.size, patch_in(image)) == (pixels, pixels, patch)


def test_nothing_outside_a_drawing_is_read(tmp_path):
    black = folder(tmp_path, {"black.png": picture(shade=0), "black.svg": svg()}) / "black.png"
    inner = svg(f'<image width="99" height="49" href="{black}"/>')
    for link in (
        black,
        black.as_uri(),
        "#a",
        f"data:image/svg+xml;base64,{base64.b64encode(inner).decode()}",
    ):
        body = (
            f'<image width="99" height="49" href="{link}"/><image width="9" height="9" xlink:href="{link}"/>'
            f'<filter id="f"><feImage href="{link}"/></filter><rect width="9" height="9" filter="url(#f)"/>'
            f'<use href="{tmp_path}/black.svg"/><script>start()</script>'
        )
        drawing = images.drawing_in(svg(body))
        assert (b"href" in drawing.markup, b"start" in drawing.markup) == (False, False)
        assert patch_in(images.decode(svg(body))) is None
    assert "not shown" in read(folder(tmp_path / "set", {"a.svg": inner})).said


def test_an_embedded_picture_and_copies_are_shown():
    link = f"data:image/png;base64,{base64.b64encode(picture(10, 10, shade=0)).decode()}"
    body = f'<image id="a" width="10" height="10" href="{link}"/><use xlink:href="#a" x="50" y="20"/>'
    assert patch_in(images.decode(svg(body))) == (0, 0, 60, 30)


DOUBLING = "".join(f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(40))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (svg(f'<g id="g0"/>{DOUBLING}'), "500,000 parts"),
        (svg('<g id="a"><use href="#a"/></g>'), "uses itself"),
        (svg("<g>" * 300 + "</g>" * 300), "nested more than 200"),
        (b'<!DOCTYPE svg [<!ENTITY a "b">]>' + svg("&a;"), "entities"),
        (svg(size=""), "no size"),
        (svg(size='width="1e99" height="1"'), "a side must be"),
        (svg(size='viewBox="0 0 nan 1"'), "above 0"),
        (svg("\n<g>"), "Line 2: .*well-formed"),
        (pdf("")[:40], "damaged"),
        (
            pdf(
                "",
                trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]",
            ),
            "password",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_drawn_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        images.probe(data)


def test_a_drawing_that_takes_too_long_is_stopped(monkeypatch):
    slow = '<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="9999999"/></filter>'
    with monkeypatch.context() as patch:
        patch.setattr(drawing_process, "MAX_DRAWING_SECONDS", 0)
        with pytest.raises(InputError, match="takes more than"):
            images.decode(svg(f'{slow}<rect width="99" height="49" filter="url(#f)"/>'))
    assert patch_in(images.decode(svg())) == (10, 20, 40, 30)


def test_pages_are_turned_and_cropped_as_a_viewer_shows_them(tmp_path):
    folder(tmp_path, {"doc.pdf": pdf("", "/Rotate 90", "/CropBox[18 0 90 72]")})
    found = [(item.name, item.size, patch_in(item.image())) for item in truthmark.read(tmp_path, dpi=144)]
    assert found == [
        ("doc.pdf#1", (288, 144), (36, 36, 144, 72)),
        ("doc.pdf#2", (144, 288), (72, 36, 108, 144)),
        ("doc.pdf#3", (144, 144), (0, 36, 108, 72)),
    ]
    with pytest.raises(truthmark.Error, match="from 10 to 2,400"):
        truthmark.read(tmp_path, dpi=0)


def test_a_page_beyond_the_limit_is_an_error_and_the_rest_goes_on(tmp_path):
    found = read(folder(tmp_path, {"doc.pdf": pdf("/MediaBox[0 0 14000 14000]", "")}))
    assert sizes(found) == {"doc.pdf#2": (600, 300)}
    assert found.errors[0].startswith("doc.pdf#1: The page would have 58,333 × 58,333 pixels")


def test_pages_are_drawn_on_several_threads_at_once():
    data = pdf("", "")
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda n: patch_in(images.decode(data, n % 2 + 1, size=(144, 72))), range(60)))
    assert found == {(18, 18, 72, 36)}


def test_a_stated_size_decides_the_resolution(tmp_path):
    files = {"a.pdf": pdf("", ""), "a.xml": voc_file(voc_object(), image="a.pdf", size=(201, 100))}
    assert sizes(read(folder(tmp_path, files))) == {"a.pdf#1": (201, 100), "a.pdf#2": (200, 100)}
    found = read(folder(tmp_path, {"a.xml": voc_file(voc_object(), image="a.pdf", size=(200, 200))}))
    assert sizes(found)["a.pdf#1"] == (600, 300)
    assert "not the image's" in found.said


def test_exports_hold_the_same_pixels(tmp_path):
    files = {"a.pdf": pdf("", "/Rotate 90"), "b.svg": svg(), "c.vec": b"%VEC-1.0 40 30\nC C 20 15 9 2\n"}
    items = truthmark.read(folder(tmp_path / "in", files), dpi=50).items
    pixels = [item.image().tobytes() for item in items]
    truthmark.write(items, tmp_path / "xml", "xml")
    assert files.items() <= {name.split("/")[-1]: v for name, v in contents(tmp_path / "xml").items()}.items()
    assert [item.image().tobytes() for item in truthmark.read(tmp_path / "xml")] == pixels
    truthmark.write(items, tmp_path / "voc", "voc")
    written = sorted((name, data) for name, data in contents(tmp_path / "voc").items() if ".png" in name)
    assert [Image.open(io.BytesIO(data)).tobytes() for _, data in written] == pixels


@pytest.mark.parametrize("key", ["page", "alto"])
@pytest.mark.parametrize("count", [1, 2])
def test_a_layout_finds_its_page_of_a_pdf(key, count, tmp_path):
    """At 100 dpi, and in the way of each format: ALTO has one file for all pages, and PAGE one for each."""
    wanted = ["doc.pdf"] if count == 1 else ["doc.pdf#1", "doc.pdf#2"]
    if key == "alto":
        block = '<TextBlock ID="b{0}" HPOS="25" VPOS="25" WIDTH="75" HEIGHT="2{0}"/>'
        sheet = f'<Page WIDTH="200" HEIGHT="100"><PrintSpace>{block}</PrintSpace></Page>'
        head = "<MeasurementUnit>pixel</MeasurementUnit><fileName>doc.pdf</fileName>"
        body = "".join(sheet.format(5 + at) for at in range(count))
        files = {"doc.xml": f"<alto><Description>{head}</Description><Layout>{body}</Layout></alto>"}
    else:
        region = '<TextRegion id="r"><Coords points="25,25 100,25 100,5{0} 25,5{0}"/></TextRegion>'
        page = '<PcGts><Page imageFilename="{1}" imageWidth="200" imageHeight="100">'
        sheet = f"{page}{region}</Page></PcGts>"
        files = {f"doc{at or ''}.xml": sheet.format(at, name) for at, name in enumerate(wanted)}
    found = read(folder(tmp_path, {"doc.pdf": pdf(*[""] * count), **files}))
    assert (found.key, sizes(found), found.errors) == (key, dict.fromkeys(wanted, (200, 100)), [])
    for at, name in enumerate(wanted):
        assert [one.bounds for one in found.samples[name].document.elements] == [(25, 25, 100, 50 + at)]
        assert name in found.images


def test_crops_are_cut_at_the_resolution_of_the_item(tmp_path):
    word = "10,10,60,10,60,40,10,40,word"
    items = truthmark.read(folder(tmp_path / "in", {"a.pdf": pdf(""), "gt_a.txt": word}), dpi=72).items
    truthmark.write(items, tmp_path / "out", "words")
    (crop,) = (tmp_path / "out").rglob("*.png")
    assert patch_in(images.decode(crop.read_bytes())) == (8, 8, 50, 26)


def test_another_resolution_is_a_conflict(tmp_path):
    source = folder(tmp_path / "in", {"a.pdf": pdf("", "")})
    with Workspace.create(tmp_path / "w.truthmark", "lead") as workspace:

        def fates(dpi, **more):
            files = ReadRequest(source, options=ReadOptions(dpi=dpi))
            result = run_import(workspace.acting_as("lead"), ImportRequest("d", **more), files, Report())
            return dict(result.fates)

        assert (fates(100), fates(100)) == ({"added": 2}, {"unchanged": 2})
        assert fates(200) == fates(200, replace=True) == {"conflict": 2}
        assert fates(200, into="fine") == {"added": 2}


@pytest.mark.parametrize("key", ["voc", "coco", "yolo", "labelme"])
def test_annotations_stay_on_the_raster_image(key, tmp_path):
    others = {"a.svg": svg(), "a.pdf": pdf(""), "from/a.pdf": pdf(""), "paper.pdf": b"", "w.vec": b"2 9"}
    found = read(folder(tmp_path, one_box_set(key) | others))
    ((name, sample),) = found.samples.items()
    assert (name[-5:], len(sample.document.elements), found.errors) == ("a.png", 1, [])
    assert "paper.pdf" in found.said


def test_damaged_files_raise_nothing_but_input_errors():
    chance, outcomes = random.Random(7), set()
    for original in [pdf("", ""), svg(), b"%VEC-1.0 40 30\nA C 20 15 9 0 90 2\n"] * 30:
        data = bytearray(original)
        data[chance.randrange(len(data))] = chance.choice(b'09 -<"\xff')
        try:
            page = images.probe(bytes(data))[0].at(20)
            outcomes.add(images.decode(bytes(data), size=(page.width, page.height)).mode)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"RGB", "refused"}


@pytest.mark.corpus
def test_sesyd_models_lie_where_their_images_do(corpus):
    for file in sorted((corpus / "symbols/corpus/sesyd/models").glob("*.svg"))[:4]:
        drawn, scanned = (images.decode(one.read_bytes()) for one in (file, file.with_suffix(".tiff")))
        assert (*drawn.size, *patch_in(drawn)) == pytest.approx((*scanned.size, *patch_in(scanned)), abs=2)
