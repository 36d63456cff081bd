"""How fast `truthmark generate --suite grec03` is, from its start to its end, and whether runs agree.

.venv/bin/python benchmarks/generating.py [IMAGES_PER_TEST]
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from annotators.core.workers import cores

MAIN = Path(__file__).resolve().parent.parent / "main.py"


def run(per_test: str, workers: int) -> str:
    """Returns a digest of all that was written."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, str(MAIN), "generate", out, "--suite", "grec03", "--json"]
        before, start = sum(os.times()[2:4]), time.perf_counter()
        said = subprocess.check_output([*command, "--per-test", per_test, "--workers", str(workers)])
        seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - before
        images, digest, size = json.loads(said)["images"], hashlib.sha256(), 0
        for file in sorted(one for one in Path(out).rglob("*") if one.is_file()):
            digest.update(file.relative_to(out).as_posix().encode() + file.read_bytes())
            size += file.stat().st_size
    print(
        f"{workers} of {cores()} cores: {images:,} images in {seconds:.1f} s, "
        f"{images / seconds:.0f} a second, {cpu / images * 1000:.1f} ms of CPU each, {size / 1e6:.0f} MB"
    )
    return digest.hexdigest()


if __name__ == "__main__":
    digests = {run(sys.argv[1] if sys.argv[1:] else "100", workers) for workers in sorted({1, cores()})}
    sys.exit(0 if len(digests) == 1 else "The runs wrote different files.")
