import pytest
from hypothesis import given, settings

from tests.formats import making
from tests.formats.layouts import outline, pages, part, through
from tests.formats.making import folder, picture, read

BOX = 'HPOS="20" VPOS="30" WIDTH="60" HEIGHT="40"'
SIZE = 'WIDTH="200" HEIGHT="100"'


def alto_file(*sheets, unit="pixel", size=SIZE, image="a.png", head=""):
    """The first page is on line 2."""
    stated = f"<MeasurementUnit>{unit}</MeasurementUnit>" if unit else ""
    source = f"<sourceImageInformation><fileName>{image}</fileName></sourceImageInformation>"
    body = "\n".join(f"<Page {size}><PrintSpace>{sheet}</PrintSpace></Page>" for sheet in sheets)
    head = f"<Description>{stated}{source}</Description>{head}"
    return f'<alto xmlns="urn:any">{head}<Layout>\n{body}</Layout></alto>'


def line(inner, more=""):
    return f'<TextBlock ID="b" {BOX}><TextLine ID="l" {BOX} {more}>{inner}</TextLine></TextBlock>'


def word(text):
    return f'<String ID="{text}" CONTENT="{text}" {BOX}/>'


def read_alto(tmp_path, *sheets, **more):
    return read(folder(tmp_path, {"a.xml": alto_file(*sheets, **more), "a.png": picture()}))


@pytest.mark.parametrize("unit", ["mm10", "inch1200", ""])
def test_other_units_are_scaled_to_the_image(tmp_path, unit):
    found = read_alto(tmp_path, line(word("a"), 'BASELINE="60"'), unit=unit, size='WIDTH="800" HEIGHT="400"')
    assert [element.bounds for element in found.elements] == [(5, 7.5, 20, 17.5)] * 3
    assert found.elements[1].baseline == ((5, 15), (20, 15))


def test_without_the_image_the_unit_stays_and_is_named(tmp_path):
    found = read(folder(tmp_path, {"a.xml": alto_file(line(word("a")), unit="mm10")}))
    assert (found.only.width, found.elements[0].bounds) == (200, (20, 30, 80, 70))
    assert "left in mm10" in found.said


@pytest.mark.parametrize(
    ("more", "cause"), [({"unit": "cm"}, "“cm”"), ({"unit": "mm10", "size": ""}, "no WIDTH")]
)
def test_a_unit_that_cannot_be_scaled_is_refused(tmp_path, more, cause):
    found = read_alto(tmp_path, line(word("a")), **more)
    assert cause in found.errors[0]
    assert found.only.document is None


def test_a_line_in_one_string_within_a_block_without_a_box(tmp_path):
    shape = '<Shape><Polygon POINTS="20 30 80 35 70 70"/></Shape>'
    string = f'<String CONTENT="a9" {BOX}/>'
    inner = f'<TextLine ID="l" TAGREFS="t" BASELINE="20 60 80 62" {BOX}>{shape}{string}</TextLine>'
    found = read_alto(
        tmp_path,
        f'<TextBlock ID="b">{inner}</TextBlock>',
        head='<Tags><OtherTag ID="t" LABEL="Main"/></Tags>',
    )
    block, only = found.elements
    assert (block.bounds, only.kind, only.baseline) == ((20, 30, 80, 70), "polygon", ((20, 60), (80, 62)))
    assert (only.label, only.level, only.text) == ("Main", "line", "a9")


def test_spaces_and_hyphens(tmp_path):
    found = read_alto(tmp_path, line(f'{word("a")}{word(",")}<SP/>{word("c")}<HYP CONTENT="-"/>'))
    assert [element.text for element in found.elements] == ["", "a, c-", "a", ",", "c-"]


def test_words_without_a_place_leave_their_text_to_the_line(tmp_path):
    found = read_alto(tmp_path, line('<String CONTENT="a"/><SP/><String CONTENT="b"/>'))
    assert outline(found) == [("b", "block", None, ""), ("l", "line", "b", "a b")]


def test_the_reading_order_outranks_the_files(tmp_path):
    order = (
        '<ReadingOrder><OrderedGroup><ElementRef REF="y"/><ElementRef REF="x"/></OrderedGroup></ReadingOrder>'
    )
    found = read_alto(tmp_path, f'<TextBlock ID="x" {BOX}/><TextBlock ID="y" {BOX}/>', head=order)
    assert [element.id for element in found.elements] == ["y", "x"]


def test_pages_go_to_the_pages_of_the_image(tmp_path):
    file = alto_file(line(word("one")), line(word("two")), image="a.tif")
    found = read(folder(tmp_path, {"a.alto": file, "a.tif": making.pages((200, 100), (200, 100))}))
    texts = {name: (s.source.page, s.document.elements[-1].text) for name, s in found.samples.items()}
    assert (texts, found.said) == ({"a.tif#1": (1, "one"), "a.tif#2": (2, "two")}, "")


def test_a_bad_number_costs_only_its_element(tmp_path):
    found = read_alto(tmp_path, line(word("a") + word("b").replace('"60"', '"wide"')))
    assert found.errors == ["a.xml:2: WIDTH is “wide”, which is not a number."]
    assert len(found.elements) == 3


@settings(max_examples=40, derandomize=True, deadline=None)
@given(pages(any_text=False))
def test_any_page_with_text_in_its_leaves_comes_back_as_it_was(things):
    assert through("alto", things)[0] == things


@pytest.mark.parametrize(("own", "kept"), [("a b", True), ("ab", True), ("a c", False)])
def test_a_lines_own_text_is_kept_if_its_words_spell_it(own, kept):
    things = (part("l", "line", text=own), part("v", "word", "l", "a"), part("w", "word", "l", "b"))
    back, said, _ = through("alto", things)
    assert (back[0].text, "a line's own text" in said) == (own if kept else "", not kept)


def test_glyphs_of_several_code_points_leave_their_text_to_the_word():
    back, said, _ = through("alto", (part("w", "word"), part("g", "glyph", "w", "क्ष")))
    assert back == (part("w", "word", text="क्ष"),)
    assert "glyphs" in said
