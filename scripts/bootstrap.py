"""Sets up .venv and the system's libraries where they are missing, then starts what was asked for.

    bootstrap.py run [ARGUMENTS]     the program
    bootstrap.py test [ARGUMENTS]    pytest
    bootstrap.py team [ARGUMENTS]    a local server with the demo team
    bootstrap.py prepare             only the set-up, as for the tests

It uses the standard library alone. Its messages go to standard error, which keeps `--json` output clean.
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What Qt's wheel links against, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in ("run", "test", "team", "prepare"):
        say(__doc__ or "")
        return 2
    job, rest = arguments[0], arguments[1:]
    if sys.platform == "linux":
        install_system_packages(missing_packages(job))
    try:
        install_python_packages()
    except subprocess.CalledProcessError:
        say("Setting up .venv failed; the cause is above. Run this again once it is mended.")
        return 1
    if job == "prepare":
        return 0
    if job == "test":
        os.chdir(ROOT)
    command = [str(PYTHON.with_stem("pytest" if job == "test" else "truthmark")), *rest]
    if job == "team":
        os.environ["PYTHONPATH"] = str(ROOT)
        command = [str(PYTHON), "-P", "-m", "scripts.team_server", *rest]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def missing_packages(job: str) -> list[str]:
    missing = [package for library, package in QT_LIBRARIES.items() if not loads(library)]
    if not any(Path("/usr/share/fonts").glob("*/*")):
        missing.append("fonts-dejavu-core")
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    if job in ("test", "prepare") and not shutil.which("Xvfb"):
        missing.append("xvfb")
    if job != "run" and not (shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        missing.append("postgresql")
    if job in ("test", "prepare"):
        missing += missing_for_text()
        # The portal's tests drive a real browser, and the menu's use a desktop's own tools.
        browser = {"chromium": "chromium", "chromedriver": "chromium-driver"}
        desktop = {"desktop-file-validate": "desktop-file-utils", "gio": "libglib2.0-bin"}
        missing += [package for program, package in (browser | desktop).items() if not shutil.which(program)]
    return missing


def missing_for_text() -> list[str]:
    """The tests run Tesseract, and draw Indic scripts."""
    missing, languages = [], []
    if program := shutil.which("tesseract"):
        languages = subprocess.run([program, "--list-langs"], capture_output=True).stdout.split()
    else:
        missing.append("tesseract-ocr")
    missing += [f"tesseract-ocr-{code}" for code in ("eng", "hin") if code.encode() not in languages]
    if not any(Path("/usr/share/fonts").rglob("NotoSansDevanagari*")):
        missing.append("fonts-noto-core")
    # Pillow shapes text only where it finds this.
    if not loads("libfribidi.so.0"):
        missing.append("libfribidi0")
    return missing


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(packages: list[str]) -> None:
    """Goes on without them if it may not: the command line needs none of Qt's."""
    if not packages:
        return
    if not shutil.which("apt-get"):
        say(f"These are missing; install your system's packages for them: {' '.join(packages)}")
        return
    as_root = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if not as_root or shutil.which("sudo"):
        say(f"Installing system packages: {' '.join(packages)}")
        subprocess.call([*apt, "update"], stdout=sys.stderr)
        if (
            subprocess.call([*apt, "install", "-y", "--no-install-recommends", *packages], stdout=sys.stderr)
            == 0
        ):
            return
    say(f"These are missing. As an administrator, run: apt-get install {' '.join(packages)}")


def install_python_packages() -> None:
    pins, stamp = ROOT / "requirements.txt", VENV / "installed"
    wanted = hashlib.sha256(
        pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    say("Setting up .venv. This takes a minute or two, once.")
    # An environment that an interrupted run left without pip is made afresh.
    if not PYTHON.exists() or subprocess.call([PYTHON, "-c", "import pip"], stderr=subprocess.DEVNULL):
        base = getattr(sys, "_base_executable", sys.executable)
        subprocess.check_call([base, "-m", "venv", "--clear", VENV], stdout=sys.stderr)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.check_call([*pip, "--requirement", pins], stdout=sys.stderr)
    subprocess.check_call([*pip, "--no-deps", "--no-build-isolation", "--editable", ROOT], stdout=sys.stderr)
    # Where Python is told not to keep bytecode by itself, every start would compile the program anew.
    packages = [path.parent for path in ROOT.glob("*/__init__.py")]
    subprocess.check_call([PYTHON, "-m", "compileall", "-q", *packages], stdout=sys.stderr)
    stamp.write_text(wanted)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
