import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.window.driver import Driver
from tests.window.scenes import make_team, write_images

PAGES = ["page-1.png", "page-2.png", "page-10.png"]


@pytest.fixture(scope="session")
def screen():
    """A display of the tests' own, so that they take nobody's keyboard."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        yield
        return
    read, write = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(write),
        "-screen",
        "0",
        "1366x768x24",
        "-nolisten",
        "tcp",
        "-terminate",
    ]
    subprocess.Popen(command, pass_fds=[write], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(write)
    with os.fdopen(read) as announced:
        os.environ.update(DISPLAY=f":{announced.readline().strip()}", QT_QPA_PLATFORM="xcb")
    # The server ends with its last client. Ending it sooner would make Qt abort this process.
    yield


@pytest.fixture(scope="session")
def qapp_args(screen):
    return ["truthmark"]


@pytest.fixture
def launch(qtbot, caplog):
    drivers = []

    def start(location=None, member=None):
        drivers.append(Driver(location, member))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()
    assert not [record for record in caplog.get_records("call") if record.name == "truthmark"]


@pytest.fixture
def scans(tmp_path):
    return write_images(tmp_path / "scans", PAGES)


@pytest.fixture(scope="session")
def first_team(tmp_path_factory):
    """Copying a workspace is much quicker than making one."""
    folder = tmp_path_factory.mktemp("team")
    return make_team(folder / "team.truthmark", write_images(folder / "scans", PAGES))


@pytest.fixture
def team(tmp_path, scans, first_team):
    return Path(shutil.copy(first_team, tmp_path))


@pytest.fixture
def ui(launch, team):
    """The lead, on the first of three bare images."""
    return launch(team, "lead")
