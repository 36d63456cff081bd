"""Generated pages of text whose truth is known, because it is what was set."""

import random
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, Final, NamedTuple

from PIL import Image, ImageDraw, ImageFilter, ImageFont, features

from annotators.core.document import Document
from annotators.core.geometry import Bounds, union
from annotators.core.labels import Label, LabelSet, colour_for
from annotators.core.png import png_bytes
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.boxes.shapes import Box

_SIZE: Final = (1000, 760)
_MARGIN: Final = 80
_PAPER: Final = 248
_INK: Final = 35
_TEXT_PIXELS: Final = 30
_HEADING_PIXELS: Final = 44
_DEVANAGARI_FONTS: Final = (
    *("NotoSerifDevanagari-Regular.ttf", "NotoSansDevanagari-Regular.ttf", "Lohit-Devanagari.ttf"),
    *("Nirmala.ttf", "Nirmala.ttc", "mangal.ttf", "Kohinoor.ttc"),
)
_HEADINGS: Final = {
    "en": ("Notes from the valley", "The village in summer", "A week by the river"),
    "hi": ("गाँव की बातें", "नदी के किनारे", "बारिश का मौसम"),
}
_SENTENCES: Final = {
    "en": (
        "The river rises in June and covers the lower fields.",
        "A small ferry crosses it twice every morning.",
        "The market opens before the sun is up.",
        "Farmers bring rice, onions and green mangoes.",
        "The school stands behind an old stone well.",
        "Its library has 240 books and one long table.",
        "In the evening the road is quiet again.",
        "Letters arrive with the bus on Fridays.",
    ),
    "hi": (
        "गाँव के पास एक छोटी नदी बहती है।",
        "सुबह किसान अपने खेतों में काम करते हैं।",
        "बाज़ार में ताज़े फल और सब्ज़ियाँ मिलती हैं।",
        "विद्यालय के पीछे आम का पुराना पेड़ है।",
        "बच्चे पुस्तकालय में कहानियाँ पढ़ते हैं।",
        "शाम को सब लोग घर लौट आते हैं।",
        "बारिश के बाद हवा ठंडी हो जाती है।",
        "डाक हर शुक्रवार को बस से आती है।",
    ),
}
_LABELS: Final = (
    Label("block", colour_for(0)),
    Label("line", colour_for(1), has_text=True),
    Label("word", colour_for(2), has_text=True),
)
_GUIDELINE: Final = """\
Mark every block, line and word, in reading order.

- A heading or a paragraph is one **block**. Give it its language.
- Type each **line** and **word** exactly as it is printed. Punctuation belongs to the word before it.
- A word that cannot be read is **don’t care**, and has no text.
"""


class _Word(NamedTuple):
    ink: Image.Image
    # Of its ink, from where it starts on the baseline.
    left: int
    top: int
    advance: int


def pages(count: int) -> Collection:
    languages = ("hi", "en") if _devanagari_font() else ("en",)
    samples = []
    for number in range(1, count + 1):
        page = _Page(random.Random(number), languages)
        source = Source(partial(bytes, page.png()))
        samples.append(Sample(f"page-{number}.png", *_SIZE, Document(tuple(page.boxes)), source))
    labels = LabelSet(_LABELS, language="+".join(languages))
    return Collection("boxes", samples, labels, "Pages", _GUIDELINE, "MIT", count)


@cache
def _devanagari_font() -> ImageFont.FreeTypeFont | None:
    """Only one that has every letter, and only where conjuncts and vowel signs can be shaped."""
    letters = set("".join((*_HEADINGS["hi"], *_SENTENCES["hi"]))) - {" "}
    for name in _DEVANAGARI_FONTS if features.check("raqm") else ():
        try:
            font = ImageFont.truetype(name, _TEXT_PIXELS)
        except OSError:
            continue
        plain = font.font_variant(layout_engine=ImageFont.Layout.BASIC)
        lacking = bytes(plain.getmask("\uffff"))
        if all(bytes(plain.getmask(letter)) != lacking for letter in letters):
            return font
    return None


@cache
def _font(language: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    devanagari = _devanagari_font() if language == "hi" else None
    return devanagari.font_variant(size=size) if devanagari else ImageFont.load_default(size)


@cache
def _word(text: str, language: str, size: int) -> _Word:
    font = _font(language, size)
    advance = round(font.getlength(text))
    sheet = Image.new("L", (advance + 2 * size, 3 * size))
    ImageDraw.Draw(sheet).text((size, 2 * size), text, fill=255, font=font, anchor="ls")
    inked = sheet.getbbox() or (0, 0, 1, 1)
    return _Word(sheet.crop(inked), inked[0] - size, inked[1] - 2 * size, advance + size // 3)


class _Page:
    def __init__(self, chance: random.Random, languages: tuple[str, ...]) -> None:
        self._image = Image.new("L", _SIZE, _PAPER)
        self._baseline = _MARGIN + _HEADING_PIXELS
        self.boxes: list[Box] = []
        first = languages[0]
        self._block(chance.choice(_HEADINGS[first]), first, _HEADING_PIXELS)
        sentences = {language: iter(chance.sample(_SENTENCES[language], 8)) for language in languages}
        for language in (first, languages[-1]):
            self._block(" ".join(next(sentences[language]) for _ in range(4)), language, _TEXT_PIXELS)
        self._smudge(chance)

    def png(self) -> bytes:
        return png_bytes(self._image, compress_level=3)

    def _block(self, text: str, language: str, size: int) -> None:
        block = f"b{sum(box.label == 'block' for box in self.boxes) + 1}"
        within: list[Box] = []
        for number, words in enumerate(_lines(text, language, size), start=1):
            line, x, y, boxes = f"{block}l{number}", _MARGIN, self._baseline, []
            for at, one in enumerate(words, start=1):
                word = _word(one, language, size)
                x0, y0 = x + word.left, y + word.top
                self._image.paste(_INK, (x0, y0), word.ink)
                bounds = (x0 - 1, y0 - 1, x0 + word.ink.width + 1, y0 + word.ink.height + 1)
                boxes.append(_box(bounds, id=f"{line}w{at}", label="word", text=one, parent=line))
                x += word.advance
            whole = union(box.bounds for box in boxes)
            baseline = ((whole[0], float(y)), (whole[2], float(y)))
            within += [
                _box(whole, id=line, label="line", text=" ".join(words), parent=block, baseline=baseline)
            ]
            within += boxes
            self._baseline += round(1.8 * size)
        self.boxes += [_box(union(box.bounds for box in within), id=block, label="block", language=language)]
        self.boxes += within
        self._baseline += _TEXT_PIXELS

    def _smudge(self, chance: random.Random) -> None:
        """A note in the margin that has run."""
        stain = Image.new("L", (150, 56))
        scrawl = [(14 + 8 * step, chance.randint(14, 42)) for step in range(16)]
        ImageDraw.Draw(stain).line(scrawl, fill=190, width=7, joint="curve")
        x, y = chance.randint(560, 760), _SIZE[1] - 90
        self._image.paste(_INK, (x, y), stain.filter(ImageFilter.GaussianBlur(4)))
        self.boxes.append(_box((x, y, x + 150, y + 56), id="smudge", label="word", dont_care=True))


def _box(bounds: Bounds, **fields: Any) -> Box:
    x0, y0, x1, y1 = map(float, bounds)
    return Box(x0, y0, x1, y1, **fields)


def _lines(text: str, language: str, size: int) -> Iterator[list[str]]:
    line: list[str] = []
    width = 0
    for word in text.split():
        advance = _word(word, language, size).advance
        if width + advance > _SIZE[0] - 2 * _MARGIN:
            yield line
            line, width = [], 0
        line.append(word)
        width += advance
    yield line
