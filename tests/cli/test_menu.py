"""The desktop's menu. What is written for macOS and Windows is read back here, and never opened there."""

import os
import plistlib
import shutil
import subprocess
import sys
import time

import pytest
from PIL import Image

from annotators.core.errors import InputError
from app import desktop_menu

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="scripts/check_install.py adds the entry there"
)


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "a user"))
    monkeypatch.setenv("XDG_DATA_HOME", "relative, and so ignored")
    monkeypatch.setenv("APPDATA", str(home / "Roaming"))
    return home


@pytest.fixture
def program(tmp_path):
    """In a folder whose name needs every escape. It leaves a mark when it is started."""
    path = tmp_path / """my "own" $HOME `id` it's \\ ঘর""" / "truthmark-window"
    path.parent.mkdir()
    path.write_text('#!/bin/sh\ntouch "$0.started"\n')
    path.chmod(0o755)
    return path


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_command_adds_the_installed_program_and_removes_all_of_it(run, user):
    entry = user / ".local/share/applications/truthmark.desktop"
    assert run("menu add --json").json == run("menu add --json").json == {"entry": str(entry)}
    fields = dict(line.split("=", 1) for line in entry.read_text().splitlines()[1:])
    assert os.access(fields["TryExec"], os.X_OK)
    assert sorted(map(str, files_in(user))) == [str(entry), fields["Icon"]]
    assert [run("menu remove --json").json["removed"] for _ in range(2)] == [True, False]
    assert files_in(user) == []
    entry.mkdir()
    assert "cannot be written" in run("menu add", status=1).err


@pytest.mark.skipif(not all(map(shutil.which, ("desktop-file-validate", "gio"))), reason="needs these two")
def test_a_desktop_accepts_the_entry_and_starts_the_program(program):
    entry = desktop_menu.add(program)
    checked = subprocess.run(["desktop-file-validate", entry], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")
    subprocess.run(["gio", "launch", entry], check=True, env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8"})
    deadline = time.monotonic() + 20
    while not program.with_suffix(".started").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("name", ["100%", "two\nlines"])
def test_a_path_that_no_entry_can_hold_is_refused(tmp_path, user, name):
    with pytest.raises(InputError, match="cannot start"):
        desktop_menu.add(tmp_path / name)
    assert files_in(user) == []


def test_the_bundle_for_macos_starts_the_program_and_a_strangers_is_left_alone(program, user):
    contents = desktop_menu.add(program, "darwin") / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    subprocess.run([contents / "MacOS" / facts["CFBundleExecutable"]], check=True)
    assert program.with_suffix(".started").exists()
    with Image.open(contents / "Resources" / facts["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    assert (desktop_menu.remove("darwin"), files_in(user)) == (True, [])
    contents.mkdir(parents=True)
    for attempt in (lambda: desktop_menu.add(program, "darwin"), lambda: desktop_menu.remove("darwin")):
        with pytest.raises(InputError, match="leaves it alone"):
            attempt()


def test_for_windows_the_paths_reach_powershell_as_data(program, user, own_home, tmp_path, monkeypatch):
    stand_in = tmp_path / "powershell"
    stand_in.write_text('#!/bin/sh\nprintf "%s\\n" "$LINK_TARGET" "$LINK_ICON" > "$LINK_PATH"\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    target, icon = desktop_menu.add(program, "win32").read_text().splitlines()
    with Image.open(icon) as opened:
        assert (target, opened.format) == (str(program), "ICO")
    assert (desktop_menu.remove("win32"), files_in(user), files_in(own_home)) == (True, [], [])
    stand_in.write_text("#!/bin/sh\necho Denied. >&2; exit 1\n")
    with pytest.raises(InputError, match="Denied"):
        desktop_menu.add(program, "win32")
