"""Keeps the C library from hoarding freed memory in a program that runs all day."""

import ctypes
import os
import sys
from typing import Final

_M_ARENA_MAX: Final = -8


def share_one_heap() -> None:
    """Before the first thread starts.

    glibc gives each thread a heap of its own, which stays as large as it has ever been. Images and their
    working copies pass through many threads, so the sum would grow for hours.
    """
    if sys.platform == "linux" and "MALLOC_ARENA_MAX" not in os.environ:
        # Other C libraries may lack it.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)
