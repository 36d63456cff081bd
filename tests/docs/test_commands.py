"""The commands and Python in the manual's code blocks, in each page's order, on the files of scenes.py.

Every command is parsed as it stands. All are run too, except those that `why_only_parsed` names.
Generated tests are made smaller than the manual asks, unless TRUTHMARK_DOCS_IN_FULL is set.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from string import Template
from textwrap import dedent
from unittest.mock import patch

import pytest

import truthmark
from app.cli import program
from app.launch import main
from tests.docs import scenes
from tests.docs.pages import PAGES, ROOT, blocks_of, spans_of
from tests.released.surface import flags_of
from tests.workflow.fixtures import template

__all__ = ["template"]

OURS = ("truthmark", "scripts/run")
IN_FULL = bool(os.environ.get("TRUTHMARK_DOCS_IN_FULL"))
PYTHON_ELSEWHERE = {
    "adding-a-domain": "its blocks are compared with the example, below",
    "portal-api": "it needs a portal behind TLS",
    "predictions": "tests/api/test_attach.py runs it",
}


def why_only_parsed(words):
    if any(".example.org" in word for word in (*words, os.environ.get("TRUTHMARK_DB", ""))):
        return "it needs a PostgreSQL server of that name"
    if words[:1] in ([], ["demo"], ["serve"], ["menu"]):
        return "it does not end, or changes the desktop; scripts/check_install.py runs it"
    return ""


def words_of(line, values):
    """As a shell would split it. What is in brackets is optional, and is given."""
    line = re.sub(r"\[([^]]*)]", r"\1", Template(line).safe_substitute(os.environ))
    words = [values.get(word, word) for word in shlex.split(line, comments=True)]
    return words[: words.index("<")] if "<" in words else words


def parse(words):
    built = program.build()
    built.parse_args(program._command_first(built, words), exit_on_error=False, print_error=False)


def run(words):
    symbols = words[0] == "generate" and "--dataset" not in words and "--list-models" not in words
    if symbols and not IN_FULL:
        at = words.index("--per-test") if "--per-test" in words else len(words)
        words = [*words[:at], *words[at + 2 :], "--per-test", "1", "--size", "64", "--workers", "1"]
    status = main([sys.executable if word == "python" else word for word in words])
    if "--suite" in words and not IN_FULL:
        # A recogniser is started for each of the tests.
        index = Path(words[1], "truthmark-series.json")
        series = json.loads(index.read_bytes())
        index.write_text(json.dumps(series | {"tests": series["tests"][:1]}))
    return status


def follow(line, values):
    """Returns the exit status of what was run."""
    if not re.match(r"(export )?[A-Z_]+=|truthmark |scripts/|python examples/|.*python -m benchmarks", line):
        return 0
    first, *words = words_of(line.removeprefix("export "), values)
    if first in OURS:
        parse(words)
        return 0 if why_only_parsed(words) else run(words)
    if "=" in first and not words:
        os.environ.update([first.split("=", 1)])
    elif first == "python" and words[0].startswith("examples/"):
        return subprocess.run([sys.executable, *words]).returncode
    elif module := re.search(r"-m (benchmarks\.[\w.]+)", line):
        path = ROOT / module[1].replace(".", "/")
        assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), line
    elif first.startswith("scripts/"):
        assert (ROOT / first).exists(), line
    return 0


@pytest.mark.parametrize("name", [name for name in PAGES if blocks_of(PAGES[name], "sh", "", "python")])
def test_a_reader_can_follow_the_page(name, template, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("examples").mkdir()
    Path("examples/template_matcher.py").write_bytes((ROOT / "examples/template_matcher.py").read_bytes())
    with patch.dict(os.environ):
        scene = getattr(scenes, name.replace("-", "_"), lambda template: None)
        values = scenes.PLACEHOLDERS | (scene(template) or {})
        for block in blocks_of(PAGES[name], "sh", "", "python"):
            if block.info == "python":
                code = compile(dedent(block.content), f"{name}.md:{block.map[0]}", "exec")
                if name not in PYTHON_ELSEWHERE:
                    exec(code, {"truthmark": truthmark})
                continue
            for line in block.content.replace("\\\n", " ").splitlines():
                if "SHA256" in line:
                    values["SHA256"] = truthmark.verify(line.split()[2]).digest
                status = follow(line, values)
                assert status == 0, f"{name}.md: {line}\n{capsys.readouterr().err}"


def test_commands_named_in_the_text_exist_with_their_flags():
    built, wrong = program.build(), []
    for page in PAGES.values():
        for span in spans_of(page, "code_inline"):
            first, *words = span.content.split() or [""]
            if first not in OURS or not words or not re.fullmatch(r"[a-z][a-z-]*", words[0]):
                continue
            chain, apps, _ = built.parse_commands([word for word in words if word != "--help"])
            known = {"--help"}
            if chain and not program._commands(apps[-1]):
                known.update(flags_of(apps[-1]))
            flags = set(re.findall(r"--[a-z][a-z-]*", span.content))
            # The protocols bring further flags, which `score` takes as they come.
            if not chain or (flags - known and chain != ("score",)):
                wrong.append(f"{page.name}: {span.content}")
    assert wrong == []


def test_the_guide_to_domains_quotes_the_example():
    example = (ROOT / "examples/domains/rulers/__init__.py").read_text("utf-8")
    quoted = [block.content for block in blocks_of(PAGES["adding-a-domain"], "python")]
    assert quoted
    assert [code for code in quoted if code not in example] == []
