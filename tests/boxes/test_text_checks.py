import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.files.decoding import decode_text
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.domains.boxes.checks import findings
from annotators.domains.boxes.shapes import Box
from annotators.domains.boxes.text_checks import faults_in, revealed, text_findings
from annotators.domains.boxes.transcript import Typist


@pytest.mark.parametrize(
    "text",
    [
        *("plain | text: one\ntwo", "café 5 μm 10 kΩ", "東京タワーTV", "PDF-फ़ाइल", "नाम: राम", "दुःख है।"),
        *("क्\u200dष", "क्\u200cष", "র\u200d্যাব", "অ্যাপ", "ക\u0d46\u0d3e", "അവന്\u200d", "അതു്"),
        *("ಕ\u0cc6\u0cc2\u0cd5", "ஔ\u0b95\u0bc6\u0bd7", "ਪੰਜਾਬੀ", "ଓଡ଼ିଆ", "◌ा", "यह ہے", "می\u200cروم", "كتاب"),
    ],
)
def test_sound_text_passes(text):
    assert faults_in(text) == []


@pytest.mark.parametrize(
    ("text", "language", "code", "named"),
    [
        ("\ufeffab", "", "invisible", "U+FEFF"),
        ("a b\xa0c", "", "invisible", "word 2, “b⟨NBSP⟩c”"),
        ("a\x07", "", "invisible", "U+0007"),
        ("ab\u200f", "", "invisible", "U+200F"),
        ("क\u200dम", "", "invisible", "U+200D"),
        ("ہے\u200c", "", "invisible", "U+200C"),
        ("p\u0430per", "", "mixed-scripts", "U+0430"),
        ("ಕoಡ", "", "mixed-scripts", "U+006F"),
        ("कমल", "", "mixed-scripts", "U+09AE"),
        ("كتاب", "ur-PK", "look-alike", "U+06A9"),
        ("كتاب ہے", "", "look-alike", "U+0643"),
        ("है |", "", "look-alike", "character 4"),
        ("दु:ख", "", "look-alike", "U+0903"),
        ("नम:", "sa", "look-alike", "U+0903"),
        ("िक", "", "broken-sequence", "U+093F"),
        ("क ्", "", "broken-sequence", "after no letter"),
        ("काे", "", "broken-sequence", "after a vowel sign"),
        ("अा", "", "broken-sequence", "independent vowel"),
    ],
)
def test_a_fault_is_named(text, language, code, named):
    (fault,) = faults_in(text, language)
    assert fault.code == code
    assert named in fault.what


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(max_codepoint=0x2100)))
def test_any_text_gets_a_short_printable_answer(text):
    faults = faults_in(text)
    assert len(faults) <= 3
    assert all(revealed(fault.what) == fault.what for fault in faults)


def line(text, *words):
    parts = (
        Box(at, 0, at + 1, 9, id=f"w{at}", label="word", text=one, parent="l") for at, one in enumerate(words)
    )
    return Document((Box(0, 0, 9, 9, id="l", label="line", text=text), *parts))


def test_they_are_warnings_of_the_domain_and_spare_glyphs_and_the_unreadable():
    document = line("ि", "x").put(
        Box(0, 20, 9, 29, id="g", label="glyph", text="ि"),
        Box(0, 40, 9, 49, id="d", label="word", text="ि", dont_care=True),
    )
    found = findings(document, Setting(None, LabelSet.named(["line", "word", "glyph"])))
    assert [(one.severity, one.code, one.element_id) for one in found] == [
        ("warning", "broken-sequence", "l"),
        ("warning", "text-differs", "l"),
    ]


@pytest.mark.parametrize(
    ("before", "target", "keys", "after", "warned"),
    [
        (("a b", "a", "b"), "l", ["", "x", "x y"], ("x y", "x", "y"), False),
        (("a b", "a", "b"), "l", ["x y", "x y z"], ("x y z", "a", "b"), True),
        (("a b", "a", "b"), "w0", ["", "x"], ("x b", "x", "b"), False),
        (("a, a", "a", ",", "a"), "w2", ["", "x"], ("a, x", "a", ",", "x"), False),
        (("a, b", "a", ",", "b"), "l", ["a, b c"], ("a, b c", "a", ",", "b"), True),
        (("x river", "x", "river"), "l", ["river y"], ("river y", "x", "river"), True),
        (("p q", "a", "b"), "w1", ["x"], ("p q", "a", "x"), True),
        (("", "a", "b"), "l", ["a c"], ("", "a", "c"), False),
        (("a b", "", ""), "l", ["a c"], ("a c", "", ""), False),
    ],
)
def test_levels_keep_in_step_or_are_warned_of(before, target, keys, after, warned):
    editor, typist = Editor(line(*before)), Typist()
    for text in keys:
        typist.type(editor, target, text)
    assert editor.document == line(*after)
    assert bool(list(text_findings(editor.document))) == warned
    editor.undo()
    assert editor.document == line(*before)


@pytest.mark.corpus
def test_real_truth_raises_no_false_alarm(corpus):
    files = sorted((corpus / "boxes/corpus/indic").rglob("*.t[xs][tv]"))
    lines = [
        one.split("\t")[-1]
        for path in files
        for one in decode_text(path.read_bytes(), "", Report()).splitlines()
    ]
    assert len(lines) > 130
    # One Bengali line does have the halves of a vowel sign in the wrong order.
    assert [fault.what[:6] for one in lines for fault in faults_in(one)] == ["U+09C7"]
