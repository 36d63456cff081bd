import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotators.core.errors import InputError
from annotators.core.ink import Ink, Stroke
from annotators.core.inkml import read_ink, write_ink
from annotators.core.report import Report
from tests.ink.ink_files import ink, inkml, said


def points(body):
    return [list(stroke.points) for stroke in read_ink(ink(body).encode(), "a.inkml").strokes]


def channels(names, more=""):
    return f"<traceFormat {more}>" + "".join(f'<channel name="{n}"/>' for n in names) + "</traceFormat>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2, 3.5 -4,\n", [(1, 2), (3.5, -4)]),
        ("1 2 1700000000000, 3 4 1700000000009", [(1, 2), (3, 4)]),
        ("1e2 .5", [(100, 0.5)]),
        ("10 20,'1'2,3-5", [(10, 20), (11, 22), (14, 17)]),
        ("10 20,'1'2,\"1\"-1,0 0,!5!6,7 8", [(10, 20), (11, 22), (13, 23), (15, 24), (5, 6), (7, 8)]),
        ("10 20,'1 30,2 31", [(10, 20), (11, 30), (13, 31)]),
        ("10 20,* 21,'2'0,* *", [(10, 20), (10, 21), (12, 21), (14, 21)]),
        ("#A 1,2-3", [(10, 1), (2, -3)]),
    ],
)
def test_values_are_decoded(text, expected):
    assert points(f"<trace>{text}</trace>") == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "1,5 2,5",
        "1 2 3 4 5 6",
        "1 2 3 4, 5 6",
        "'1'2",
        "1 ?",
        "nan 1",
        "1e999 1",
        "1_0 2",
        "1.2.3 4",
        "1 2;3 4",
    ],
)
def test_doubtful_values_are_refused_with_their_line(text):
    with pytest.raises(InputError, match=r"a\.inkml:2: Trace “0” cannot be read"):
        points(f"<trace>{text}</trace>")


def test_channels_are_found_by_name_and_context():
    assert points(channels("TYX") + "<trace>9 2 1</trace>") == [[(1, 2)]]
    assert points(channels("XYF") + "<trace>1 2, 3 4</trace>") == [[(1, 2), (3, 4)]]
    defined = f'<definitions><context xml:id="c"><inkSource>{channels("YX")}</inkSource></context>'
    body = defined + channels("FXY", 'xml:id="f"') + '</definitions><traceGroup contextRef="#c">'
    body += (
        '<trace>2 1</trace></traceGroup><trace>3 4</trace><context traceFormatRef="#f"/><trace>0 5 6</trace>'
    )
    assert points(body) == [[(1, 2)], [(3, 4)], [(5, 6)]]


def test_an_axis_may_run_the_other_way():
    upward = channels("XY").replace('"Y"', '"Y" orientation="-ve"')
    assert points(upward + "<trace>1 2</trace>") == [[(1, -2)]]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (channels("AB") + "<trace>1 2</trace>", "no channels X and Y"),
        ('<trace contextRef="#gone">1 2</trace>', "does not define “gone”"),
        ('<context xml:id="c" contextRef="#c"/>', "circle"),
        ('<trace id="1">1 2</trace><trace id="1">1 2</trace>', "Two traces have the id"),
        ("<a>" * 1001 + "</a>" * 1001, "nested more than 1,000"),
        ("<a>" * 5000, "nested more than 1,000"),
        ("<trace>1 2", "not well-formed"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused(body, cause):
    with pytest.raises(InputError, match=cause):
        points(body)


def test_traces_without_an_id_get_one_that_is_free():
    body = '<trace>1 2</trace><trace xml:id="0">1 2</trace><trace/><trace type="penUp">1 2</trace>'
    assert [stroke.id for stroke in read_ink(ink(body).encode()).strokes] == ["0_", "0"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_encodings_and_line_ends_do_not_matter(encoding):
    text = inkml(latex="$a·b$")
    assert read_ink(text.replace("\n", "\r\n").encode(encoding)) == read_ink(text.encode())


def test_unescaped_signs_are_repaired_with_a_warning():
    report = Report()
    notes = '<annotation type="a"><![CDATA[1 < 2]]></annotation><annotationXML href="<_1"/>'
    found = read_ink(inkml(latex="$a<b & c &lt; d$", notes=notes).encode(), "a.inkml", report)
    assert (found.latex, found.notes) == ("a<b & c < d", {"a": "1 < 2"})
    assert "a.inkml:2: A “<”" in said(report)


numbers = st.floats(-1e9, 1e9)


@given(st.lists(st.lists(st.tuples(numbers, numbers), min_size=1, max_size=4), max_size=4))
def test_written_ink_reads_back_exactly(lines):
    strokes = tuple(Stroke(str(at), tuple(line)) for at, line in enumerate(lines))
    written = Ink(strokes, r"a < 5\$", {"UI": "a & b"})
    assert read_ink(write_ink(written)) == written


@given(st.text("0123 ,.-'\"!*?#eT", max_size=20))
def test_any_trace_is_read_or_refused(text):
    try:
        found = points(f"<trace>{text}</trace>")
    except InputError as error:
        found = error.where
    assert found == "a.inkml:2" or all(abs(v) <= 1e9 for line in found for point in line for v in point)
