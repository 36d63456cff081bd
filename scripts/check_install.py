#!/usr/bin/env python3
"""Installs Truthmark away from the checkout, and does the main job with it there.

    check_install.py [--python PROGRAM]...    from a wheel and from git's HEAD, without and with the portal
    check_install.py --quick                  only the wheel, beside this environment's libraries

What is done with each installation is in tests/installed/story.py. It uses the standard library alone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import tomllib
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STORY = ROOT / "tests" / "installed" / "story.py"
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--python", action="append", metavar="PROGRAM")
    choice.add_argument("--quick", action="store_true")
    asked = parser.parse_args()
    # Nothing may lead back to the checkout, or to a workspace of the one who runs this.
    for name in [name for name in os.environ if name.startswith(("PYTHON", "TRUTHMARK_"))]:
        del os.environ[name]
    # The space is there to break whatever fails to quote a path.
    with tempfile.TemporaryDirectory(prefix="truthmark check ") as scratch, display():
        folder = Path(scratch)
        try:
            wheel = build_wheel(folder, isolated=not asked.quick)
            if asked.quick:
                tell_story(beside_these_libraries(wheel, folder), "the wheel", portal=True)
            else:
                for python in asked.python or [sys.executable]:
                    install_afresh(python, wheel.as_uri(), "the wheel", folder)
                    install_afresh(python, f"git+{ROOT.as_uri()}", "git", folder)
        except subprocess.CalledProcessError as error:
            sys.exit(f"FAILED: {subprocess.list2cmdline(error.cmd)}")
    return 0


def run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, check=True, cwd=cwd)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.strip()


@contextmanager
def display() -> Iterator[None]:
    """One of its own, so that the windows take nobody's keyboard."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
            yield
        finally:
            server.terminate()


def build_wheel(folder: Path, *, isolated: bool) -> Path:
    flags = ["--no-deps", *([] if isolated else ["--no-build-isolation"])]
    run(sys.executable, *PIP, "wheel", *flags, "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    wanted = {
        file.relative_to(ROOT).as_posix()
        for package in settings["tool"]["importlinter"]["root_packages"]
        for file in (ROOT / package).rglob("*")
        if file.is_file() and file.suffix != ".pyc"
    }
    if packed != wanted:
        sys.exit(f"FAILED: The wheel lacks {sorted(wanted - packed)}, and adds {sorted(packed - wanted)}.")
    print(f"ok: The wheel holds all {len(packed)} files of the packages, and no others.", flush=True)
    return wheel


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def beside_these_libraries(wheel: Path, folder: Path) -> Path:
    run(sys.executable, "-m", "venv", "--without-pip", folder / "environment")
    python = python_in(folder / "environment")
    run(sys.executable, *PIP, "--python", python, "install", "--no-deps", "--no-compile", wheel)
    own = Path(output(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    # The .pth files of a folder that is named like this are not read, so the checkout stays out of reach.
    (own / "libraries.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return python


def install_afresh(base: str, url: str, origin: str, folder: Path) -> None:
    """With the newest libraries that fit, as a user gets them."""
    run(base, "-m", "venv", "--clear", folder / "environment")
    python = python_in(folder / "environment")
    # After a name, the pip that comes with Python 3.11 takes a git URL only if it has a host.
    named = url.replace("git+file:///", "git+file://localhost/")
    for wanted, portal in ((url, False), (f"truthmark[portal] @ {named}", True)):
        run(python, *PIP, "install", "--no-compile", wanted)
        tell_story(python, origin, portal=portal)


def tell_story(python: Path, origin: str, *, portal: bool) -> None:
    began = time.monotonic()
    with tempfile.TemporaryDirectory(dir=python.parents[2]) as place:
        run(python, "-I", STORY, *["portal"] * portal, cwd=Path(place))
    extra = "with" if portal else "without"
    seconds = time.monotonic() - began
    print(f"ok: {output(python, '-V')}, from {origin}, {extra} the portal ({seconds:.0f} s)", flush=True)


if __name__ == "__main__":
    sys.exit(main())
