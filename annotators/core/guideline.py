"""The pictures of a guideline. Each is named after its content, so a version's text fixes them too."""

import hashlib
import io
import re
from collections.abc import Mapping
from typing import Final, TypeAlias

from PIL import Image

from annotators.core import images
from annotators.core.errors import InputError
from annotators.core.files.names import GUIDELINE_FOLDER

Pictures: TypeAlias = Mapping[str, bytes]

MAX_LETTERS: Final = 500_000
MAX_PICTURES: Final = 200
MAX_PICTURE_BYTES: Final = 4_000_000
MAX_PICTURE_SIDE: Final = 1_600
_NAME: Final = re.compile(rf"{GUIDELINE_FOLDER}/[0-9a-f]{{16}}\.(?:png|jpg)")
_STARTS: Final = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpg"}


def picture_names(text: str) -> list[str]:
    """The stored pictures that the text names, which are also their paths in an export."""
    return list(dict.fromkeys(_NAME.findall(text)))[: MAX_PICTURES + 1]


def name_for(data: bytes) -> str:
    suffix = next((suffix for start, suffix in _STARTS.items() if data.startswith(start)), "")
    return f"{GUIDELINE_FOLDER}/{hashlib.sha256(data).hexdigest()[:16]}.{suffix}"


def check_picture(name: str, data: bytes) -> None:
    """From the header alone, so that no decoder is given a huge picture or another kind of file."""
    if len(data) > MAX_PICTURE_BYTES or name != name_for(data) or not _NAME.fullmatch(name):
        raise InputError("This is not the picture that the guideline was written with.", name)
    page = images.probe(data)[0]
    if max(page.width, page.height) > MAX_PICTURE_SIDE:
        raise InputError(f"A guideline's picture can have {MAX_PICTURE_SIDE:,} pixels on a side.", name)


def as_picture(file: bytes) -> tuple[str, bytes]:
    """Any image as it is stored: upright, of bounded size, and without a camera's notes."""
    is_photo = images.probe(file)[0].encoding == "JPEG"
    image = images.displayable(images.decode(file, at_least=MAX_PICTURE_SIDE)).copy()
    image.thumbnail((MAX_PICTURE_SIDE, MAX_PICTURE_SIDE), Image.Resampling.LANCZOS)
    image.info = {}
    data = _encoded(image, "JPEG" if is_photo else "PNG")
    data = data if len(data) <= MAX_PICTURE_BYTES else _encoded(image, "JPEG")
    return name_for(data), data


def reference(name: str, caption: str) -> str:
    """The Markdown that shows a picture."""
    words = " ".join(re.sub(r"[\[\]\\`<>]", " ", caption).split())
    return f"![{words}]({name})"


def _encoded(image: Image.Image, encoding: str) -> bytes:
    out = io.BytesIO()
    image.save(out, encoding, quality=88)
    return out.getvalue()
