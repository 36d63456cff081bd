import platform
import subprocess
import sys

import pytest

_THREAD_ALLOCATES = """
import ctypes, threading
from app.heap import share_one_heap
share_one_heap()
thread = threading.Thread(target=bytearray, args=[50_000])
thread.start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc has these heaps.")
def test_threads_share_one_heap(monkeypatch):
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    ran = subprocess.run(
        [sys.executable, "-c", _THREAD_ALLOCATES], capture_output=True, text=True, check=True
    )
    assert ran.stderr.count("Arena ") == 1
