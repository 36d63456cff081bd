"""The formats of the symmetry domain, on small files of our own and on the corpus."""

import base64
import io
import json
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image
from scipy.io import loadmat, savemat

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Provenance, Sample, Source
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.lattice import Frieze, Lattice, Vertex
from review.datasets.files import ReadRequest, reading, write_collection

WRITTEN = ("symmetry-text", "mat", "xml")


def png(width=40, height=30):
    stream = io.BytesIO()
    Image.new("L", (width, height)).save(stream, "PNG")
    return stream.getvalue()


def put(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


class Read:
    def __init__(self, path, format_key=None, domain=None):
        report = Report()
        with reading(ReadRequest(path, format_key, domain), report) as (self.format, collection):
            self.samples = {sample.name: sample for sample in collection.samples}
        self.domain = collection.domain
        self.errors = [str(one) for one in report.findings if one.severity == "error"]
        self.warnings = [str(one) for one in report.findings if one.severity == "warning"]

    def elements(self, name):
        return [replace(element, id="") for element in self.samples[name].document.elements]

    def axes(self, name, shift=0.0):
        return [[round(v + shift, 4) for v in (*one.start, *one.end)] for one in self.elements(name)]


def mat(compressed=True, **variables):
    stream = io.BytesIO()
    savemat(stream, variables, do_compression=compressed)
    return stream.getvalue()


def cells(*rows):
    array = np.empty((len(rows), len(rows[0])), object)
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            array[r, c] = value
    return array


# Round trips

NUMBERS = st.floats(-1e6, 1e6)
POINTS = st.tuples(NUMBERS, NUMBERS)
PLACES = st.tuples(st.integers(-1, 2), st.integers(-1, 2))
COMMON = {"id": st.just(""), "confidence": st.none() | st.floats(0, 1), "ambiguous": st.booleans()}
VERTICES = st.dictionaries(PLACES, st.tuples(NUMBERS, NUMBERS, st.booleans())).map(
    lambda found: tuple(Vertex(*place, *rest) for place, rest in found.items())
)
ELEMENTS = st.one_of(
    st.builds(Axis, POINTS, POINTS, **COMMON),
    st.builds(
        Ellipse, POINTS, POINTS, st.tuples(*[st.floats(0, 1e4)] * 2), NUMBERS, st.integers(0, 360), **COMMON
    ),
    POINTS.flatmap(
        lambda at: st.builds(Ellipse, *map(st.just, (at, at, (0.0, 0.0), 0.0)), st.integers(0, 3), **COMMON)
    ),
    *(
        st.builds(kind, VERTICES, st.lists(PLACES, max_size=2).map(tuple), **COMMON)
        for kind in (Lattice, Frieze)
    ),
)


@pytest.mark.parametrize("key", WRITTEN)
@settings(max_examples=30, derandomize=True, deadline=None)
@given(elements=st.lists(ELEMENTS, min_size=1, max_size=5), stem=st.text("a #'é猫😀,=\u2028", max_size=5))
def test_what_is_written_reads_back_equal(key, elements, stem):
    name = f"sub dir/{stem}x.png".replace("/ ", "/_")
    document = Document(tuple(replace(one, id=f"n{at}") for at, one in enumerate(elements)))
    with tempfile.TemporaryDirectory() as folder:
        collection = Collection("symmetry", [Sample(name, 40, 30, document, None)])
        write_collection(collection, Path(folder), key, WriteOptions(images=False), Report())
        back = Read(Path(folder))
    assert (back.format, back.errors, back.elements(name)) == (key, [], elements)
    assert (back.samples[name].width, back.samples[name].height) == (40, 30)


@pytest.mark.parametrize("key", WRITTEN[:2])
@pytest.mark.parametrize(("out", "images"), [("out", True), ("out.zip", True), ("out", False)])
def test_an_export_keeps_images_answers_and_the_unvalidated_mark(tmp_path, key, out, images):
    axis = Document((Axis((0.1, 0.2), (0.3, 0.4), id="a", text="lost"),))
    samples = [
        Sample("#1.png", 40, 30, axis, Source(png), Provenance("in-review")),
        Sample("0", 40, 30, Document(answer="nothing"), Source(png)),
        Sample("bare.png", 40, 30, None, Source(png)),
    ]
    report = Report()
    write_collection(Collection("symmetry", samples), tmp_path / out, key, WriteOptions(images), report)
    back = Read(tmp_path / out)
    first, empty, bare = back.samples.values()
    assert (back.format, back.errors, first.provenance.state) == (key, [], "in-review")
    assert (empty.document.answer, bare.document, bare.width) == ("nothing", None, 40)
    assert all(bool(sample.source) == images for sample in back.samples.values())
    assert any("no place for an element's" in finding.message for finding in report.findings)


def test_scipy_loads_our_mat_layout(tmp_path):
    lattice = Read(put(tmp_path, {"a.txt": "a lattice 5 6 10 1 2 20 3 2\na axis 1 2 3 4"})).samples.values()
    write_collection(Collection("symmetry", lattice), tmp_path / "out", "mat", WriteOptions(False), Report())
    item = loadmat(tmp_path / "out/symmetry.mat", simplify_cells=True)["symmetry"]
    assert (item["name"], item["axes"][:4].tolist()) == ("a.jpg", [1, 2, 3, 4])
    assert [item["lattices"][key].tolist() for key in ("origin", "t1", "t2")] == [[5, 6], [10, 1], [2, 20]]


# Text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_written_by_hand(tmp_path, encoding):
    text = (
        '"my ""é"".png" AXIS 1 2 3 4 0.5 ambiguous # sure?\r\n\r\nb\tcenter 5 6 .25 fold=0\r\n'
        "c frieze 0 0 10 0 0 5 2\r\nc lattice 1 1 4 0 0 4 2 2 0.9\r\nc erased 0 1\r\n"
    )
    got = Read(put(tmp_path, {"r.txt": text.encode(encoding), "b.png": png()}))
    assert got.elements('my "é".png') == [Axis((1, 2), (3, 4), id="", confidence=0.5, ambiguous=True)]
    assert got.elements("b.png") == [Ellipse((5, 6), (5, 6), (0, 0), 0, 0, id="", confidence=0.25)]
    frieze, lattice = got.elements("c.jpg")
    assert (frieze.kind, frieze.points[1, 2], len(frieze.tiles)) == ("frieze", (20, 5), 2)
    assert (list(lattice.tiles), lattice.confidence) == ([(0, 0), (1, 0), (1, 1)], 0.9)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("b axis 1 2 3", "too few"),
        ("b axis 1 2 3 nan", "not a number"),
        ("b axis 1 2 3 4 5 6", "does not belong"),
        ("b centre 32,24 0.9", "spaces between numbers"),
        ("b ellipse 1 2 -3 4 0 2", "negative"),
        ("b ellipse 1 2 3 4 0 361", "fold"),
        ("b lattice 0 0 1 0 0 1 99999 99999", "at most"),
        ("b lattice 0 0 1 0 0 1 1 1 vertices=4", "announces 4"),
        ("b vertex 0 0 1 1", "must follow"),
        ("b size -1 4", "above 0"),
        ("my photo axis 1 2 3 4", "double quotes"),
        ('"b axis 1 2 3 4', "not closed"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_is_read(tmp_path, line, cause):
    got = Read(put(tmp_path, {"r.txt": f"a axis 1 2 3 4\n{line}\n"}))
    (error,) = got.errors
    assert error.startswith("r.txt:2")
    assert cause in error
    assert got.axes("a.jpg") == [[1, 2, 3, 4]]


def test_an_axis_list_finds_its_images_and_sizes(tmp_path):
    files = {
        "list.txt": "a 1,2 3,4\nb 5 , 6 7,8 0.5\n,,\n",
        "height_width.txt": "30 40\n50 60\n",
        "a.png": png(),
    }
    got = Read(put(tmp_path, files) / "list.txt")
    assert [(s.name, s.width, s.height) for s in got.samples.values()] == [
        ("a.png", 40, 30),
        ("b.jpg", 60, 50),
    ]
    assert got.elements("b.jpg") == [Axis((5, 6), (7, 8), id="", confidence=0.5)]
    got = Read(put(tmp_path, {"height_width.txt": "50 60\n"}))
    assert got.samples["b.jpg"].width == 0
    assert "sizes were not used" in got.warnings[0]


def test_two_lists_about_one_image_are_not_merged(tmp_path):
    got = Read(put(tmp_path, {"1.txt": "a 5,6 7,8", "truth.txt": "a 1,2 3,4"}))
    assert got.axes("a.jpg") == [[1, 2, 3, 4]]
    assert got.errors[0].startswith("1.txt: Not read")


def test_nameless_lists(tmp_path):
    put(tmp_path, {"s/label_refs.txt": "1,2,3,4\n5,6,7,8\n", "s/a.png": png(), "s/b.png": png()})
    assert Read(tmp_path).axes("s/b.png") == [[5, 6, 7, 8]]
    assert "2 lines and 3 images" in Read(put(tmp_path, {"s/c.png": png()})).errors[0]
    (tmp_path / "s/label_refs.txt").rename(tmp_path / "s/a.txt")
    assert Read(tmp_path, "symmetry-text").axes("s/a.png") == [[1, 2, 3, 4], [5, 6, 7, 8]]


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "0 0.5 0.5 0.2 0.2\n"},
        {"README.txt": "Our set.\nLines look like\nimg axis 1 2 3 4\n"},
        {"a.gt.txt": "1,2,30,20\n"},
        {"words.txt": "a.png\tnothing\n"},
        {"line.txt": "almost nothing\n"},
        {"a.mat": mat(gt=np.eye(3), segments=np.eye(3))},
        {"a.json": '{"shapes": [{"label": "l", "shape_type": "line", "points": [[1, 2], [3, 4]]}]}'},
    ],
)
def test_other_files_are_not_taken_for_symmetry(tmp_path, files):
    assert Read(put(tmp_path, {"a.png": png(), **files})).domain == "boxes"


@pytest.mark.parametrize("text", ["a.png nothing\nb.png nothing\n", "a nothing\r\n\r\nb Nothing"])
def test_a_list_that_only_says_nothing_is_detected(tmp_path, text):
    found = Read(put(tmp_path, {"a.png": png(), "b.png": png(), "truth.txt": text}))
    assert [sample.document.answer for sample in found.samples.values()] == ["nothing", "nothing"]


def test_listing_the_formats_imports_no_matlab_library():
    code = (
        "import sys, annotators.domains.symmetry.formats; sys.exit(bool({'h5py', 'scipy'} & {*sys.modules}))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=False).returncode
        == 0
    )


# MAT

ROW = np.array([[1.0, 2, 3, 4]])
LAYOUTS = {
    "ava": {"new_cell_GT": cells(["a.jpg", ROW])},
    "training": {"gt": {"name": "a.jpg  ", "ax": ROW.astype("u1")}},
    "test": {"gtS": {"x": cells(["a.jpg"]), "y": ROW}},
    "nyu": {"segments": cells([ROW.reshape(2, 2)])},
    "results": {"img_detected_refs": np.array([[1, 2, 3, 4, 0.75]])},
}


@pytest.mark.parametrize("compressed", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_published_layouts_count_from_one(tmp_path, layout, compressed):
    got = Read(put(tmp_path, {"a.mat": mat(compressed, **LAYOUTS[layout]), "a.png": png()}))
    confidence = 0.75 if layout == "results" else None
    assert got.elements("a.png") == [Axis((0.5, 1.5), (2.5, 3.5), id="", confidence=confidence)]


def test_a_name_in_both_test_sets_is_two_items(tmp_path):
    both = mat(gtS=LAYOUTS["test"]["gtS"], gtM=LAYOUTS["test"]["gtS"])
    assert list(Read(put(tmp_path, {"t.mat": both})).samples) == ["multiple/a.jpg", "single/a.jpg"]


def hdf5(path, fill):
    with h5py.File(path, "w", userblock_size=512) as file:
        fill(file)
    return path


def ava(file):
    name = file.create_dataset("#refs#/a", data=np.array([[ord(c)] for c in "a.jpg"], "u2"))
    name.attrs["MATLAB_class"] = np.bytes_("char")
    axis = file.create_dataset("#refs#/b", data=ROW.T, compression="gzip")
    file.create_dataset("new_cell_GT", data=[[name.ref], [axis.ref]], dtype=h5py.ref_dtype)


def test_version_7_3_and_the_message_without_h5py(tmp_path, monkeypatch):
    hdf5(tmp_path / "x.mat", ava)
    assert Read(tmp_path).axes("a.jpg", 0.5) == [[1, 2, 3, 4]]
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert "pip install h5py" in Read(tmp_path).errors[0]


def loop(file):
    cell = file.create_dataset("segments", (1, 1), h5py.ref_dtype)
    cell[0, 0] = cell.ref


def swollen(file):
    rows = file.create_dataset("segments", (4, 1), "f8", compression="gzip")
    rows.id.write_direct_chunk((0, 0), zlib.compress(bytes(500_000)))


@pytest.mark.parametrize(
    ("fill", "cause"),
    [
        (lambda f: f.__setitem__("segments", h5py.ExternalLink("other.h5", "/x")), "elsewhere"),
        (lambda f: f.create_dataset("segments", (4, 1), "f8", external=[("other.bin", 0, 32)]), "elsewhere"),
        (lambda f: f.create_dataset("segments", (10**6, 10**6), "f8", chunks=(8, 8)), "limit"),
        (lambda f: f.create_dataset("segments", (4, 1), "f8", compression="lzf"), "packed"),
        (loop, "nested"),
        (swollen, "damaged"),
    ],
)
def test_hostile_hdf5_is_refused(tmp_path, fill, cause):
    assert cause in Read(hdf5(tmp_path / "x.mat", fill)).errors[0]


def test_hostile_version_5_is_refused(tmp_path):
    plain = mat(False, **LAYOUTS["nyu"])
    claim = zlib.compress(struct.pack("<II", 14, 4_000_000_000) + plain[136:])
    excess = zlib.compress(plain[128:] + bytes(1_000_000))
    for data, cause in [
        (plain[:-9], "damaged"),
        (plain[:160] + struct.pack("<ii", 40_000, 40_000) + plain[168:], "limit"),
        (plain[:128] + struct.pack("<II", 15, len(claim)) + claim, "limit"),
        (plain[:128] + struct.pack("<II", 15, len(excess)) + excess, "damaged"),
        (b"", "not a MAT file"),
        (mat(other=1), "no variable"),
    ]:
        assert cause in Read(put(tmp_path, {"a.mat": data}) / "a.mat").errors[0]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(sorted(LAYOUTS)),
    st.lists(st.tuples(st.integers(128, 400), st.integers(0, 255)), max_size=3),
)
def test_a_damaged_mat_file_gives_an_item_or_an_error(layout, changes):
    data = bytearray(mat(False, **LAYOUTS[layout]))
    for at, value in changes:
        data[at % len(data)] = value
    with tempfile.TemporaryDirectory() as folder:
        got = Read(put(Path(folder), {"a.mat": bytes(data)}) / "a.mat")
    assert got.samples or got.errors


# Lattice folders and labelme

MATRICES = {
    "a/pts_x.csv": "101,111,NaN\n101,111,0\n",
    "a/pts_y.csv": "101;101;0\r\n121,5;121;0\r\n",
    "a/is_good.csv": "1,1,0\n1,1,0\n",
}


@pytest.mark.parametrize("path", ["", "a", "a/pts_x.csv"])
def test_a_lattice_folder_belongs_to_the_image_beside_it(tmp_path, path):
    got = Read(put(tmp_path, {**MATRICES, "a.png": png()}) / path)
    assert (got.format, list(got.samples), got.errors, got.warnings) == ("lattice-csv", ["a.png"], [], [])
    assert got.elements("a.png")[0].tiles == {(0, 0): ((0.5, 0.5), (10.5, 0.5), (10.5, 20.5), (0.5, 21))}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("1,1\n1,1\n", "one size"), ("1,1,0\n1,2,0\n", "csv:2: “2”"), ("1,1,1\n1,1,0", "NaN")],
)
def test_faulty_lattice_matrices(tmp_path, flags, cause):
    assert cause in Read(put(tmp_path, {**MATRICES, "a/is_good.csv": flags})).errors[0]


def test_labelme_lines_become_axes(tmp_path):
    shapes = [
        {"points": [[1, 2], [3, 4]]},
        {"shape_type": "LineStrip ", "points": [[0, 0], [5, 5], [9, 5]]},
        {"shape_type": "circle", "points": [[0, 0], [5, 5]]},
        {"shape_type": "line", "points": [[0, "x"], [5, 5]]},
    ]
    content = {"shapes": shapes, "imagePath": "a.png", "imageData": base64.b64encode(png()).decode()}
    files = {"a.json": json.dumps(content), "b.json": json.dumps({"shapes": shapes[2:3]})}
    got = Read(put(tmp_path, files), domain="symmetry")
    assert got.axes("a.png") == [[1, 2, 3, 4], [0, 0, 5, 5], [5, 5, 9, 5]]
    assert (got.samples["a.png"].width, got.samples["b.jpg"].document) == (40, None)
    assert "Shape 4" in got.errors[0]
    assert any("circle" in warning for warning in got.warnings)
    with pytest.raises(InputError, match="not written"):
        write_collection(Collection("symmetry", []), tmp_path / "out", "labelme", WriteOptions(), Report())


# The corpus


@pytest.fixture
def known(corpus):
    root = corpus / "symmetry/corpus"
    if not root.is_dir():
        pytest.skip("The symmetry corpus is absent.")
    return root, json.loads((root / "expected.json").read_text())


@pytest.mark.corpus
def test_corpus_mat_files(known):
    root, expected = known
    got = Read(root / "ava")
    assert len(got.samples) == expected["ava"]["count"]
    assert not got.errors
    for name, axis in expected["ava"]["axes"].items():
        assert got.axes(name, 0.5) == [pytest.approx(axis, abs=2e-4)]
    assert {n: [s.width, s.height] for n, s in got.samples.items() if s.source} == expected["ava"]["images"]
    made = expected["constructed"]
    for file, axes in {
        "psu2013-training-layout.mat": made["psu2013-training-layout.mat"],
        "psu2013-test-layout.mat": made["psu2013-test-layout.mat"]["gtS"]
        | made["psu2013-test-layout.mat"]["gtM"],
        "nyu-layout-832053.mat": {"nyu-layout-832053.jpg": made["nyu-layout-832053.mat"]},
    }.items():
        got = Read(root / "constructed" / file)
        assert {name: got.axes(name, 0.5) for name in got.samples} == axes


@pytest.mark.corpus
@pytest.mark.parametrize(("file", "key"), [("groudtruth.txt", "truth"), ("1_symmetry.txt", "detection")])
def test_corpus_axis_lists(known, file, key):
    got, expected = Read(known[0] / "iccv17" / file), known[1]["iccv17"]
    assert {name: ([s.width, s.height], got.axes(name)) for name, s in got.samples.items()} == {
        f"{name}.jpg": (entry["size"], [entry[key]]) for name, entry in expected["entries"].items()
    }
    assert [name for name, s in got.samples.items() if s.source] == expected["images_present"]


@pytest.mark.corpus
def test_corpus_lattices(known):
    got = Read(known[0] / "park-lattice")
    assert (len(got.samples), got.errors, got.warnings) == (8, [], [])
    for name, expected in known[1]["park-lattice"].items():
        sample = got.samples[f"{name}.jpg"]
        (lattice,) = sample.document.elements or [Lattice((), id="")]
        assert [sample.width, sample.height] == expected["size"]
        assert (len(lattice.vertices), len(lattice.tiles)) == (
            expected["good_vertices"],
            expected["complete_tiles"],
        )
        for row, column, x, y in expected["vertices_row_col_x_y_zero_based"]:
            assert lattice.points[row, column] == pytest.approx((x + 0.5, y + 0.5), abs=0.006)
        # The reference counts in pixel indices.
        indices = [(x - 0.5, y - 0.5) for x, y in lattice.points.values()]
        inside = sum(0 <= x <= sample.width - 1 and 0 <= y <= sample.height - 1 for x, y in indices)
        assert len(lattice.vertices) - inside == expected["good_vertices_outside_image"]
