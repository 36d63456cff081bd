"""Limits how often something may be tried. It is kept in memory, so a restart forgets it."""

import math
import threading
from collections import OrderedDict, deque
from collections.abc import Hashable
from datetime import datetime, timedelta
from typing import Final

from annotators.core.report import counted
from review.benchmark.portal.site import TooOften

_MOST_KEYS: Final = 100_000


class Throttle:
    def __init__(self, most: int, minutes: int) -> None:
        self._most, self._span = most, timedelta(minutes=minutes)
        self._tries: OrderedDict[Hashable, deque[datetime]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: Hashable, now: datetime) -> None:
        """Counts a try before it is made, so that tries at the same moment cannot all pass."""
        with self._lock:
            tries = self._tries.setdefault(key, deque(maxlen=self._most))
            self._tries.move_to_end(key)
            if len(self._tries) > _MOST_KEYS:
                self._tries.popitem(last=False)
            if len(tries) == self._most and (wait := tries[0] + self._span - now) > timedelta():
                minutes = math.ceil(wait.total_seconds() / 60)
                raise TooOften(f"Too many tries. Wait {counted(minutes, 'minute')}.")
            tries.append(now)

    def give_back(self, key: Hashable) -> None:
        with self._lock:
            if tries := self._tries.get(key):
                tries.pop()
