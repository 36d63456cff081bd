"""What holds for every command: options, exit statuses, errors and encodings."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli.program import build
from app.diagnosis import version
from tests.formats.making import folder, one_box_set, picture

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("in_team")


@pytest.mark.parametrize(
    "line",
    [
        "--db {} --as lead --json member add third",
        "member add third --db {} --as lead --json",
        "--json member --db={} add --as=lead third",
        "--db {} --as lead member add --json -- third",
    ],
)
def test_options_stand_anywhere_and_outrank_the_environment(run, location, monkeypatch, line):
    monkeypatch.setenv("TRUTHMARK_DB", "elsewhere")
    monkeypatch.setenv("TRUTHMARK_USER", "designer")
    assert run("", *(word.format(location) for word in line.split())).json["member"]["name"] == "third"


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("imprt plans in", 2, "Did you mean “import”?"),
        ("member lst", 2, "Did you mean “list”?"),
        ("member", 2, "needs one of"),
        ("status", 2, "DATASET"),
        ("status plans --loudly", 2, "--loudly"),
        ("status plans --db=", 2, "--db PATH"),
        ("--as lead member add", 2, "See `truthmark member add --help`."),
        ("approve plans", 2, "--all"),
        ("approve plans p1 --all", 2, "not both"),
        ("reject plans p1", 2, "--reason"),
        ("--as first reject plans p1 --reason", 2, "--reason"),
        ("reopen plans --reason why", 2, "at least one"),
        ("member add third --roles boss", 2, "The roles are"),
        ("import plans . --quorum 0", 2, "between 1"),
        ("import plans . --domain maps", 2, "The domains are"),
        ("export plans out", 2, "--format"),
        ("export plans out --format pdf", 2, "The formats are"),
        ("export plans out --format yolo --split 80/30", 2, "add up to 100"),
        ("export plans out --format voc --split 80/20", 2, "does not apply"),
        ("status nowhere", 1, "The datasets are: plans"),
        ("status plans --as nobody", 1, "The members are"),
        ("status plans --db missing", 1, "no workspace here"),
        ("status plans --db .", 1, "no workspace here"),
        ("status plans --db " + "x" * 300, 1, "xxx"),
        ("history plans \udcff", 1, "no such item"),
        ("member add \udcff", 1, "control characters"),
        ("import plans missing", 1, "missing"),
        ("import plans .", 1, "no images"),
        ("export plans out --format xml", 1, "nothing to export"),
        ("approve plans p1", 3, "not waiting for review"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_mistake_gets_a_message_a_status_and_one_json_value(run, tmp_path, line, status, words):
    outcome = run(f"--json {line}", status=status)
    assert words in outcome.err
    assert outcome.json["findings"][-1]["severity"] == "error"
    assert list(tmp_path.iterdir()) == []


def test_without_json_a_failure_leaves_standard_output_empty(run):
    assert run("status nowhere", status=1).out == ""


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="other systems always have a display")
@pytest.mark.parametrize("line", ["", ".", "--json", "demo"])
def test_without_a_display_the_window_says_so(run, own_home, line):
    assert "no display" in run(line, status=1).err
    assert list(own_home.iterdir()) == []


def test_version_and_help(run):
    assert run("--version").out.strip() == version()
    assert "--include-unvalidated" in run("export --help").out


@pytest.mark.parametrize("group", ["", "member "])
def test_help_describes_every_command_that_it_lists(run, group):
    listed = dict(re.findall(r"^│ ([a-z][a-z-]*) +(.*?) *│$", run(f"{group}--help").out, re.MULTILINE))
    assert {"import", "enrol"} & set(listed)
    assert [name for name, description in listed.items() if not description] == []


def test_the_manual_names_every_command():
    manual, program = (ROOT / "docs/command-line.md").read_text(encoding="utf-8"), build()
    names = [name for name in program if not name.startswith("-")]
    names += [f"{name} {sub}" for name in names for sub in program[name] if not sub.startswith("-")]
    assert "member add" in names
    assert [name for name in names if not re.search(f"`{name}\\b", manual)] == []


@pytest.mark.skipif(sys.platform == "win32", reason="such a file cannot exist there")
def test_a_file_name_cannot_steer_the_terminal(run, tmp_path):
    folder(tmp_path / "in", {"a.png": picture(), "\x1b[2J.txt": "?"})
    outcome = run("inspect in")
    assert "[2J" in outcome.err
    assert "\x1b" not in outcome.out + outcome.err


COMMANDS = """
import json, sys
from app.launch import main

statuses = [main(line.split()) for line in sys.argv[1:]]
print(json.dumps([statuses, [name for name in sys.modules if name.startswith(("PySide6", "alembic"))]]))
"""


def test_names_survive_the_c_locale_and_no_command_loads_qt(tmp_path, team):
    folder(tmp_path / "ছবি", one_box_set("voc", "വാതിൽ", "图纸"))
    lines = ["import नक्शे ছবি --submit", "approve नक्शे 图纸 --as first", "approve नक्शे --all --as second"]
    lines += ["export नक्शे निर्यात --format voc", "inspect निर्यात", "audit"]
    environment = os.environ | {
        "LANG": "C",
        "LC_ALL": "C",
        "PYTHONIOENCODING": "ascii",
        "PYTHONPATH": str(ROOT),
    }
    done = subprocess.run(
        [sys.executable, "-c", COMMANDS, *lines],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        check=True,
    )
    assert (json.loads(done.stdout.splitlines()[-1]), done.stderr) == ([[0] * len(lines), []], b"")
    assert "വാതിൽ" in (tmp_path / "निर्यात/Annotations/图纸.xml").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
def test_a_reader_that_leaves_early_causes_no_traceback():
    command = [sys.executable, "main.py", "member", "list"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
        program.stdout.close()
        assert program.stderr.read() == b""


def test_an_interrupt_is_told_in_words(run, monkeypatch):
    monkeypatch.setattr("app.cli.datasets.table", lambda *_: signal.raise_signal(signal.SIGINT))
    assert "Stopped" in run("status plans --json", status=1).json["error"]
