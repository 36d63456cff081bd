"""Decodes images in the background: the one in view, those likely to come next, and thumbnails."""

from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, TypeAlias

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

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
_THUMBNAIL_PIXELS: Final = 112
_MOST_THUMBNAILS: Final = 1500
# About a screenful: requests older than that are for rows that have scrolled away.
_WANTED_THUMBNAILS: Final = 48


def key_of(item: Item) -> Key:
    # Two items may show one page of a PDF at different resolutions.
    return (item.source, item.page, item.width, item.height)


class Pictures(QObject):
    ready = Signal()
    thumbnail_ready = Signal()

    def __init__(
        self, parent: QObject, workspace: Workspace, link: Link, is_ink: Callable[[Item], bool]
    ) -> None:
        super().__init__(parent)
        self._is_ink = is_ink
        self._files, self._link = ImageCache(workspace), link
        self._downloader = DatabaseWorker(link)
        self._downloaded: set[str] = set()
        link.restored.connect(self._try_again)
        self._decoder, self._thumbnailer = Worker(self, threads=2), Worker(self)
        self._pictures: OrderedDict[Key, Backdrop] = OrderedDict()
        self._problems: dict[Key, Exception] = {}
        self._shown: Item | None = None
        self._ahead: list[Item] = []
        self._decoding: set[Key] = set()
        self._thumbnails: OrderedDict[Key, QImage | None] = OrderedDict()
        self._thumbnails_wanted: deque[Item] = deque(maxlen=_WANTED_THUMBNAILS)
        self._thumbnailing = False
        self._progress = Progress()

    def show(self, item: Item) -> Backdrop | None:
        """None until `ready`."""
        self._shown, key = item, key_of(item)
        if key in self._pictures:
            self._pictures.move_to_end(key)
        self._decode_wanted()
        return self._pictures.get(key)

    def source_bytes(self, sha256: str) -> bytes:
        """For any thread but the window's. It works offline for what was shown."""
        return self._files.get(sha256)

    def decode(self, item: Item) -> Backdrop:
        """For any thread but the window's, and past the cache, which belongs to the bench."""
        return self._decode(item, first_look=False)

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

    def _try_again(self) -> None:
        self._problems.clear()
        self._downloaded.clear()
        self._thumbnails = OrderedDict(
            (key, made) for key, made in self._thumbnails.items() if made is not None
        )
        self._decode_wanted()

    def _decode_wanted(self) -> None:
        for item in filter(None, (self._shown, *self._ahead)):
            key, awaited = key_of(item), item is self._shown
            held = self._pictures.get(key)
            known = (
                (held and not (isinstance(held, Picture) and held.is_first_look))
                or key in self._problems
                or key in self._decoding
            )
            # One thread stays free for the image that someone is waiting for.
            if not known and len(self._decoding) < (2 if awaited else 1):
                self._decoding.add(key)
                arrive = partial(self._arrive, key)
                self._decoder.run(
                    partial(self._decode, item, first_look=awaited and not held), arrive, arrive
                )

    def _decode(self, item: Item, *, first_look: bool) -> Backdrop:
        at_least = _FIRST_LOOK_PIXELS if first_look else None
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
        else:
            self._pictures[key] = outcome
        wanted = [key_of(item) for item in (self._shown, *self._ahead) if item]
        for old in list(self._pictures):
            full = sum(picture.size_in_bytes for picture in self._pictures.values()) > _CACHE_BYTES
            if full and old not in wanted:
                del self._pictures[old]
        if self._shown and key == key_of(self._shown):
            self.ready.emit()
        self._decode_wanted()
        self._make_next_thumbnail()

    def _make_next_thumbnail(self) -> None:
        awaited = self._shown and key_of(self._shown) in self._decoding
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
