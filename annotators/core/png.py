"""Images that Truthmark makes itself, as files."""

import io
from typing import Any

from PIL import Image


def png_bytes(image: Image.Image, **options: Any) -> bytes:
    """`options` are Pillow's."""
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()
