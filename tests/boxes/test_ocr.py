"""Suggestions from the real Tesseract."""

import io
import sys
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont, ImageOps
from rapidfuzz.distance import Levenshtein

from annotators.core.document import Document
from annotators.core.errors import Cancelled, InputError
from annotators.core.images import decode, displayable
from annotators.core.labels import Label, LabelSet
from annotators.core.pixels import Pixels
from annotators.core.report import Progress, Report
from annotators.core.samples import Collection, Sample, Source
from annotators.core.suggestions import accept, dismiss
from annotators.core.tools import Context
from annotators.domains.boxes import DOMAIN, tesseract
from annotators.domains.boxes.example_pages import pages
from annotators.domains.boxes.ocr import suggest
from annotators.domains.boxes.ocr_languages import tesseract_codes
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, WholeImage
from annotators.domains.boxes.structure import in_reading_order
from app import diagnosis
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import datasets, drafts, items, revisions
from review.workflow.errors import Incomplete
from review.workflow.workspace import Workspace
from storage import history

LEVELS = replace(LabelSet.named(["block", "line", "word"]), language="en")
LINES = ("The river rises", "every summer")
RIVER = Box(98, 35, 168, 75, id="river", label="word")
SECOND = Box(30, 85, 260, 130, id="second", label="line")


def printed():
    image = Image.new("L", (420, 180), 245)
    for line, y in zip(LINES, (66, 116), strict=True):
        ImageDraw.Draw(image).text((40, y), line, 30, ImageFont.load_default(32), "ls")
    return image


def context_of(image, labels=LEVELS, select=(), label=""):
    return Context((0, 0, *image.size), label, frozenset(select), pixels=Pixels(image), labels=labels)


def read(*elements, image=None, **options):
    return suggest(Document(elements), context_of(image or printed(), **options), Progress())


def texts(edit, tier):
    return [one.text for one in in_reading_order(edit.document) if one.tier == tier]


def error_rate(truth, found):
    truth, found = (" ".join(text.split()) for text in (truth, found))
    return Levenshtein.distance(truth, found) / len(truth)


def test_a_page_comes_nested_in_reading_order_with_baselines():
    edit = read()
    block, line, first, second, *_ = edit.document.elements
    assert texts(edit, "line") == list(LINES)
    assert texts(edit, "word") == " ".join(LINES).split()
    assert (block.parent, line.parent, first.parent) == (None, block.id, line.id)
    assert second.bounds == pytest.approx(RIVER.bounds, abs=10)
    assert [y for _, y in line.baseline] == pytest.approx([66, 66], abs=2)
    name = f"Tesseract {tesseract.installed(Progress()).version} (eng)"
    assert all(
        e.pending and e.suggested_by == name and 0.5 < e.confidence <= 1 for e in edit.document.elements
    )
    assert (edit.news, edit.labels) == ("Tesseract suggests 1 block, 2 lines, 5 words.", ())
    again = read(*edit.document.elements)
    assert (again.document, again.news) == (edit.document, "Tesseract found nothing that is not marked.")


def test_small_print_is_enlarged_and_placed_on_the_original():
    edit = read(image=printed().reduce(3))
    assert texts(edit, "line") == list(LINES)
    assert edit.document.elements[3].bounds == pytest.approx([edge / 3 for edge in RIVER.bounds], abs=4)


def test_what_is_marked_stays_and_takes_its_place_among_the_suggestions():
    edit = read(
        replace(RIVER, text="mine"), SECOND, Box(30, 35, 97, 75, id="x", label="word", dont_care=True)
    )
    document = edit.document
    assert [one.text for one in document.elements if one.pending and one.tier == "word"] == [
        *("rises", "every", "summer")
    ]
    assert (document.get("river").text, document.get("river").pending) == ("mine", False)
    assert document.get(document.get("river").parent).text == LINES[0]
    assert [one.text for one in document.elements if one.parent == "second"] == ["every", "summer"]


@pytest.mark.parametrize(
    ("labels", "used", "added"),
    [
        ((), {"block", "line", "word"}, 3),
        ((Label("door", "#000000"),), {"block", "line", "word"}, 3),
        ((Label("Line", "#000000"),), {"Line"}, 0),
        ((Label("title", "#000000", has_text=True), Label("note", "#000000", has_text=True)), {"note"}, 0),
    ],
)
def test_the_result_can_be_submitted_whatever_the_labels(labels, used, added):
    edit = read(labels=LabelSet(labels), label="note")
    assert ({one.label for one in edit.document.elements}, len(edit.labels)) == (used, added)
    assert "read as English" in edit.news
    accepted = accept(edit.document, context_of(printed()), Progress()).document
    assert DOMAIN.check(accepted, 420, 180, LabelSet(labels).merged(edit.labels)) == []


def test_typed_text_is_replaced_only_where_it_is_selected_alone():
    typed, blank = replace(RIVER, text="mine"), Box(300, 100, 400, 150, id="blank", label="word")
    edit = read(typed, SECOND, blank, select=["river", "second", "blank"])
    assert [(one.text, one.pending) for one in edit.document.elements] == [
        *(("mine", False), (LINES[1], True), ("", False))
    ]
    assert edit.news == "Tesseract suggests 1 text. It read nothing in 1 shape."
    assert read(typed, select=["river"]).document.get("river").text == "river"
    with pytest.raises(InputError, match="Typed text is kept"):
        read(typed, replace(SECOND, text="mine"), select=["river", "second"])


def test_deleting_a_suggested_text_gives_the_shape_back_as_it_was():
    typed, context = replace(RIVER, text="mine", confidence=0.5), context_of(printed())
    twice = read(*read(typed, SECOND, select=["river"]).document.elements, select=["river"]).document
    waiting = read(*twice.elements, select=["second"]).document
    stored = DOMAIN.codec.decode(DOMAIN.codec.encode_checked(waiting))
    assert [one.text for one in stored.elements] == ["river", LINES[1]]
    assert dismiss(stored, context, Progress()).document == Document((typed, SECOND))
    assert not any(one.former for one in accept(stored, context, Progress()).document.elements)


@pytest.mark.parametrize("angle", [30, -90])
def test_a_turned_box_is_straightened(angle):
    image = Image.new("L", (400, 400), 245)
    image.paste(printed(), (55, 93))
    box = RotatedBox(200, 200, 230, 45, angle, id="a", label="line")
    assert texts(read(box, image=image.rotate(-angle, Image.Resampling.BICUBIC), select="a"), "line") == [
        LINES[1]
    ]


def test_a_polygon_hides_its_neighbours_also_in_light_print():
    ring = ((30, 35), (97, 35), (97, 82), (260, 82), (260, 130), (30, 130))
    edit = read(Polygon((ring,), id="a", label="block"), image=ImageOps.invert(printed()), select="a")
    assert texts(edit, "block") == ["The\nevery summer"]


def test_a_crop_gets_its_text_and_a_page_its_boxes():
    whole, crop = WholeImage(id="w", label="line"), printed().crop(SECOND.bounds)
    assert [one.text for one in read(whole, image=crop).document.elements] == [LINES[1]]
    with pytest.raises(InputError, match="Typed text is kept"):
        read(replace(whole, text="mine"), image=crop)
    page = ImageOps.expand(printed(), 200, 245)
    assert len(texts(read(whole, image=page, select="w"), "word")) == 5


def test_the_language_of_a_block_holds_for_its_words():
    (sample,) = pages(1).samples
    heading = [one for one in sample.document.elements if one.parent == "b1l1"]
    emptied = sample.document.put(*(replace(one, text="") for one in heading))
    ids = [one.id for one in heading]
    found = read(*emptied.elements, image=decode(sample.source.load()), select=ids).document.pick(ids)
    assert all(one.suggested_by.endswith("(hin)") for one in found)
    assert error_rate(*(" ".join(one.text for one in words) for words in (heading, found))) < 0.2


@pytest.mark.corpus
def test_a_scanned_devanagari_page(corpus):
    folder = corpus / "boxes/corpus/indic/devanagari-pages"
    image = displayable(decode((folder / "p001.png").read_bytes()))
    edit = read(image=image, labels=replace(LEVELS, language="hi-IN"))
    truth = (folder / "p001-gt.txt").read_text(encoding="utf-8-sig")
    assert error_rate(truth, " ".join(texts(edit, "line"))) < 0.15


@pytest.mark.parametrize(
    ("language", "codes"),
    [
        ("hi+bn+ta+te+kn+ml+pa+or+ur", "hin ben tam tel kan mal pan ori urd"),
        ("HI-Deva-IN + en_GB, hin", "hin eng"),
        ("zh-Hant-TW+sr-Latn+chi_sim_vert+grc-GR", "chi_tra srp_latn chi_sim_vert grc"),
        ("mai+script/Tamil+my-model", "Devanagari script/Tamil my-model"),
        (" ", "eng"),
    ],
)
def test_languages(language, codes):
    assert tesseract_codes(language, ["Devanagari", "my-model"]) == tuple(codes.split())


def test_a_language_that_is_unknown_or_not_installed():
    with pytest.raises(InputError, match="knows no language “Hindi”"):
        read(labels=replace(LEVELS, language="Hindi"))
    with pytest.raises(InputError, match=r"apt install tesseract-ocr-chi-sim”.*brew.*Windows"):
        tesseract.Tesseract("", "5", ("eng",)).require(["eng", "chi_sim"])


def test_where_the_program_is_looked_for(monkeypatch, tmp_path):
    path = tesseract.installed(Progress()).path
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(tesseract, "usual_folders", lambda: [str(Path(path).parent)])
    assert "hin" in diagnosis._tesseract().detail
    monkeypatch.setattr(tesseract, "usual_folders", lambda: [str(tmp_path)])
    with pytest.raises(InputError, match=r"not installed.*apt install.*brew install.*Windows"):
        read()
    assert (diagnosis._tesseract().ok, diagnosis._tesseract().optional) == (False, True)
    monkeypatch.setenv("TRUTHMARK_TESSERACT", path)
    assert tesseract.installed(Progress()).path == path
    for wrong, message in ((tmp_path / "none", "is not there"), (sys.executable, "is not Tesseract")):
        monkeypatch.setenv("TRUTHMARK_TESSERACT", str(wrong))
        with pytest.raises(InputError, match=message):
            read()


def test_a_run_ends_by_a_cancel_a_time_limit_or_a_failure():
    endless, progress = [sys.executable, "-c", "import time; time.sleep(600)"], Progress()
    threading.Timer(0.1, progress.cancel).start()
    with pytest.raises(Cancelled):
        tesseract.run(endless, bytes(1_000_000), progress, 600)
    with pytest.raises(InputError, match="was stopped after"):
        tesseract.run(endless, b"", Progress(), 0.1)
    with pytest.raises(InputError, match=r"status 1\. no memory"):
        tesseract.run([sys.executable, "-c", "raise SystemExit('no memory')"], b"", Progress(), 600)


def test_suggestions_are_accepted_before_submission_and_the_revision_records_them(tmp_path):
    file = io.BytesIO()
    printed().save(file, "PNG")
    collection = Collection("boxes", [Sample("a.png", 420, 180, None, Source(file.getvalue))], LEVELS)
    with Workspace.create(tmp_path / "w.truthmark", "lead") as workspace:
        lead = workspace.acting_as("lead")
        import_collection(lead, ImportRequest("pages"), collection, Report())
        dataset = datasets.named(workspace, "pages")
        item, suggested = items.named(workspace, dataset, "a.png"), read(labels=dataset.labels).document
        with pytest.raises(Incomplete, match="suggestions wait"):
            revisions.submit(lead, drafts.Work(item.id, item.head, suggested))
        accepted = accept(suggested, context_of(printed()), Progress()).document
        revisions.submit(lead, drafts.Work(item.id, item.head, accepted))
        with lead.reading() as tx:
            (revision,) = history.of_items(tx, [item.id])[item.id].revisions
    assert revision.notes == f"Suggested by {accepted.elements[0].suggested_by}: 8 of its elements."
    assert accepted.elements[0].suggested_by.endswith("(eng)")
