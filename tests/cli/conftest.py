import json
from dataclasses import dataclass

import pytest

from app.launch import main
from tests.workflow.fixtures import engine, location, new_location, team, template

__all__ = ["engine", "location", "new_location", "team", "template"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        """Fails unless standard output is exactly one JSON value."""
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in `tmp_path`, without a display. It has to end with `status`."""
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)

    def run(line, *more, status=0):
        outcome = Outcome(main([*line.split(), *map(str, more)]), *capsys.readouterr())
        assert outcome.status == status, outcome
        assert not status or outcome.err or "doctor" in line
        return outcome

    return run


@pytest.fixture
def in_team(location, monkeypatch):
    monkeypatch.setenv("TRUTHMARK_DB", location)
    monkeypatch.setenv("TRUTHMARK_USER", "lead")
