"""Reads files under a cap on memory, and prints for each what was said and what it took. For Linux.

python -m benchmarks.readers.capped READER PATH [READER PATH]...
"""

import json
import resource
import sys
from pathlib import Path
from typing import Final

from annotators.core import drawing_process
from annotators.core.errors import InputError
from annotators.core.images import decode
from annotators.core.report import Report
from annotators.domains import all_domains
from benchmarks.readers.specimens import read_set, specimens

CAP_BYTES: Final = 1 << 30


def _seconds() -> float:
    # A child counts only once it has ended.
    drawing_process.end_idle()
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(one.ru_utime + one.ru_stime for one in used)


def _megabytes() -> int:
    """Of the larger process. Its own `ru_maxrss` would count that of the one that started it."""
    own = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024 // 10**6


def main(arguments: list[str]) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    for reader, path in zip(arguments[::2], map(Path, arguments[1::2]), strict=True):
        read = None if reader in (*all_domains(), "show") else specimens()[reader].read
        report, start = Report(), _seconds()
        try:
            if read:
                read(path, report)
            elif reader == "show":
                decode(path.read_bytes())
            else:
                read_set(reader, path, report)
        except InputError as error:
            report.error(error.where, error.message)
        errors = dict.fromkeys(one.message for one in report.findings if one.severity == "error")
        print(json.dumps([" ".join(errors)[-1000:], _seconds() - start, _megabytes()]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
