"""A label's picture and tags, as the window shows them."""

from functools import lru_cache

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap

from annotators.core.errors import InputError
from annotators.core.images import decode, displayable
from annotators.core.labels import Label, check_picture


def tile(one: Label, side: int, ratio: float) -> QPixmap:
    """On white in either theme, framed in the label's colour. One that cannot be decoded stays empty."""
    pixels = round(side * ratio)
    made = QPixmap(pixels, pixels)
    made.fill(Qt.GlobalColor.transparent)
    with QPainter(made) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(one.colour), 2 * ratio))
        painter.setBrush(QColor("white"))
        painter.drawRoundedRect(QRectF(made.rect()).adjusted(ratio, ratio, -ratio, -ratio), 4, 4)
        image = _image(one.picture, pixels - round(8 * ratio))
        painter.drawImage((pixels - image.width()) // 2, (pixels - image.height()) // 2, image)
    made.setDevicePixelRatio(ratio)
    return made


@lru_cache(maxsize=1024)
def _image(picture: bytes, side: int) -> QImage:
    """Qt is given pixels only, since the picture may come from anybody's file."""
    from annotators.core.label_models import reduced

    try:
        check_picture(picture)
        image: Image.Image = reduced(displayable(decode(picture)), side).convert("RGB")
    except InputError:
        return QImage()
    data = image.tobytes()
    return QImage(data, image.width, image.height, 3 * image.width, QImage.Format.Format_RGB888).copy()


def described(one: Label) -> str:
    return "\n".join([one.name, *(f"{tag.name}: {tag.value}" for tag in one.tags)])
