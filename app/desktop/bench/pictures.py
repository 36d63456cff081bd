"""Decodes images in the background: the one in view, those likely to come next, and thumbnails.

A JPEG or a PDF comes first as a first look: halved as often as the fitted view allows, which is much cheaper.
"""

from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, TypeAlias

import numpy as np
from PySide6.QtCore import QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage

from annotators.canvas.backdrop import Picture, qimage_of
from annotators.canvas.content import Backdrop
from annotators.canvas.paper import Paper
from annotators.canvas.vector_backdrop import VectorPicture
from annotators.core import images
from annotators.core.errors import InputError
from annotators.core.report import Progress
from app.desktop.background import Worker
from app.desktop.link import DatabaseWorker, Link
from review.workflow.image_cache import ImageCache
from review.workflow.workspace import Workspace
from storage.records import Item

Key: TypeAlias = tuple[str, int, int, int]

_CACHE_BYTES: Final = 400_000_000
_FIRST_LOOK_PIXELS: Final = 700
# Someone who stays this long is not just leafing through, so the whole image is decoded.
_STAY_MILLISECONDS: Final = 250
# A larger one takes hundreds of megabytes, so its whole waits until it is needed.
_MOST_PIXELS_UNASKED: Final = 40_000_000
_DECODERS: Final = 3
_THUMBNAIL_PIXELS: Final = 112
_MOST_THUMBNAILS: Final = 1500
# About a screenful: requests older than that are for rows that have scrolled away.
_WANTED_THUMBNAILS: Final = 48


def key_of(item: Item) -> Key:
    # Two items may show one page of a PDF at different resolutions.
    return (item.source, item.page, item.width, item.height)


def _screen_pixels() -> QSize:
    screen = QGuiApplication.primaryScreen()
    return screen.size() * screen.devicePixelRatio()


def _fitted_pixels(item: Item, room: QSize) -> int:
    """Of its shorter side, when it fills the room."""
    fitted = QSize(item.width, item.height).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
    return max(min(fitted.width(), fitted.height()), _FIRST_LOOK_PIXELS)


class Pictures(QObject):
    ready = Signal()
    thumbnail_ready = Signal()
    _foreseen = Signal(object)

    def __init__(
        self, parent: QObject, workspace: Workspace, link: Link, is_ink: Callable[[Item], bool]
    ) -> None:
        super().__init__(parent)
        self._is_ink = is_ink
        self._files, self._link = ImageCache(workspace), link
        self._downloader = DatabaseWorker(link)
        self._downloaded: set[str] = set()
        link.restored.connect(self._try_again)
        self._decoder, self._thumbnailer = Worker(self, threads=_DECODERS), Worker(self)
        self._pictures: OrderedDict[Key, Backdrop] = OrderedDict()
        self._problems: dict[Key, Exception] = {}
        self._shown: Item | None = None
        self._ahead: list[Item] = []
        self._decoding: set[Key] = set()
        self._thumbnails: OrderedDict[Key, QImage | None] = OrderedDict()
        self._thumbnails_wanted: deque[Item] = deque(maxlen=_WANTED_THUMBNAILS)
        self._thumbnailing = False
        self._progress = Progress()
        self._whole_wanted = False
        self._stay = QTimer(self, singleShot=True, interval=_STAY_MILLISECONDS)
        self._stay.timeout.connect(self._stayed)
        self._foreseen.connect(self._note_decoding, Qt.ConnectionType.QueuedConnection)

    def show(self, item: Item) -> Backdrop | None:
        """None until `ready`."""
        key = key_of(item)
        if self._shown is None or key != key_of(self._shown):
            self._whole_wanted = False
            self._stay.start()
        self._shown = item
        if key in self._pictures:
            self._pictures.move_to_end(key)
        self._decode_wanted()
        return self._pictures.get(key)

    def foresee(self, find: Callable[[], Item | None]) -> None:
        """Finds an item and decodes it in one go, for when the window's thread is too busy to pass it on."""
        room = _screen_pixels()

        def find_and_decode() -> tuple[Key, Backdrop | Exception] | None:
            if (item := find()) is None:
                return None
            self._foreseen.emit(item)
            try:
                return key_of(item), self._decode(item, _fitted_pixels(item, room))
            except Exception as error:
                return key_of(item), error

        def arrive(made: tuple[Key, Backdrop | Exception] | None) -> None:
            if made:
                self._arrive(*made)

        self._decoder.run(find_and_decode, arrive, lambda _: None)

    def want_whole(self) -> None:
        """Of the item that is shown, since its first look no longer does. `ready` follows."""
        if not self._whole_wanted:
            self._whole_wanted = True
            self._decode_wanted()

    def source_bytes(self, sha256: str) -> bytes:
        """For any thread but the window's. It works offline for what was shown."""
        return self._files.get(sha256)

    def decode(self, item: Item) -> Backdrop:
        """For any thread but the window's, and past the cache, which belongs to the bench."""
        return self._decode(item, None)

    def problem(self, item: Item) -> str:
        error = self._problems.get(key_of(item))
        return str(error) if error else ""

    def is_damaged(self, item: Item) -> bool:
        """As against out of reach for now."""
        return isinstance(self._problems.get(key_of(item)), InputError)

    def prefetch(self, items: Sequence[Item]) -> None:
        """The likeliest first. Only as many as the cache can hold beside the one in view."""
        self._ahead, room = [], _CACHE_BYTES * 0.6
        for item in items:
            # The size of ink is in its own units, and says nothing about memory.
            room -= 0 if self._is_ink(item) else item.width * item.height * 4
            if room > 0:
                self._ahead.append(item)
            elif self._link.remote and item.source not in self._downloaded:
                self._downloaded.add(item.source)
                self._downloader.run(partial(self._files.get, item.source), failed=lambda _: None)
        self._decode_wanted()

    def thumbnail(self, item: Item) -> QImage | None:
        key = key_of(item)
        if key not in self._thumbnails and key not in map(key_of, self._thumbnails_wanted):
            self._thumbnails_wanted.append(item)
            self._make_next_thumbnail()
        return self._thumbnails.get(key)

    def shut_down(self) -> None:
        self._progress.cancel()
        self._decoder.close(finish=False)
        self._downloader.close(finish=False)
        self._thumbnailer.close(finish=False)
        self._pictures.clear()
        self._thumbnails.clear()

    def _try_again(self) -> None:
        self._problems.clear()
        self._downloaded.clear()
        self._thumbnails = OrderedDict(
            (key, made) for key, made in self._thumbnails.items() if made is not None
        )
        self._decode_wanted()

    def _note_decoding(self, item: Item) -> None:
        self._decoding.add(key_of(item))

    def _stayed(self) -> None:
        if self._decoding:
            self._stay.start()
        elif self._shown and self._shown.width * self._shown.height <= _MOST_PIXELS_UNASKED:
            self.want_whole()

    def _decode_wanted(self) -> None:
        for item in filter(None, (self._shown, *self._ahead)):
            key, awaited = key_of(item), item is self._shown
            held = self._pictures.get(key)
            too_coarse = awaited and self._whole_wanted and isinstance(held, Picture) and held.is_first_look
            known = (held and not too_coarse) or key in self._problems or key in self._decoding
            # One thread stays free for the image that someone is waiting for.
            if not known and len(self._decoding) < (_DECODERS if awaited else _DECODERS - 1):
                self._decoding.add(key)
                arrive = partial(self._arrive, key)
                at_least = None if held else _fitted_pixels(item, _screen_pixels())
                self._decoder.run(partial(self._decode, item, at_least), arrive, arrive)

    def _decode(self, item: Item, at_least: int | None) -> Backdrop:
        if self._is_ink(item):
            return self._paper(item)
        data, size = self._files.get(item.source), (item.width, item.height)
        if drawing := images.drawing_in(data):
            return VectorPicture(drawing, self._progress)
        return Picture(images.displayable(images.decode(data, item.page, size=size, at_least=at_least)), size)

    def _arrive(self, key: Key, outcome: Backdrop | Exception) -> None:
        self._decoding.discard(key)
        if isinstance(outcome, Exception):
            self._problems[key] = outcome
        elif key not in self._pictures or not (isinstance(outcome, Picture) and outcome.is_first_look):
            self._pictures[key] = outcome
        wanted = [key_of(item) for item in (self._shown, *self._ahead) if item]
        held = sum(picture.size_in_bytes for picture in self._pictures.values())
        for old in list(self._pictures):
            if held > _CACHE_BYTES and old not in wanted:
                held -= self._pictures.pop(old).size_in_bytes
        if self._shown and key == key_of(self._shown):
            self._stay.start()
            self.ready.emit()
        self._decode_wanted()
        self._make_next_thumbnail()

    def _make_next_thumbnail(self) -> None:
        awaited = self._decoding - self._pictures.keys()
        if self._thumbnails_wanted and not (self._thumbnailing or awaited or self._link.offline):
            self._thumbnailing, item = True, self._thumbnails_wanted[0]
            keep = partial(self._keep_thumbnail, item)
            self._thumbnailer.run(partial(self._shrink, item), keep, lambda _: keep(None))

    def _paper(self, item: Item) -> Paper:
        from annotators.core.inkml import read_ink

        return Paper(read_ink(self._files.get(item.source)))

    def _shrink(self, item: Item) -> QImage:
        if self._is_ink(item):
            return self._paper(item).thumbnail(_THUMBNAIL_PIXELS)
        data, size = self._files.get(item.source), (item.width, item.height)
        image = images.displayable(
            images.decode(data, item.page, size=size, at_least=_THUMBNAIL_PIXELS, progress=self._progress)
        )
        image.thumbnail((_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
        return qimage_of(np.asarray(image)).convertToFormat(QImage.Format.Format_RGB32)

    def _keep_thumbnail(self, item: Item, thumbnail: QImage | None) -> None:
        self._thumbnailing, self._thumbnails[key_of(item)] = False, thumbnail
        if item in self._thumbnails_wanted:
            self._thumbnails_wanted.remove(item)
        if len(self._thumbnails) > _MOST_THUMBNAILS:
            self._thumbnails.popitem(last=False)
        self.thumbnail_ready.emit()
        self._make_next_thumbnail()
