"""Truthmark's entry in this user's menu of applications, on Linux, macOS and Windows."""

import importlib.metadata
import io
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Final

from annotators.core.errors import InputError
from resources import FOLDER
from review.home import home

# On Windows only this one starts without a console.
_SCRIPT: Final = "truthmark-window"
_ICON: Final = FOLDER / "icons" / "truthmark.svg"
_ABOUT: Final = "Draw, validate and export ground truth"
_BUNDLE_ID: Final = "truthmark.launcher"
# The paths come in the environment, so that none is read as PowerShell.
_MAKE_SHORTCUT: Final = (
    "$ErrorActionPreference = 'Stop'; "
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK_PATH); "
    "$link.TargetPath = $env:LINK_TARGET; $link.IconLocation = $env:LINK_ICON; "
    "$link.Description = $env:LINK_ABOUT; $link.WorkingDirectory = $HOME; $link.Save()"
)


def entry_path(system: str = sys.platform) -> Path:
    if system == "win32":
        roaming = Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
        return roaming / "Microsoft" / "Windows" / "Start Menu" / "Programs" / "Truthmark.lnk"
    if system == "darwin":
        return Path.home() / "Applications" / "Truthmark.app"
    # The specification has a relative path ignored.
    data = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (data if data.is_absolute() else Path.home() / ".local/share") / "applications/truthmark.desktop"


def add(program: Path | None = None, system: str = sys.platform) -> Path:
    """Takes the place of an earlier entry, which may lead to another installation."""
    program, entry = program or installed_program(), entry_path(system)
    write = {"win32": _write_shortcut, "darwin": _write_bundle}.get(system, _write_desktop_entry)
    try:
        write(entry, program)
    except OSError as error:
        raise InputError(f"The menu's entry cannot be written: {error.strerror}.", str(entry)) from error
    return entry


def remove(system: str = sys.platform) -> bool:
    """Whether there was an entry."""
    entry = entry_path(system)
    if not entry.exists():
        return False
    try:
        if system == "darwin":
            _check_is_ours(entry)
            shutil.rmtree(entry)
        else:
            entry.unlink()
            (_windows_icon() if system == "win32" else _themed_icon(entry)).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"The menu's entry cannot be removed: {error.strerror}.", str(entry)) from error
    return True


def installed_program() -> Path:
    # A checkout's own metadata may come first on the path, and lists no script.
    for distribution in importlib.metadata.distributions(name="truthmark"):
        for file in distribution.files or ():
            if file.stem == _SCRIPT and (path := Path(str(file.locate())).resolve()).is_file():
                return path
    raise InputError(
        "The menu needs an installed Truthmark. Start it with scripts/run, or install it with pipx."
    )


def _write_desktop_entry(entry: Path, program: Path) -> None:
    path = str(program)
    # The specification has no way to write the first, and desktops find no program with the second.
    if not path.isprintable() or "%" in path:
        raise InputError(
            "A menu cannot start a program whose path has “%” or an unprintable character.", path
        )
    quoted = '"{}"'.format(re.sub(r'["`$\\]', r"\\\g<0>", path))
    fields = {
        "Type": "Application",
        "Name": "Truthmark",
        "Comment": _ABOUT,
        "Exec": f"{quoted} %f",
        # Hides the entry once the program is uninstalled.
        "TryExec": path,
        "Icon": str(_themed_icon(entry)),
        "Terminal": "false",
        "Categories": "Graphics;",
        "Keywords": "annotation;labelling;dataset;",
        "StartupWMClass": "Truthmark",
    }
    lines = (key + "=" + value.replace("\\", "\\\\") for key, value in fields.items())
    _write(_themed_icon(entry), _ICON.read_bytes())
    _write(entry, "\n".join(["[Desktop Entry]", *lines, ""]).encode())


def _write_bundle(entry: Path, program: Path) -> None:
    if entry.exists():
        _check_is_ours(entry)
    facts = {
        "CFBundleName": "Truthmark",
        "CFBundleIdentifier": _BUNDLE_ID,
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "Truthmark",
        "CFBundleIconFile": "truthmark.icns",
        "NSHighResolutionCapable": True,
    }
    contents, script = entry / "Contents", f"#!/bin/sh\nexec {shlex.quote(str(program))}\n"
    _write(contents / "Info.plist", plistlib.dumps(facts))
    _write(contents / "Resources" / "truthmark.icns", _icon_as("ICNS", 512))
    _write(contents / "MacOS" / "Truthmark", os.fsencode(script), 0o755)


def _check_is_ours(bundle: Path) -> None:
    facts = bundle / "Contents" / "Info.plist"
    if not (facts.is_file() and _BUNDLE_ID.encode() in facts.read_bytes()):
        raise InputError("Truthmark did not make this, and leaves it alone.", str(bundle))


def _write_shortcut(entry: Path, program: Path) -> None:
    _write(_windows_icon(), _icon_as("ICO", 256))
    entry.parent.mkdir(parents=True, exist_ok=True)
    link = {"PATH": entry, "TARGET": program, "ICON": _windows_icon(), "ABOUT": _ABOUT}
    done = subprocess.run(
        ["powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_SHORTCUT],
        env={**os.environ, **{f"LINK_{key}": str(value) for key, value in link.items()}},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if done.returncode:
        raise InputError(f"PowerShell made no shortcut. {done.stderr.strip()[:400]}", str(entry))


def _themed_icon(entry: Path) -> Path:
    return entry.parents[1] / "icons/hicolor/scalable/apps/truthmark.svg"


def _windows_icon() -> Path:
    return home() / "truthmark.ico"


def _icon_as(encoding: str, side: int) -> bytes:
    import resvg_py
    from PIL import Image

    png = resvg_py.svg_to_bytes(_ICON.read_text("utf-8"), width=side, height=side, skip_system_fonts=True)
    Image.open(io.BytesIO(png)).save(out := io.BytesIO(), encoding)
    return out.getvalue()


def _write(path: Path, data: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(data)
        partial.chmod(mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
