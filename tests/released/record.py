"""Records what this version promises to later ones.

python -m tests.released.record             adds to surface.txt, and stores files for a new schema
python -m tests.released.record --afresh    replaces both; only for what was never released
"""

import contextlib
import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

from app.cli import program
from scripts.local_server import LocalServer
from storage.store import SCHEMA_VERSION
from tests.released import answers, storing, surface

HERE = Path(__file__).parent
CURRENT = HERE / f"schema-{SCHEMA_VERSION}"


def today(server):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        said = (*answers.of_commands(), *answers.of_server(server), *answers.of_portal())
        return {*surface.of_python(), *surface.of_commands(), *said}


def recorded():
    return set(surface.SNAPSHOT.read_text("utf-8").splitlines())


def main(afresh):
    if afresh or not CURRENT.exists():
        storing.write(CURRENT)
    with tempfile.TemporaryDirectory(prefix="truthmark-") as folder, LocalServer(folder) as server:
        lines = today(server)
    if not afresh and (gone := recorded() - lines):
        sys.exit("\n".join(["Nothing was recorded, because these are gone or changed:", *sorted(gone)]))
    surface.SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8", newline="\n")
    print(f"{len(lines):,} lines are recorded in {surface.SNAPSHOT}.")


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--afresh"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home, patch.object(program, "build", cache(program.build)):
        os.environ.update(TRUTHMARK_HOME=home, PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring")
        main("--afresh" in sys.argv)
