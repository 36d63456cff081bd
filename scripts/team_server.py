"""Starts a PostgreSQL server on this computer with the demo team, for trying Truthmark out as a team."""

import argparse
import json
import secrets
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from annotators.core.report import Report
from review.datasets import backup
from review.datasets.demo import create_demo
from review.workflow import members
from review.workflow.workspace import Workspace
from scripts.local_server import LocalServer

_DATABASE: Final = "demo"
_TEAM_FILE: Final = "demo-team.json"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/team-server", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the work here, for the next start")
    parser.add_argument("--port", type=int, help="by default the one used before, or a free one")
    options = parser.parse_args()
    # The server runs in a session of its own, and would outlive a closed terminal.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), TemporaryDirectory(prefix="truthmark-") as scratch:
            _serve(options.keep or Path(scratch), options.port, kept=options.keep is not None)
    except (RuntimeError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


def _serve(folder: Path, port: int | None, *, kept: bool) -> None:
    team_file = folder / _TEAM_FILE
    known = json.loads(team_file.read_text()) if team_file.exists() else {}
    if not known and folder.exists() and any(folder.iterdir()):
        raise RuntimeError(f"{folder} holds other files. Name a new or empty folder.")
    server = LocalServer(folder, port or known.get("port"), durable=kept)
    try:
        server.start()
        passwords = known.get("passwords") or _enrol_demo_team(server)
        team_file.touch(0o600)
        team_file.write_text(json.dumps({"port": server.port, "passwords": passwords}))
        print("The demo team's server runs, for this computer only. Open a window for each member:\n")
        for name, password in passwords.items():
            print(f"  {name:<12} scripts/run {server.url(_DATABASE, name, password)}")
        print(f"\nThe owner, for backup and purge:\n\n  {server.owner_url(_DATABASE)}\n")
        fate = f"The work stays in {folder}." if kept else "Its work is then deleted, unless you use --keep."
        print(f"Ctrl+C stops the server. {fate}", flush=True)
        while True:
            time.sleep(3600)
    finally:
        server.stop()


def _enrol_demo_team(server: LocalServer) -> dict[str, str]:
    """Returns each member's password."""
    url = server.new_database(_DATABASE)
    with TemporaryDirectory() as scratch:
        backup.restore(create_demo(Path(scratch, "demo.truthmark")), url, Report())
    passwords = {}
    with Workspace.open(url) as workspace:
        for member in workspace.members():
            passwords[member.name] = secrets.token_hex(8)
            members.reset_as_owner(workspace, member, passwords[member.name])
    return passwords


if __name__ == "__main__":
    sys.exit(main())
