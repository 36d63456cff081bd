"""Starts Truthmark from a checkout. Without its libraries it installs them first, as scripts/run does."""

import importlib.util
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    if not all(importlib.util.find_spec(name) for name in ("PySide6", "cyclopts", "msgspec", "sqlalchemy")):
        bootstrap = Path(__file__).parent / "scripts" / "bootstrap.py"
        sys.exit(subprocess.call([sys.executable, bootstrap, "run", *sys.argv[1:]]))

    from app.launch import main

    sys.exit(main())
