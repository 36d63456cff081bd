import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from annotators.core import images
from annotators.core.errors import InputError
from annotators.core.images import decode, displayable, probe, upright_png
from tests.formats.making import encoded, pages, patch_in, patched, picture, tagged


def huge_png(width, height):
    """Only the header says so."""
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:]


@pytest.mark.parametrize("encoding", ["JPEG", "TIFF", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_orientation_tag_is_applied_once(orientation, encoding):
    data = tagged(patched(), orientation, encoding)
    (page,) = probe(data)
    assert (page.width, page.height, page.orientation, page.encoding) == (96, 64, orientation, encoding)
    for image in (decode(data), decode(upright_png(data))):
        assert (image.size, patch_in(image)) == ((96, 64), (8, 16, 40, 32))
    assert probe(upright_png(data))[0].orientation == 1


@pytest.mark.parametrize(
    ("mode", "encoding", "options"),
    [
        ("1", "TIFF", {"compression": "group4"}),
        ("CMYK", "JPEG", {}),
        ("CMYK", "TIFF", {}),
        ("P", "PNG", {}),
        ("P", "GIF", {}),
        ("LA", "PNG", {}),
        ("F", "TIFF", {}),
    ],
)
def test_every_mode_shows_its_picture(mode, encoding, options):
    data = encoded(patched().convert(mode), encoding, **options)
    for shown in (displayable(decode(data)), displayable(decode(upright_png(data)))):
        assert shown.mode in ("L", "RGB")
        assert patch_in(shown) == (8, 16, 40, 32)


@pytest.mark.parametrize(("encoding", "order"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2")])
def test_sixteen_bit_grey_is_stretched_for_display_only(encoding, order):
    values = np.array([[300, 500, 700]], dtype=order)
    data = encoded(Image.fromarray(values), encoding)
    assert np.asarray(displayable(decode(data))).tolist() == [[0, 128, 255]]
    assert np.asarray(decode(upright_png(data))).tolist() == values.tolist()


def test_transparency_lies_on_white():
    palette = Image.new("P", (2, 1))
    palette.putpalette([0, 0, 0, 200, 0, 0])
    palette.putpixel((1, 0), 1)
    shown = displayable(decode(encoded(palette, transparency=0)))
    assert [shown.getpixel((x, 0)) for x in (0, 1)] == [(255, 255, 255), (200, 0, 0)]


def test_pages_have_sizes_of_their_own():
    data = pages((10, 20), (30, 5))
    assert [(page.number, page.width, page.height) for page in probe(data)] == [(1, 10, 20), (2, 30, 5)]
    assert (decode(data, 2).size, decode(data, 2).getpixel((0, 0))) == ((30, 5), 40)


def test_a_reduced_copy_is_no_page_even_if_it_comes_first():
    preview, full = Image.new("L", (4, 4)), Image.new("L", (40, 40))
    full.encoderinfo = {"tiffinfo": {254: 0}}
    data = encoded(preview, "TIFF", tiffinfo={254: 1}, save_all=True, append_images=[full])
    assert [(page.number, page.width) for page in probe(data)] == [(0, 40)]
    assert decode(data).size == (40, 40)


def test_the_frames_of_an_animation_are_no_pages():
    assert len(probe(encoded(patched(), "GIF", save_all=True, append_images=[patched((0, 0, 5, 5))]))) == 1


def test_a_huge_scan_is_judged_by_its_header_and_the_limit_is_named():
    assert probe(huge_png(20_000, 20_000))[0].width == 20_000
    for attempt in (probe, decode):
        with pytest.raises(InputError, match="30,000 × 30,000 pixels; the limit is 500 megapixels"):
            attempt(huge_png(30_000, 30_000))


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(images, "MAX_PAGES", 2)
    assert len(probe(pages((1, 1), (1, 1)))) == 2
    with pytest.raises(InputError, match="more than 2 pages"):
        probe(pages((1, 1), (1, 1), (1, 1)))


@pytest.mark.parametrize(
    "data", [b"", b"%!PS-Adobe-3.0 EPSF-3.0\n", picture()[:60]], ids=["empty", "eps", "cut"]
)
def test_what_is_no_sound_image_is_refused(data):
    with pytest.raises(InputError, match=r"not an image|damaged"):
        decode(data)
